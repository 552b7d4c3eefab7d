//! The members of each patch, and the boundaries between patches.

use std::ops::Range;

use rayon::prelude::*;
use surfseg_mesh::{Lists, NONE};

use crate::energy::Energy;
use crate::state::SegmentationState;

/// Holds until the labels change.
pub struct RegionGraph {
    pub members: Lists,
    /// Each pair of adjacent patches once.
    pub edges: Vec<RegionEdge>,
    /// Per patch, the cost of its whole boundary, including that with unassigned nodes.
    pub boundary_costs: Vec<f64>,
    node_pairs: Vec<[u32; 2]>,
}

pub struct RegionEdge {
    /// The lower label first.
    pub ends: [u32; 2],
    /// The cost of their common boundary.
    pub cost: f64,
    pair_range: Range<u32>,
}

/// The edges from a run of patches to higher labels.
#[derive(Default)]
struct PartialGraph {
    edges: Vec<RegionEdge>,
    node_pairs: Vec<[u32; 2]>,
    /// The neighbour's label, the own node and the neighbour, for the present patch.
    crossings: Vec<[u32; 3]>,
}

impl RegionGraph {
    /// The edges have no node pairs unless `keeps_pairs`.
    pub fn new(energy: &Energy, state: &SegmentationState, keeps_pairs: bool) -> Self {
        let (members, label_count) = (state.collect_members(), state.models().len());
        let add_patch = |mut part: PartialGraph, label: u32| {
            part.crossings.clear();
            for &node in members
                .get(label)
                .iter()
                .filter(|&&node| state.may_be_boundary(node))
            {
                for &other in energy.graph.neighbours(node) {
                    if state.get_label(other) > label {
                        part.crossings.push([state.get_label(other), node, other]);
                    }
                }
            }
            part.crossings.sort_by_key(|crossing| crossing[0]);
            for run in part.crossings.chunk_by(|a, b| a[0] == b[0]) {
                let start = part.node_pairs.len() as u32;
                if keeps_pairs {
                    part.node_pairs.extend(run.iter().map(|&[_, a, b]| [a, b]));
                }
                part.edges.push(RegionEdge {
                    ends: [label, run[0][0]],
                    cost: run
                        .iter()
                        .map(|&[_, a, b]| energy.get_boundary_cost(a, b))
                        .sum(),
                    pair_range: start..part.node_pairs.len() as u32,
                });
            }
            part
        };
        let parts: Vec<PartialGraph> = (0..label_count as u32)
            .into_par_iter()
            .fold(PartialGraph::default, add_patch)
            .collect();
        let mut edges = Vec::with_capacity(parts.iter().map(|part| part.edges.len()).sum());
        let (mut node_pairs, mut boundary_costs) = (Vec::new(), vec![0.0; label_count]);
        for mut part in parts {
            let offset = node_pairs.len() as u32;
            node_pairs.append(&mut part.node_pairs);
            for mut edge in part.edges {
                boundary_costs[edge.ends[0] as usize] += edge.cost;
                if edge.ends[1] != NONE {
                    boundary_costs[edge.ends[1] as usize] += edge.cost;
                    edge.pair_range = edge.pair_range.start + offset..edge.pair_range.end + offset;
                    edges.push(edge);
                }
            }
        }
        Self {
            members,
            edges,
            boundary_costs,
            node_pairs,
        }
    }

    pub fn of_state(energy: &Energy, state: &SegmentationState) -> Self {
        Self::new(energy, state, true)
    }

    /// Returns the adjacent nodes across `edge`, each pair in the order of its ends.
    pub fn get_node_pairs(&self, edge: &RegionEdge) -> &[[u32; 2]] {
        &self.node_pairs[edge.pair_range.start as usize..edge.pair_range.end as usize]
    }

    /// Returns, per patch, each neighbour with the index of the edge to it.
    pub fn collect_neighbours(&self) -> Lists<(u32, u32)> {
        let both_ways = self.edges.iter().zip(0..).flat_map(|(edge, index)| {
            let [a, b] = edge.ends;
            [(a, (b, index)), (b, (a, index))]
        });
        Lists::group(self.members.len(), both_ways)
    }
}
