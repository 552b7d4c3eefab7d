//! Cuts a free-form area into connected patches that cubic height fields fit.

use surfseg_features::noise::NodeNoise;
use surfseg_march::Front;
use surfseg_mesh::{Adjacency, Vector};
use surfseg_shapes::{Kind, Sample, Shape};

use crate::energy::Energy;
use crate::subsample::subsample;

/// A patch of fewer nodes than twice this is not cut, however badly it fits.
const MIN_NODE_COUNT: usize = 100;
/// A patch may miss its nodes by this fraction of the spacing, or by their noise.
const MAX_RMS_SPACINGS: f64 = 0.3;
const FIT_SAMPLE_COUNT: usize = 512;

/// Returns the patches of the connected and sorted `nodes`, by recursive bisection.
pub fn cut_into_patches(
    energy: &Energy,
    node_noise: &[NodeNoise],
    nodes: Vec<u32>,
) -> Vec<(Shape, Vec<u32>)> {
    let sample = subsample(&energy.graph, &nodes, FIT_SAMPLE_COUNT);
    let create_sample = |&node: &u32| {
        let coefficients = energy.get_coefficients(node);
        Sample {
            position: *energy.graph.position(node),
            normal: Vector::zeros(),
            weight: (MAX_RMS_SPACINGS * coefficients.spacing)
                .max(coefficients.sigma)
                .powi(-2),
        }
    };
    let samples: Vec<Sample> = sample.iter().map(create_sample).collect();
    let shape = Kind::FreeForm.start(&samples);
    let fits = shape.is_some_and(|shape| shape.residual(&samples) < samples.len() as f64);
    if !fits && nodes.len() >= 2 * MIN_NODE_COUNT {
        let [first, second] = bisect(energy, node_noise, &nodes, &sample);
        if first.len().min(second.len()) >= MIN_NODE_COUNT / 10 {
            let cut = |half| cut_into_patches(energy, node_noise, half);
            let (mut patches, mut others) = rayon::join(|| cut(first), || cut(second));
            patches.append(&mut others);
            return patches;
        }
    }
    Vec::from_iter(shape.map(|shape| (shape, nodes)))
}

/// Marches from the centres of the two halves of `sample`. Turning counts as distance, so the fronts
/// meet at folds.
fn bisect(
    energy: &Energy,
    node_noise: &[NodeNoise],
    nodes: &[u32],
    sample: &[u32],
) -> [Vec<u32>; 2] {
    let graph = &energy.graph;
    let moments = graph.compute_moments(sample);
    let eigen = moments.scatter().symmetric_eigen();
    let index = eigen.eigenvalues.imax();
    let deviation = (eigen.eigenvalues[index] / moments.weight()).sqrt();
    let find_index = |node: u32| nodes.binary_search(&node).ok().map(|index| index as u32);
    let edges: Vec<(u32, u32)> = (nodes.iter().zip(0..))
        .flat_map(|(&node, index)| {
            let higher = graph
                .neighbours(node)
                .iter()
                .filter(move |&&other| other > node);
            higher.filter_map(move |&other| Some((index, find_index(other)?)))
        })
        .collect();
    let mut front = Front::new(nodes.len());
    for (half, sign) in [(0, -1.0), (1, 1.0)] {
        let center = moments.centroid() + eigen.eigenvectors.column(index) * (sign * deviation);
        let get_distance = |&&node: &&u32| (graph.position(node) - center).norm_squared().to_bits();
        if let Some(seed) = sample
            .iter()
            .min_by_key(get_distance)
            .and_then(|&node| find_index(node))
        {
            front.seed(seed, half, 0.0);
        }
    }
    let adjacency = Adjacency::from_pairs(nodes.len(), edges.iter().copied());
    front.propagate(&adjacency, |_, from, to, distance| {
        let [from, to] = [from, to].map(|index| nodes[index as usize]);
        let turn = node_noise[from as usize]
            .normal()
            .cross(&node_noise[to as usize].normal());
        let length = (graph.position(to) - graph.position(from)).norm() / deviation;
        Some(distance + (length * (1.0 + 8.0 * turn.norm_squared())) as f32)
    });
    let mut halves = [Vec::new(), Vec::new()];
    for (&node, &half) in nodes.iter().zip(front.labels()) {
        halves[usize::from(half == 1)].push(node);
    }
    halves
}
