//! The planes, curved surfaces and curvature classes of a noisy mesh, point cloud or range image,
//! with no number to tune.
//!
//! ```
//! use surfseg::{Options, Pipeline, ReadOptions, SaveOptions, Stage};
//!
//! fn main() -> surfseg::Result<()> {
//! #   let folder = tempfile::tempdir().unwrap();
//! #   std::env::set_current_dir(&folder).unwrap();
//! #   std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/house.ply"), "house.ply").unwrap();
//!     let pipeline = Pipeline::open(&["house.ply"], &ReadOptions::default(), Options::default())?;
//!     for segment in &pipeline.segmentation()?.segments {
//!         println!("{} of {} points", segment.shape.kind(), segment.points);
//!     }
//!     pipeline.save(Stage::Mdl, &["house.png"], &SaveOptions::default())?;
//!     Ok(())
//! }
//! ```
//!
//! Arrays in memory need no file:
//!
//! ```
//! use surfseg::{Options, Per, Pipeline, Stage, Surface};
//!
//! // A gable roof, as a grid of 40 by 40 points. A mesh would give `triangles` too.
//! let roof = |i: i32| [f64::from(i % 40), f64::from(i / 40), -0.6 * (f64::from(i % 40) - 19.5).abs()];
//! let surface = Surface { points: (0..1600).map(roof).collect(), ..Surface::default() };
//! let pipeline = Pipeline::new(surface, Options::default())?;
//! let labels = pipeline.labels(Stage::Mdl, Per::Point)?; // one per point, -1 if unassigned
//! assert_eq!(pipeline.segmentation()?.segments.len(), 2);
//! assert_ne!(labels[0], labels[39]);
//! # Ok::<(), surfseg::Error>(())
//! ```
//!
//! A [`Pipeline`] holds one scan, from memory ([`Surface`], with optional colours and per-point
//! uncertainty) or from files ([`Pipeline::open`]). It computes each [`Stage`] when that is first
//! needed, and gives the result in three forms:
//!
//! | Form | Methods | Order and frame |
//! |---|---|---|
//! | Typed | [`segmentation`](Pipeline::segmentation), [`curvature`](Pipeline::curvature), ... | Those of the [`Sites`] |
//! | Columns and a table | [`labels`](Pipeline::labels), [`report`](Pipeline::report) | The input's |
//! | Files | [`save`](Pipeline::save), [`finish`](Pipeline::finish), [`artifact`](Pipeline::artifact) | The input's |
//!
//! # Guarantees
//! - The same scan and options give the same bytes at any thread count, from a [`Cache`] or not, and
//!   in one run or stage by stage.
//! - Points that form no surface are a result, not an error: they stay unassigned.
//! - No result depends on the unit of length, or suffers at map coordinates.
//!
//! # Limits
//! A scan must fit in memory, and hold at most [`Surface::MOST_POINTS`] points and twice as many
//! triangles.

pub mod artifact;
mod cache;
mod error;
mod hash;
mod options;
mod output;
mod pipeline;
mod progress;
pub mod report;
mod stage;

pub use cache::{Cache, CacheEntry};
pub use error::{Error, Result};
pub use options::{Method, Options};
pub use output::{Finished, Output, SaveOptions};
pub use pipeline::{PaperFeatures, Pipeline};
pub use progress::{Done, Step};
pub use stage::{Goal, Part, Stage};

pub use surfseg_features::graph::SampleGraph;
pub use surfseg_features::hessian::{Hessian, Hessians, Setting};
pub use surfseg_features::noise::{NodeNoise, Noise, NoiseModel};
pub use surfseg_features::normals::Normals;
pub use surfseg_features::planes::{LocalPlane, LocalPlanes};
pub use surfseg_io::{
    Classes, Columns, Error as FileError, Format, Intrinsics, Needs, Passthrough, Per, Place,
    ReadOptions, Scan, Viewpoint,
};
pub use surfseg_march::{MarchError, Metric, Partition};
pub use surfseg_mdl::{Boundary, Segment, Segmentation, Trace, TraceStep, Weights};
pub use surfseg_mesh::{
    Adjacency, Components, Dirt, Grid, Lists, NONE, Sites, Station, Surface, SurfaceError, Vector,
};
pub use surfseg_relax::{Class, CurvatureLabels};
pub use surfseg_render::{PictureParams, Up, View};
pub use surfseg_shapes::{
    Covariance, Estimate, Fit, HeightField, Kind, Measurement, NoisyPoints, Parameters, Plane,
    Revolution, Sample, Shape, UnknownKind,
};
