//! Noise-free clouds on simple surfaces.

use std::f64::consts::TAU;

use surfseg_mesh::Vector;

use crate::{Random, Scene, meshing::grid_points};

/// A corner and two perpendicular edges.
#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    pub corner: Vector,
    pub edges: [Vector; 2],
}

impl Rectangle {
    pub fn new(corner: [f64; 3], first_edge: [f64; 3], second_edge: [f64; 3]) -> Self {
        Self {
            corner: corner.into(),
            edges: [first_edge.into(), second_edge.into()],
        }
    }

    /// Returns the sides of an axis-aligned box: first the three at `corner`, normal to x, y and z,
    /// then those opposite.
    pub fn list_box_sides(corner: [f64; 3], size: [f64; 3]) -> [Self; 6] {
        let get_edge = |axis: usize| Vector::ith(axis % 3, size[axis % 3]);
        std::array::from_fn(|side| Self {
            corner: Vector::from(corner) + get_edge(side) * (side / 3) as f64,
            edges: [get_edge(side + 1), get_edge(side + 2)],
        })
    }

    /// Returns the multiple of `direction` at which a ray from the origin hits the rectangle.
    pub fn intersect_ray(&self, direction: Vector) -> Option<f64> {
        let normal = self.edges[0].cross(&self.edges[1]);
        let range = self.corner.dot(&normal) / direction.dot(&normal);
        let offset = direction * range - self.corner;
        let is_within = |edge: &Vector| (0.0..=edge.norm_squared()).contains(&offset.dot(edge));
        (range > 0.0 && self.edges.iter().all(is_within)).then_some(range)
    }
}

/// Returns uniformly random points, one per `spacing` squared. The truth is the rectangle's index.
pub fn sample_rectangles(rectangles: &[Rectangle], spacing: f64, seed: u64) -> Scene {
    let mut random = Random::new(seed);
    let mut samples = Vec::new();
    for (&Rectangle { corner, edges }, segment) in rectangles.iter().zip(0..) {
        let point_count = edges[0].cross(&edges[1]).norm() / (spacing * spacing);
        for _ in 0..point_count.round() as usize {
            let [first, second] = edges.map(|edge| edge * random.sample_uniform(0.0..1.0));
            samples.push((corner + first + second, segment));
        }
    }
    samples.into_iter().collect()
}

/// Returns a jittered grid from the origin to `size`. `evaluate` maps x and y to the height and
/// the true segment.
pub fn sample_height_field(
    size: [f64; 2],
    spacing: f64,
    seed: u64,
    mut evaluate: impl FnMut(f64, f64) -> (f64, i32),
) -> Scene {
    let mut random = Random::new(seed);
    let [row_count, column_count] = size.map(|length| (length / spacing).round() as usize);
    grid_points(row_count, column_count)
        .map(|(row, column)| {
            // Each point stays in the middle half of its cell, as in an airborne scan.
            let [x, y] =
                [row, column].map(|i| spacing * (i as f64 + random.sample_uniform(0.25..0.75)));
            let (z, segment) = evaluate(x, y);
            (Vector::new(x, y, z), segment)
        })
        .collect()
}

/// Returns uniformly random points of a sphere about the origin, within `half_angle` radians of +z.
pub fn sample_spherical_cap(radius: f64, half_angle: f64, point_count: usize, seed: u64) -> Scene {
    let mut random = Random::new(seed);
    (0..point_count)
        .map(|_| {
            let z = random.sample_uniform(half_angle.cos()..1.0);
            let azimuth = random.sample_uniform(0.0..TAU);
            (
                radius * convert_cylindrical((1.0 - z * z).sqrt(), azimuth, z),
                0,
            )
        })
        .collect()
}

/// Converts cylindrical coordinates about the z axis, with `azimuth` in radians, to Cartesian ones.
pub fn convert_cylindrical(radius: f64, azimuth: f64, z: f64) -> Vector {
    Vector::new(radius * azimuth.cos(), radius * azimuth.sin(), z)
}
