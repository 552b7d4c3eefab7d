//! The site map of release 0.1.0, which version 1 artifacts follow but do not store.
//!
//! This algorithm is frozen, and must not call the ordering or welding of `surfseg-mesh`.

use rayon::prelude::*;
use surfseg_mesh::{NONE, Surface};

use crate::artifact::site_map::SiteMap;

/// A row with a coordinate of at least this size is missing. Rows whose bounding box is smaller
/// than its inverse are welded.
const MAX_COORDINATE: f64 = 1e38;

const MORTON_BITS_PER_AXIS: u32 = 12;

/// The number of grid cells along the longest side of a bounding box.
const GRID_SPAN: f64 = (1 << MORTON_BITS_PER_AXIS) as f64 * std::f64::consts::E / 3.0;

/// The origin is the median of at most this many sites.
const ORIGIN_SAMPLE_COUNT: usize = 255;

/// The sites and triangles that release 0.1.0 built from a surface.
pub(in crate::artifact) struct SiteOrder {
    pub map: SiteMap<'static>,
    /// The first row of each site.
    pub row_of_site: Vec<u32>,
    /// The corners of each cleaned triangle as sites, in ascending order.
    pub triangles: Vec<[u32; 3]>,
}

impl SiteOrder {
    /// `surface` must be [valid](Surface::validate).
    pub fn new(surface: &Surface) -> Self {
        let mut is_referenced = vec![false; surface.points.len()];
        for &row in surface.triangles.as_flattened() {
            is_referenced[row as usize] = true;
        }
        let mesh = Self::from_rows(surface, &surface.triangles, |row| is_referenced[row]);
        if mesh.triangles.is_empty() {
            let mut cloud = Self::from_rows(surface, &[], |_| true);
            cloud.map.triangle_of_face = mesh.map.triangle_of_face;
            return cloud;
        }
        let mut is_corner = vec![false; mesh.row_of_site.len()];
        for &site in mesh.triangles.as_flattened() {
            is_corner[site as usize] = true;
        }
        if !is_corner.contains(&false) {
            return mesh;
        }
        Self::from_rows(surface, &surface.triangles, |row| {
            is_corner.get(mesh.map.site_of_row[row] as usize) == Some(&true)
        })
    }

    fn from_rows(
        surface: &Surface,
        faces: &[[u32; 3]],
        is_selected: impl Fn(usize) -> bool,
    ) -> Self {
        let points = &surface.points;
        let is_valid = |row: usize| points[row].iter().all(|x| x.abs() < MAX_COORDINATE);
        let rows = (0..points.len()).filter(|&row| is_selected(row) && is_valid(row));
        let mut entries: Vec<(u64, u32)> = rows.map(|row| (0, row as u32)).collect();
        let (mut row_of_site, mut site_of_row) = (Vec::new(), vec![NONE; points.len()]);
        if !entries.is_empty() {
            visit_sites(points, &mut entries, &mut |welded| {
                for &(_, row) in welded {
                    site_of_row[row as usize] = row_of_site.len() as u32;
                }
                row_of_site.push(welded[0].1);
            });
        }

        let sort_corners = |face: &[u32; 3]| {
            let mut corners = face.map(|row| site_of_row[row as usize]);
            corners.sort_unstable();
            corners
        };
        let is_triangle = |&[a, b, c]: &[u32; 3]| a < b && b < c && c != NONE;
        let mut triangles: Vec<_> = faces.iter().map(sort_corners).filter(is_triangle).collect();
        triangles.par_sort_unstable();
        triangles.dedup();
        let find_triangle = |face| {
            (triangles.binary_search(&sort_corners(face))).map_or(NONE, |index| index as u32)
        };
        let triangle_of_face: Vec<u32> = faces.par_iter().map(find_triangle).collect();

        let origin = [0, 1, 2].map(|axis| {
            let rows = (row_of_site.iter()).step_by(row_of_site.len() / ORIGIN_SAMPLE_COUNT + 1);
            let mut values: Vec<f64> = rows.map(|&row| points[row as usize][axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        });
        Self {
            map: SiteMap {
                origin,
                site_of_row: site_of_row.into(),
                triangle_of_face: triangle_of_face.into(),
            },
            row_of_site,
            triangles,
        }
    }
}

/// Calls `visit` with the entries of each site, in Morton order. An entry is a sort key and a row,
/// and the rows of `entries` ascend. Rows in one grid cell are sorted again on a grid over their own
/// bounding box.
fn visit_sites(
    points: &[[f64; 3]],
    entries: &mut [(u64, u32)],
    visit: &mut impl FnMut(&[(u64, u32)]),
) {
    let (mut min, mut max) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
    for &(_, row) in &*entries {
        for (axis, &coordinate) in points[row as usize].iter().enumerate() {
            (min[axis], max[axis]) = (min[axis].min(coordinate), max[axis].max(coordinate));
        }
    }
    let longest_side = (0..3).map(|axis| max[axis] - min[axis]).fold(0.0, f64::max);
    if longest_side < 1.0 / MAX_COORDINATE {
        return visit(entries);
    }
    let scale = GRID_SPAN / longest_side;
    for (key, row) in &mut *entries {
        *key = 0;
        for (axis, &coordinate) in points[*row as usize].iter().enumerate() {
            let cell = ((coordinate - min[axis]) * scale) as u64;
            for bit in 0..MORTON_BITS_PER_AXIS {
                *key |= (cell >> bit & 1) << (3 * bit + axis as u32);
            }
        }
    }
    entries.sort_unstable();
    for cell in entries.chunk_by_mut(|a, b| a.0 == b.0) {
        visit_sites(points, cell, visit);
    }
}
