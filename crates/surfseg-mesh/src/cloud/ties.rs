//! Comparisons whose result rounding does not change.
//!
//! Grids and quantised coordinates make distances exactly equal to each other and to thresholds.
//! After a rotation or a change of units they differ by rounding, so they are compared as ties.

use crate::{NONE, Vector};

/// Relative difference up to which two values are tied. It exceeds the truncation of squared
/// distances in the tree search (6e-8) and the rounding of map coordinates. It is below the 4e-5
/// by which squared distances to a scan line 150 spacings away differ.
pub(super) const TIE_TOLERANCE: f64 = 1e-6;

/// Returns true if `value` is below the non-negative `limit` and not tied with it.
#[inline(always)]
pub(super) fn is_below(value: f64, limit: f64) -> bool {
    value < (1.0 - TIE_TOLERANCE) * limit
}

/// Returns the largest value that is tied with the non-negative `limit`.
#[inline(always)]
pub(super) fn include_ties(limit: f64) -> f64 {
    (1.0 + TIE_TOLERANCE) * limit
}

/// Replaces with [`NONE`] all but the first `max_count` of `neighbors`, and those whose distance
/// from `site` is tied with that of the first one removed. `neighbors` is in ascending distance.
#[inline]
pub(super) fn truncate_neighbors(
    positions: &[Vector],
    site: u32,
    neighbors: &mut [u32],
    max_count: usize,
) {
    if neighbors.get(max_count).is_none_or(|&other| other == NONE) {
        return;
    }
    let compute_squared_distance =
        |other: u32| (positions[other as usize] - positions[site as usize]).norm_squared();
    let limit = compute_squared_distance(neighbors[max_count]);
    let last_retained = neighbors[..max_count]
        .iter()
        .rposition(|&other| is_below(compute_squared_distance(other), limit));
    neighbors[last_retained.map_or(0, |rank| rank + 1)..].fill(NONE);
}

/// Returns the item with the lexicographically smallest non-negative keys, where tied keys are
/// equal. Of items tied in every key, returns the first.
pub(super) fn select_minimum<T: Copy, const N: usize>(
    items: impl Iterator<Item = T> + Clone,
    compute_keys: impl Fn(T) -> [f64; N],
) -> Option<T> {
    let is_within = |keys: &[f64; N], limits: &[f64; N]| (0..N).all(|i| keys[i] <= limits[i]);
    let mut limits = [f64::INFINITY; N];
    for index in 0..N {
        let remaining = items.clone().map(&compute_keys);
        let minimum = remaining
            .filter(|keys| is_within(keys, &limits))
            .fold(f64::INFINITY, |minimum, keys| minimum.min(keys[index]));
        limits[index] = include_ties(minimum);
    }
    items
        .into_iter()
        .find(|&item| is_within(&compute_keys(item), &limits))
}
