//! Gives strips and specks to the face that they are attached to.
//!
//! A gutter or a ridge tile is a real plane, a sample or two wide, but nobody calls it a face.

use rayon::prelude::*;
use surfseg_features::statistics::quantize;
use surfseg_mesh::NONE;

use super::non_surfaces::MIN_NODE_COUNT;
use crate::energy::Energy;
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;

/// The fraction of its boundary that a strip has with its parent. A riser or a chamfer has half.
const MIN_PARENT_FRACTION: f64 = 0.8;

pub fn merge_thin_segments(energy: &Energy, state: &mut SegmentationState) {
    let regions = RegionGraph::new(energy, state, false);
    let neighbours = regions.collect_neighbours();
    let find_parent = |label: u32| {
        let (members, edges) = (regions.members.get(label), neighbours.get(label));
        let get_length = |&(_, edge): &(u32, u32)| regions.edges[edge as usize].cost;
        let larger = edges
            .iter()
            .filter(|edge| state.get_node_count(edge.0) as usize > members.len());
        let rank = |edge: &&(u32, u32)| (quantize(get_length(edge)), state.get_node_count(edge.0));
        let longest = larger.max_by_key(rank)?;
        let is_attached = members.len() < MIN_NODE_COUNT
            || get_length(longest)
                > MIN_PARENT_FRACTION * edges.iter().map(get_length).sum::<f64>();
        (is_attached && is_strip_of(energy, state, members, longest.0)).then_some(longest.0)
    };
    let labels = (0..state.models().len() as u32).into_par_iter();
    let parents: Vec<u32> = labels
        .map(|label| find_parent(label).unwrap_or(NONE))
        .collect();
    // A parent is larger than its strip, so every chain ends.
    let find_root = |mut label: u32| {
        while parents[label as usize] != NONE {
            label = parents[label as usize];
        }
        label
    };
    let new_labels: Vec<u32> = (0..parents.len() as u32).map(find_root).collect();
    state.rename_labels(&new_labels);
}

/// Returns true if over half of `nodes` are adjacent to `parent`, and their RMS distance from its shape
/// is below one spacing.
fn is_strip_of(energy: &Energy, state: &SegmentationState, nodes: &[u32], parent: u32) -> bool {
    let is_adjacent = |&&node: &&u32| {
        (energy.graph.neighbours(node).iter()).any(|&other| state.get_label(other) == parent)
    };
    let compute_squared_height = |&node: &u32| {
        let distance = state
            .get_shape(parent)
            .distance(energy.graph.position(node));
        (distance / energy.get_coefficients(node).spacing).powi(2)
    };
    nodes.iter().filter(is_adjacent).count() as f64 > 0.5 * nodes.len() as f64
        && nodes.iter().map(compute_squared_height).sum::<f64>() < nodes.len() as f64
}
