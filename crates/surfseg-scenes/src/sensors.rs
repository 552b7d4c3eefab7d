//! Simulated sensors at the origin, whose errors lie along their rays.

use std::ops::Range;

use surfseg_mesh::Vector;

use crate::{Random, Rectangle, Scene, convert_cylindrical, meshing::grid_points};

/// A scanner that spins about the z axis. Angles are in degrees.
#[derive(Clone, Debug)]
pub struct Lidar {
    pub azimuths: Range<f64>,
    pub azimuth_step: f64,
    pub elevations: Range<f64>,
    pub elevation_step: f64,
    /// The standard deviation of each range.
    pub range_sigma: f64,
    /// The standard deviation of a range error that is constant along each ring.
    pub ring_bias_sigma: f64,
}

impl Lidar {
    /// Returns one frame, ring after ring. The truth is the index into `rectangles`.
    pub fn simulate_frame(&self, rectangles: &[Rectangle], seed: u64) -> Scene {
        let list_angles = |range: &Range<f64>, step: f64| {
            let (start, count) = (range.start, ((range.end - range.start) / step).round());
            (0..count as u32).map(move |index| (start + step * f64::from(index)).to_radians())
        };
        let mut random = Random::new(seed);
        let mut samples = Vec::new();
        for elevation in list_angles(&self.elevations, self.elevation_step) {
            let bias = random.sample_normal(self.ring_bias_sigma);
            for azimuth in list_angles(&self.azimuths, self.azimuth_step) {
                let direction = convert_cylindrical(elevation.cos(), azimuth, elevation.sin());
                let hits = (rectangles.iter().zip(0..)).filter_map(|(rectangle, index)| {
                    Some((rectangle.intersect_ray(direction)?, index))
                });
                if let Some((range, segment)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    let error = bias + random.sample_normal(self.range_sigma);
                    samples.push((direction * (range + error), segment));
                }
            }
        }
        samples.into_iter().collect()
    }
}

/// Returns the pixels, in image order, of a pinhole camera that looks along +z. `measure_depth` maps
/// a pixel's x and y from the image centre to its depth and true segment. `focal_length` is in pixels.
pub fn simulate_depth_camera(
    [width, height]: [usize; 2],
    focal_length: f64,
    mut measure_depth: impl FnMut(f64, f64) -> (f64, i32),
) -> Scene {
    grid_points(height, width)
        .map(|(row, column)| {
            let [x, y] =
                [(column, width), (row, height)].map(|(i, count)| i as f64 - (count / 2) as f64);
            let (depth, segment) = measure_depth(x, y);
            (
                Vector::new(x, y, focal_length) * (depth / focal_length),
                segment,
            )
        })
        .collect()
}
