//! Where expansions start, and with which shape.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use surfseg_features::statistics::quantize;
use surfseg_mesh::{Lists, Vector};
use surfseg_shapes::{Kind, Moments, Shape};

use super::growth::Growth;
use super::{GrowthContext, Proposal};
use crate::moves::shape_choice::{ShapeChoice, WeightedSample};
use crate::subsample::subsample;

/// The data cost from which a node fits badly: one in twelve does so by chance.
const MIN_MISFIT_COST: f64 = 1.5;
/// Misfits among a seed's neighbours. With fewer it is a spike.
const MIN_SEED_SUPPORT: usize = 3;
/// Nodes that fix any curved shape, with as many to spare.
const CURVED_SEED_NODE_COUNT: usize = 20;
/// The misfits of a supervoxel must cost this fraction of a plane's model to be worth a trial.
const MIN_SEED_COST_FRACTION: f64 = 0.75;
/// Noise costs half a nat per node; a wrong shape leaves more.
const MAX_SEED_NODE_COST: f64 = 0.7;
/// The fraction of what a partner saves that the joint fit may use up. With all of it, the first shape to
/// come would take what the next fits better.
const PARTNER_SAVING_FRACTION: f64 = 0.6;

pub struct Seed {
    origin: Origin,
    /// Nodes that show whether a proposal covers the seed.
    pub sample: Vec<u32>,
}

enum Origin {
    Node(u32),
    Patch(u32),
}

