//! A folder of stage results, keyed by content, options and code.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::artifact::EXTENSION;
use crate::{Error, Part, Result};

/// A hash of the library's sources, dependencies and compiler, from `build.rs`.
const CODE: &str = env!("SURFSEG_CODE");

/// Keeps results between runs. Any number of processes may share one.
///
/// An entry is an artifact that appears whole or not at all. One that is damaged is computed again.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// A result in a [`Cache`].
#[derive(Clone, Debug)]
pub struct CacheEntry {
    pub path: PathBuf,
    pub part: Part,
    pub bytes: u64,
    /// Made by other code, and so never used by this.
    pub stale: bool,
}

impl Cache {
    /// The cache in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The entries, by name. Other files in the folder are left out.
    ///
    /// # Errors
    /// Fails if the folder exists and cannot be listed.
    pub fn entries(&self) -> Result<Vec<CacheEntry>> {
        Ok(self.files()?.into_iter().filter_map(entry).collect())
    }

    /// Removes every entry, and what killed runs left half written. Returns the entries removed.
    ///
    /// # Errors
    /// Fails if the folder cannot be listed, or a file cannot be removed.
    pub fn clear(&self) -> Result<Vec<CacheEntry>> {
        let entries = self.entries()?;
        let unfinished = self.files()?.into_iter().filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(".surfseg-") && name.ends_with(".tmp")
        });
        for path in entries
            .iter()
            .map(|entry| entry.path.clone())
            .chain(unfinished)
        {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                removed => removed.map_err(Error::system(&path))?,
            }
        }
        Ok(entries)
    }

    /// Makes the folder, so that a path that cannot be one is refused before the work.
    pub(crate) fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(Error::system(&self.folder))
    }

    pub(crate) fn path(&self, part: Part, key: &blake3::Hash) -> PathBuf {
        let key = &key.to_hex()[..KEY_DIGITS];
        self.folder.join(format!("{part}-{key}-{CODE}.{EXTENSION}"))
    }

    pub(crate) fn store(&self, path: &Path, artifact: &[u8]) -> Result<()> {
        self.prepare()?;
        Ok(surfseg_io::write_atomically(path, |out| {
            out.write_all(artifact)
        })?)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let listing = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(Error::system(&self.folder))?,
        };
        let mut files: Vec<_> = listing.flatten().map(|file| file.path()).collect();
        files.sort();
        Ok(files)
    }
}

/// 128 bits: no two keys will meet by chance.
const KEY_DIGITS: usize = 32;

fn entry(path: PathBuf) -> Option<CacheEntry> {
    let name = path.file_name()?.to_str()?;
    let stem = name.strip_suffix(EXTENSION)?.strip_suffix('.')?;
    let [part, key, code] = stem.split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    (key.len() == KEY_DIGITS && code.len() == CODE.len()).then_some(CacheEntry {
        part: part.parse().ok()?,
        bytes: path.metadata().ok()?.len(),
        stale: code != CODE,
        path: path.clone(),
    })
}
