//! Neighbours and areas of the points of a cloud.
//!
//! Each site selects up to eight neighbours, and an edge joins two sites if either selected the
//! other. No selection depends on a site index, the unit or the axes.

mod grid;
mod nearest;
mod scan_lines;
mod symmetrize;
mod ties;
mod tree;

use rayon::prelude::*;

use crate::curve::Order;
use crate::parallel::JOB;
use crate::{Adjacency, Grid, Surface, Vector};
use tree::Tree;

/// Eight make a full ring on a square grid, and leave no small components among random samples.
const K_NEAREST: usize = 8;

/// Samples on a surface seldom have more than this multiple of their largest neighbour's area.
const MAX_AREA_RATIO: f32 = 2.0;

/// Distinct other sites, or [`NONE`](crate::NONE).
type KnnIndices = [u32; K_NEAREST];

pub(crate) fn connect(
    surface: &Surface,
    order: &Order,
    positions: &[Vector],
    may_have_scan_lines: bool,
) -> (Adjacency, Vec<f32>) {
    let (neighbors, areas) = match surface.grid {
        Some(
            grid @ Grid {
                width: 2..,
                height: 2..,
            },
        ) => grid::find_neighbors(grid, order, positions),
        _ => find_unorganized_neighbors(order, positions, may_have_scan_lines),
    };
    (symmetrize::build_adjacency(&neighbors), areas)
}

fn find_unorganized_neighbors(
    order: &Order,
    positions: &[Vector],
    may_have_scan_lines: bool,
) -> (Vec<KnnIndices>, Vec<f32>) {
    let tree = Tree::new(positions, &order.depths);
    let mut knn = nearest::find_nearest(&tree);
    if may_have_scan_lines {
        scan_lines::connect_scan_lines(&tree, &mut knn);
    }
    let areas = clamp_outlier_areas(&knn.neighbors, &knn.areas);
    (knn.neighbors, areas)
}

/// An outlier is far from its neighbours because it is off the surface, not because it represents
/// a large part of it.
fn clamp_outlier_areas(neighbors: &[KnnIndices], areas: &[f32]) -> Vec<f32> {
    let clamp_area = |(neighbors, &area): (&KnnIndices, &f32)| {
        let max_area = neighbors
            .iter()
            .filter_map(|&site| areas.get(site as usize))
            .fold(0.0, |max, &area| if area > max { area } else { max });
        area.min(MAX_AREA_RATIO * max_area)
    };
    neighbors
        .par_iter()
        .zip(areas)
        .with_min_len(JOB)
        .map(clamp_area)
        .collect()
}

/// Converts `area` to a finite `f32`.
#[inline]
fn convert_area(area: f64) -> f32 {
    (area as f32).min(f32::MAX)
}
