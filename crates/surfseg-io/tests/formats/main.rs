//! Every format through the public interface, on generated files.

mod damage;
mod las;
mod meshes;
mod outputs;
mod samples;
mod sensors;
mod tables;

use std::fs;

use surfseg_io::{Per, ReadOptions, Scan};
use surfseg_mesh::Surface;
use surfseg_mesh::report::Report;

/// Reads `bytes` as a file with this extension; the error is its message.
fn read_with(
    extension: &str,
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> Result<Scan, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("scan.{extension}"));
    fs::write(&path, bytes).unwrap();
    surfseg_io::read(&path, options).map_err(|error| error.to_string())
}

fn scan(extension: &str, bytes: impl AsRef<[u8]>) -> Scan {
    read_with(extension, bytes, &ReadOptions::default()).unwrap()
}

fn surface(extension: &str, bytes: impl AsRef<[u8]>) -> Surface {
    scan(extension, bytes).surface
}

#[track_caller]
fn assert_refused(extension: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read_with(extension, bytes, &ReadOptions::default()).unwrap_err();
    assert!(
        message.contains("scan.") && message.contains(cause),
        "{message}"
    );
}

fn written(extension: &str, scan: &Scan, report: &Report) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("result.{extension}"));
    surfseg_io::write(&path, scan, report, Per::Point).unwrap();
    fs::read(path).unwrap()
}

fn written_text(extension: &str, scan: &Scan, report: &Report) -> String {
    String::from_utf8_lossy(&written(extension, scan, report)).into_owned()
}

/// Missing rows as `None`, since NaN equals nothing.
fn rows(surface: &Surface) -> Vec<Option<[f64; 3]>> {
    surface
        .points
        .iter()
        .map(|&point| (!point[0].is_nan()).then_some(point))
        .collect()
}
