//! Fast marching, farthest-point sampling and geodesics.
//!
//! One propagator, [`Front`], serves all three. [`sample`] and [`Sampler`] drive it along edges with
//! the metrics of Schindler and Förstner; [`geodesic`] drives it across triangles after Kimmel and
//! Sethian. A march is serial, breaks ties by index and costs only the sites that it changes.
//! Distances are kept in single precision. Only [`supervoxels`], whose steps allow it, marches unsorted.
//!
//! ```
//! let sites = surfseg_mesh::Sites::new(&surfseg_scenes::sphere(2000).surface)?;
//! let distances = surfseg_march::geodesic(&sites, 0)?;
//! let half_way_round = distances.iter().copied().fold(0.0, f64::max);
//! assert!((half_way_round - std::f64::consts::PI).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod farthest;
mod front;
mod geodesic;
mod metric;
mod partition;
mod queue;
mod sampling;
pub mod supervoxels;
mod triangle;

pub use error::MarchError;
pub use front::{Change, Front};
pub use geodesic::geodesic;
pub use metric::Metric;
pub use partition::Partition;
pub use sampling::{SampleParams, Sampler, Seeds, sample};
