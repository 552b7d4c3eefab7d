//! Moves boundaries to where their two surfaces meet.
//!
//! Near a crease a node fits both surfaces, and its residuals say little. But each surface ends at the
//! other, so the node belongs to the one on its side of their bisector.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use surfseg_mesh::NONE;

use crate::energy::Energy;
use crate::region_graph::{RegionEdge, RegionGraph};
use crate::state::SegmentationState;

/// Below this sine of their angle two surfaces blend, and where they cross means nothing.
const MIN_CREASE_SINE: f64 = 0.09;
/// Each pass moves a boundary by one node.
const PASS_COUNT: usize = 4;
/// A node whose residuals favour its own surface by more nats than this is not in doubt.
const MAX_COST_INCREASE: f64 = 4.0;
/// The influence of a node's neighbours, which straightens a crease that runs along a row of samples.
/// More would round the corners.
const STRAIGHTENING_WEIGHT: f64 = 0.25;

/// For each `(patch, neighbour)`, the side of the neighbour's shape, 1 or -1, on which the patch lies.
type Sides = FxHashMap<(u32, u32), f64>;

pub fn snap_boundaries_to_creases(
    energy: &Energy,
    state: &mut SegmentationState,
    is_movable: impl Fn(u32) -> bool + Sync,
) {
    let regions = RegionGraph::of_state(energy, state);
    let sides = find_sides(energy, state, &regions);
    let mut active = state.find_boundary_nodes();
    for _ in 0..PASS_COUNT {
        let assignments: Vec<(u32, u32)> = (active.par_iter().with_min_len(256))
            .filter(|&&node| is_movable(node))
            .filter_map(|&node| Some((node, find_best_label(energy, state, &sides, node)?)))
            .collect();
        active.clear();
        for &(node, _) in &assignments {
            active.push(node);
            active.extend(energy.graph.neighbours(node));
        }
        active.sort_unstable();
        active.dedup();
        state.overwrite_labels(assignments);
    }
}

fn find_sides(energy: &Energy, state: &SegmentationState, regions: &RegionGraph) -> Sides {
    let find_side = |(edge, end): (&RegionEdge, usize)| {
        let (own, other) = (edge.ends[end], edge.ends[1 - end]);
        let (mut sum, mut absolute_sum) = (0.0, 0.0);
        for pair in regions.get_node_pairs(edge) {
            let inward = energy.graph.neighbours(pair[end]).iter();
            let height: f64 = (inward.filter(|&&node| state.get_label(node) == own))
                .map(|&node| state.get_shape(other).distance(energy.graph.position(node)))
                .sum();
            (sum, absolute_sum) = (sum + height, absolute_sum + height.abs());
        }
        // A blend ends where its ball touches its neighbours.
        (2.0 * sum.abs() > absolute_sum && !state.is_blend(own))
            .then_some(((own, other), sum.signum()))
    };
    let ends = regions
        .edges
        .par_iter()
        .flat_map_iter(|edge| [(edge, 0), (edge, 1)]);
    ends.filter_map(find_side).collect()
}

/// Returns the adjacent patch on whose side of a crease `node` lies furthest.
fn find_best_label(
    energy: &Energy,
    state: &SegmentationState,
    sides: &Sides,
    node: u32,
) -> Option<u32> {
    let (own, position) = (state.get_label(node), energy.graph.position(node));
    let (own_model, neighbours) = (state.get_model(own)?, energy.graph.neighbours(node));
    let own_cost = energy.compute_data_cost(node, Some(own_model));
    let compute_claim = |label: u32| {
        let model = state.get_model(label)?;
        energy.compute_inlier_cost(node, &model.shape)?;
        if energy.compute_data_cost(node, Some(model)) > own_cost + MAX_COST_INCREASE {
            return None;
        }
        let own_depth = sides.get(&(own, label))? * model.shape.distance(position);
        let depth = sides.get(&(label, own))? * own_model.shape.distance(position);
        let compute_vote = |&other: &u32| {
            let theirs = state.get_label(other);
            f64::from(i8::from(theirs == label) - i8::from(theirs == own))
                * energy.get_boundary_cost(node, other)
        };
        let votes: f64 = neighbours.iter().map(compute_vote).sum();
        let claim =
            depth - own_depth + STRAIGHTENING_WEIGHT * votes / energy.get_weight(node).sqrt();
        let sine = own_model
            .shape
            .normal(position)
            .cross(&model.shape.normal(position))
            .norm();
        (claim > 0.0 && sine > MIN_CREASE_SINE).then_some((claim, label))
    };
    let mut previous = NONE;
    (neighbours.iter().map(|&other| state.get_label(other)))
        .filter(|&label| label != own && std::mem::replace(&mut previous, label) != label)
        .filter_map(compute_claim)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, label)| label)
}
