//! Agreement between two segmentations of the same points.

use std::collections::BTreeMap;

use crate::score::tally;

/// Returns the mean, over the segments of both labelings that have `min_size` points or more, of
/// the intersection over union with the best match in the other. Negative labels are unassigned.
/// It is NaN if there is no such segment.
pub fn compute_mean_best_iou(first: &[i32], second: &[i32], min_size: usize) -> f64 {
    let sizes = [first, second].map(|labels| tally(labels.iter().copied()));
    let mut best_ious = BTreeMap::new();
    for (labels, intersection) in tally(first.iter().zip(second).map(|(&a, &b)| [a, b])) {
        let sizes = [0, 1].map(|side| sizes[side][&labels[side]]);
        let union = sizes[0] + sizes[1] - intersection;
        let is_match = labels.iter().all(|&label| label >= 0);
        let iou = f64::from(is_match) * intersection as f64 / union as f64;
        for side in (0..2).filter(|&side| labels[side] >= 0 && sizes[side] >= min_size) {
            let best = best_ious.entry((side, labels[side])).or_insert(0.0);
            *best = iou.max(*best);
        }
    }
    best_ious.values().sum::<f64>() / best_ious.len() as f64
}
