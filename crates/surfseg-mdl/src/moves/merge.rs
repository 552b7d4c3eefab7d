//! Refits the models, and merges adjacent planes by their moments.
//!
//! The moments are those of the present inliers. Their residual is an upper bound on the data cost
//! that is exact for the present models, so whatever lowers it lowers the energy.

use rayon::prelude::*;
use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Moments, Sample, Shape};

use crate::contraction::{contract_greedily, number_roots};
use crate::energy::{Energy, Model};
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::subsample::{reduce_chunks, subsample};

/// A curved shape is refitted to this many nodes, which fix it to a twentieth of the noise.
const REFIT_SAMPLE_COUNT: usize = 2048;

/// Outliers and quantised coordinates make many merges cost exactly nothing. They cost this many nats per
/// logarithm of their extent instead, so that the order of the nodes does not rank them.
const TIE_COST: f64 = 1e-6;

#[derive(Clone, Copy)]
struct PatchStatistics {
    node_count: f64,
    color: Vector,
    /// Of the inliers of a plane.
    moments: Moments,
    residual: f64,
    /// Of the largest patch.
    label: u32,
}

pub fn merge_planes(energy: &Energy, state: &mut SegmentationState, regions: RegionGraph) {
    let RegionGraph { members, edges, .. } = { regions };
    let measure = |label: u32| {
        let (members, shape) = (members.get(label), state.get_shape(label));
        let measure_chunk = |chunk: &[u32]| {
            let is_inlier = |&node: &u32| energy.compute_inlier_cost(node, shape).is_some();
            energy.compute_moments(chunk.iter().copied().filter(is_inlier))
        };
        let moments = match shape {
            Shape::Plane(_) => reduce_chunks(members, measure_chunk, |a, b| a + b),
            _ => Moments::default(),
        };
        PatchStatistics {
            node_count: members.len() as f64,
            color: energy.compute_mean_color(members),
            moments,
            residual: moments.residual(),
            label,
        }
    };
    let labels = (0..state.models().len() as u32).into_par_iter();
    let mut groups: Vec<PatchStatistics> = labels.map(measure).collect();
    let edges = (edges.into_iter())
        .filter(|edge| edge.ends.iter().all(|&end| state.is_plane(end)))
        .map(|edge| (edge.ends, edge.cost))
        .collect();
    let model_cost = energy.get_model_cost(Kind::Plane);
    let evaluate = |a: &PatchStatistics, b: &PatchStatistics, boundary_cost: &f64| {
        (a.node_count + b.node_count > 3.0).then_some(())?;
        let moments = a.moments + b.moments;
        let residual = moments.residual();
        let pair_count = a.node_count * b.node_count / (a.node_count + b.node_count);
        let color_cost =
            energy.attributes.color_weight * pair_count * (a.color - b.color).norm_squared();
        let increase = match residual - a.residual - b.residual + color_cost {
            increase if increase > 100.0 * TIE_COST => increase,
            _ => TIE_COST * moments.scatter().trace().ln_1p(),
        };
        Some((increase / (model_cost + boundary_cost), residual))
    };
    let roots = contract_greedily(&mut groups, edges, evaluate, |target, source, residual| {
        if (source.node_count, source.moments.scatter().trace())
            > (target.node_count, target.moments.scatter().trace())
        {
            std::mem::swap(target, source);
        }
        target.node_count += source.node_count;
        target.color += (source.color - target.color) * (source.node_count / target.node_count);
        target.moments += source.moments;
        target.residual = residual;
    });
    let (new_labels, roots) = number_roots(&roots, |root| groups[root as usize].node_count > 0.0);
    let refit = |&root: &u32| {
        let group = &groups[root as usize];
        let shape = state.get_shape(group.label);
        let shape = match shape {
            Shape::Plane(plane) if group.moments.weight() > 0.0 => {
                Shape::Plane(group.moments.fit_plane_near(&plane.normal))
            }
            Shape::Plane(_) => *shape,
            _ if !state.is_changed(root) => *shape,
            _ => refit_curved_shape(energy, shape, members.get(root)),
        };
        Model {
            shape,
            color: group.color,
            ..state.models()[group.label as usize]
        }
    };
    let models = roots.par_iter().map(refit).collect();
    state.replace_models(&new_labels, models);
}

fn refit_curved_shape(energy: &Energy, shape: &Shape, members: &[u32]) -> Shape {
    let samples: Vec<Sample> = (subsample(&energy.graph, members, REFIT_SAMPLE_COUNT).into_iter())
        .filter(|&node| energy.compute_inlier_cost(node, shape).is_some())
        .map(|node| Sample {
            position: *energy.graph.position(node),
            normal: Vector::zeros(),
            weight: energy.get_weight(node),
        })
        .collect();
    if samples.len() <= shape.kind().parameter_count() {
        return *shape;
    }
    let refined = shape.refine(&samples, 2).shape;
    let compute_delta = |&node: &u32| {
        energy.compute_residual_cost(node, &refined) - energy.compute_residual_cost(node, shape)
    };
    match members.iter().map(compute_delta).sum::<f64>() < 0.0 {
        true => refined,
        false => *shape,
    }
}
