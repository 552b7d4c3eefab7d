//! What can go wrong between a file and a result.

use std::path::{Path, PathBuf};

use crate::artifact::Damage;

/// A failure, with a message that is fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] surfseg_io::Error),
    /// The arrays of a surface do not fit together.
    #[error(transparent)]
    Surface(#[from] surfseg_mesh::SurfaceError),
    /// An artifact cannot be opened.
    #[error("{}: {damage}", path.display())]
    Artifact { path: PathBuf, damage: Damage },
    /// An artifact was made from another surface, or with other options.
    #[error("{}: {cause}", path.display())]
    Mismatch { path: PathBuf, cause: String },
    /// The request is wrong whatever the input: an unknown option, value or extension.
    #[error("{0}")]
    Usage(String),
    /// The request does not suit this input.
    #[error("{input}: {cause}")]
    Unsuitable { input: String, cause: String },
    /// The [observer](crate::Pipeline::with_observer) asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn system(path: &Path) -> impl Fn(std::io::Error) -> Error {
        move |cause| {
            let path = path.to_owned();
            Error::File(surfseg_io::Error::System { path, cause })
        }
    }
}
