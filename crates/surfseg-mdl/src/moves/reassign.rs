//! Iterated conditional modes: moves single nodes to a neighbour's label, or to none.

use std::cmp::Reverse;

use rayon::prelude::*;
use surfseg_features::graph::MIN_TASK_LEN;
use surfseg_features::statistics::quantize;
use surfseg_mesh::NONE;

use crate::energy::Energy;
use crate::state::{MIN_GAIN, SegmentationState};

/// Moves nodes for which `is_movable` holds until none gains, in rounds, the largest gain first.
pub fn reassign_nodes(
    energy: &Energy,
    state: &mut SegmentationState,
    is_movable: impl Fn(u32) -> bool + Sync,
) {
    let mut active = state.find_boundary_nodes();
    while !active.is_empty() {
        let propose = |votes: &mut LabelVotes, &node: &u32| {
            is_movable(node).then_some(())?;
            let (label, gain) =
                votes.find_best_label(energy, state, node, |n| state.get_label(n))?;
            Some((rank_by_gain(energy, node, gain), node, label))
        };
        let proposals = active.par_iter().with_min_len(MIN_TASK_LEN / 4);
        let mut proposals: Vec<_> = (proposals.map_init(LabelVotes::default, propose))
            .flatten_iter()
            .collect();
        proposals.sort_unstable();
        active.clear();
        for (_, node, label) in proposals {
            if state.try_relabel_node(energy, node, label) {
                let neighbours = energy.graph.neighbours(node).iter();
                active.extend(neighbours.filter(|&&other| state.get_label(other) != label));
            }
        }
        active.sort_unstable();
        active.dedup();
    }
}

/// Sorts the largest gain first. Gains between outliers and unassigned nodes tie, and then the key decides.
pub fn rank_by_gain(energy: &Energy, node: u32, gain: f64) -> (Reverse<u32>, u32) {
    (
        Reverse(quantize(gain)),
        energy.graph.compute_random_key(node),
    )
}

/// The labels around a node, each with the boundary cost that taking it would save.
#[derive(Default)]
pub struct LabelVotes(Vec<(u32, f64)>);

impl LabelVotes {
    /// Returns the best label for `node` and its gain, unless that is the label that `get_label` gives.
    #[inline]
    pub fn find_best_label(
        &mut self,
        energy: &Energy,
        state: &SegmentationState,
        node: u32,
        get_label: impl Fn(u32) -> u32,
    ) -> Option<(u32, f64)> {
        let own_label = get_label(node);
        self.0.clear();
        self.0.push((own_label, 0.0));
        if own_label != NONE {
            self.0.push((NONE, 0.0));
        }
        for &other in energy.graph.neighbours(node) {
            let (label, cost) = (get_label(other), energy.get_boundary_cost(node, other));
            match self.0.iter_mut().find(|vote| vote.0 == label) {
                Some(vote) => vote.1 += cost,
                None => self.0.push((label, cost)),
            }
        }
        let compute_cost =
            |&(label, saving): &(u32, f64)| state.compute_data_cost(energy, node, label) - saving;
        let own_cost = compute_cost(&self.0[0]);
        let gains = self.0[1..]
            .iter()
            .map(|vote| (vote.0, own_cost - compute_cost(vote)));
        let best = gains.max_by(|a, b| {
            let by_size = || state.get_node_count(a.0).cmp(&state.get_node_count(b.0));
            a.1.total_cmp(&b.1).then_with(by_size)
        });
        best.filter(|&(_, gain)| gain > MIN_GAIN)
    }
}
