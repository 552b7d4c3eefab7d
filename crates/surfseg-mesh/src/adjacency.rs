//! The neighbour graph.

use std::hint::select_unpredictable;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Lists;
use crate::parallel::JOB;

/// An undirected graph without self loops or repeated links.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjacency(pub(crate) Lists);

/// Connected parts, numbered in the order of their lowest node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Components {
    /// One per node.
    pub labels: Vec<u32>,
    pub count: usize,
}

impl Components {
    /// Returns the number of nodes in each component.
    pub fn count_nodes(&self) -> Vec<u32> {
        let mut node_counts = vec![0; self.count];
        self.labels
            .iter()
            .for_each(|&component| node_counts[component as usize] += 1);
        node_counts
    }
}

impl Adjacency {
    /// Links each pair of nodes, which must be below `len`. Loops and repeats are ignored.
    pub fn from_pairs(len: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let both_ways = pairs
            .filter(|(a, b)| a != b)
            .flat_map(|(a, b)| [(a, b), (b, a)]);
        let repeated = Lists::group(len, both_ways);
        Self::from_lists(len, |node, buffer| buffer.extend(repeated.get(node)))
    }

    /// Builds the lists of `len` nodes in parallel. `collect(node, buffer)` appends the neighbours of
    /// `node`, which must list it in turn. Loops and repeats are ignored.
    pub fn from_lists(len: usize, collect: impl Fn(u32, &mut Vec<u32>) + Sync) -> Self {
        let add_node = |(mut lists, mut buffer): (Lists, Vec<u32>), node: u32| {
            collect(node, &mut buffer);
            buffer.sort_unstable();
            buffer.dedup();
            lists
                .items
                .extend(buffer.drain(..).filter(|&other| other != node));
            lists.close_list();
            (lists, buffer)
        };
        let parts = (0..len as u32)
            .into_par_iter()
            .fold(Default::default, add_node);
        Self(Lists::concat(parts.map(|(lists, _)| lists).collect()))
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In no promised order, but the same on every run.
    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        self.0.get(node)
    }

    /// Each link once, lower node first.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.len() as u32).flat_map(move |a| {
            self.neighbours(a)
                .iter()
                .filter(move |&&b| a < b)
                .map(move |&b| (a, b))
        })
    }

    /// The parts that hang together by links for which the symmetric test `same` holds.
    pub fn components(&self, same: impl Fn(u32, u32) -> bool + Sync) -> Components {
        // A forest in which each node points to a lower one of its component. Each chunk joins its own
        // edges in parallel, and leaves those to earlier chunks.
        let mut parents: Vec<u32> = (0..self.len() as u32).collect();
        let join_chunk = |(chunk, parents): (usize, &mut [u32])| {
            let (first, mut crossing) = ((chunk * JOB) as u32, Vec::new());
            for node in first..first + parents.len() as u32 {
                // Most nodes link to one tree only. Finding that out takes no unpredictable branch.
                let (mut min, mut max, mut min_neighbour) = (node, 0, node);
                for &other in self.neighbours(node) {
                    let index = other.wrapping_sub(first).min(node - first);
                    let (parent, is_linked) = (
                        parents[index as usize],
                        (index < node - first) & same(node, other),
                    );
                    min = min.min(select_unpredictable(is_linked, parent, node));
                    max = max.max(select_unpredictable(is_linked, parent, 0));
                    min_neighbour = min_neighbour.min(other);
                }
                parents[(node - first) as usize] = parents[(min - first) as usize];
                if max <= min && min_neighbour >= first {
                    continue;
                }
                for &other in self.neighbours(node).iter().filter(|&&other| other < node) {
                    if other < first {
                        crossing.extend(same(node, other).then_some([node, other]));
                    } else if parents[(other - first) as usize] != parents[(node - first) as usize]
                        && same(node, other)
                    {
                        join_trees(parents, first, [node, other]);
                    }
                }
            }
            crossing
        };
        let crossing: Vec<_> = parents
            .par_chunks_mut(JOB)
            .enumerate()
            .map(join_chunk)
            .collect();
        for edge in crossing.into_iter().flatten() {
            join_trees(&mut parents, 0, edge);
        }
        let mut count = 0;
        for node in 0..parents.len() {
            parents[node] = match parents[node] as usize {
                root if root == node => {
                    count += 1;
                    count as u32 - 1
                }
                lower => parents[lower],
            };
        }
        Components {
            labels: parents,
            count,
        }
    }
}

/// Joins the trees of two nodes under the lower root. `parents` starts at the node `first`.
#[inline]
fn join_trees(parents: &mut [u32], first: u32, nodes: [u32; 2]) {
    let [a, b] = nodes.map(|mut node| {
        loop {
            let parent = parents[(node - first) as usize];
            if parent == node {
                return node;
            }
            // Path halving.
            parents[(node - first) as usize] = parents[(parent - first) as usize];
            node = parents[(node - first) as usize];
        }
    });
    for node in [a.max(b), nodes[0], nodes[1]] {
        parents[(node - first) as usize] = a.min(b);
    }
}
