//! Fillets, proposed as the track of a ball that rolls between two patches.
//!
//! A fillet a few samples wide has no facets to grow from, and its residuals do not show where it ends.
//! But given the two surfaces it has one unknown, its radius, and ends where the ball touches them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use surfseg_features::statistics::{quantize, select_quantile};
use surfseg_mesh::{NONE, Vector};
use surfseg_shapes::{Kind, Sample, Shape};

use super::rolling_ball::SurfaceOffsets;
use super::shape_choice::{ShapeChoice, WeightedSample};
use crate::energy::{Energy, Model};
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::subsample::subsample;

/// Surfaces that meet at less than 25°, or fold back to within that, do not fix a ball.
const MAX_COSINE: f64 = 0.9;
/// Nodes from which the sides and the first radius are estimated.
const SAMPLE_COUNT: usize = 48;
/// No segment has fewer nodes.
const MIN_NODE_COUNT: usize = 8;
/// A node of a third patch joins a blend if that costs less than this: two and a half deviations.
const MAX_COST_INCREASE: f64 = 3.0;

/// The strips of one fillet differ in size by at most this factor.
const STRIP_SIZE_RATIO: u32 = 3;
/// A fillet that was printed, milled or tessellated in steps falls into at least this many patches. They
/// miss the ball's track by this fraction of its radius: as much as two flats to a quarter turn do.
const MIN_FACET_COUNT: usize = 4;
const FACET_ERROR_PER_RADIUS: f64 = 0.03;

/// Where a fillet between two patches would be.
#[derive(Default)]
struct Candidate {
    /// Their boundary nodes, and the nodes of the smaller patches between them.
    nodes: Vec<u32>,
    patch_count: usize,
}

struct Proposal {
    model: Model,
    supports: [u32; 2],
    nodes: Vec<u32>,
    /// The other nodes of the patches that it replaces, each with the support that it goes to.
    remainder: Vec<(u32, u32)>,
}

/// Adds the fillets that lower the energy, largest first, as the cylinders or tori among `kinds`.
pub fn add_blends(energy: &Energy, state: &mut SegmentationState, kinds: &[Kind]) {
    let mut kinds = kinds.to_vec();
    kinds.retain(|kind| matches!(kind, Kind::Cylinder | Kind::Torus));
    if kinds.is_empty() {
        return;
    }
    let regions = RegionGraph::of_state(energy, state);
    let labels = (0..regions.members.len() as u32).into_par_iter();
    let samples: Vec<Vec<u32>> = labels
        .map(|label| subsample(&energy.graph, regions.members.get(label), SAMPLE_COUNT))
        .collect();
    let propose = |(&supports, candidate): (&[u32; 2], &Candidate)| {
        BlendSearch::new(
            energy,
            state,
            &regions,
            &samples,
            supports,
            &candidate.nodes,
        )?
        .propose(candidate, &kinds)
    };
    let candidates = collect_candidates(state, &regions);
    let mut proposals: Vec<Proposal> = candidates.par_iter().filter_map(propose).collect();
    let compute_key = |nodes: &[u32]| {
        nodes
            .iter()
            .map(|&n| energy.graph.compute_random_key(n))
            .min()
    };
    proposals.sort_by_cached_key(|p| (std::cmp::Reverse(p.nodes.len()), compute_key(&p.nodes)));
    for Proposal {
        model,
        supports,
        mut nodes,
        mut remainder,
    } in proposals
    {
        let (is_free, node_count) = (
            |node: u32| !state.is_blend(state.get_label(node)),
            nodes.len(),
        );
        nodes.retain(|&node| is_free(node));
        remainder.retain(|&(node, _)| is_free(node));
        // Fillets overlap only at their ends.
        if 4 * nodes.len() > 3 * node_count
            && supports
                .iter()
                .all(|&label| state.get_node_count(label) > 0)
        {
            state.try_add_patch(energy, model, &nodes, &remainder);
        }
    }
}

