//! Removes a patch: its neighbours advance into it, and what none of them fits becomes unassigned.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use surfseg_mesh::NONE;

use super::reassign::{LabelVotes, rank_by_gain};
use crate::energy::Energy;
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::subsample::subsample;

/// Nodes that are tested before a whole patch is.
const SAMPLE_COUNT: usize = 24;
/// The most of a patch's boundary that its removal usually saves. The rest remains between its neighbours.
const SAVED_BOUNDARY_FRACTION: f64 = 0.6;

/// Only a neighbour on the same surface fits within fewer nats per node, and merging finds those.
const MIN_SAVING_PER_NODE: f64 = 0.01;

/// Removes the patches that cost more than they save, smallest first.
pub fn remove_patches(energy: &Energy, state: &mut SegmentationState) {
    let regions = RegionGraph::new(energy, state, false);
    let neighbours = regions.collect_neighbours();
    let propose = |label: u32| {
        let members = regions.members.get(label);
        let mut around = neighbours
            .get(label)
            .iter()
            .map(|edge| edge.0)
            .chain([label]);
        around.any(|patch| state.is_changed(patch)).then_some(())?;
        let saving = energy.get_model_cost(state.get_shape(label).kind())
            + SAVED_BOUNDARY_FRACTION * regions.boundary_costs[label as usize];
        (saving > MIN_SAVING_PER_NODE * members.len() as f64).then_some(())?;
        let increase =
            estimate_data_increase(energy, state, label, members, neighbours.get(label))?;
        (increase < saving).then_some(())?;
        let assignments = distribute_nodes(energy, state, label, members, saving)?;
        Some((label, increase, assignments))
    };
    let labels = (0..state.models().len() as u32).into_par_iter();
    let mut proposals: Vec<_> = labels.filter_map(propose).collect();
    proposals.sort_by(|a, b| a.2.len().cmp(&b.2.len()).then(a.1.total_cmp(&b.1)));

    let mut received = vec![Vec::new(); state.models().len()];
    for (label, _, mut assignments) in proposals {
        let is_removed = |target: u32| target != NONE && state.get_node_count(target) == 0;
        if !received[label as usize].is_empty() || assignments.iter().any(|a| is_removed(a.1)) {
            let members = [regions.members.get(label), &received[label as usize]].concat();
            assignments =
                distribute_nodes(energy, state, label, &members, f64::INFINITY).unwrap_or_default();
        }
        if state.try_relabel(energy, &assignments) {
            for (node, target) in assignments.into_iter().filter(|a| a.1 != NONE) {
                received[target as usize].push(node);
            }
        }
    }
}

/// Estimates the least increase of the data cost if `members` left `label`, or `None` if it has none.
fn estimate_data_increase(
    energy: &Energy,
    state: &SegmentationState,
    label: u32,
    members: &[u32],
    neighbours: &[(u32, u32)],
) -> Option<f64> {
    let sample = subsample(&energy.graph, members, SAMPLE_COUNT);
    let compute_increase = |&node: &u32| {
        let targets = neighbours.iter().map(|&(other, _)| other).chain([NONE]);
        let costs = targets.map(|target| state.compute_data_cost(energy, node, target));
        costs.fold(f64::INFINITY, f64::min) - state.compute_data_cost(energy, node, label)
    };
    let sum: f64 = sample.iter().map(compute_increase).sum();
    (!sample.is_empty()).then(|| sum * members.len() as f64 / sample.len() as f64)
}

/// Returns a new label for each of `members` of `label`, unless the labels that reach them raise the data
/// cost by more than `max_increase`.
fn distribute_nodes(
    energy: &Energy,
    state: &SegmentationState,
    label: u32,
    members: &[u32],
    max_increase: f64,
) -> Option<Vec<(u32, u32)>> {
    let indices: FxHashMap<u32, u32> = members.iter().copied().zip(0..).collect();
    let find_index = |node: u32| indices[&node] as usize;
    let mut targets = vec![NONE; members.len()];
    // Labels spread in order of fit, so each node goes to the best one that can reach it.
    let mut best_costs: Vec<f64> = (members.iter())
        .map(|&node| state.compute_data_cost(energy, node, NONE))
        .collect();
    let mut queue = BinaryHeap::new();
    let mut offer = |queue: &mut BinaryHeap<_>, index: usize, target: u32| {
        let cost = state.compute_data_cost(energy, members[index], target);
        if cost < best_costs[index] {
            best_costs[index] = cost;
            queue.push(Reverse((cost.to_bits(), index, target)));
        }
    };
    for (index, &node) in members.iter().enumerate() {
        for &other in energy.graph.neighbours(node) {
            let target = state.get_label(other);
            if target != label && target != NONE {
                offer(&mut queue, index, target);
            }
        }
    }
    while let Some(Reverse((_, index, target))) = queue.pop() {
        if targets[index] == NONE {
            targets[index] = target;
            for &other in energy.graph.neighbours(members[index]) {
                if state.get_label(other) == label && targets[find_index(other)] == NONE {
                    offer(&mut queue, find_index(other), target);
                }
            }
        }
    }
    let compute_increase = |(&node, &target): (&u32, &u32)| {
        state.compute_data_cost(energy, node, target) - state.compute_data_cost(energy, node, label)
    };
    (members
        .iter()
        .zip(&targets)
        .map(compute_increase)
        .sum::<f64>()
        < max_increase)
        .then_some(())?;
    // Nodes then follow their neighbours where that is cheaper, the largest gain first.
    let mut votes = LabelVotes::default();
    let mut find_best_label = |targets: &[u32], node: u32| {
        votes.find_best_label(energy, state, node, |other| match state.get_label(other) {
            own if own == label => targets[find_index(other)],
            theirs => theirs,
        })
    };
    let rank = |&node: &u32| {
        Some((
            rank_by_gain(energy, node, find_best_label(&targets, node)?.1),
            node,
        ))
    };
    let mut changes: Vec<_> = members.iter().filter_map(rank).collect();
    changes.sort_unstable();
    for (_, node) in changes {
        if let Some((target, _)) = find_best_label(&targets, node) {
            targets[find_index(node)] = target;
        }
    }
    Some(members.iter().copied().zip(targets).collect())
}
