//! Points with a neighbour graph, and operations on it that do not depend on the order of the
//! points, the unit or the axes.

use std::ops::{Add, Div};

use rayon::prelude::*;
use surfseg_mesh::{Adjacency, NONE, Sites, Vector};
use surfseg_shapes::Moments;

use crate::statistics::quantize;

/// Nodes per parallel task: enough to hide the cost of starting one.
pub const MIN_TASK_LEN: usize = 1024;

/// A node with more neighbours is a hub, such as the apex of a triangle fan. Work that is quadratic in the
/// degree leaves it out.
pub const MAX_RING_LEN: usize = 32;

/// The sites of a scan, or the nodes that aggregate them.
#[derive(Clone, Copy)]
pub struct SampleGraph<'a> {
    pub positions: &'a [Vector],
    pub areas: &'a [f32],
    pub adjacency: &'a Adjacency,
    /// Per node, its first input row. It separates nodes that nothing else does.
    pub rows: &'a [u32],
}

impl<'a> SampleGraph<'a> {
    pub fn of_sites(sites: &'a Sites) -> Self {
        Self {
            positions: sites.positions(),
            areas: sites.areas(),
            adjacency: sites.adjacency(),
            rows: sites.row_of_site(),
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    #[inline]
    pub fn position(&self, node: u32) -> &'a Vector {
        &self.positions[node as usize]
    }

    #[inline]
    pub fn neighbours(&self, node: u32) -> &'a [u32] {
        self.adjacency.neighbours(node)
    }

    /// Returns the neighbours of `node`, or none if it is a hub. Any part of a hub's would depend on their order.
    #[inline]
    pub fn get_ring(&self, node: u32) -> &'a [u32] {
        Some(self.neighbours(node))
            .filter(|ring| ring.len() <= MAX_RING_LEN)
            .unwrap_or_default()
    }

    /// Returns the unweighted moments of `nodes`.
    pub fn compute_moments(&self, nodes: &[u32]) -> Moments {
        Moments::of(nodes.iter().map(|&node| (*self.position(node), 1.0)))
    }

    /// Returns the unweighted moments of `node` and its neighbours.
    #[inline]
    pub fn compute_ring_moments(&self, node: u32) -> Moments {
        let ring = std::iter::once(&node).chain(self.neighbours(node));
        Moments::of(ring.map(|&member| (*self.position(member), 1.0)))
    }

    /// Returns `seed` and whole rings of the nodes around it that satisfy `is_included`, until
    /// there are `min_count` nodes or the component ends.
    pub fn collect_rings(
        &self,
        seed: u32,
        min_count: usize,
        is_included: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        let (mut nodes, mut ring) = (Vec::with_capacity(3 * min_count), 0..1);
        nodes.push(seed);
        // A node whose bit is clear is new, which spares most searches of `nodes`.
        const FILTER_LEN: usize = 16;
        let mut filter = [0u64; FILTER_LEN];
        filter[seed as usize / 64 % FILTER_LEN] = 1 << (seed % 64);
        while nodes.len() < min_count && !ring.is_empty() {
            for index in ring.clone() {
                for &node in self.get_ring(nodes[index]) {
                    let bit = 1 << (node % 64);
                    let word = &mut filter[node as usize / 64 % FILTER_LEN];
                    let is_new = *word & bit == 0 || !nodes.contains(&node);
                    *word |= bit;
                    if is_new && is_included(node) {
                        nodes.push(node);
                    }
                }
            }
            ring = ring.end..nodes.len();
        }
        nodes
    }

    /// Clears `is_set` in its connected regions of fewer than `min_count` nodes.
    pub fn clear_small_regions(&self, is_set: &mut [bool], min_count: usize) {
        let (mut is_open, mut region) = (is_set.to_vec(), Vec::new());
        for seed in 0..self.len() {
            if !std::mem::take(&mut is_open[seed]) {
                continue;
            }
            region.push(seed as u32);
            let mut next_index = 0;
            while let Some(&node) = region.get(next_index) {
                let neighbours = self.neighbours(node).iter();
                region.extend(
                    neighbours.filter(|&&other| std::mem::take(&mut is_open[other as usize])),
                );
                next_index += 1;
            }
            if region.len() < min_count {
                region
                    .iter()
                    .for_each(|&node| is_set[node as usize] = false);
            }
            region.clear();
        }
    }

    /// Returns a key that orders nodes by the asymmetry of their one-rings, which is as good as random on
    /// a scan and changes little with its points. Congruent rings tie; a hash of the row separates those.
    #[inline]
    pub fn compute_random_key(&self, node: u32) -> u32 {
        const INDEX_BITS: u32 = 8;
        let (mut sum, mut squared_sum) = (Vector::zeros(), 0.0);
        for &other in self.neighbours(node) {
            let offset = self.position(other) - self.position(node);
            sum += offset;
            squared_sum += offset.norm_squared();
        }
        let phase = (sum.norm_squared() / squared_sum).sqrt();
        let shape_bits = (phase * f64::from(u32::MAX)) as i64 as u32;
        shape_bits >> INDEX_BITS << INDEX_BITS
            | self.rows[node as usize].wrapping_mul(0x9e37_79b9) >> (32 - INDEX_BITS)
    }

    /// Returns the `candidates` whose rank is below that of every neighbour that `is_open`.
    pub fn find_local_minima<T: Ord + Copy + Sync>(
        &self,
        candidates: &[u32],
        ranks: &[T],
        is_open: impl Fn(u32) -> bool + Sync,
    ) -> Vec<u32> {
        let is_minimum = |&node: &u32| {
            let own = (ranks[node as usize], self.rows[node as usize]);
            let mut neighbours = self.neighbours(node).iter();
            neighbours.all(|&other| {
                own < (ranks[other as usize], self.rows[other as usize]) || !is_open(other)
            })
        };
        let candidates = candidates.par_iter().with_min_len(MIN_TASK_LEN).copied();
        candidates.filter(is_minimum).collect()
    }

    /// Returns, per node, the seed of its cluster, or [`NONE`] unless it `is_included`. The seeds are
    /// a maximal independent set, and each other node joins the nearest adjacent one.
    pub fn cluster_nodes(&self, is_included: &[bool]) -> Vec<u32> {
        let keys = map_indices(self.len(), |node| match is_included[node as usize] {
            true => self.compute_random_key(node),
            false => 0,
        });
        let mut is_open = is_included.to_vec();
        let mut is_seed = vec![false; self.len()];
        let mut open: Vec<u32> = (0..self.len() as u32).collect();
        loop {
            open.retain(|&node| is_open[node as usize]);
            if open.is_empty() {
                break;
            }
            for seed in self.find_local_minima(&open, &keys, |node| is_open[node as usize]) {
                (is_seed[seed as usize], is_open[seed as usize]) = (true, false);
                for &other in self.neighbours(seed) {
                    is_open[other as usize] = false;
                }
            }
        }
        map_indices(self.len(), |node| {
            if !is_included[node as usize] {
                return NONE;
            }
            let rank = |&&seed: &&u32| {
                let distance = (self.position(seed) - self.position(node)).norm_squared();
                (quantize(distance), keys[seed as usize])
            };
            let neighbours = self.neighbours(node).iter();
            let seeds = neighbours.filter(|&&other| is_seed[other as usize]);
            seeds.min_by_key(rank).copied().unwrap_or(node)
        })
    }
}

