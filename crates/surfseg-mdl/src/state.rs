//! The labels and models of a search. This is the only module that writes them.

use rayon::prelude::*;
use surfseg_features::graph::MIN_TASK_LEN;
use surfseg_mesh::{Adjacency, Lists, NONE};
use surfseg_shapes::{Kind, Shape};

use crate::energy::{ChangeRecord, Energy, Model};

/// A smaller gain is rounding, and could make two nodes swap labels for ever.
pub const MIN_GAIN: f64 = 1e-6;

/// A patch has changed if its size has by more than one part in this many.
const CHANGE_DIVISOR: u32 = 5;

pub struct SegmentationState<'a> {
    adjacency: &'a Adjacency,
    /// Per node, an index into `models`, or [`NONE`].
    labels: Vec<u32>,
    models: Vec<Model>,
    node_counts: Vec<u32>,
    /// True for every node that has a neighbour with another label, and for some that had.
    may_be_boundary: Vec<bool>,
}

impl<'a> SegmentationState<'a> {
    pub fn new(adjacency: &'a Adjacency, labels: Vec<u32>, models: Vec<Model>) -> Self {
        Self {
            adjacency,
            node_counts: count_nodes(&labels, models.len()),
            may_be_boundary: vec![true; labels.len()],
            labels,
            models,
        }
    }

    /// Returns false only if all neighbours of `node` have its label.
    #[inline]
    pub fn may_be_boundary(&self, node: u32) -> bool {
        self.may_be_boundary[node as usize]
    }

    /// Returns the nodes that have a neighbour with another label, in ascending order.
    pub fn find_boundary_nodes(&mut self) -> Vec<u32> {
        self.update_boundary_flags();
        let flagged = self
            .may_be_boundary
            .iter()
            .zip(0..)
            .filter(|entry| *entry.0);
        flagged.map(|(_, node)| node).collect()
    }

    fn update_boundary_flags(&mut self) {
        let chunks = self
            .may_be_boundary
            .par_chunks_mut(MIN_TASK_LEN)
            .enumerate();
        chunks.for_each(|(chunk, flags)| {
            for (flag, node) in flags
                .iter_mut()
                .zip(chunk * MIN_TASK_LEN..)
                .filter(|entry| *entry.0)
            {
                let (label, neighbours) =
                    (self.labels[node], self.adjacency.neighbours(node as u32));
                *flag = (neighbours.iter()).fold(false, |found, &other| {
                    found | (self.labels[other as usize] != label)
                });
            }
        });
    }

    pub fn into_labels(self) -> Vec<u32> {
        self.labels
    }

    #[inline]
    pub fn models(&self) -> &[Model] {
        &self.models
    }

    #[inline]
    pub fn get_label(&self, node: u32) -> u32 {
        self.labels[node as usize]
    }

    /// Returns `None` for [`NONE`].
    #[inline]
    pub fn get_model(&self, label: u32) -> Option<&Model> {
        self.models.get(label as usize)
    }

    #[inline]
    pub fn get_shape(&self, label: u32) -> &Shape {
        &self.models[label as usize].shape
    }

    /// Returns zero for [`NONE`].
    #[inline]
    pub fn get_node_count(&self, label: u32) -> u32 {
        self.node_counts.get(label as usize).copied().unwrap_or(0)
    }

    pub fn is_plane(&self, label: u32) -> bool {
        (self.get_model(label)).is_some_and(|model| model.shape.kind() == Kind::Plane)
    }

    /// Returns true if `label` is new or has changed in size since the start of the previous round.
    /// Moves that failed on a patch are not tried again until it or a neighbour has.
    pub fn is_changed(&self, label: u32) -> bool {
        let ChangeRecord {
            node_count,
            is_recent,
        } = self.models[label as usize].change;
        is_recent || self.get_node_count(label).abs_diff(node_count) > node_count / CHANGE_DIVISOR
    }

