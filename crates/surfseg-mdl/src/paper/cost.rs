//! The description length Φ of equation (2), kept up to date as sites change their segment.

use std::{collections::BTreeSet, f64::consts::LN_2};

use surfseg_march::{Change, Partition};
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::{Moments, Shape};

/// The paper's resolution ε is σ over this.
const STEPS_PER_SIGMA: f64 = 10.0;

pub struct Cost<'a> {
    positions: &'a [Vector],
    variance: f64,
    bits_per_plane: f64,
    cells: Vec<Cell>,
    /// (Sites, label) of the segments that are present and have not been taken.
    by_size: BTreeSet<(u32, u32)>,
    segments: usize,
    residual: f64,
}

/// A segment. Its `size` and `residual` are those last counted, and zero while it is being changed.
#[derive(Clone, Copy, Default)]
struct Cell {
    moments: Moments,
    size: u32,
    residual: f64,
}

impl<'a> Cost<'a> {
    pub fn new(sites: &'a Sites, partition: &Partition, sigma: f64) -> Self {
        let positions = sites.positions();
        let mut cells = vec![Cell::default(); partition.seeds.len()];
        for (position, &label) in positions.iter().zip(&partition.labels) {
            cells[label as usize].moments.add(position, 1.0);
        }
        let far = Vector::repeat(f64::INFINITY);
        let (low, high) = positions
            .iter()
            .fold((far, -far), |(low, high), at| (low.inf(at), high.sup(at)));
        let mut cost = Self {
            positions,
            variance: sigma * sigma,
            bits_per_plane: 3.0
                * ((high - low).max() * STEPS_PER_SIGMA / sigma)
                    .max(2.0)
                    .log2(),
            cells,
            by_size: BTreeSet::new(),
            segments: 0,
            residual: 0.0,
        };
        (0..partition.seeds.len() as u32).for_each(|label| cost.count(label));
        cost
    }

    /// Φ without the terms that no segmentation changes: the locations within the planes, and the
    /// normalisation of the residuals. With them, the rise of 10 % would be measured against ballast.
    pub fn bits(&self) -> f64 {
        let segments = self.segments as f64;
        self.positions.len() as f64 * segments.log2()
            + segments * self.bits_per_plane
            + self.residual_bits()
    }

    /// Ω, the sum of the squared distances to each segment's best plane, in bits.
    pub fn residual_bits(&self) -> f64 {
        self.residual / (2.0 * self.variance * LN_2)
    }

    /// L.
    pub fn segments(&self) -> usize {
        self.segments
    }

    /// Ω / (N σ²), which criterion (4) bounds.
    pub fn variance_factor(&self) -> f64 {
        self.residual / (self.positions.len() as f64 * self.variance)
    }

    /// The best plane of each label.
    pub fn planes(&self) -> Vec<Shape> {
        self.cells
            .iter()
            .map(|cell| Shape::Plane(cell.moments.plane()))
            .collect()
    }

    /// The label with the fewest sites. It is not given again unless its sites change.
    pub fn take_smallest(&mut self) -> Option<u32> {
        self.by_size.pop_first().map(|(_, label)| label)
    }

    /// Moves the changed sites to the segments that `labels` now gives them.
    pub fn update(&mut self, changes: &[Change], labels: &[u32]) {
        let mut touched = Vec::new();
        for change in changes {
            let site = change.site as usize;
            for (label, weight) in [(change.old_label, -1.0), (labels[site], 1.0)] {
                if label as usize == self.cells.len() {
                    self.cells.push(Cell::default());
                    touched.push(label);
                }
                let cell = &mut self.cells[label as usize];
                if cell.size > 0 {
                    self.by_size
                        .remove(&(std::mem::take(&mut cell.size), label));
                    self.residual -= std::mem::take(&mut cell.residual);
                    self.segments -= 1;
                    touched.push(label);
                }
                cell.moments.add(&self.positions[site], weight);
            }
        }
        touched.into_iter().for_each(|label| self.count(label));
    }

    fn count(&mut self, label: u32) {
        let cell = &mut self.cells[label as usize];
        cell.size = cell.moments.weight() as u32;
        if cell.size > 0 {
            cell.residual = cell.moments.residual();
            self.by_size.insert((cell.size, label));
            self.residual += cell.residual;
            self.segments += 1;
        }
    }
}
