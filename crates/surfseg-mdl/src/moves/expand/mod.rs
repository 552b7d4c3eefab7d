//! Expansion: grows a new patch from a seed over whatever it describes better.
//!
//! One move thus splits a patch, merges facets into a curved shape, changes the kind of a shape, and
//! covers unassigned nodes.

mod growth;
mod prism;
mod seeds;
mod trimming;

use std::sync::Mutex;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use surfseg_features::graph::map_indices;
use surfseg_features::noise::NodeNoise;
use surfseg_features::statistics::quantize;
use surfseg_mesh::Lists;
use surfseg_shapes::{Kind, Sample};

use super::shape_choice::WeightedSample;
use crate::boundary::BoundaryGeometry;
use crate::energy::{Energy, Model};
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::subsample::subsample;
use seeds::Seed;

/// The part of its model cost that a region bears while it grows. No two facets of a narrow ring would pay
/// for a cone.
const GROWING_MODEL_COST_FRACTION: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeedKind {
    /// Supervoxels that their labels describe badly.
    Misfits,
    /// Patches that may be part of a curved surface.
    Patches,
}

/// What an expansion may use besides the energy and the state.
pub struct Expansion<'a> {
    pub node_noise: &'a [NodeNoise],
    pub cell_members: &'a Lists,
    pub curved_kinds: &'a [Kind],
}

/// The state that all proposals of one pass are made from.
struct GrowthContext<'a> {
    energy: &'a Energy<'a>,
    state: &'a SegmentationState<'a>,
    regions: &'a RegionGraph,
    neighbours: Lists<(u32, u32)>,
    /// Per edge of `regions`; empty for seeds at misfits, which need none.
    geometries: Vec<BoundaryGeometry>,
    /// Per patch, its largest neighbour that has an axis.
    adjacent_axes: Vec<Option<u32>>,
    node_noise: &'a [NodeNoise],
    curved_kinds: &'a [Kind],
}

struct Proposal {
    model: Model,
    nodes: Vec<u32>,
    /// An estimate, for ranking.
    gain: f64,
}

impl Expansion<'_> {
    /// Adds the patches that lower the energy, the largest gain first.
    pub fn expand(&self, energy: &Energy, state: &mut SegmentationState, seed_kind: SeedKind) {
        let regions = RegionGraph::of_state(energy, state);
        let neighbours = regions.collect_neighbours();
        let adjacent_axes = map_indices(neighbours.len(), |label| {
            let with_axis = neighbours
                .get(label)
                .iter()
                .filter(|edge| state.get_shape(edge.0).axis().is_some());
            let rank = |&&(other, edge): &&(u32, u32)| {
                (
                    state.get_node_count(other),
                    quantize(regions.edges[edge as usize].cost),
                )
            };
            Some(with_axis.max_by_key(rank)?.0)
        });
        let context = GrowthContext {
            adjacent_axes,
            geometries: match seed_kind {
                SeedKind::Misfits => Vec::new(),
                SeedKind::Patches => BoundaryGeometry::measure_all(energy, state, &regions),
            },
            energy,
            state,
            regions: &regions,
            neighbours,
            node_noise: self.node_noise,
            curved_kinds: self.curved_kinds,
        };
        let mut proposals = match seed_kind {
            SeedKind::Misfits => context.propose(&context.find_misfit_seeds(self.cell_members)),
            SeedKind::Patches => context.propose(&context.find_patch_seeds()),
        };
        proposals.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let first_new_label = state.models().len() as u32;
        for Proposal {
            model, mut nodes, ..
        } in proposals
        {
            // Where proposals overlap, a node stays with the one that fits it better.
            let earlier_labels = first_new_label..state.models().len() as u32;
            let mut without_overlap = nodes.clone();
            without_overlap.retain(|&node| {
                let label = state.get_label(node);
                !earlier_labels.contains(&label)
                    || energy.compute_data_cost(node, Some(&model))
                        < state.compute_data_cost(energy, node, label)
            });
            if 4 * without_overlap.len() > 3 * nodes.len() {
                nodes = without_overlap;
            }
            state.try_add_patch(energy, model, &nodes, &[]);
        }
    }
}

