//! The saved result of a stage.

pub(crate) mod container;
mod decode;
mod remap;
mod site_map;
mod stored;
#[cfg(test)]
mod tests;
mod v1;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use container::Container;
pub use container::{Damage, VERSION};
pub(crate) use decode::Product;
pub(crate) use site_map::SiteMap;
pub(crate) use stored::encode_stations_and_grid;

use crate::{Error, Part, Result, Stage};

/// The extension of an artifact's file.
pub const EXTENSION: &str = "surfseg";

/// Whether the extension of `path` is that of an artifact.
pub fn is_artifact(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// What an artifact holds, and what that was made from. Hashes are BLAKE3, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub stage: Stage,
    /// The name of the file that the surface came from.
    pub title: String,
    /// The hash of the surface.
    pub surface: String,
    /// The hash of the order of the sites, which every result after `load` follows.
    pub site_order: Option<String>,
    pub parts: Vec<PartHeader>,
}

/// One result in an artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartHeader {
    pub part: Part,
    /// The hash of the part's name, options and inputs. That of the scan is the surface's.
    pub id: String,
    /// The options that shaped it or its inputs, as [`Options::set`](crate::Options::set) takes them.
    pub options: BTreeMap<String, String>,
    /// The id of each part that it was computed from.
    pub inputs: BTreeMap<Part, String>,
    /// Its encoded length.
    pub bytes: usize,
}

/// An artifact whose version, length and checksum have been checked.
pub struct Artifact {
    path: PathBuf,
    file: Vec<u8>,
    container: Container,
}

impl Artifact {
    /// Reads an artifact's file.
    ///
    /// # Errors
    /// Fails if the file cannot be read, or is foreign, truncated, corrupt or too new.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_bytes(path, std::fs::read(path).map_err(Error::system(path))?)
    }

    /// Takes the bytes of [`Pipeline::artifact`](crate::Pipeline::artifact). Messages call them `name`.
    ///
    /// # Errors
    /// Fails if they are foreign, truncated, corrupt or too new.
    pub fn from_bytes(name: impl Into<PathBuf>, file: Vec<u8>) -> Result<Self> {
        let path = name.into();
        match container::parse_container(&file) {
            Ok(container) => Ok(Self {
                path,
                file,
                container,
            }),
            Err(damage) => Err(Error::Artifact { path, damage }),
        }
    }

    pub fn header(&self) -> &Header {
        &self.container.header
    }

    /// The format version of the file, at most [`VERSION`].
    pub fn version(&self) -> u32 {
        self.container.version
    }

    pub(crate) fn checksum(&self) -> &[u8] {
        &self.file[container::CHECKSUM_AT]
    }

    pub(crate) fn mismatch(&self, cause: impl Into<String>) -> Error {
        let (path, cause) = (self.path.clone(), cause.into());
        Error::Mismatch { path, cause }
    }
}
