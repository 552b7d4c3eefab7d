//! How large to draw the points of a cloud so that they close up into a surface.

use rayon::prelude::*;

/// Neighbours are sought this far to each side along a space-filling curve: rough, but a tenth of
/// the cost of an exact search.
const WINDOW: usize = 10;
/// The window misses some neighbours, so its third is about the true fourth, and discs that reach
/// the fourth cover 98 % of a randomly sampled surface.
const NEIGHBOUR: usize = 3;
/// Radii are medians over this many points to each side, so that a stray point stays small.
const SMOOTHING: usize = 4;
/// No radius exceeds this multiple of the median: trees and strays must not hide the surface.
const MOST_GROWTH: f32 = 1.8;

/// A radius per point, of at most `limit`. The points are distinct and in [order](crate::curve).
pub(crate) fn radii(sorted: &[[f32; 3]], limit: f32) -> Vec<f32> {
    let squared: Vec<f32> = (sorted.par_iter().enumerate())
        .map(|(at, point)| {
            let to = |other: &[f32; 3]| (0..3).map(|c| (other[c] - point[c]).powi(2)).sum();
            // The point itself comes first.
            ranked::<{ NEIGHBOUR + 1 }>(around(sorted, at, WINDOW).iter().map(to))
        })
        .collect();
    let mut usual: Vec<f32> = squared
        .iter()
        .copied()
        .step_by(squared.len() / 4096 + 1)
        .collect();
    usual.sort_unstable_by(f32::total_cmp);
    let most = usual
        .get(usual.len() / 2)
        .map_or(0.0, |median| median.sqrt() * MOST_GROWTH);
    (0..squared.len())
        .into_par_iter()
        .map(|at| ranked::<SMOOTHING>(around(&squared, at, SMOOTHING).iter().copied()).sqrt())
        .map(|radius| radius.min(most).min(limit))
        .collect()
}

fn around<T>(all: &[T], at: usize, reach: usize) -> &[T] {
    &all[at.saturating_sub(reach)..(at + reach + 1).min(all.len())]
}

/// The `N`th smallest value; infinite if there are fewer.
fn ranked<const N: usize>(values: impl Iterator<Item = f32>) -> f32 {
    let mut least = [f32::INFINITY; N];
    for mut value in values {
        for slot in &mut least {
            let kept = *slot;
            *slot = if value < kept { value } else { kept };
            value = if value > kept { value } else { kept };
        }
    }
    least[N - 1]
}
