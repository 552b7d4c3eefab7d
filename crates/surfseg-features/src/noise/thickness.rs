//! Examines the neighbourhoods that are not flat, and tells the three causes apart: several thin
//! surfaces close together, one surface with noise of about a spacing, or points that fill a volume.

use nalgebra::Vector3;
use rayon::prelude::*;
use surfseg_mesh::NONE;
use surfseg_shapes::{Moments, Plane};

use super::NodeNoise;
use super::nodes::Connectivity;
use crate::graph::{MIN_TASK_LEN, SampleGraph, diffuse, diffuse_at, map_indices};
use crate::statistics::quantize;

/// The thickness of a set of points is the root of its two smallest eigenvalues' ratio. A one-ring
/// measures 0.3 at a noise of a quarter spacing, 0.48 at half a spacing, and 0.6 in a volume.
const MIN_RING_THICKNESS: f32 = 0.38;
const MIN_VOLUME_RING_THICKNESS: f32 = 0.45;
/// Nodes in a wide neighbourhood. It measures 0.45 at a noise of one spacing or on a crease, and 0.65
/// at two spacings.
const WIDE_NODE_COUNT: usize = 40;
const MIN_VOLUME_WIDE_THICKNESS: f32 = 0.58;
/// On a pixel grid or a mesh, this is a noise of about 0.6 spacings.
const MIN_NOISY_GRID_THICKNESS: f32 = 0.52;
/// A quarter of the neighbourhoods in foliage hold a layer by chance.
const MIN_LAYER_FRACTION: f32 = 0.45;

struct WideNeighbourhood {
    thickness: f32,
    plane: Plane,
    rms: f32,
    /// A plane through the seed that is much thinner than the neighbourhood, and its deviation.
    layer: Option<(Plane, f32)>,
}

/// Corrects `normal` and `sigma` where a one-ring is too small to measure them, and sets `is_volume`.
pub fn measure_thickness(graph: &SampleGraph, connectivity: Connectivity, noise: &mut [NodeNoise]) {
    let ring_thicknesses = map_indices(graph.len(), |node| {
        let NodeNoise { sigma, spacing, .. } = noise[node as usize];
        // Flat rings need no eigenvalues.
        if sigma < 0.12 * spacing {
            return sigma / spacing;
        }
        compute_thickness(&graph.compute_ring_moments(node))
    });
    let ring_thicknesses = diffuse(graph.adjacency, ring_thicknesses, 3);
    let is_thick: Vec<bool> = ring_thicknesses
        .iter()
        .map(|&t| t > MIN_RING_THICKNESS)
        .collect();
    let thick_nodes: Vec<u32> = (0..graph.len() as u32)
        .filter(|&node| is_thick[node as usize])
        .collect();
    if thick_nodes.is_empty() {
        return;
    }
    if connectivity == Connectivity::Stated {
        // Further pooling keeps spikes and corners from passing for noise.
        let ring_thicknesses = diffuse_at(graph.adjacency, ring_thicknesses, &thick_nodes, 8);
        for (noise, thickness) in noise.iter_mut().zip(ring_thicknesses) {
            noise.is_volume = thickness > MIN_NOISY_GRID_THICKNESS;
        }
        return;
    }
    let seed_of = graph.cluster_nodes(&is_thick);
    let seeds: Vec<u32> = (thick_nodes.iter().copied())
        .filter(|&node| seed_of[node as usize] == node)
        .collect();
    let neighbourhoods: Vec<WideNeighbourhood> = (seeds.par_iter())
        .map(|&seed| WideNeighbourhood::new(graph, seed))
        .collect();
    let get_neighbourhood = |node: u32| {
        let seed = Some(seed_of[node as usize]).filter(|&seed| seed != NONE)?;
        Some(&neighbourhoods[seeds.binary_search(&seed).ok()?])
    };
    let sums = map_indices(graph.len(), |node| {
        get_neighbourhood(node).map_or(Vector3::zeros(), |wide| {
            Vector3::new(wide.thickness, f32::from(wide.layer.is_some()), 1.0)
        })
    });
    let sums = diffuse_at(graph.adjacency, sums, &thick_nodes, 6);
    let nodes = noise.par_iter_mut().enumerate().with_min_len(MIN_TASK_LEN);
    nodes.for_each(|(node, noise)| {
        let Some(wide) = get_neighbourhood(node as u32) else {
            return;
        };
        let [thickness, layer_count, thick_fraction] = sums[node].into();
        if layer_count > MIN_LAYER_FRACTION * thick_fraction {
            if let Some((plane, sigma)) = wide.layer {
                (noise.normal, noise.sigma) = (plane.normal.cast().into(), sigma);
            }
        } else if ring_thicknesses[node] > MIN_VOLUME_RING_THICKNESS {
            noise.normal = wide.plane.normal.cast().into();
            noise.sigma = wide.rms;
            // Flat nodes count as zero, so that a corner does not pass for a volume.
            noise.is_volume = thickness > MIN_VOLUME_WIDE_THICKNESS;
        }
    });
}