impl GrowthContext<'_> {
    /// Returns the flattest misfit of each supervoxel whose misfits cost most of a plane, worst first.
    pub fn find_misfit_seeds(&self, cell_members: &Lists) -> Vec<Seed> {
        let min_cost = MIN_SEED_COST_FRACTION * self.energy.get_model_cost(Kind::Plane);
        let find_seed = |cell: u32| {
            let members = cell_members.get(cell).iter().copied();
            let costs = members.clone().map(|node| self.compute_present_cost(node));
            let cost: f64 = costs.filter(|&cost| cost > MIN_MISFIT_COST).sum();
            (cost > min_cost).then_some(())?;
            let has_support = |&node: &u32| {
                self.is_misfit(node) && self.collect_misfit_ring(node).len() > MIN_SEED_SUPPORT
            };
            let get_roughness = |node: u32| {
                let noise = &self.node_noise[node as usize];
                let bits = quantize((noise.sigma / noise.spacing).max(1e-3).into());
                (bits, self.energy.graph.compute_random_key(node))
            };
            let (roughness, node) = members
                .filter(has_support)
                .map(|n| (get_roughness(n), n))
                .min()?;
            Some((roughness, node))
        };
        let cells = (0..cell_members.len() as u32).into_par_iter();
        let mut seeds: Vec<_> = cells.filter_map(find_seed).collect();
        seeds.sort_unstable();
        let create_seed = |(_, node)| Seed {
            origin: Origin::Node(node),
            sample: vec![node],
        };
        seeds.into_iter().map(create_seed).collect()
    }

    /// Returns the patches that have changed or are next to one that has, largest first.
    pub fn find_patch_seeds(&self) -> Vec<Seed> {
        let create_seed = |label: u32| {
            let members = self.regions.members.get(label);
            let mut around = self
                .neighbours
                .get(label)
                .iter()
                .map(|edge| edge.0)
                .chain([label]);
            around
                .any(|patch| self.state.is_changed(patch))
                .then_some(())?;
            let sample = subsample(&self.energy.graph, members, 16);
            let key = self.energy.graph.compute_random_key(*sample.first()?);
            let origin = Origin::Patch(label);
            Some(((Reverse(members.len()), key), Seed { origin, sample }))
        };
        let labels = (0..self.state.models().len() as u32).into_par_iter();
        let mut seeds: Vec<_> = labels.filter_map(create_seed).collect();
        seeds.sort_by_key(|seed| seed.0);
        seeds.into_iter().map(|(_, seed)| seed).collect()
    }

    pub fn grow_from_seed(&self, seed: &Seed, visited: &mut FixedBitSet) -> Option<Proposal> {
        match seed.origin {
            Origin::Node(node) => self.grow_from_node(node, visited),
            Origin::Patch(label) => self.grow_from_patch(label, visited),
        }
    }

    pub fn compute_present_cost(&self, node: u32) -> f64 {
        self.state
            .compute_data_cost(self.energy, node, self.state.get_label(node))
    }

    fn is_misfit(&self, node: u32) -> bool {
        self.compute_present_cost(node) > MIN_MISFIT_COST
    }

    fn collect_misfit_ring(&self, node: u32) -> Vec<u32> {
        self.energy
            .graph
            .collect_rings(node, 2, |other| self.is_misfit(other))
    }

    /// Tries the plane of the seed's neighbourhood, that of the misfits in it, which alone is right on
    /// a narrow face, and a curved shape through the misfits around it.
    fn grow_from_node(&self, seed: u32, visited: &mut FixedBitSet) -> Option<Proposal> {
        let (energy, graph) = (self.energy, &self.energy.graph);
        let ring = self.collect_misfit_ring(seed);
        let normal = self.node_noise[seed as usize].normal();
        let planes = [
            surfseg_shapes::Plane::through(graph.position(seed), normal),
            energy.compute_moments(ring.iter().copied()).plane(),
        ];
        let mut grow = |shape: Shape, nodes: &[u32]| Growth::run(self, shape, nodes, None, visited);
        let best_plane = (planes.into_iter())
            .filter_map(|plane| grow(Shape::Plane(plane), &ring))
            .max_by(|a, b| a.gain.total_cmp(&b.gain));
        let nodes = graph.collect_rings(seed, CURVED_SEED_NODE_COUNT, |node| self.is_misfit(node));
        let plane_count = best_plane.as_ref().map_or(0, |plane| plane.nodes.len());
        if nodes.len() < CURVED_SEED_NODE_COUNT || plane_count > 2 * nodes.len() {
            return best_plane;
        }
        let sample = self.weigh_sample(&subsample(graph, &nodes, nodes.len()), nodes.len());
        let max_data_cost = MAX_SEED_NODE_COST * nodes.len() as f64;
        let max_cost = max_data_cost + sample.compute_model_cost(energy, Kind::Torus);
        if !self.could_bend(&sample, max_cost) {
            return best_plane;
        }
        let choice = ShapeChoice {
            energy,
            kinds: self.curved_kinds,
            known_shapes: &[],
            axis: None,
        };
        let curved = choice.find_best(&sample, max_cost);
        let curved = curved.and_then(|(shape, _)| grow(shape, &nodes));
        (best_plane.into_iter().chain(curved)).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// Tries one shape for the patch and its best smaller neighbour, then one for itself.
    fn grow_from_patch(&self, label: u32, visited: &mut FixedBitSet) -> Option<Proposal> {
        let (energy, members) = (self.energy, self.regions.members.get(label));
        let sample = self.draw_sample(members, 3.0);
        // Each trial fits itself to the sample, so the shape that it must beat does too.
        let own_shape = sample.refine_on_inliers(self.state.get_shape(label));
        let own_cost = sample.compute_fitted_cost(energy, &own_shape);
        let axis = self.find_neighbouring_axis(label);
        let (is_plane, is_changed) = (self.state.is_plane(label), self.state.is_changed(label));

        if let Some((cone, nodes)) = self.find_chamfer_pieces(label)
            && let Some(proposal) =
                Growth::run(self, cone, &nodes, axis, visited).filter(|p| p.gain > 0.0)
        {
            return Some(proposal);
        }

        let is_partner = |&&(other, edge): &&(u32, u32)| {
            self.state.get_node_count(other) as usize <= members.len()
                && (is_changed || self.state.is_changed(other))
                && self.geometries[edge as usize].is_continuous()
        };
        let compute_rank = |&&(other, edge): &&(u32, u32)| {
            let size = f64::from(self.state.get_node_count(other)).sqrt();
            let sine = self.geometries[edge as usize].sine;
            (
                quantize(self.regions.edges[edge as usize].cost * size),
                Reverse(quantize(sine)),
            )
        };
        let partner = self
            .neighbours
            .get(label)
            .iter()
            .filter(is_partner)
            .max_by_key(compute_rank);
        if let Some(&(other, edge)) = partner {
            let edge = &self.regions.edges[edge as usize];
            let (other_members, other_shape) =
                (self.regions.members.get(other), self.state.get_shape(other));
            let other_sample = self.draw_sample(other_members, 3.0);
            let separate_cost = own_cost
                + other_sample.compute_cost(other_shape)
                + PARTNER_SAVING_FRACTION * (energy.get_model_cost(other_shape.kind()) + edge.cost);
            let joint = sample.join(&other_sample);
            let joint_overfit = (joint.overfit_per_parameter - sample.overfit_per_parameter) * 3.0;
            let max_cost = separate_cost + joint_overfit;

            let choice = ShapeChoice {
                energy,
                kinds: self.curved_kinds,
                known_shapes: &[own_shape, *other_shape],
                axis,
            };
            if self.could_bend(&joint, max_cost)
                && let Some((shape, _)) = choice.find_best(&joint, max_cost)
            {
                return Growth::run(
                    self,
                    shape,
                    &[members, other_members].concat(),
                    axis,
                    visited,
                );
            }
        }
        // The shape of a neighbour may have come within reach, but no new kind.
        let shape = self.choose_shape(&sample, &own_shape, axis, |_| is_changed);
        if is_plane && shape.kind() == Kind::Plane {
            return None;
        }
        Growth::run(self, shape, members, axis, visited)
    }

    /// Returns a cone through the patch and others of its size that meet one plane at the same angle, and
    /// their nodes. A chamfer may thin to nothing between such pieces.
    fn find_chamfer_pieces(&self, label: u32) -> Option<(Shape, Vec<u32>)> {
        /// Any two pieces lie on some cone.
        const MIN_PIECE_COUNT: usize = 3;
        /// Of the angle between a chamfer and its plane, and the most that it differs between pieces.
        const SINE_RANGE: std::ops::Range<f64> = 0.2..0.95;
        const MAX_SINE_DIFFERENCE: f64 = 0.12;
        self.curved_kinds.contains(&Kind::Cone).then_some(())?;
        let node_count = self.state.get_node_count(label);
        let get_sine = |edge: u32| self.geometries[edge as usize].sine;
        let is_base = |&&(other, edge): &&(u32, u32)| {
            self.state.is_plane(other)
                && self.state.get_node_count(other) > 4 * node_count
                && SINE_RANGE.contains(&get_sine(edge))
        };
        let mut bases: Vec<_> = self.neighbours.get(label).iter().filter(is_base).collect();
        bases.sort_by_key(|base| Reverse(self.state.get_node_count(base.0)));
        bases.into_iter().find_map(|&(base, base_edge)| {
            let is_piece = |&&(other, edge): &&(u32, u32)| {
                (node_count / 4..=2 * node_count).contains(&self.state.get_node_count(other))
                    && (get_sine(edge) - get_sine(base_edge)).abs() < MAX_SINE_DIFFERENCE
            };
            let pieces = self.neighbours.get(base).iter().filter(is_piece);
            (pieces.clone().count() >= MIN_PIECE_COUNT).then_some(())?;
            let nodes: Vec<u32> = pieces
                .flat_map(|piece| self.regions.members.get(piece.0))
                .copied()
                .collect();
            let sample = self.draw_sample(&nodes, 3.0);
            let center = self.energy.graph.compute_moments(&nodes).centroid();
            let start = Kind::Cone.start_about(
                &sample.samples,
                (center, self.state.get_shape(base).normal(&center)),
            )?;
            let cone = sample.refine(&start);
            let present_cost: f64 = nodes
                .iter()
                .map(|&node| self.compute_present_cost(node))
                .sum();
            (sample.compute_cost(&cone) < 2.0 * present_cost).then_some((cone, nodes))
        })
    }

    /// Returns the shape of any kind with the lowest cost for `sample`. `present` is fitted to it.
    pub fn choose_shape(
        &self,
        sample: &WeightedSample,
        present: &Shape,
        axis: Option<(Vector, Vector)>,
        is_allowed: impl Fn(Kind) -> bool,
    ) -> Shape {
        let mut best = (*present, sample.compute_fitted_cost(self.energy, present));
        if present.kind() != Kind::Plane
            && let Some(plane) = Kind::Plane.start(&sample.samples)
        {
            let cost = sample.compute_fitted_cost(self.energy, &plane);
            best = if cost < best.1 { (plane, cost) } else { best };
        }
        let other_kinds = self
            .curved_kinds
            .iter()
            .filter(|&&kind| kind != present.kind() && is_allowed(kind));
        let kinds: Vec<Kind> = other_kinds.copied().collect();
        if kinds.is_empty() || !self.could_bend(sample, best.1) {
            return best.0;
        }
        let choice = ShapeChoice {
            energy: self.energy,
            kinds: &kinds,
            known_shapes: &[],
            axis,
        };
        choice.find_best(sample, best.1).unwrap_or(best).0
    }

    /// Returns false if no curved shape can cost less than `max_cost` on `sample`. A cubic is quick to
    /// fit, and gains nearly all that any of them would unless the sample turns by about a right angle.
    fn could_bend(&self, sample: &WeightedSample, max_cost: f64) -> bool {
        /// The fraction of a plane's residual that a cubic leaves on such an arc.
        const CUBIC_ERROR: f64 = 0.005;
        /// The cosine of the largest angle between a normal and the mean plane's, 45°.
        const MIN_COSINE: f64 = 0.7;
        let Some(&kind) = self.curved_kinds.first() else {
            return false;
        };
        let samples = &sample.samples;
        let (plane, flat_cost) =
            Moments::of(samples.iter().map(|s| (s.position, s.weight))).plane_and_residual();
        let turned_count = samples
            .iter()
            .filter(|s| s.normal.dot(&plane.normal).abs() < MIN_COSINE)
            .count();
        let max_data_cost =
            max_cost - sample.compute_model_cost(self.energy, kind) + CUBIC_ERROR * flat_cost;
        10 * turned_count > samples.len()
            || Kind::FreeForm
                .start(samples)
                .is_some_and(|cubic| sample.compute_cost(&cubic) < max_data_cost)
    }

    /// Returns the axis of the largest patch that has one next to `label` or, failing that, next to its
    /// neighbours.
    fn find_neighbouring_axis(&self, label: u32) -> Option<(Vector, Vector)> {
        let neighbours = self.neighbours.get(label).iter().map(|&(other, _)| other);
        let get_count = |other: &u32| self.state.get_node_count(*other);
        let second = || {
            let axes = neighbours
                .clone()
                .filter_map(|other| self.adjacent_axes[other as usize]);
            let rank = |other: &u32| {
                (
                    get_count(other),
                    quantize(self.state.get_shape(*other).get_max_curvature()),
                )
            };
            axes.filter(|&other| other != label).max_by_key(rank)
        };
        let first = self.adjacent_axes[label as usize];
        let larger = first.filter(|other| get_count(other) > 2 * get_count(&label));
        self.state
            .get_shape(larger.or_else(second).or(first)?)
            .axis()
    }
}
