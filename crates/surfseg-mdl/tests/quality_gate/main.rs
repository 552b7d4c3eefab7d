//! The quality gate of the default segmentation, on generated scenes.
//!
//! Lengths are in metres, except for machined parts, which are in millimetres.

mod assertions;
mod floors;
mod form_error;
mod invariance;
mod noise;
mod scan_lines;
mod small_features;

use surfseg_mdl::{SegmentParams, Segmentation};
use surfseg_mesh::{Sites, Surface};

/// Runs the default method. Returns one label per input row, the sites and the segmentation.
fn segment_surface(surface: &Surface) -> (Vec<i32>, Sites, Segmentation) {
    let sites = Sites::new(surface).unwrap();
    let planes = surfseg_features::planes::fit(&sites);
    let noise = surfseg_features::noise::NoiseModel::estimate(&sites, &planes, surface.grid);
    let supervoxels = surfseg_march::supervoxels::grow(&sites, &noise);
    let segmentation =
        surfseg_mdl::segment(&sites, &noise, &supervoxels, &SegmentParams::default());
    let labels = sites.to_rows(&segmentation.labels.to_vec(), -1);
    (labels, sites, segmentation)
}
