//! What went wrong, in which file and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("{}: {cause}", path.display())]
    System { path: PathBuf, cause: io::Error },
    /// The file is broken or ambiguous, or its format cannot hold what was asked.
    #[error("{}: {place}{cause}", path.display())]
    Content {
        path: PathBuf,
        place: Place,
        cause: String,
    },
}

/// Where in a file a fault lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Whole,
    /// Counted from 1.
    Line(usize),
    /// Counted from 0.
    Byte(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Whole => Ok(()),
            Place::Line(line) => write!(f, "line {line}: "),
            Place::Byte(byte) => write!(f, "byte {byte}: "),
        }
    }
}

impl Error {
    pub(crate) fn system(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::System {
            path: path.to_owned(),
            cause,
        }
    }
}

/// An [`Error::Content`] that does not know its file yet. Boxed to keep hot `Result`s small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Place, String)>);

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn at(place: Place, cause: impl Into<String>) -> Fault {
        Fault(Box::new((place, cause.into())))
    }

    pub fn new(cause: impl Into<String>) -> Fault {
        Fault::at(Place::Whole, cause)
    }

    pub fn truncated(file: &[u8], inside: impl fmt::Display) -> Fault {
        let cause =
            format!("the file ends inside {inside}; it is truncated, so copy or export it again");
        Fault::at(Place::Byte(file.len()), cause)
    }

    pub fn in_file(self, path: &Path) -> Error {
        let (place, cause) = *self.0;
        Error::Content {
            path: path.to_owned(),
            place,
            cause,
        }
    }
}
