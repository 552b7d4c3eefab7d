//! Pictures of a result, drawn without a GPU or a display, and a viewer in one HTML file.
//!
//! [`png()`] draws a [`Report`](surfseg_mesh::report::Report) on its surface. The view depends on the
//! surface alone, so pictures of two results can be compared, and the bytes are the same at any
//! thread count. No file says which way is up: where the guess is wrong, pass a [`View`].
//!
//! [`html`] writes a page that works offline in any browser with WebGL 2. It thins a scan of more
//! than 1,048,576 points. Its script is in `viewer/src`.
//!
//! ```
//! use surfseg_mesh::{Surface, report::Report};
//!
//! let surface = Surface {
//!     points: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
//!     triangles: vec![[0, 1, 2]],
//!     ..Surface::default()
//! };
//! let bytes = surfseg_render::png(&surface, &Report::default(), &Default::default());
//! assert!(bytes.starts_with(b"\x89PNG"));
//! ```

mod camera;
mod colors;
mod curve;
mod page;
mod picture;
mod splats;

pub use camera::{Up, View};
pub use colors::region_colors;
pub use page::html;
pub use picture::{PictureParams, png};
