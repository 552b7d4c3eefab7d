//! The k nearest neighbours of every site, and the estimates that follow from their distances.

use std::array::from_fn;
use std::f64::consts::PI;

use rayon::prelude::*;

use super::ties::{include_ties, is_below, truncate_neighbors};
use super::tree::{Batch, LANES, Lanes, Tree, Unfiltered};
use super::{K_NEAREST, KnnIndices, convert_area};
use crate::NONE;

/// Few, so that a small cloud uses every core too.
const SITES_PER_JOB: usize = 32 * LANES;

/// One more than is retained, to detect a tie for the last rank.
const CANDIDATE_COUNT: usize = K_NEAREST + 1;

/// The directed k-nearest-neighbour graph. Every field has one element per site.
pub(super) struct KnnGraph {
    /// In ascending distance. Sites tied with the ninth nearest are replaced with [`NONE`].
    pub neighbors: Vec<KnnIndices>,
    pub areas: Vec<f32>,
    /// The sum of squared distances to the outer four neighbours over that to the inner four:
    /// 2 on a square or hexagonal grid, about 2.6 among random samples, and 5 on a line.
    pub distance_ratios: Vec<f32>,
}

impl KnnGraph {
    /// Returns the neighbours of `site` without the [`NONE`] entries.
    #[inline(always)]
    pub fn get_neighbors(&self, site: u32) -> &[u32] {
        let mut neighbors = self.neighbors[site as usize].as_slice();
        while let [rest @ .., NONE] = neighbors {
            neighbors = rest;
        }
        neighbors
    }
}

pub(super) fn find_nearest(tree: &Tree) -> KnnGraph {
    let site_count = tree.positions.len();
    let mut knn = KnnGraph {
        neighbors: vec![[0; K_NEAREST]; site_count],
        areas: vec![0.0; site_count],
        distance_ratios: vec![0.0; site_count],
    };
    let jobs = (
        knn.neighbors.par_chunks_mut(SITES_PER_JOB),
        knn.areas.par_chunks_mut(SITES_PER_JOB),
        knn.distance_ratios.par_chunks_mut(SITES_PER_JOB),
    );
    jobs.into_par_iter()
        .enumerate()
        .for_each(|(job, (neighbors, areas, ratios))| {
            search_range(tree, job * SITES_PER_JOB, neighbors, areas, ratios);
        });
    knn
}

/// Fills the output slices for the sites from `first_site` on.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn search_range(
    tree: &Tree<'_>,
    first_site: usize,
    neighbors: &mut [KnnIndices],
    areas: &mut [f32],
    distance_ratios: &mut [f32],
) {
    // Among random samples, the disc out to the n-th neighbour has the area of n sites on average.
    // Summed over the outer four, that is within 4 % on a square grid, jittered or not.
    let outer_site_count = (K_NEAREST / 2 + 1..=K_NEAREST).sum::<usize>() as f64;
    let mut stack = Vec::new();
    for start in (0..neighbors.len()).step_by(LANES) {
        let batch = Batch::new(tree, tree.sites_from((first_site + start) as u32));
        let result =
            tree.nearest::<CANDIDATE_COUNT>(&batch, [f64::MAX; LANES], &Unfiltered, &mut stack);
        let sites: [_; CANDIDATE_COUNT] = from_fn(|rank| result.sites(rank));
        let squared: [_; CANDIDATE_COUNT] = from_fn(|rank| result.squared_distances(rank));
        let [inner_sums, outer_sums]: [Lanes; 2] = [0, K_NEAREST / 2].map(|first_rank| {
            from_fn(|lane| {
                (0..K_NEAREST / 2)
                    .map(|i| squared[first_rank + i][lane])
                    .sum()
            })
        });
        for (lane, index) in (start..neighbors.len().min(start + LANES)).enumerate() {
            let mut candidates: [_; CANDIDATE_COUNT] = from_fn(|rank| sites[rank][lane]);
            if candidates[K_NEAREST - 1] != NONE {
                areas[index] = convert_area(PI / outer_site_count * outer_sums[lane]);
                distance_ratios[index] = (outer_sums[lane] / inner_sums[lane]) as f32;
            }
            // The search truncates distances, so a possible tie is decided on exact ones.
            let last_retained = include_ties(squared[K_NEAREST - 1][lane]);
            if !is_below(last_retained, squared[K_NEAREST][lane]) {
                let site = (first_site + index) as u32;
                truncate_neighbors(tree.positions, site, &mut candidates, K_NEAREST);
            }
            neighbors[index] = from_fn(|rank| candidates[rank]);
        }
    }
}
