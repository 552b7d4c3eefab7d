//! Which triangle or point is seen at each sample of the picture.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use surfseg_mesh::Surface;

use crate::camera::Camera;
use crate::{curve, splats};

/// Samples along each side of a pixel.
pub(super) const OVERSAMPLING: usize = 2;
/// The share of the picture's side that the surface fills.
const FILL: f64 = 0.95;
const EMPTY: u64 = u64::MAX;

pub(super) struct Raster<'a> {
    pub width: usize,
    pub height: usize,
    /// The rows of a mesh, or the points of a cloud: rightwards, downwards and away, in samples.
    pub points: Vec<[f32; 3]>,
    pub triangles: &'a [[u32; 3]],
    /// The row of each point of a cloud.
    pub rows: Vec<u32>,
    /// Of each point of a cloud, in samples.
    pub radii: Vec<f32>,
    /// Depth above index, so that the least is the nearest whatever the order of drawing.
    nearest: Vec<AtomicU64>,
}

impl<'a> Raster<'a> {
    pub fn new(surface: &'a Surface, camera: &Camera, pixels: [usize; 2]) -> Self {
        let [width, height] = pixels.map(|side| side * OVERSAMPLING);
        let [low, high] = camera.frame;
        let (middle, extent) = ((low + high) / 2.0, high - low);
        let scale = FILL * (width as f64 / extent.x).min(height as f64 / extent.y);
        let scale = if scale.is_finite() { scale } else { 1.0 };
        let reach = (width + height) as f32;
        let mut points: Vec<[f32; 3]> = (surface.points.par_iter())
            .map(|&point| {
                let seen = (camera.project(&point.into()) - middle) * scale;
                [
                    seen.x + width as f64 / 2.0,
                    seen.y + height as f64 / 2.0,
                    seen.z,
                ]
                .map(|x| x as f32)
            })
            .collect();
        let (mut rows, mut radii) = (Vec::new(), Vec::new());
        if surface.triangles.is_empty() {
            let mut order = curve::order(&points, 4.0 * reach);
            // A repeated point is drawn once.
            order.dedup_by_key(|(code, _)| *code);
            rows = order.into_iter().map(|(_, row)| row).collect();
            points = rows.par_iter().map(|&row| points[row as usize]).collect();
            // A point is never lost between samples, nor more than a dot.
            radii = splats::radii(&points, reach / 150.0);
            radii
                .iter_mut()
                .for_each(|radius| *radius = radius.max(1.0));
        }
        let nearest = (0..width * height)
            .into_par_iter()
            .map(|_| AtomicU64::new(EMPTY))
            .collect();
        let raster = Self {
            width,
            height,
            points,
            triangles: &surface.triangles,
            rows,
            radii,
            nearest,
        };
        (0..raster.triangles.len())
            .into_par_iter()
            .for_each(|index| raster.draw_triangle(index));
        (0..raster.radii.len())
            .into_par_iter()
            .for_each(|index| raster.draw_point(index));
        raster
    }

    /// The index and depth of what is seen at a sample, which may lie outside the picture.
    #[inline]
    pub fn at(&self, x: isize, y: isize) -> Option<(usize, f32)> {
        if x as usize >= self.width || y as usize >= self.height {
            return None;
        }
        let key = self.nearest[y as usize * self.width + x as usize].load(Relaxed);
        let bits = (key >> 32) as u32;
        let depth = f32::from_bits(if bits >> 31 == 1 {
            bits ^ 1 << 31
        } else {
            !bits
        });
        (key != EMPTY).then_some((key as u32 as usize, depth))
    }

    pub fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        self.triangles[triangle].map(|row| *self.points.get(row as usize).unwrap_or(&[f32::NAN; 3]))
    }

    fn plot(&self, x: usize, y: usize, depth: f32, index: usize) {
        let bits = depth.to_bits();
        let ordered = if bits >> 31 == 1 {
            !bits
        } else {
            bits | 1 << 31
        };
        let key = u64::from(ordered) << 32 | index as u64;
        let slot = &self.nearest[y * self.width + x];
        if key < slot.load(Relaxed) {
            slot.fetch_min(key, Relaxed);
        }
    }

    fn draw_triangle(&self, index: usize) {
        let mut corners = self.corners(index);
        if !corners.as_flattened().iter().all(|x| x.is_finite()) {
            return;
        }
        // An edge is always followed downwards, so both its triangles agree on where it is.
        corners.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
        let [top, middle, bottom] = corners;
        for y in samples(top[1], bottom[1], self.height) {
            let cross = |from: [f32; 3], to: [f32; 3]| {
                let share = (y as f32 - from[1]) / (to[1] - from[1]);
                [0, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
            };
            let long = cross(top, bottom);
            let short = if (y as f32) < middle[1] {
                cross(top, middle)
            } else {
                cross(middle, bottom)
            };
            let (left, right) = if long[0] < short[0] {
                (long, short)
            } else {
                (short, long)
            };
            let slope = (right[1] - left[1]) / (right[0] - left[0]);
            for x in samples(left[0], right[0], self.width) {
                self.plot(x, y, left[1] + (x as f32 - left[0]) * slope, index);
            }
        }
    }

    /// Discs curve away at the rim, so that overlapping ones meet halfway.
    fn draw_point(&self, index: usize) {
        let ([across, down, depth], radius) = (self.points[index], self.radii[index]);
        for y in samples(down - radius, down + radius, self.height) {
            for x in samples(across - radius, across + radius, self.width) {
                let squared = (x as f32 - across).powi(2) + (y as f32 - down).powi(2);
                if squared <= radius * radius {
                    self.plot(x, y, depth + 2.0 * squared / radius, index);
                }
            }
        }
    }
}

/// The whole numbers from `low` up to but without `high` that lie in `0..count`.
fn samples(low: f32, high: f32, count: usize) -> Range<usize> {
    let ceiling = |x: f32| {
        let floor = (x as usize).min(count);
        (floor + usize::from((floor as f32) < x)).min(count)
    };
    ceiling(low)..ceiling(high)
}
