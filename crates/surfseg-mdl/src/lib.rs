//! Segmentation by minimum description length for surfseg.
//!
//! [`segment`] is the default method, which `docs/default-method.md` describes. [`paper`] follows
//! Schindler and Förstner, and [`tessellation`] handles noise-free CAD exports.

mod boundary;
mod contraction;
mod energy;
mod faces;
mod finalize;
mod moves;
pub mod paper;
mod params;
mod region_graph;
mod search;
mod segmentation;
mod state;
mod subsample;
pub mod tessellation;
mod trace;

pub use energy::Weights;
pub use params::SegmentParams;
pub use search::segment;
pub use segmentation::{Boundary, Segment, Segmentation};
pub use trace::{Trace, TraceStep};