fn compute_thickness(moments: &Moments) -> f32 {
    let [smallest, middle, _] = moments.eigenvalues();
    if middle > 0.0 {
        (smallest / middle).sqrt() as f32
    } else {
        0.0
    }
}

impl WideNeighbourhood {
    fn new(graph: &SampleGraph, seed: u32) -> Self {
        let nodes = graph.collect_rings(seed, WIDE_NODE_COUNT, |_| true);
        let moments = graph.compute_moments(&nodes);
        let (plane, residual) = moments.plane_and_residual();
        let rms = (residual / moments.weight()).sqrt();
        Self {
            thickness: compute_thickness(&moments),
            plane,
            rms: rms as f32,
            layer: find_layer(graph, &nodes, &plane, rms),
        }
    }
}

/// Returns a plane through `nodes[0]` that holds a third of `nodes` within a third of `rms`, with
/// nearly empty space on both sides, and the deviation of those nodes.
fn find_layer(graph: &SampleGraph, nodes: &[u32], wide: &Plane, rms: f64) -> Option<(Plane, f32)> {
    let (seed, tolerance) = (nodes[0], rms / 3.0);
    let origin = graph.position(seed);
    let offsets: Vec<_> = nodes.iter().map(|&n| graph.position(n) - origin).collect();
    let mut nearest = offsets[1..=graph.get_ring(seed).len()].to_vec();
    nearest.sort_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    if let Some(excluded) = nearest.get(5).map(|offset| quantize(offset.norm_squared())) {
        nearest.retain(|offset| quantize(offset.norm_squared()) < excluded);
    }
    let pairs = (0..nearest.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let normals = pairs.filter_map(|(a, b)| {
        nearest[a]
            .cross(&nearest[b])
            .try_normalize(1e-6 * nearest[a].norm_squared())
    });
    let compute_cost = |normal: &surfseg_mesh::Vector| -> f64 {
        let distances = offsets.iter().map(|offset| normal.dot(offset).abs());
        distances.map(|distance| distance.min(tolerance)).sum()
    };
    let (normal, _) = (normals.chain([wide.normal]))
        .map(|normal| (normal, compute_cost(&normal)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let (mut plane, mut variance) = (Plane::through(&Default::default(), normal), 0.0);
    for _ in 0..2 {
        let inliers = offsets
            .iter()
            .filter(|o| plane.distance(o).abs() < tolerance);
        let moments = Moments::of(inliers.map(|&offset| (offset, 1.0)));
        let residual;
        (plane, residual) = moments.plane_and_residual();
        variance = residual / (moments.weight() - 3.0).max(1.0);
    }
    let count_within = |radius: f64| {
        let inliers = offsets.iter().filter(|o| plane.distance(o).abs() < radius);
        inliers.count()
    };
    let (inlier_count, near_count) = (count_within(tolerance), count_within(2.0 * tolerance));
    let is_layer = 3 * inlier_count >= nodes.len().max(WIDE_NODE_COUNT)
        && 5 * (near_count - inlier_count) <= inlier_count;
    is_layer.then(|| (plane, variance.sqrt() as f32))
}
