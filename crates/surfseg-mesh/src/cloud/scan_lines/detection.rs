//! Finds the sites that lie on scan lines, without fitting a model at every site.
//!
//! Models are fitted at sparse seeds, and from each success at the neighbours, as a flood fill.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::model::{ScanLineModel, fit_scan_line};
use crate::Vector;
use crate::cloud::nearest::KnnGraph;

/// Minimum distance ratio of a seed: above that of grids and typical random samples, and below the
/// 3.6 of lines that are three spacings apart. No small integers have this quotient.
const MIN_SEED_RATIO: f32 = 3.0103;

/// Relative difference up to which distance ratios are tied, so that evenly sampled lines have
/// seeds. It is far above the rounding of an `f32`.
const RATIO_TOLERANCE: f32 = 1e-3;

/// Returns the sites on scan lines in ascending order, with their models.
pub(super) fn detect_scan_lines(positions: &[Vector], knn: &KnnGraph) -> Vec<(u32, ScanLineModel)> {
    let mut frontier: Vec<u32> = (0..positions.len() as u32)
        .into_par_iter()
        .filter(|&site| is_seed(knn, site))
        .collect();
    let is_visited: Vec<_> = positions.iter().map(|_| AtomicBool::new(false)).collect();
    let mark_visited = |&site: &u32| {
        let flag = &is_visited[site as usize];
        !flag.load(Ordering::Relaxed) && !flag.swap(true, Ordering::Relaxed)
    };
    frontier.retain(mark_visited);
    let mut models = Vec::new();
    while !frontier.is_empty() {
        let previous_count = models.len();
        models.par_extend(
            frontier
                .par_iter()
                .filter_map(|&site| Some((site, fit_scan_line(positions, knn, site)?))),
        );
        frontier = models[previous_count..]
            .par_iter()
            .flat_map_iter(|&(site, _)| knn.get_neighbors(site).iter().copied())
            .filter(mark_visited)
            .collect();
    }
    let mut has_model = vec![false; positions.len()];
    for &(site, _) in &models {
        has_model[site as usize] = true;
    }
    // Among random samples, an ascent occasionally fits a line by chance.
    let has_majority = |site: u32| {
        let votes = iterate_two_ring(knn, site).map(|other| has_model[other as usize]);
        votes.map(|vote| 2 * i32::from(vote) - 1).sum::<i32>() > 0
    };
    let mut confirmed: Vec<_> = models
        .into_par_iter()
        .filter(|&(site, _)| has_majority(site))
        .collect();
    confirmed.par_sort_unstable_by_key(|&(site, _)| site);
    confirmed
}

/// Returns true if the distance ratio of `site` is large, and maximal within two edges.
#[inline]
fn is_seed(knn: &KnnGraph, site: u32) -> bool {
    let ratio = knn.distance_ratios[site as usize];
    let is_dominated =
        |other: u32| knn.distance_ratios[other as usize] <= (1.0 + RATIO_TOLERANCE) * ratio;
    // The test of the one-ring has no branches, and rejects most sites.
    ratio > MIN_SEED_RATIO
        && (knn.get_neighbors(site).iter()).fold(true, |all, &other| all & is_dominated(other))
        && iterate_two_ring(knn, site).all(is_dominated)
}

/// Yields the end of every path of two edges from `site`.
#[inline]
fn iterate_two_ring(knn: &KnnGraph, site: u32) -> impl Iterator<Item = u32> {
    let neighbors = knn.get_neighbors(site).iter();
    neighbors.flat_map(|&other| knn.get_neighbors(other).iter().copied())
}
