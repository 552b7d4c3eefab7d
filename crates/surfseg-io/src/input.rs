//! Opens a file and picks its reader.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use surfseg_mesh::Surface;

use crate::error::{Error, Fault, Parsed};
use crate::options::ReadOptions;
use crate::scan::Scan;
use crate::text::{decode, decode_if_marked};
use crate::{e57, gltf, image, las, npy, obj, off, pcd, ply, stl, table};

/// The extensions that [`read`] knows, in lower case.
pub const INPUT_EXTENSIONS: &[&str] = &[
    "ply", "obj", "stl", "off", "gltf", "glb", "las", "laz", "e57", "pcd", "npy", "xyz", "xyzn",
    "xyzrgb", "pts", "csv", "tsv", "txt", "asc", "png", "tif", "tiff",
];

/// Reads a mesh, point cloud or range image, in the format that its extension names.
///
/// # Errors
/// Fails if the file cannot be opened, is broken, is ambiguous without an option or is too large.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Scan, Error> {
    let file = map(path)?;
    let mut scan = parse(&file, path, options).map_err(|fault| fault.in_file(path))?;
    if let Some(viewpoint) = options.viewpoint {
        viewpoint.replace_stations(&mut scan.surface);
    }
    Ok(scan)
}

pub(crate) fn map(path: &Path) -> Result<Mmap, Error> {
    if !path.metadata().map_err(Error::system(path))?.is_file() {
        return Err(Fault::new("this is a folder or a device, not a file").in_file(path));
    }
    let file = File::open(path).map_err(Error::system(path))?;
    // SAFETY: the map is read-only and lives only while the file is parsed. That nobody rewrites an
    // input meanwhile is a stated limit of this crate.
    unsafe { Mmap::map(&file) }.map_err(Error::system(path))
}

pub(crate) fn parse(file: &[u8], path: &Path, options: &ReadOptions) -> Parsed<Scan> {
    if file.is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    let extension = extension(path);
    if options.classes.is_some() && !matches!(extension.as_str(), "las" | "laz") {
        return Err(Fault::new(
            "only LAS and LAZ files have classes to pick; leave out --classes",
        ));
    }
    match extension.as_str() {
        "ply" => ply::read(&decode_if_marked(file), options),
        "obj" => obj::read(decode(file)),
        "stl" => stl::read(file),
        "off" => off::read(&decode(file), options),
        "gltf" | "glb" => gltf::read(file, path.parent().unwrap_or(path)),
        "las" | "laz" => las::read(file, options),
        "e57" => e57::read(file, options),
        "pcd" => pcd::read(&decode_if_marked(file), options),
        "npy" => npy::read(file, options),
        "xyz" | "xyzn" | "xyzrgb" | "pts" | "csv" | "tsv" | "txt" | "asc" => {
            table::read(decode(file), options)
        }
        "png" => image::read_png(file, options),
        "tif" | "tiff" => image::read_tiff(file, options),
        other => {
            let known = INPUT_EXTENSIONS.join(", ");
            Err(Fault::new(format!(
                "unknown input extension {other:?}; use one of {known}"
            )))
        }
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Refuses more points than a surface can hold, before they are read.
pub(crate) fn check_count(count: usize, of: &str) -> Parsed<usize> {
    check_limit(count, of, Surface::MOST_POINTS)
}

pub(crate) fn check_face_count(count: usize, of: &str) -> Parsed<usize> {
    check_limit(count, of, Surface::MOST_TRIANGLES)
}

fn check_limit(count: usize, of: &str, limit: usize) -> Parsed<usize> {
    if count > limit {
        return Err(Fault::new(format!(
            "{count} {of} are past the limit of {limit}; cut the scan into tiles"
        )));
    }
    Ok(count)
}

/// `count` records of `size` bytes from `start`, if the file is long enough.
pub(crate) fn records<'a>(
    file: &'a [u8],
    start: usize,
    count: usize,
    size: usize,
    of: &str,
) -> Parsed<&'a [u8]> {
    let found = count
        .checked_mul(size)
        .and_then(|length| file.get(start..)?.get(..length));
    found.ok_or_else(|| Fault::truncated(file, format_args!("its {count} {of}")))
}
