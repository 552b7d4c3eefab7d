//! Noise-free machined parts.

use std::f64::consts::TAU;

use nalgebra::Vector2;
use surfseg_mesh::Vector;

use crate::meshing::{grid_points, grid_triangles};
use crate::{IGNORED, Random, Rectangle, Scene, convert_cylindrical, sample_rectangles};

/// Returns a random cloud on a box from the origin to `size`, with through `holes` along z, each
/// given as x, y and radius. The truth is 0 to 5 on the sides, and from 6 on in the holes.
pub fn sample_drilled_plate(size: [f64; 3], holes: &[[f64; 3]], spacing: f64, seed: u64) -> Scene {
    let sides = sample_rectangles(&Rectangle::list_box_sides([0.0; 3], size), spacing, seed);
    let mut plate = sides.crop(|point| {
        (holes.iter()).all(|&[x, y, radius]| (point.x - x).hypot(point.y - y) > radius)
    });
    let mut random = Random::new(!seed);
    for &[x, y, radius] in holes {
        let point_count = (TAU * radius * size[2] / (spacing * spacing)).round() as usize;
        let hole: Scene = (0..point_count)
            .map(|_| {
                let [azimuth, z] = [TAU, size[2]].map(|end| random.sample_uniform(0.0..end));
                (convert_cylindrical(radius, azimuth, z), 0)
            })
            .collect();
        plate = plate.concatenate(&hole.translate([x, y, 0.0]));
    }
    plate
}

/// Returns a hole along z from 0 to `length`, facing its axis. `compute_form_error` maps the
/// azimuth in radians and z to a deviation from `radius`.
pub fn mesh_bore(
    radius: f64,
    length: f64,
    spacing: f64,
    compute_form_error: impl Fn(f64, f64) -> f64,
) -> Scene {
    let [ring_count, ring_size] = [length, TAU * radius].map(|extent| (extent / spacing) as usize);
    mesh_tube(ring_count, ring_size, false, |ring, azimuth| {
        let z = length * (1.0 - ring as f64 / (ring_count - 1) as f64);
        let actual_radius = radius + compute_form_error(azimuth, z);
        (convert_cylindrical(actual_radius, azimuth, z), 0)
    })
}

/// Revolves the closed counter-clockwise polygon `corners`, in radius and z, about the z axis. Its
/// corners are rounded over `blur_radius` each way, as by a scanner's footprint. The truth is the
/// index of the polygon's edge, and [`IGNORED`] on the rounded parts.
pub fn mesh_turned_part(corners: &[[f64; 2]], spacing: f64, blur_radius: f64) -> Scene {
    let get_corner = |index: usize| Vector2::from(corners[index % corners.len()]);
    let get_edge = |index: usize| get_corner(index + 1) - get_corner(index);
    let mut profile = Vec::new();
    for index in 0..corners.len() {
        let [previous, current, next] =
            [corners.len() - 1, 0, 1].map(|offset| get_edge(index + offset).normalize());
        let length = get_edge(index).norm();
        let step_count = (length / spacing).round().max(1.0);
        for step in 0..step_count as u32 {
            let arc = length * (f64::from(step) + 0.5) / step_count;
            // A box filter turns a corner into a parabola.
            let [start_weight, end_weight] = [arc, length - arc]
                .map(|distance| (blur_radius - distance).max(0.0).powi(2) / (4.0 * blur_radius));
            let rounding = (current - previous) * start_weight + (next - current) * end_weight;
            let is_rounded = start_weight + end_weight > 0.0;
            let segment = if is_rounded { IGNORED } else { index as i32 };
            profile.push((get_corner(index) + current * arc + rounding, segment));
        }
    }
    let mean_radius = profile.iter().map(|(point, _)| point.x).sum::<f64>() / profile.len() as f64;
    let ring_size = (TAU * mean_radius / spacing) as usize;
    mesh_tube(profile.len(), ring_size, true, |ring, azimuth| {
        let (point, segment) = profile[ring];
        (convert_cylindrical(point.x, azimuth, point.y), segment)
    })
}

/// Triangulates rings whose samples `evaluate` gives by ring and azimuth, facing outward where z
/// increases with the ring. If `is_closed`, the last ring is joined to the first.
fn mesh_tube(
    ring_count: usize,
    ring_size: usize,
    is_closed: bool,
    evaluate: impl Fn(usize, f64) -> (Vector, i32),
) -> Scene {
    let mut scene: Scene = grid_points(ring_size, ring_count)
        .map(|(step, ring)| evaluate(ring, TAU * step as f64 / ring_size as f64))
        .collect();
    let column_count = ring_count + usize::from(is_closed);
    let wrap_index = |index: u32| {
        let (step, ring) = (index as usize / column_count, index as usize % column_count);
        (step % ring_size * ring_count + ring % ring_count) as u32
    };
    scene.surface.triangles = grid_triangles(ring_size + 1, column_count)
        .into_iter()
        .map(|triangle| triangle.map(wrap_index))
        .collect();
    scene
}
