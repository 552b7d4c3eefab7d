//! Decides, for each patch that a grown region overlaps, whether to take all of it, the overlap or none.

use fixedbitset::FixedBitSet;
use surfseg_mesh::NONE;

use super::{GrowthContext, Proposal};
use crate::energy::Model;

impl GrowthContext<'_> {
    /// `is_member` holds exactly `members`.
    pub fn trim(&self, model: Model, members: &[u32], is_member: &FixedBitSet) -> Proposal {
        let (energy, state) = (self.energy, self.state);
        let mut labelled: Vec<(u32, u32)> =
            members.iter().map(|&n| (state.get_label(n), n)).collect();
        labelled.sort_unstable();
        let mut proposal = Proposal {
            model,
            nodes: Vec::new(),
            gain: -energy.get_model_cost(model.shape.kind()),
        };
        let compute_data_gain = |node: u32| {
            self.compute_present_cost(node) - energy.compute_data_cost(node, Some(&model))
        };
        // Returns the cost of `node`'s edges to members of other patches, and to non-members of its own.
        let sum_edge_costs = |node: u32, label: u32| {
            let (mut joined, mut cut) = (0.0, 0.0);
            for &other in energy.graph.neighbours(node) {
                match (is_member[other as usize], state.get_label(other) == label) {
                    (true, false) => joined += energy.get_boundary_cost(node, other),
                    (false, true) => cut += energy.get_boundary_cost(node, other),
                    _ => {}
                }
            }
            (joined, cut)
        };
        for overlap in labelled.chunk_by(|a, b| a.0 == b.0) {
            let label = overlap[0].0;
            let (mut data_gain, mut joined, mut cut) = (0.0, 0.0, 0.0);
            for &(_, node) in overlap {
                let costs = sum_edge_costs(node, label);
                (data_gain, joined, cut) = (
                    data_gain + compute_data_gain(node),
                    joined + costs.0,
                    cut + costs.1,
                );
            }
            // The marginal gain counts a joined edge in full; the total counts half at each end.
            let mut best = (data_gain + joined - cut, joined, false);
            if label != NONE && state.get_node_count(label) as usize <= 3 * overlap.len() {
                let mut gain =
                    data_gain + joined + energy.get_model_cost(state.get_shape(label).kind());
                let all = self.regions.members.get(label).iter();
                for &node in all.filter(|&&node| !is_member[node as usize]) {
                    gain += compute_data_gain(node) + sum_edge_costs(node, label).0;
                }
                if gain > best.0 {
                    best = (gain, joined, true);
                }
            }
            let (gain, joined, is_whole) = best;
            if gain > 0.0 {
                proposal.gain += gain - 0.5 * joined;
                match is_whole {
                    true => proposal.nodes.extend(self.regions.members.get(label)),
                    false => proposal.nodes.extend(overlap.iter().map(|&(_, node)| node)),
                }
            }
        }
        proposal
    }
}
