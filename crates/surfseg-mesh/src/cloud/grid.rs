//! Neighbours in an organised scan: the eight pixels around, but for those across a depth jump.

use std::array::from_fn;

use rayon::prelude::*;

use super::{K_NEAREST, KnnIndices, convert_area};
use crate::bounds::{greater, lesser};
use crate::curve::Order;
use crate::{Grid, NONE, Vector};

/// In turn around a pixel, so that opposite steps are four apart.
const STEPS: [[i64; 2]; K_NEAREST] = [
    [1, 0],
    [1, 1],
    [0, 1],
    [-1, 1],
    [-1, 0],
    [-1, -1],
    [0, -1],
    [1, -1],
];

/// A jump is longer than this many pixel spacings. It must exceed the steps in which depth cameras
/// measure: those of structured light reach ten spacings at the end of their range.
const LEAST_JUMP: f64 = 12.0;

/// A long link is no jump if the one before or after it goes on for this share of its length, as
/// on a floor seen at a grazing angle.
const CONTINUATION: f64 = 1.0 / 3.0;

struct Image<'a> {
    grid: Grid,
    order: &'a Order,
    positions: &'a [Vector],
}

pub(super) fn find_neighbors(
    grid: Grid,
    order: &Order,
    positions: &[Vector],
) -> (Vec<KnnIndices>, Vec<f32>) {
    let image = Image {
        grid,
        order,
        positions,
    };
    let sites = (0..positions.len() as u32).into_par_iter();
    let spacings: Vec<f64> = sites
        .clone()
        .map(|site| image.squared_spacing(site))
        .collect();
    sites
        .map(|site| image.select_neighbors(site, &spacings))
        .unzip()
}

impl Image<'_> {
    fn select_neighbors(&self, site: u32, spacings: &[f64]) -> (KnnIndices, f32) {
        let pixel = self.pixel(site);
        let mut neighbors = self.around(site);
        let offsets: [_; K_NEAREST] = from_fn(|step| self.offset(site, neighbors[step]));
        let mut kept = [Vector::zeros(); K_NEAREST];
        for (step, offset) in offsets.iter().enumerate() {
            let (other, length) = (neighbors[step], offset.norm_squared());
            let continues = || {
                let before = -offsets[(step + K_NEAREST / 2) % K_NEAREST];
                let after = self.offset(other, self.site_at(pixel, STEPS[step].map(|x| 2 * x)));
                before.dot(offset).max(after.dot(offset)) > CONTINUATION * length
            };
            // The finer end decides, since a spike's own links are all long.
            let jump =
                || LEAST_JUMP.powi(2) * spacings[site as usize].min(spacings[other as usize]);
            let is_link = length > 0.0 && (length < jump() || continues());
            if is_link && !neighbors[..step].contains(&other) {
                kept[step] = *offset;
            } else {
                neighbors[step] = NONE;
            }
        }
        // The ring encloses four pixels. Summed as vectors, its triangles' noise cancels.
        let ring: Vector = (0..K_NEAREST)
            .map(|step| kept[step].cross(&kept[(step + 1) % K_NEAREST]))
            .sum();
        (neighbors, convert_area(ring.norm() / 8.0))
    }

    /// From the second shortest link, since noise may shrink one.
    fn squared_spacing(&self, site: u32) -> f64 {
        let lengths = self
            .around(site)
            .map(|other| self.offset(site, other).norm_squared());
        let two_least = |(first, second), length| {
            (
                lesser(first, length),
                lesser(second, greater(first, length)),
            )
        };
        lengths
            .into_iter()
            .filter(|&length| length > 0.0)
            .fold((f64::INFINITY, f64::INFINITY), two_least)
            .1
    }

    fn pixel(&self, site: u32) -> [i64; 2] {
        let row = self.order.row_of_site[site as usize];
        [row % self.grid.width, row / self.grid.width].map(i64::from)
    }

    #[inline]
    fn around(&self, site: u32) -> KnnIndices {
        let pixel = self.pixel(site);
        from_fn(|step| self.site_at(pixel, STEPS[step]))
    }

    #[inline]
    fn site_at(&self, pixel: [i64; 2], step: [i64; 2]) -> u32 {
        let (x, y) = (pixel[0] + step[0], pixel[1] + step[1]);
        let (width, height) = (i64::from(self.grid.width), i64::from(self.grid.height));
        let inside = (0..width).contains(&x) && (0..height).contains(&y);
        if inside {
            self.order.site_of_row[(y * width + x) as usize]
        } else {
            NONE
        }
    }

    /// Zero if `to` is [`NONE`].
    #[inline]
    fn offset(&self, from: u32, to: u32) -> Vector {
        let to = self.positions.get(to as usize);
        to.map_or(Vector::zeros(), |to| to - self.positions[from as usize])
    }
}
