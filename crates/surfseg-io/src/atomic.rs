//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Fault};

/// Lets `fill` write a temporary file beside `path`, then renames it to `path`.
///
/// # Errors
/// Any failure, of `fill` too, leaves an earlier file at `path` as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let (temporary, target) = temporary_beside(path)?;
        let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        temporary.persist(target)?;
        Ok(())
    };
    attempt().map_err(Error::system(path))
}

/// Checks, before the work starts, that `path` can be written and is none of `inputs`.
///
/// # Errors
/// Says why the path is refused.
pub fn check_output(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<(), Error> {
    if let Ok(target) = fs::canonicalize(path)
        && inputs
            .iter()
            .any(|input| fs::canonicalize(input).is_ok_and(|input| input == target))
    {
        let cause = "this is an input, and an input is never overwritten; choose another name";
        return Err(Fault::new(cause).in_file(path));
    }
    temporary_beside(path)
        .map(drop)
        .map_err(Error::system(path))
}

/// Also returns the file to replace, which differs from `path` when that is a symbolic link.
fn temporary_beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let refused = |kind, why: &str| io::Error::new(kind, format!("cannot be written: {why}"));
    let earlier = fs::metadata(&target).ok();
    match &earlier {
        Some(earlier) if !earlier.is_file() => {
            return Err(refused(
                io::ErrorKind::InvalidInput,
                "it is a folder or a device",
            ));
        }
        Some(earlier) if earlier.permissions().readonly() => {
            return Err(refused(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    // Opened by hand to get the permissions of any new file, not the private ones of a temporary.
    let temporary = tempfile::Builder::new()
        .prefix(".surfseg-")
        .suffix(".tmp")
        .make_in(target.parent().unwrap_or(&target), |name| {
            File::create_new(name)
        })
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => refused(error.kind(), "its folder does not exist"),
            kind => refused(kind, &error.to_string()),
        })?;
    if let Some(earlier) = earlier {
        temporary.as_file().set_permissions(earlier.permissions())?;
    }
    Ok((temporary, target))
}
