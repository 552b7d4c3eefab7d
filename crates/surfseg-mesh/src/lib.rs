//! What was measured ([`Surface`]), what the stages work on ([`Sites`]), and the neutral form of
//! results ([`report`]).
//!
//! Sites are a surface's distinct valid points, with areas and one neighbour graph. Dirt is handled
//! and counted, never an error. They are the same at any thread count and in any order of rows, and
//! are built in time about linear in the input, up to [`Surface::MOST_POINTS`].
//!
//! Only points that coincide exactly are welded. The areas of a cloud are estimates, too large
//! along its borders and where noise exceeds the spacing.
//!
//! ```
//! use surfseg_mesh::{Sites, Surface};
//!
//! // A unit square as two unwelded triangles.
//! let [a, b, c, d] = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
//! let soup = Surface {
//!     points: vec![a, b, c, a, c, d],
//!     triangles: vec![[0, 1, 2], [3, 4, 5]],
//!     ..Surface::default()
//! };
//! let sites = Sites::new(&soup)?;
//! assert_eq!((sites.len(), sites.dirt().repeated_points), (4, 2));
//! assert_eq!(sites.adjacency().edges().count(), 5);
//! # Ok::<(), surfseg_mesh::SurfaceError>(())
//! ```

mod adjacency;
mod bounds;
mod cloud;
mod curve;
mod error;
mod labels;
mod lists;
mod outline;
mod palette;
mod parallel;
pub mod report;
mod sites;
mod surface;
mod triangles;

pub use adjacency::{Adjacency, Components};
pub use error::SurfaceError;
pub use lists::Lists;
pub use palette::Palette;
pub use sites::{Dirt, Sites};
pub use surface::{Grid, Station, Surface};

/// A position or a direction.
pub type Vector = nalgebra::Vector3<f64>;

/// The index of nothing: no site, no triangle, no label.
pub const NONE: u32 = u32::MAX;
