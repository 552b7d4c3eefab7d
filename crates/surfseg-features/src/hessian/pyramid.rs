//! Ever coarser graphs of cells, each about a quarter of the last, and averages on them.
//!
//! One step on a coarse graph averages as widely as hundreds of steps between sites would.

use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Lists, NONE};

/// Cells of the last level span hundreds of sites, which is more than any noise calls for.
const MOST_LEVELS: usize = 8;

/// Level 0 has a node per site. There are always two levels or more.
pub(super) struct Pyramid {
    pub levels: Vec<Level>,
}

pub(super) struct Level {
    offsets: Vec<u32>,
    /// For each node, itself and then its neighbours.
    rings: Vec<u32>,
    /// For each node, its cell of the next level.
    parents: Vec<u32>,
    /// For each cell of the next level, its nodes.
    children: Lists,
}

impl Pyramid {
    /// No cell and no link joins a site on a crease to one off it.
    pub fn new(adjacency: &Adjacency, on_crease: &[bool]) -> Self {
        let mut levels = vec![Level::new(adjacency.len(), |site, ring| {
            let alike = |&&other: &&u32| on_crease[other as usize] == on_crease[site as usize];
            ring.extend(adjacency.neighbours(site).iter().filter(alike));
        })];
        loop {
            let fine = &levels[levels.len() - 1];
            let coarse = fine.coarsened();
            let last = coarse.rings.len() == coarse.len();
            levels.push(coarse);
            if last || levels.len() == MOST_LEVELS {
                return Self { levels };
            }
        }
    }
}

impl Level {
    fn new(len: usize, neighbours: impl Fn(u32, &mut Vec<u32>) + Sync) -> Self {
        const RUN: usize = 4096;
        let run = |run: usize| {
            let (mut ends, mut rings, mut ring) = (Vec::new(), Vec::new(), Vec::new());
            for node in run * RUN..len.min((run + 1) * RUN) {
                ring.push(node as u32);
                neighbours(node as u32, &mut ring);
                rings.append(&mut ring);
                ends.push(rings.len() as u32);
            }
            (ends, rings)
        };
        let runs: Vec<_> = (0..len.div_ceil(RUN)).into_par_iter().map(run).collect();
        let mut level = Self {
            offsets: vec![0],
            rings: Vec::with_capacity(runs.iter().map(|run| run.1.len()).sum()),
            parents: vec![NONE; len],
            children: Lists::default(),
        };
        for (ends, rings) in runs {
            let start = level.rings.len() as u32;
            level.offsets.extend(ends.iter().map(|end| start + end));
            level.rings.extend(rings);
        }
        level.group();
        level
    }

    /// Each node that is still free founds a cell with its free neighbours.
    fn group(&mut self) {
        let mut parents = std::mem::take(&mut self.parents);
        let mut cells = 0;
        for node in 0..parents.len() {
            if parents[node] == NONE {
                for &member in self.ring(node) {
                    parents[member as usize] = parents[member as usize].min(cells);
                }
                cells += 1;
            }
        }
        self.children = Lists::group(cells as usize, parents.iter().copied().zip(0..));
        self.parents = parents;
    }

    fn coarsened(&self) -> Self {
        Self::new(self.children.len(), |cell, ring| {
            for &child in self.children.get(cell) {
                for &other in &self.ring(child as usize)[1..] {
                    let other = self.parents[other as usize];
                    // A glance back spares most of the sorting.
                    if other != cell && !ring.iter().rev().take(4).any(|&known| known == other) {
                        ring.push(other);
                    }
                }
            }
            ring[1..].sort_unstable();
            ring.dedup();
        })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// A node and its neighbours.
    #[inline]
    pub fn ring(&self, node: usize) -> &[u32] {
        &self.rings[self.offsets[node] as usize..self.offsets[node + 1] as usize]
    }

    /// One value per node.
    pub fn map<T: Send>(&self, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.len()).into_par_iter().map(value).collect()
    }

    /// The mean of a field over a node's ring.
    #[inline]
    pub fn blurred<const N: usize>(&self, node: usize, field: &[[f32; N]]) -> [f32; N] {
        mean(self.ring(node), |other| field[other])
    }

    pub fn blur<const N: usize>(&self, field: &[[f32; N]]) -> Vec<[f32; N]> {
        self.map(|node| self.blurred(node, field))
    }

    /// A field of the next level, interpolated at a node.
    #[inline]
    pub fn refined<const N: usize>(&self, node: usize, coarse: &[[f32; N]]) -> [f32; N] {
        mean(self.ring(node), |other| {
            coarse[self.parents[other] as usize]
        })
    }

    /// One value per cell of the next level, from its nodes.
    pub fn map_cells<T: Send>(&self, value: impl Fn(&[u32]) -> T + Sync) -> Vec<T> {
        let cells = (0..self.children.len() as u32).into_par_iter();
        cells.map(|cell| value(self.children.get(cell))).collect()
    }

    /// The sum of a field over each cell of the next level.
    pub fn cell_sums<const N: usize>(
        &self,
        field: impl Fn(usize) -> [f32; N] + Sync,
    ) -> Vec<[f32; N]> {
        self.map_cells(|members| sum(members, &field))
    }
}

#[inline]
fn sum<const N: usize>(nodes: &[u32], field: impl Fn(usize) -> [f32; N]) -> [f32; N] {
    let mut total = [0.0; N];
    for &node in nodes {
        total
            .iter_mut()
            .zip(field(node as usize))
            .for_each(|(total, value)| *total += value);
    }
    total
}

#[inline]
fn mean<const N: usize>(nodes: &[u32], field: impl Fn(usize) -> [f32; N]) -> [f32; N] {
    let share = 1.0 / nodes.len() as f32;
    let mut mean = sum(nodes, field);
    mean.iter_mut().for_each(|total| *total *= share);
    mean
}