impl GrowthContext<'_> {
    /// Grows a proposal from each seed, in order, that no earlier proposal covers.
    ///
    /// A batch of seeds grows at once, and the results that the sequential order would have skipped are
    /// discarded. So the size of a batch affects only the time.
    fn propose(&self, seeds: &[Seed]) -> Vec<Proposal> {
        const MAX_BATCH_LEN: usize = 256;
        let node_count = self.energy.graph.len();
        let (mut covered, mut proposals) = (FixedBitSet::with_capacity(node_count), Vec::new());
        let is_covered = |covered: &FixedBitSet, seed: &Seed| {
            let covered_nodes = seed.sample.iter().filter(|&&node| covered[node as usize]);
            2 * covered_nodes.count() > seed.sample.len()
        };
        let scratch_pool = Mutex::new(Vec::new());
        let (mut seeds, min_batch_len) = (seeds.iter(), rayon::current_num_threads());
        let mut batch_len = min_batch_len;
        loop {
            let open = seeds.by_ref().filter(|seed| !is_covered(&covered, seed));
            let batch: Vec<&Seed> = open.take(batch_len).collect();
            if batch.is_empty() {
                return proposals;
            }
            let grow = |seed: &&Seed| {
                let lock_pool = || scratch_pool.lock().expect("no growth panics");
                let scratch = lock_pool().pop();
                let mut visited = scratch.unwrap_or_else(|| FixedBitSet::with_capacity(node_count));
                let proposal = self.grow_from_seed(seed, &mut visited);
                lock_pool().push(visited);
                proposal
            };
            let results: Vec<Option<Proposal>> =
                batch.par_iter().with_max_len(4).map(grow).collect();
            let (mut kept_count, mut discarded_count) = (0, 0);
            for (seed, proposal) in batch.into_iter().zip(results) {
                let Some(proposal) = proposal else { continue };
                if is_covered(&covered, seed) {
                    discarded_count += proposal.nodes.len();
                    continue;
                }
                kept_count += proposal.nodes.len();
                covered.extend(proposal.nodes.iter().map(|&node| node as usize));
                if proposal.gain > 0.0 {
                    proposals.push(proposal);
                }
            }
            batch_len = match 4 * discarded_count > kept_count {
                true => (batch_len / 2).max(min_batch_len),
                false => (batch_len * 2).min(MAX_BATCH_LEN),
            };
        }
    }

    /// Draws a sample of `nodes`, with `factor` times the root of their number. Telling the kind of a
    /// larger patch takes more, since its model cost is less per node.
    fn draw_sample(&self, nodes: &[u32], factor: f64) -> WeightedSample {
        let count = (factor * (nodes.len() as f64).sqrt()).clamp(8.0 * factor, 128.0 * factor);
        self.weigh_sample(
            &subsample(&self.energy.graph, nodes, count as usize),
            nodes.len(),
        )
    }

    /// Makes `sample` stand for `node_count` nodes.
    fn weigh_sample(&self, sample: &[u32], node_count: usize) -> WeightedSample {
        let (energy, scale) = (self.energy, node_count as f64 / sample.len().max(1) as f64);
        let create_sample = |&node: &u32| {
            let position = *energy.graph.position(node);
            // A patch averages the noise out of the normals of its inliers.
            let shape = (self.state.get_model(self.state.get_label(node)))
                .map(|model| &model.shape)
                .filter(|shape| energy.compute_inlier_cost(node, shape).is_some());
            let normal = shape.map_or_else(
                || self.node_noise[node as usize].normal(),
                |shape| shape.normal(&position),
            );
            let sample = Sample {
                position,
                normal,
                weight: scale * energy.get_weight(node),
            };
            (
                sample,
                scale * f64::from(energy.get_coefficients(node).outlier),
            )
        };
        let (samples, outlier_costs) = sample.iter().map(create_sample).unzip();
        WeightedSample {
            samples,
            outlier_costs,
            model_cost_fraction: GROWING_MODEL_COST_FRACTION,
            overfit_per_parameter: scale - 1.0,
        }
    }
}
