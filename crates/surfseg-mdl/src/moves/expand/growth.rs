//! Region growing with a shape that is refitted, and may change its kind, as the region grows.

use fixedbitset::FixedBitSet;
use surfseg_mesh::{NONE, Vector};
use surfseg_shapes::{Kind, Shape};

use super::{GrowthContext, Proposal};
use crate::energy::Model;

/// Fewer nodes lie in some plane by chance.
const MIN_NODE_COUNT: usize = 5;
/// Nats by which a node may fit worse than at present. A plane must gain, or it would take a random half of
/// any plane that it coincides with. A curved shape must pass the nodes that a facet fits as well.
const PLANE_SLACK: f64 = -0.3;
const CURVED_SLACK: f64 = 0.3;
/// Two deviations, however small the present patch.
const MAX_PATCH_SLACK: f64 = 2.0;

pub struct Growth<'a> {
    context: &'a GrowthContext<'a>,
    model: Model,
    axis: Option<(Vector, Vector)>,
    members: Vec<u32>,
    /// The first member whose neighbours are not yet visited.
    first_open: usize,
    /// Visited nodes that the shape did not fit.
    rejected: Vec<u32>,
    /// Holds `members` and `rejected`.
    visited: &'a mut FixedBitSet,
}

impl<'a> Growth<'a> {
    /// Grows from those of `seed_nodes` that `shape` fits. `visited` is clear before and after.
    pub fn run(
        context: &'a GrowthContext<'a>,
        shape: Shape,
        seed_nodes: &[u32],
        axis: Option<(Vector, Vector)>,
        visited: &'a mut FixedBitSet,
    ) -> Option<Proposal> {
        visited.extend(seed_nodes.iter().map(|&node| node as usize));
        let color = context.energy.compute_mean_color(seed_nodes);
        let mut growth = Self {
            context,
            model: Model::new(shape, color),
            axis,
            members: Vec::new(),
            first_open: 0,
            rejected: seed_nodes.to_vec(),
            visited,
        };
        growth.grow();
        let Self {
            model,
            members,
            rejected,
            visited,
            ..
        } = growth;
        rejected
            .iter()
            .for_each(|&node| visited.remove(node as usize));
        let proposal = (members.len() >= MIN_NODE_COUNT).then(|| {
            let mut proposal = context.trim(model, &members, visited);
            if proposal.gain > 0.0 && context.is_prism(&model.shape, &proposal.nodes) {
                proposal.gain = 0.0;
            }
            proposal
        });
        members
            .iter()
            .for_each(|&node| visited.remove(node as usize));
        proposal
    }

    fn grow(&mut self) {
        let mut chosen_at_count = 0;
        loop {
            let fitted_count = self.members.len();
            // Refitting at each doubling keeps the shape ahead of the front.
            self.advance();
            let count = self.members.len();
            if count < MIN_NODE_COUNT {
                return;
            }
            let is_stalled = self.first_open == count && 10 * count <= 11 * fitted_count;
            let mut sample = self
                .context
                .draw_sample(&self.members, if is_stalled { 6.0 } else { 4.0 });
            self.model.shape = sample.refine_on_inliers(&self.model.shape);
            self.model.color = self.context.energy.compute_mean_color(&self.members);
            if !is_stalled {
                continue;
            }
            let kind = self.model.shape.kind();
            if 4 * count > 5 * chosen_at_count {
                chosen_at_count = count;
                self.model.shape =
                    self.context
                        .choose_shape(&sample, &self.model.shape, self.axis, |_| true);
            }
            if self.model.shape.kind() == kind {
                // The region is complete, and bears the whole cost of its model.
                sample.model_cost_fraction = 1.0;
                let model_cost = self.context.energy.get_model_cost(kind);
                let is_cheaper = |other| self.context.energy.get_model_cost(other) < model_cost;
                self.model.shape =
                    self.context
                        .choose_shape(&sample, &self.model.shape, self.axis, is_cheaper);
                return;
            }
        }
    }

    /// Takes the rejected nodes that now fit, then whole rings until the region has doubled.
    fn advance(&mut self) {
        let previous_count = self.members.len();
        for node in std::mem::take(&mut self.rejected) {
            self.test_node(node);
        }
        let max_count = 2 * if previous_count > 0 {
            previous_count
        } else {
            self.members.len()
        };
        while self.first_open < self.members.len() && self.members.len() < max_count {
            let ring = self.first_open..self.members.len();
            self.first_open = ring.end;
            for index in ring {
                for &node in self.context.energy.graph.neighbours(self.members[index]) {
                    if !self.visited.put(node as usize) {
                        self.test_node(node);
                    }
                }
            }
        }
    }

    #[inline]
    fn test_node(&mut self, node: u32) {
        let GrowthContext {
            energy,
            state,
            regions,
            ..
        } = self.context;
        let label = state.get_label(node);
        let mut slack = if self.model.shape.kind() == Kind::Plane {
            PLANE_SLACK
        } else {
            CURVED_SLACK
        };
        // A node may also fit worse by its part of what its patch costs.
        if label != NONE {
            let patch_cost = energy.get_model_cost(state.get_shape(label).kind())
                + 0.5 * regions.boundary_costs[label as usize];
            slack += (patch_cost / f64::from(state.get_node_count(label))).min(MAX_PATCH_SLACK);
        }
        let cost = energy.compute_data_cost(node, Some(&self.model));
        let fits = cost < energy.compute_data_cost(node, None)
            && cost < state.compute_data_cost(energy, node, label) + slack;
        if fits {
            &mut self.members
        } else {
            &mut self.rejected
        }
        .push(node);
    }
}