/// Evaluates `function` on `0..count` in parallel.
pub fn map_indices<T: Send>(count: usize, function: impl Fn(u32) -> T + Send + Sync) -> Vec<T> {
    let indices = (0..count as u32).into_par_iter();
    indices.with_min_len(MIN_TASK_LEN).map(function).collect()
}

/// Replaces each value by the mean over its node's one-ring, `pass_count` times.
pub fn diffuse<T>(adjacency: &Adjacency, mut values: Vec<T>, pass_count: usize) -> Vec<T>
where
    T: Copy + Send + Sync + Add<Output = T> + Div<f32, Output = T>,
{
    for _ in 0..pass_count {
        values = map_indices(values.len(), |node| {
            compute_ring_mean(adjacency, &values, node)
        });
    }
    values
}

/// As [`diffuse`], but only the values of `nodes` change.
pub fn diffuse_at<T>(
    adjacency: &Adjacency,
    mut values: Vec<T>,
    nodes: &[u32],
    pass_count: usize,
) -> Vec<T>
where
    T: Copy + Send + Sync + Add<Output = T> + Div<f32, Output = T>,
{
    for _ in 0..pass_count {
        let means = map_indices(nodes.len(), |index| {
            compute_ring_mean(adjacency, &values, nodes[index as usize])
        });
        nodes
            .iter()
            .zip(means)
            .for_each(|(&node, mean)| values[node as usize] = mean);
    }
    values
}

#[inline]
fn compute_ring_mean<T: Copy + Add<Output = T> + Div<f32, Output = T>>(
    adjacency: &Adjacency,
    values: &[T],
    node: u32,
) -> T {
    let neighbours = adjacency.neighbours(node);
    let add = |sum: T, &other: &u32| sum + values[other as usize];
    neighbours.iter().fold(values[node as usize], add) / (neighbours.len() + 1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs `check` on a hub, node 0, with `rim_len` neighbours that form a path.
    fn with_fan(rim_len: u32, check: impl Fn(SampleGraph)) {
        let node_count = rim_len as usize + 1;
        let edges = (1..=rim_len).flat_map(|node| [(0, node), (node - 1, node)]);
        check(SampleGraph {
            positions: &vec![Vector::zeros(); node_count],
            areas: &vec![1.0; node_count],
            adjacency: &Adjacency::from_pairs(node_count, edges),
            rows: &Vec::from_iter(0..=rim_len),
        });
    }

    #[test]
    fn rings_include_a_hub_but_do_not_continue_through_it() {
        with_fan(100, |graph| {
            let mut nodes = graph.collect_rings(50, 5, |_| true);
            nodes.sort_unstable();
            assert_eq!(nodes, [0, 48, 49, 50, 51, 52]);
        });
    }

    #[test]
    fn only_regions_below_the_minimum_count_are_cleared() {
        with_fan(7, |graph| {
            let mut is_set = [false, true, true, false, true, true, true, false];
            graph.clear_small_regions(&mut is_set, 3);
            assert_eq!(
                is_set,
                [false, false, false, false, true, true, true, false]
            );
        });
    }
}