fn collect_candidates(
    state: &SegmentationState,
    regions: &RegionGraph,
) -> BTreeMap<[u32; 2], Candidate> {
    let mut candidates: BTreeMap<[u32; 2], Candidate> = (regions.edges.iter())
        .map(|edge| {
            (
                edge.ends,
                Candidate {
                    nodes: regions.get_node_pairs(edge).as_flattened().to_vec(),
                    patch_count: 0,
                },
            )
        })
        .collect();
    let neighbours = regions.collect_neighbours();
    for label in 0..neighbours.len() as u32 {
        let node_count = state.get_node_count(label);
        let direct = neighbours.get(label).iter().copied();
        // A fillet may lie in strips, of which each touches only one of its supports.
        let is_strip = |other: u32| state.get_node_count(other) <= STRIP_SIZE_RATIO * node_count;
        let indirect = (direct.clone().filter(|edge| is_strip(edge.0)))
            .flat_map(|edge| neighbours.get(edge.0).iter().copied());
        let pairs = [
            find_supports(
                state,
                regions,
                direct
                    .clone()
                    .filter(|edge| state.get_node_count(edge.0) > node_count),
            ),
            find_supports(
                state,
                regions,
                direct.chain(indirect).filter(|edge| !is_strip(edge.0)),
            ),
        ];
        let distinct = [pairs[0], pairs[1].filter(|_| pairs[1] != pairs[0])];
        for pair in distinct.into_iter().flatten() {
            let candidate = candidates.entry(pair).or_default();
            candidate.nodes.extend(regions.members.get(label));
            candidate.patch_count += 1;
        }
    }
    candidates.retain(|_, Candidate { nodes, .. }| {
        nodes.sort_unstable();
        nodes.dedup();
        nodes.len() >= MIN_NODE_COUNT
    });
    candidates
}

/// Returns the two patches with the longest of `edges`, lower label first.
fn find_supports(
    state: &SegmentationState,
    regions: &RegionGraph,
    edges: impl Iterator<Item = (u32, u32)>,
) -> Option<[u32; 2]> {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by_key(|&(other, edge)| {
        let length = quantize(regions.edges[edge as usize].cost);
        std::cmp::Reverse((length, state.get_node_count(other)))
    });
    let (first, _) = *edges.first()?;
    let (second, _) = *edges.iter().find(|edge| edge.0 != first)?;
    Some([first.min(second), first.max(second)])
}

struct BlendSearch<'a> {
    energy: &'a Energy<'a>,
    state: &'a SegmentationState<'a>,
    regions: &'a RegionGraph,
    labels: [u32; 2],
    /// Their shapes, with the positive sides toward the ball.
    supports: [Shape; 2],
    form_error: f64,
}

impl<'a> BlendSearch<'a> {
    fn new(
        energy: &'a Energy,
        state: &'a SegmentationState,
        regions: &'a RegionGraph,
        samples: &[Vec<u32>],
        labels: [u32; 2],
        nodes: &[u32],
    ) -> Option<Self> {
        let graph = &energy.graph;
        let seeds = subsample(graph, nodes, 8);
        let shapes = labels.map(|label| *state.get_shape(label));
        let is_inclined = |&seed: &u32| {
            SurfaceOffsets::new(&shapes, graph.position(seed))
                .cosine
                .abs()
                < MAX_COSINE
        };
        let center = graph.position(seeds.into_iter().find(is_inclined)?);
        let orient = |index: usize| {
            // Near nodes count most: far off, a patch may be on either side of the other.
            let compute_side = |&node: &u32| {
                let position = graph.position(node);
                let squared_distance = (position - center).norm_squared()
                    + energy.get_coefficients(node).spacing.powi(2);
                shapes[index].distance(position) / squared_distance
            };
            let side: f64 = samples[labels[1 - index] as usize]
                .iter()
                .map(compute_side)
                .sum();
            if side < 0.0 {
                shapes[index].flipped()
            } else {
                shapes[index]
            }
        };
        Some(Self {
            energy,
            state,
            regions,
            labels,
            supports: [0, 1].map(orient),
            form_error: 0.0,
        })
    }