    pub fn start_round(&mut self) {
        for (model, &node_count) in self.models.iter_mut().zip(&self.node_counts) {
            let change = &mut model.change;
            change.is_recent =
                node_count.abs_diff(change.node_count) > change.node_count / CHANGE_DIVISOR;
            if change.is_recent {
                change.node_count = node_count;
            }
        }
    }

    /// Returns the nodes of each label, in ascending order.
    pub fn collect_members(&self) -> Lists {
        Lists::of_labels(self.models.len(), &self.labels)
    }

    /// Returns the data cost of `node` if it had `label`.
    #[inline]
    pub fn compute_data_cost(&self, energy: &Energy, node: u32, label: u32) -> f64 {
        energy.compute_data_cost(node, self.get_model(label))
    }

    pub fn is_blend(&self, label: u32) -> bool {
        self.get_model(label).is_some_and(|model| model.is_blend)
    }

    /// Returns the factor on the cost of an edge between the labels `a` and `b`.
    #[inline]
    fn get_cut_factor(&self, energy: &Energy, a: u32, b: u32) -> f64 {
        if a == b {
            0.0
        } else if self.is_blend(a) || self.is_blend(b) {
            energy.weights.blend_boundary
        } else {
            1.0
        }
    }

    /// Returns the whole energy. Moves compute only its changes.
    pub fn compute_total(&self, energy: &Energy) -> f64 {
        let compute_node_cost = |node: u32| {
            let label = self.get_label(node);
            let neighbours = energy.graph.neighbours(node).iter();
            let compute_edge_cost = |&other: &u32| {
                self.get_cut_factor(energy, label, self.get_label(other))
                    * energy.get_boundary_cost(node, other)
            };
            let boundary_cost: f64 = neighbours.map(compute_edge_cost).sum();
            self.compute_data_cost(energy, node, label) + 0.5 * boundary_cost
        };
        let node_costs: Vec<f64> = (0..self.labels.len() as u32)
            .into_par_iter()
            .fold_chunks(
                MIN_TASK_LEN,
                || 0.0,
                |sum, node| sum + compute_node_cost(node),
            )
            .collect();
        let models = self.models.iter().zip(&self.node_counts);
        let used = models.filter(|&(_, &count)| count > 0);
        let model_costs = used.map(|(model, _)| energy.compute_model_cost(model));
        node_costs.into_iter().chain(model_costs).sum()
    }

    /// Returns the change of the energy if `node` alone took `label`.
    #[inline]
    pub fn compute_delta(&self, energy: &Energy, node: u32, label: u32) -> f64 {
        let previous = self.get_label(node);
        if previous == label {
            return 0.0;
        }
        let mut delta = self.compute_data_cost(energy, node, label)
            - self.compute_data_cost(energy, node, previous);
        for &other in energy.graph.neighbours(node) {
            let theirs = self.get_label(other);
            let cut_change = self.get_cut_factor(energy, label, theirs)
                - self.get_cut_factor(energy, previous, theirs);
            delta += cut_change * energy.get_boundary_cost(node, other);
        }
        if self.get_node_count(previous) == 1 {
            delta -= energy.compute_model_cost(&self.models[previous as usize]);
        }
        if label != NONE && self.get_node_count(label) == 0 {
            delta += energy.compute_model_cost(&self.models[label as usize]);
        }
        delta
    }

    /// Gives each node its label if together that lowers the energy. Returns whether it did.
    pub fn try_relabel(&mut self, energy: &Energy, assignments: &[(u32, u32)]) -> bool {
        let mut delta = 0.0;
        let mut assign = |&(node, label): &(u32, u32)| {
            delta += self.compute_delta(energy, node, label);
            (node, self.set_label(node, label))
        };
        let previous: Vec<(u32, u32)> = assignments.iter().map(&mut assign).collect();
        if delta > -MIN_GAIN {
            for (node, label) in previous.into_iter().rev() {
                self.set_label(node, label);
            }
        }
        delta <= -MIN_GAIN
    }

