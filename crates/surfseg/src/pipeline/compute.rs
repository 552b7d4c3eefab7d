//! The type of each part, and the call that computes it.

use std::sync::Arc;

use ndarray::Array1;
use serde::{Deserialize, Serialize};
use surfseg_features::hessian::{self, Hessians};
use surfseg_features::noise::{self, Noise, NoiseModel};
use surfseg_features::normals::{self, Normals};
use surfseg_features::planes::{self, LocalPlanes};
use surfseg_march::{Partition, supervoxels};
use surfseg_mdl::{Segmentation, paper};
use surfseg_mesh::{NONE, Sites};
use surfseg_relax::CurvatureLabels;

use super::Pipeline;
use crate::artifact::Product;
use crate::{Method, Part, Result, Step};

/// The features of the paper's segmentation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PaperFeatures {
    pub normals: Normals,
    pub noise: Noise,
}

/// The typed results. They have one value per site, in the order and frame of [`Self::sites`].
///
/// Each fails if the surface's arrays do not fit together, if an option does not suit the scan, or if
/// the observer cancels.
impl Pipeline {
    pub fn sites(&self) -> Result<&Sites> {
        self.get(Part::Sites)
    }

    pub fn local_planes(&self) -> Result<&LocalPlanes> {
        self.get(Part::Planes)
    }

    /// The working scale and the noise of the default segmentation. It follows from the sites and their
    /// local planes, and is part of no artifact.
    pub fn noise_model(&self) -> Result<&NoiseModel> {
        if let Some(model) = self.noise_model.get() {
            return Ok(model);
        }
        let model = NoiseModel::estimate(self.sites()?, self.local_planes()?, self.grid);
        Ok(self.noise_model.get_or_init(|| model))
    }

    pub fn paper_features(&self) -> Result<&PaperFeatures> {
        self.get(Part::Normals)
    }

    pub fn hessians(&self) -> Result<&Hessians> {
        self.get(Part::Hessians)
    }

    pub fn partition(&self) -> Result<&Partition> {
        self.get(Part::Partition)
    }

    pub fn segmentation(&self) -> Result<&Segmentation> {
        self.get(Part::Segmentation)
    }

    pub fn curvature(&self) -> Result<&CurvatureLabels> {
        self.get(Part::Curvature)
    }

    /// The distance of each site from input row `from`; infinite where no way leads. It is not kept.
    pub fn distances(&self, from: u32) -> Result<Array1<f64>> {
        let [rows, _] = self.rows();
        if from as usize >= rows {
            let cause = format!("there is no vertex {from}: the {rows} rows are counted from 0");
            return Err(self.unsuitable(cause));
        }
        let sites = self.sites()?;
        let start = sites.site_of_row()[from as usize];
        if start == NONE {
            let cause = format!("vertex {from} is missing or in no triangle; start from another");
            return Err(self.unsuitable(cause));
        }
        self.step(Step::Geodesic, || {
            surfseg_march::geodesic(sites, start).map_err(|error| self.unsuitable(error))
        })
    }
}

impl Part {
    pub(super) fn compute(self, pipeline: &Pipeline) -> Result<Arc<dyn Product>> {
        if self == Self::Sites {
            return Ok(Arc::new(Sites::new(pipeline.surface())?));
        }
        let (sites, options) = (pipeline.sites()?, pipeline.options());
        let unsuitable = |error| pipeline.unsuitable(error);
        Ok(match (self, options.method()) {
            (Self::Scan | Self::Sites, _) => unreachable!("the sites exist, and so does the scan"),
            (Self::Planes, _) => Arc::new(planes::fit(sites)),
            (Self::Normals, _) => Arc::new(PaperFeatures {
                normals: normals::estimate(sites, &options.normal_params()),
                noise: noise::estimate(sites),
            }),
            (Self::Hessians, _) => Arc::new(hessian::fit(sites, &options.hessian_params())),
            (Self::Partition, Method::Auto) => {
                Arc::new(supervoxels::grow(sites, pipeline.noise_model()?))
            }
            (Self::Partition, Method::Paper) => {
                let normals = &pipeline.paper_features()?.normals;
                let sampled = surfseg_march::sample(sites, normals, &options.sample_params());
                Arc::new(sampled.map_err(unsuitable)?)
            }
            (Self::Segmentation, Method::Auto) => {
                if options.color && sites.colors().is_none() {
                    return Err(pipeline.unsuitable("the scan has no colours; leave out --color"));
                }
                let (noise, supervoxels) = (pipeline.noise_model()?, pipeline.partition()?);
                Arc::new(surfseg_mdl::segment(
                    sites,
                    noise,
                    supervoxels,
                    &options.segment_params(),
                ))
            }
            (Self::Segmentation, Method::Paper) => {
                let PaperFeatures { normals, noise } = pipeline.paper_features()?;
                let (start, params) = (pipeline.partition()?, options.paper_params());
                Arc::new(paper::search(sites, normals, noise, start, &params).map_err(unsuitable)?)
            }
            (Self::Curvature, _) => Arc::new(surfseg_relax::label(
                sites,
                pipeline.hessians()?,
                &options.relax_params(),
            )),
        })
    }
}
