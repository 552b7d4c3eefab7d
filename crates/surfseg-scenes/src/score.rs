//! Agreement between a segmentation and the truth.

use std::collections::{BTreeMap, BTreeSet};

/// The truth of a point that has none.
pub const IGNORED: i32 = -1;

/// A true segment with fewer points counts as having no truth: no method can be asked to find it.
const SMALLEST: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Panoptic quality (Kirillov et al. 2019): 1 is perfect; misses, extras and loose borders cost.
    pub quality: f64,
    /// The share of points that agree with their segment's majority: low if edges are crossed.
    pub purity: f64,
    /// Segments found, but for unmatched ones that mostly lie where there is no truth.
    pub found: usize,
    /// True segments.
    pub expected: usize,
}

/// Scores one label per point, negative for unassigned. Points without truth are left out.
pub fn score(truth: &[i32], labels: &[i32]) -> Score {
    let mut true_sizes = tally(truth.iter().copied().filter(|&segment| segment != IGNORED));
    true_sizes.retain(|_, size| *size >= SMALLEST);
    let pairs = || truth.iter().copied().zip(labels.iter().copied());
    let known =
        || pairs().filter(|&(segment, label)| label >= 0 && true_sizes.contains_key(&segment));
    let (whole_sizes, known_sizes) = (
        tally(labels.iter().copied()),
        tally(known().map(|pair| pair.1)),
    );

    let mut counted: BTreeSet<i32> = known_sizes
        .keys()
        .copied()
        .filter(|label| 2 * known_sizes[label] >= whole_sizes[label])
        .collect();
    let (mut matched, mut majorities) = (0.0, BTreeMap::new());
    for ((segment, label), shared) in tally(known()) {
        let overlap = shared as f64 / (true_sizes[&segment] + known_sizes[&label] - shared) as f64;
        if overlap > 0.5 {
            matched += overlap;
            counted.insert(label);
        }
        let majority = majorities.entry(label).or_insert(0);
        *majority = shared.max(*majority);
    }
    Score {
        quality: 2.0 * matched / (true_sizes.len() + counted.len()).max(1) as f64,
        purity: majorities.values().sum::<usize>() as f64
            / true_sizes.values().sum::<usize>().max(1) as f64,
        found: counted.len(),
        expected: true_sizes.len(),
    }
}

pub(crate) fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_insert(0) += 1);
    counts
}
