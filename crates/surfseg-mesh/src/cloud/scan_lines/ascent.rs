//! Greedy ascent on the k-nearest-neighbour graph. It follows all tied neighbours at once.

use crate::bounds::greater;
use crate::cloud::K_NEAREST;
use crate::cloud::nearest::KnnGraph;

/// Steps of an ascent. It must outrun the noise, which may exceed the spacing along a line.
pub(super) const MAX_STEP_COUNT: usize = 6;

/// Symmetry ties up to eight sites on a square grid. More are tied only along a level row, where
/// the ascent ends.
const MAX_TIED_COUNT: usize = 8;

pub(super) struct Ascent {
    /// The first `site_count` are tied at `value`.
    sites: [u32; MAX_TIED_COUNT],
    site_count: usize,
    pub value: f64,
    /// Whether no neighbour of the final sites has a greater value.
    pub is_local_maximum: bool,
}

impl Ascent {
    /// Returns the final sites; none if more than [`MAX_TIED_COUNT`] were tied.
    pub fn get_sites(&self) -> &[u32] {
        &self.sites[..self.site_count]
    }
}

/// Moves from `start`, whose value is 0, to the neighbours with the greatest value, until that
/// stops increasing or reaches `target_value`. Values that differ by `tolerance` or less are tied.
#[inline(always)]
pub(super) fn ascend_greedily(
    knn: &KnnGraph,
    start: u32,
    target_value: f64,
    tolerance: f64,
    compute_value: impl Fn(u32) -> f64,
) -> Ascent {
    let mut ascent = Ascent {
        sites: [start; MAX_TIED_COUNT],
        site_count: 1,
        value: 0.0,
        is_local_maximum: false,
    };
    let mut candidates = [(0, 0.0); MAX_TIED_COUNT * K_NEAREST];
    for _ in 0..MAX_STEP_COUNT {
        let (mut candidate_count, mut max_value) = (0, 0.0);
        for &site in ascent.get_sites() {
            for &neighbor in knn.get_neighbors(site) {
                let value = compute_value(neighbor);
                candidates[candidate_count] = (neighbor, value);
                candidate_count += 1;
                max_value = greater(max_value, value);
            }
        }
        if max_value <= ascent.value + tolerance {
            ascent.is_local_maximum = true;
            break;
        }
        // Compacts without a branch, since the rank of the maximum is unpredictable.
        let mut tied_count = 0;
        for index in 0..candidate_count {
            let candidate = candidates[index];
            candidates[tied_count] = candidate;
            tied_count += usize::from(candidate.1 >= max_value - tolerance);
        }
        (ascent.value, ascent.site_count) = (max_value, 0);
        for &(site, _) in &candidates[..tied_count] {
            if ascent.get_sites().contains(&site) {
                continue;
            }
            if ascent.site_count == MAX_TIED_COUNT {
                ascent.site_count = 0;
                return ascent;
            }
            ascent.sites[ascent.site_count] = site;
            ascent.site_count += 1;
        }
        if max_value >= target_value - tolerance {
            break;
        }
    }
    ascent
}
