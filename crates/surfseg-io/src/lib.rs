//! The file formats of surfseg, in and out, one module each.
//!
//! [`read`] turns a file into a [`Scan`], and [`write()`] turns a scan and a
//! [`Report`](surfseg_mesh::report::Report) into a file. The extension picks the format.
//!
//! # Guarantees
//! - Rows keep the file's order. A row that is left out or invalid stays as a missing (NaN) row.
//! - A broken file gives an [`Error`] with its name, the place and the cause. Counts in a header are
//!   checked against the file's size before memory is reserved.
//! - An output appears whole or not at all, and has the same bytes at any thread count.
//!
//! # Limits
//! More points or triangles than a [`Surface`](surfseg_mesh::Surface) holds are refused. An input is
//! mapped into memory, so another program must not shorten it while it is read.
//!
//! ```
//! use surfseg_io::{ReadOptions, read};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("scan.ply");
//! let header = "ply\nformat ascii 1.0\nelement vertex 1\n\
//!               property float x\nproperty float y\nproperty float z\nend_header\n";
//! std::fs::write(&path, format!("{header}1 2 3\n"))?;
//! assert_eq!(read(&path, &ReadOptions::default())?.surface.points, [[1.0, 2.0, 3.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod attribute;
mod dxf;
mod e57;
mod emit;
mod error;
mod format;
mod geojson;
mod gltf;
mod image;
mod input;
mod las;
mod npy;
mod obj;
mod off;
mod options;
mod output;
mod pcd;
mod ply;
mod polygons;
mod regions;
mod scalar;
mod scan;
mod stl;
mod table;
mod text;
mod vg;
mod vtp;

pub use atomic::{check_output, write_atomically};
pub use error::{Error, Place};
pub use format::{Format, Needs, Per};
pub use input::{INPUT_EXTENSIONS, read};
pub use npy::write_npy;
pub use options::{Classes, Columns, Intrinsics, ReadOptions, Viewpoint};
pub use output::write;
pub use scan::{Passthrough, Scan};
