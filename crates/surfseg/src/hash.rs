//! The hashes by which an artifact knows its surface.

use bytemuck::cast_slice;
use rayon::prelude::*;
use surfseg_mesh::Surface;

use crate::artifact::encode_stations_and_grid;

/// Covers all that a stage can see, and neither the file's name nor its format.
pub(crate) fn surface(surface: &Surface) -> String {
    let Surface {
        points,
        triangles,
        colors,
        normals,
        stations: _,
        grid: _,
        uncertainty,
    } = surface;
    hash_arrays(&[
        cast_slice(points),
        cast_slice(triangles),
        cast_slice(colors.as_deref().unwrap_or_default()),
        cast_slice(normals.as_deref().unwrap_or_default()),
        cast_slice(uncertainty.as_deref().unwrap_or_default()),
        &encode_stations_and_grid(surface),
    ])
}

pub(crate) fn hash_arrays(arrays: &[&[u8]]) -> String {
    let of_array = |array: &&[u8]| *blake3::hash(array).as_bytes();
    let hashes: Vec<_> = arrays.par_iter().map(of_array).collect();
    blake3::hash(hashes.as_flattened()).to_string()
}
