//! `surfseg._native`: the `surfseg` crate for Python, with NumPy arrays in and out.
//!
//! It takes arrays of one type and layout, and options as text. The package in `python/` turns what
//! users have into those, and `python/surfseg/_native.pyi` describes this module. Every long call
//! releases the GIL and can be interrupted.

mod call;
mod pipeline;
mod report;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use surfseg::Cache;

/// Runs a command line, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| surfseg_cli::run(words))
}

/// The path, part, size and staleness of each entry of a cache, which is emptied if `clear` is set.
#[pyfunction]
fn cache_entries(folder: PathBuf, clear: bool) -> PyResult<Vec<(PathBuf, String, u64, bool)>> {
    let cache = Cache::new(folder);
    let entries = if clear {
        cache.clear()
    } else {
        cache.entries()
    };
    let entries = entries.map_err(call::exception)?.into_iter();
    Ok(entries
        .map(|entry| (entry.path, entry.part.to_string(), entry.bytes, entry.stale))
        .collect())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{cache_entries, call::Error, main, pipeline::Pipeline};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