    /// Gives `node` this `label` if that lowers the energy. Returns whether it did.
    pub fn try_relabel_node(&mut self, energy: &Energy, node: u32, label: u32) -> bool {
        let is_lower = self.compute_delta(energy, node, label) <= -MIN_GAIN;
        if is_lower {
            self.set_label(node, label);
        }
        is_lower
    }

    /// Makes `nodes` a new patch with `model`, along with `other_assignments`, if that lowers the energy.
    /// Returns whether it did.
    pub fn try_add_patch(
        &mut self,
        energy: &Energy,
        model: Model,
        nodes: &[u32],
        other_assignments: &[(u32, u32)],
    ) -> bool {
        let label = self.models.len() as u32;
        self.models.push(model);
        self.node_counts.push(0);
        let assignments: Vec<_> = nodes
            .iter()
            .map(|&node| (node, label))
            .chain(other_assignments.iter().copied())
            .collect();
        let is_lower = self.try_relabel(energy, &assignments);
        if !is_lower {
            self.models.pop();
            self.node_counts.pop();
        }
        is_lower
    }

    /// Replaces the models by `models`, and each label by `new_labels[label]`. The caller answers for
    /// the change of the energy.
    pub fn replace_models(&mut self, new_labels: &[u32], models: Vec<Model>) {
        let labels = self.labels.par_iter_mut().with_min_len(MIN_TASK_LEN);
        labels.for_each(|label| *label = new_labels.get(*label as usize).copied().unwrap_or(NONE));
        let mut node_counts = vec![0; models.len()];
        for (&label, &count) in new_labels.iter().zip(&self.node_counts) {
            if label != NONE {
                node_counts[label as usize] += count;
            }
        }
        (self.models, self.node_counts) = (models, node_counts);
        self.update_boundary_flags();
    }

    /// Replaces each label by `new_labels[label]`, which keeps its model.
    pub fn rename_labels(&mut self, new_labels: &[u32]) {
        let models = std::mem::take(&mut self.models);
        self.replace_models(new_labels, models);
    }

    /// Makes each connected component of a patch a patch, and drops the models without nodes.
    pub fn split_connected_components(&mut self) {
        let is_same = |a: u32, b: u32| self.get_label(a) == self.get_label(b);
        let components = self.adjacency.components(is_same);
        let (mut new_labels, mut models) = (vec![NONE; components.count], Vec::new());
        let mut labels = components.labels;
        for (component, &label) in labels.iter_mut().zip(&self.labels) {
            let new_label = &mut new_labels[*component as usize];
            if *new_label == NONE && label != NONE {
                *new_label = models.len() as u32;
                models.push(self.models[label as usize]);
            }
            *component = *new_label;
        }
        self.node_counts = count_nodes(&labels, models.len());
        (self.labels, self.models) = (labels, models);
    }

    /// Gives each node its label, whatever that does to the energy. Only for [`crate::finalize`].
    pub fn overwrite_labels(&mut self, assignments: impl IntoIterator<Item = (u32, u32)>) {
        for (node, label) in assignments {
            self.set_label(node, label);
        }
    }

    /// Returns the previous label.
    #[inline]
    fn set_label(&mut self, node: u32, label: u32) -> u32 {
        let previous = std::mem::replace(&mut self.labels[node as usize], label);
        self.may_be_boundary[node as usize] = true;
        for &other in self.adjacency.neighbours(node) {
            self.may_be_boundary[other as usize] = true;
        }
        if let Some(count) = self.node_counts.get_mut(previous as usize) {
            *count -= 1;
        }
        if let Some(count) = self.node_counts.get_mut(label as usize) {
            *count += 1;
        }
        previous
    }
}

fn count_nodes(labels: &[u32], label_count: usize) -> Vec<u32> {
    let mut node_counts = vec![0; label_count];
    for run in labels.chunk_by(|a, b| a == b) {
        if let Some(count) = node_counts.get_mut(run[0] as usize) {
            *count += run.len() as u32;
        }
    }
    node_counts
}
