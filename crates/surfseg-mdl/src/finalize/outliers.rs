//! Decides by distance alone which misfits belong to the segment next to them.

use rayon::prelude::*;
use surfseg_features::graph::MIN_TASK_LEN;
use surfseg_mesh::NONE;

use crate::energy::Energy;
use crate::state::SegmentationState;

/// Unassigns the nodes that their patch encloses but does not come near, such as stray returns.
pub fn unassign_outliers(energy: &Energy, state: &mut SegmentationState) {
    let is_outlier = |&node: &u32| {
        state.get_model(state.get_label(node)).is_some_and(|model| {
            let distance = model.shape.distance(energy.graph.position(node)).abs();
            distance * energy.get_precision(node)
                > energy.get_coefficients(node).max_inlier_distance()
        })
    };
    let nodes = (0..energy.graph.len() as u32).into_par_iter();
    let outliers: Vec<u32> = nodes
        .with_min_len(MIN_TASK_LEN)
        .filter(is_outlier)
        .collect();
    state.overwrite_labels(outliers.into_iter().map(|node| (node, NONE)));
}

/// Gives each unassigned node outside a volume the nearest adjacent segment, if that is within half the
/// inlier distance.
pub fn fill_gaps(energy: &Energy, state: &mut SegmentationState) {
    let find_label = |node: u32| {
        let coefficients = energy.get_coefficients(node);
        (state.get_label(node) == NONE && coefficients.unassigned > 0.0).then_some(())?;
        let measure = |&other: &u32| {
            let label = state.get_label(other);
            Some((
                state
                    .get_model(label)?
                    .shape
                    .distance(energy.graph.position(node))
                    .abs(),
                label,
            ))
        };
        let candidates = energy.graph.neighbours(node).iter().filter_map(measure);
        let (distance, label) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance < 0.5 * coefficients.max_inlier_distance()).then_some((node, label))
    };
    let nodes = (0..energy.graph.len() as u32).into_par_iter();
    let assignments: Vec<(u32, u32)> = nodes
        .with_min_len(MIN_TASK_LEN)
        .filter_map(find_label)
        .collect();
    state.overwrite_labels(assignments);
}
