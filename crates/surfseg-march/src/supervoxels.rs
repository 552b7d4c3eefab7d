//! An over-segmentation into supervoxels of about ten nodes.
//!
//! Every step costs at least 1, so all nodes within 1 of the nearest can be settled together, in any
//! order (Dial, 1969). That needs none of the sorting that a [`crate::Front`] pays for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use surfseg_features::graph::{MIN_TASK_LEN, SampleGraph, map_indices};
use surfseg_features::noise::{NodeNoise, NoiseModel};
use surfseg_features::statistics::quantize;
use surfseg_mesh::{NONE, Sites, Vector};
use surfseg_shapes::Plane;

use crate::Partition;

/// A front stops at this distance: about three steps within the noise, or one step of ten deviations.
/// The nodes beyond it get seeds of their own.
const MAX_DISTANCE: usize = 6;
/// On noise-free data, heights below this fraction of the spacing are ignored.
const MIN_SIGMA_SPACINGS: f32 = 0.01;

/// Grows a supervoxel from each node of `noise` that is flatter than all its neighbours. A step costs
/// more the further it leads from the seed's plane, so supervoxels stop at creases.
///
/// Every site gets the supervoxel of its node.
pub fn grow(sites: &Sites, noise: &NoiseModel) -> Partition {
    let partition = grow_on_graph(&noise.graph(sites), noise.node_noise());
    let Some(node_of_site) = noise.node_of_site() else {
        return partition;
    };
    let graph = noise.graph(sites);
    let mut nearest_sites = vec![(f64::INFINITY, NONE); partition.seeds.len()];
    for ((&node, position), site) in node_of_site.iter().zip(sites.positions()).zip(0..) {
        let label = partition.labels[node as usize] as usize;
        let distance = (position - graph.position(node)).norm_squared();
        if partition.seeds[label] == node && distance < nearest_sites[label].0 {
            nearest_sites[label] = (distance, site);
        }
    }
    let nodes = node_of_site.iter().map(|&node| node as usize);
    Partition {
        seeds: nearest_sites.into_iter().map(|(_, site)| site).collect(),
        labels: nodes.clone().map(|node| partition.labels[node]).collect(),
        distances: nodes.map(|node| partition.distances[node]).collect(),
    }
}

fn grow_on_graph(graph: &SampleGraph, noise: &[NodeNoise]) -> Partition {
    let ranks = map_indices(graph.len(), |node| {
        let NodeNoise { sigma, spacing, .. } = noise[node as usize];
        let roughness = (sigma / spacing).max(MIN_SIGMA_SPACINGS);
        u64::from(quantize(roughness.into())) << 32 | u64::from(graph.compute_random_key(node))
    });
    let unreached = pack_arrival(MAX_DISTANCE as f32, NONE);
    let arrivals = map_indices(graph.len(), |_| AtomicU64::new(unreached));
    let get_arrival = |node: u32| unpack_arrival(arrivals[node as usize].load(Relaxed));
    let is_open = |node: u32| get_arrival(node).1 == NONE;
    let (mut seeds, mut seed_planes) = (Vec::new(), Vec::new());
    let mut open: Vec<u32> = (0..graph.len() as u32).collect();
    while !open.is_empty() {
        let new_seeds = graph.find_local_minima(&open, &ranks, is_open);
        seed_planes.extend(map_indices(new_seeds.len(), |index| {
            SeedPlane::new(graph, noise, new_seeds[index as usize])
        }));
        let first_label = seeds.len() as u32;
        for (&seed, label) in new_seeds.iter().zip(first_label..) {
            arrivals[seed as usize].store(pack_arrival(0.0, label), Relaxed);
        }
        seeds.extend(new_seeds);
        // The least arrival wins, whatever the order in which the threads offer them.
        for bucket in 0..MAX_DISTANCE - 1 {
            open.par_iter()
                .with_min_len(MIN_TASK_LEN)
                .for_each(|&from| {
                    let (distance, label) = get_arrival(from);
                    if distance as usize != bucket {
                        return;
                    }
                    let seed_plane = &seed_planes[label as usize];
                    for &to in graph.neighbours(from) {
                        let previous = arrivals[to as usize].load(Relaxed);
                        let reached = distance + seed_plane.compute_step(graph.position(to));
                        let arrival = pack_arrival(reached, label);
                        if (arrival < previous)
                            & (reached < MAX_DISTANCE as f32)
                            & (unpack_arrival(previous).1 >= first_label)
                        {
                            arrivals[to as usize].fetch_min(arrival, Relaxed);
                        }
                    }
                });
        }
        open.retain(|&node| is_open(node));
    }
    Partition {
        seeds,
        labels: map_indices(graph.len(), |node| get_arrival(node).1).into(),
        distances: map_indices(graph.len(), |node| get_arrival(node).0).into(),
    }
}

/// Returns an integer that orders arrivals by their non-negative `distance`.
fn pack_arrival(distance: f32, label: u32) -> u64 {
    u64::from(distance.to_bits()) << 32 | u64::from(label)
}

fn unpack_arrival(arrival: u64) -> (f32, u32) {
    (f32::from_bits((arrival >> 32) as u32), arrival as u32)
}

/// The plane that a supervoxel follows.
struct SeedPlane {
    plane: Plane,
    origin: Vector,
    /// Steps per unit of height above the plane, and per squared distance from the seed.
    height_factor: f64,
    radius_factor: f64,
}

impl SeedPlane {
    fn new(graph: &SampleGraph, noise: &[NodeNoise], seed: u32) -> Self {
        let noise = &noise[seed as usize];
        let sigma = f64::from(noise.sigma.max(MIN_SIGMA_SPACINGS * noise.spacing));
        let (origin, normal) = (*graph.position(seed), noise.normal());
        // Neighbours on another layer must not shift the plane.
        let heights = (graph.neighbours(seed).iter())
            .map(|&other| normal.dot(&(graph.position(other) - origin)))
            .filter(|height| height.abs() < 4.0 * sigma);
        let (sum, count) = heights.fold((0.0, 1.0), |(sum, count), h| (sum + h, count + 1.0));
        Self {
            plane: Plane::through(&(origin + normal * (sum / count)), normal),
            origin,
            height_factor: 0.5 / sigma,
            radius_factor: 0.01 / f64::from(noise.spacing).powi(2),
        }
    }

    /// The small radial term gives a node to the nearer seed where heights do not decide.
    #[inline]
    fn compute_step(&self, position: &Vector) -> f32 {
        let height = self.plane.distance(position).abs() * self.height_factor;
        let radius = (position - self.origin).norm_squared() * self.radius_factor;
        (1.0 + height + radius.min(1.0)) as f32
    }
}
