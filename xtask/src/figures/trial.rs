//! One method on one scan: its measures and its picture.

use std::path::Path;

use anyhow::{Context, Result};
use surfseg::report::Report;
use surfseg::{Method, Needs, Options, Per, PictureParams, Pipeline, Stage, Trace, Up, View};
use surfseg_render::png;
use surfseg_scenes::{Noise, Scene, Score, score};

use super::page::{Panel, Picture, literal};

pub const DEFAULT: &str = "Default method";

/// A scan, with its truth if it is generated.
pub struct Subject {
    pub name: String,
    pipeline: Pipeline,
    truth: Vec<i32>,
    view: Option<View>,
}

pub struct Trial<'a> {
    subject: &'a Subject,
    pub pipeline: Pipeline,
}

/// The paper's search.
pub fn paper() -> Options {
    Options {
        method: Some(Method::Paper),
        ..Options::default()
    }
}

/// The paper's sampling, stopped at a number of segments.
pub fn sampled(metric: &str, segments: u32) -> Result<Options> {
    Ok(Options {
        metric: Some(metric.parse()?),
        segments: Some(segments),
        ..paper()
    })
}

impl Subject {
    pub fn new(name: &str, scene: Scene) -> Result<Self> {
        let pipeline = Pipeline::new(scene.surface, paper())?;
        Ok(Self {
            name: name.to_owned(),
            pipeline,
            truth: scene.truth,
            view: None,
        }
        .seen_from(-32.0, 28.0))
    }

    /// The CUBE of the paper.
    pub fn cube(sigma: f64, seed: u64) -> Result<Self> {
        Self::new(
            "Cube",
            surfseg_scenes::cube(6000).with_noise(Noise::White, sigma, seed),
        )
    }

    pub fn open(path: &Path) -> Result<Self> {
        let pipeline =
            Pipeline::open(&[path], &Default::default(), paper())?.with_cache(crate::cache());
        let name = literal(&path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self {
            name,
            pipeline,
            truth: Vec::new(),
            view: None,
        })
    }

    pub fn seen_from(self, azimuth_degrees: f64, elevation_degrees: f64) -> Self {
        Self {
            view: Some(View {
                azimuth_degrees,
                elevation_degrees,
                up: Up::Z,
            }),
            ..self
        }
    }

    pub fn has_colors(&self) -> bool {
        self.pipeline.surface().colors.is_some()
    }

    pub fn run(&self, options: Options) -> Result<Trial<'_>> {
        Ok(Trial {
            subject: self,
            pipeline: self.pipeline.vary(options)?,
        })
    }

    pub fn draw(&self, report: &Report, width: u32, legend: bool) -> Picture {
        let params = PictureParams {
            width,
            height: width * 3 / 4,
            view: self.view,
            legend,
            ..Default::default()
        };
        Picture::Png(png(self.pipeline.surface(), report, &params))
    }

    /// For one label per site: the geometric mean of the area of a site's segment over the flattest
    /// quarter of the sites, divided by that over the most curved quarter.
    pub fn contrast(&self, labels: impl Iterator<Item = i32> + Clone) -> Result<f64> {
        let (sites, normals) = (
            self.pipeline.sites()?,
            &self.pipeline.paper_features()?.normals,
        );
        let assigned = (0..)
            .zip(labels)
            .filter_map(|(site, label)| Some((site, usize::try_from(label).ok()?)));
        let mut assigned: Vec<(usize, usize)> = assigned.collect();
        let mut areas = vec![0.0; sites.len()];
        assigned
            .iter()
            .for_each(|&(site, label)| areas[label] += f64::from(sites.areas()[site]));
        let curvature = |site: usize| normals.curvature[site] / sites.areas()[site].sqrt();
        assigned.sort_by(|a, b| curvature(a.0).total_cmp(&curvature(b.0)));
        let quarter = assigned.len() / 4;
        let pairs = assigned.iter().zip(assigned.iter().rev()).take(quarter);
        let logs: f64 = pairs
            .map(|(flat, curved)| (areas[flat.1] / areas[curved.1]).ln())
            .sum();
        Ok((logs / quarter.max(1) as f64).exp())
    }
}

/// Four pictures of this width fit side by side on a page.
pub const WIDTH: u32 = 240;

impl Trial<'_> {
    pub fn segments(&self) -> Result<usize> {
        Ok(self.pipeline.segmentation()?.segments.len())
    }

    pub fn labels(&self) -> Result<Vec<i32>> {
        Ok(self.pipeline.labels(Stage::Mdl, Per::Point)?.to_vec())
    }

    pub fn score(&self) -> Result<Score> {
        Ok(score(&self.subject.truth, &self.labels()?))
    }

    pub fn contrast(&self) -> Result<f64> {
        self.subject
            .contrast(self.pipeline.segmentation()?.labels.iter().copied())
    }

    pub fn trace(&self) -> Result<&Trace> {
        self.pipeline
            .segmentation()?
            .trace
            .as_ref()
            .context("the search left no trace")
    }

    /// The picture and the number of segments.
    pub fn panel(&self, title: impl Into<String>) -> Result<Panel> {
        let report = self.pipeline.report(
            Stage::Mdl,
            Needs {
                colors: true,
                faces: true,
                ..Needs::default()
            },
        )?;
        Ok(Panel::new(title, self.subject.draw(&report, WIDTH, false))
            .with("Segments", self.segments()?))
    }

    /// With purity and quality.
    pub fn scored_panel(&self, title: impl Into<String>) -> Result<Panel> {
        let score = self.score()?;
        Ok(self
            .panel(title)?
            .with_decimal("Purity", score.purity)
            .with_decimal("Quality", score.quality))
    }

    /// With contrast.
    pub fn contrast_panel(&self, title: impl Into<String>) -> Result<Panel> {
        Ok(self
            .panel(title)?
            .with_decimal("Contrast", self.contrast()?))
    }
}