    fn propose(
        mut self,
        Candidate { nodes, patch_count }: &Candidate,
        kinds: &[Kind],
    ) -> Option<Proposal> {
        let sample = self.draw_sample(nodes, SAMPLE_COUNT);
        let select = |value: &dyn Fn(&(u32, SurfaceOffsets)) -> f64, fraction| {
            select_quantile(&mut sample.iter().map(value).collect::<Vec<_>>(), fraction)
        };
        let radius = select(&|entry| entry.1.compute_radius(), 0.6);
        // A band narrower than a sample cannot be told from a sharp crease.
        let min_radius = select(
            &|entry| self.energy.get_coefficients(entry.0).spacing / entry.1.cosine.acos(),
            0.5,
        );
        if 2 * sample.len() < nodes.len().min(SAMPLE_COUNT) || radius < 0.7 * min_radius {
            return None;
        }
        if *patch_count >= MIN_FACET_COUNT {
            self.form_error = FACET_ERROR_PER_RADIUS * radius;
        }
        // Most candidates are steps, chamfers or faces of their own, and end here.
        let (radius, cost_increase) = self.refine_radius(&sample, radius);
        (cost_increase < sample.len() as f64).then_some(())?;
        // A wider band holds both ends of the arc, whichever way the radius is off.
        let mut wider = [self.collect_band(nodes, 1.3 * radius).as_slice(), nodes].concat();
        wider.sort_unstable();
        wider.dedup();
        let (radius, _) = self.refine_radius(&self.draw_sample(&wider, 4 * SAMPLE_COUNT), radius);
        let band = (radius >= min_radius).then(|| self.collect_band(nodes, radius))?;
        let shape =
            (band.len() >= MIN_NODE_COUNT).then(|| self.fit_blend(&band, radius, kinds))??;
        let mut proposal = Proposal {
            model: Model {
                is_blend: true,
                form_error: self.form_error,
                ..Model::new(shape, self.energy.compute_mean_color(&band))
            },
            supports: self.labels,
            nodes: band,
            remainder: Vec::new(),
        };
        self.replace_covered_patches(&mut proposal, radius);
        Some(proposal)
    }

    fn compute_offsets(&self, node: u32) -> SurfaceOffsets {
        SurfaceOffsets::new(&self.supports, self.energy.graph.position(node))
    }

    fn draw_sample(&self, nodes: &[u32], count: usize) -> Vec<(u32, SurfaceOffsets)> {
        let sample = subsample(&self.energy.graph, nodes, count).into_iter();
        let with_offsets = sample.map(|node| (node, self.compute_offsets(node)));
        with_offsets
            .filter(|(_, offsets)| offsets.cosine.abs() < MAX_COSINE)
            .collect()
    }

    fn compute_cost(&self, node: u32, distance: f64) -> f64 {
        self.energy
            .compute_distance_cost(node, distance, self.form_error)
    }

    fn compute_present_cost(&self, node: u32) -> f64 {
        match self.state.get_model(self.state.get_label(node)) {
            Some(model) => self.energy.compute_residual_cost(node, &model.shape),
            None => self.energy.get_coefficients(node).unassigned.into(),
        }
    }

    /// Returns the radius near `start` that fits `sample` best, and the increase of its data cost.
    fn refine_radius(&self, sample: &[(u32, SurfaceOffsets)], start: f64) -> (f64, f64) {
        let compute_cost = |radius: f64| -> f64 {
            let costs = sample
                .iter()
                .map(|(node, offsets)| self.compute_cost(*node, offsets.compute_distance(radius)));
            costs.sum()
        };
        let mut best = (start, compute_cost(start));
        for factor in [1.3, 1.15, 1.07, 1.04, 1.02, 1.01, 1.005, 1.003, 1.0015] {
            for radius in [best.0 * factor, best.0 / factor] {
                let cost = compute_cost(radius);
                if cost < best.1 - crate::state::MIN_GAIN {
                    best = (radius, cost);
                }
            }
        }
        let present_cost: f64 = sample
            .iter()
            .map(|entry| self.compute_present_cost(entry.0))
            .sum();
        (best.0, best.1 - present_cost)
    }

    /// Returns the nodes beside the blend that are connected to `seeds`, in ascending order. They come from
    /// the supports, and from smaller patches if they fit.
    fn collect_band(&self, seeds: &[u32], radius: f64) -> Vec<u32> {
        let [first, second] = self.labels.map(|label| self.state.get_node_count(label));
        let is_in_band = |node: u32| {
            let (label, offsets) = (self.state.get_label(node), self.compute_offsets(node));
            let fits = |(distance, _): (f64, Vector)| match self.labels.contains(&label) {
                true => distance.abs() < self.energy.get_coefficients(node).max_inlier_distance(),
                false => {
                    self.state.get_node_count(label) < first.min(second)
                        && self.compute_cost(node, distance)
                            < self.compute_present_cost(node) + MAX_COST_INCREASE
                }
            };
            offsets.cosine.abs() < MAX_COSINE && offsets.project_on_blend(radius).is_some_and(fits)
        };
        let mut visited = FxHashSet::default();
        let mut is_new = |&node: &u32| visited.insert(node) && is_in_band(node);
        let mut band: Vec<u32> = seeds.iter().copied().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = band.get(next) {
            band.extend(
                self.energy
                    .graph
                    .neighbours(node)
                    .iter()
                    .copied()
                    .filter(&mut is_new),
            );
            next += 1;
        }
        band.sort_unstable();
        band
    }

    /// Fits a cylinder or torus to the foot points of `band` on the blend.
    fn fit_blend(&self, band: &[u32], radius: f64, kinds: &[Kind]) -> Option<Shape> {
        let project = |(node, offsets): (u32, SurfaceOffsets)| {
            let (distance, normal) = offsets.project_on_blend(radius)?;
            let sample = Sample {
                position: self.energy.graph.position(node) - normal * distance,
                normal,
                weight: self.energy.get_weight(node),
            };
            Some((
                sample,
                f64::from(self.energy.get_coefficients(node).outlier),
            ))
        };
        let (samples, outlier_costs) = self
            .draw_sample(band, SAMPLE_COUNT)
            .into_iter()
            .filter_map(project)
            .unzip();
        let foot_points = WeightedSample {
            samples,
            outlier_costs,
            overfit_per_parameter: 0.0,
            // Foot points carry no noise, so a torus need not gain much to be real.
            model_cost_fraction: 0.15,
        };
        let choice = ShapeChoice {
            energy: self.energy,
            kinds,
            known_shapes: &[],
            axis: self.supports.iter().find_map(Shape::axis),
        };
        Some(choice.find_best(&foot_points, f64::INFINITY)?.0)
    }

    /// Distributes the rest of each patch that lies mostly in the band.
    fn replace_covered_patches(&self, proposal: &mut Proposal, radius: f64) {
        let mut labels: Vec<u32> = proposal
            .nodes
            .iter()
            .map(|&node| self.state.get_label(node))
            .collect();
        labels.retain(|label| *label != NONE && !self.labels.contains(label));
        labels.sort_unstable();
        let band_len = proposal.nodes.len();
        for run in labels.chunk_by(|a, b| a == b) {
            let members = self.regions.members.get(run[0]);
            for &node in members.iter().filter(|_| 2 * run.len() > members.len()) {
                let offsets = self.compute_offsets(node);
                if proposal.nodes[..band_len].binary_search(&node).is_ok() {
                    continue;
                }
                match offsets.project_on_blend(radius) {
                    Some(_) => proposal.nodes.push(node),
                    None => proposal
                        .remainder
                        .push((node, self.labels[offsets.find_nearer_support(radius)])),
                }
            }
        }
    }
}
