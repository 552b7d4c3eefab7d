//! Faces and steps that are small in points or in noise deviations.

use std::f64::consts::{FRAC_PI_2, PI};

use surfseg_scenes::{self as scenes, IGNORED, Noise, Random, Rectangle, Scene};
use surfseg_shapes::Kind;

use crate::assertions::segment_scene;

/// Returns a level rectangle from `corner`.
fn create_slab(corner: [f64; 3], length: f64, width: f64) -> Rectangle {
    Rectangle::new(corner, [length, 0.0, 0.0], [0.0, width, 0.0])
}

#[test]
fn sphere_targets_before_a_wall_are_spheres() {
    let radius = 0.07;
    for point_count in [380, 200, 140] {
        let mut scene = scenes::sample_rectangles(&[create_slab([0.0; 3], 2.6, 1.8)], 0.018, 301);
        for (x, seed) in [0.5, 1.2, 2.1].into_iter().zip(302..) {
            let target = scenes::sample_spherical_cap(radius, FRAC_PI_2, point_count, seed);
            scene = scene.concatenate(&target.translate([x, 0.8, 0.25]));
        }
        let scene = scene.with_noise(Noise::White, 0.001, 305);
        let outcome = segment_scene(&scene, format!("{point_count} points per target"));
        outcome.assert_object(0, Kind::Plane, 0.9);
        for target in 1..=3 {
            let label = outcome.assert_object(target, Kind::Sphere, 0.8);
            outcome.assert_radius(label, radius, 0.02 * radius);
        }
        outcome.assert_segment_count(4);
    }
}

#[test]
fn a_small_half_pipe_is_one_cylinder() {
    let radius = 0.06;
    let floor = scenes::sample_rectangles(&[create_slab([-4.0, -4.0, 0.0], 8.0, 8.0)], 0.09, 306);
    for point_count in [420, 130] {
        let mut random = Random::new(307);
        let pipe: Scene = (0..point_count)
            .map(|_| {
                let [azimuth, z] = [0.0..PI, 0.9..1.25].map(|range| random.sample_uniform(range));
                (scenes::convert_cylindrical(radius, azimuth, z), 0)
            })
            .collect();
        let scene = pipe
            .concatenate(&floor)
            .with_noise(Noise::White, 0.0035, 308);
        let outcome = segment_scene(&scene, format!("{point_count} points"));
        outcome.assert_radius(outcome.assert_object(0, Kind::Cylinder, 0.9), radius, 0.004);
    }
}

#[test]
fn the_holes_of_a_noise_free_plate_are_cylinders() {
    let holes = [
        [10.0, 9.0, 1.5],
        [24.0, 20.0, 2.0],
        [38.0, 11.0, 3.0],
        [11.0, 23.0, 1.2],
        [30.0, 6.0, 0.9],
    ];
    let plate = scenes::sample_drilled_plate([48.0, 30.0, 4.0], &holes, 0.45, 309);
    let outcome = segment_scene(&plate.rotate([0.3, -0.6, 1.1]), "plate");
    for ([_, _, radius], hole) in holes.into_iter().zip(6..) {
        let label = outcome.assert_object(hole, Kind::Cylinder, 0.85);
        outcome.assert_radius(label, radius, 0.005 * radius);
    }
    outcome.assert_quality(0.9);
}

#[test]
fn a_step_of_three_deviations_separates_two_planes() {
    let sigma = 0.004;
    let slabs = [[0.0; 3], [4.5, 0.0, 3.0 * sigma]].map(|corner| create_slab(corner, 4.5, 9.0));
    let scene = scenes::sample_rectangles(&slabs, 0.09, 310).with_noise(Noise::Height, sigma, 311);
    segment_scene(&scene, "step").assert_quality(0.9);
}

#[test]
#[ignore = "known limit: low steps between narrow faces can pass for correlated noise"]
fn stepped_flat_roofs_are_separate_planes() {
    let (roof_count, length, width, sigma) = (5, 5.6, 5.2, 0.025);
    for (parapet_height, seed) in [(0.0, 312), (0.0, 313), (0.25, 314), (0.25, 315)] {
        let mut random = Random::new(!seed);
        let size = [f64::from(roof_count) * length, width];
        let scene = scenes::sample_height_field(size, 0.4, seed, |x, y| {
            let roof = (x / length).floor();
            let z = 5.0 * sigma * roof + random.sample_normal(sigma);
            let is_parapet =
                y.min(width - y) < 0.4 || (x - length * (x / length).round()).abs() < 0.15;
            if is_parapet {
                (z + random.sample_uniform(0.0..parapet_height), IGNORED)
            } else {
                (z, roof as i32)
            }
        });
        let outcome = segment_scene(
            &scene,
            format!("parapet height {parapet_height}, seed {seed}"),
        );
        outcome.assert_quality(0.8);
        for roof in 0..roof_count {
            outcome.assert_dip(outcome.assert_object(roof, Kind::Plane, 0.7), 0.0, 1.0);
        }
    }
}

#[test]
fn the_sides_of_a_plate_one_spacing_thick_are_two_planes() {
    let spacing = 0.12;
    let sides = [0.0, spacing].map(|z| create_slab([0.0, 0.0, z], 9.0, 7.5));
    let scene = scenes::sample_rectangles(&sides, spacing, 316).with_noise(
        Noise::White,
        spacing / 20.0,
        317,
    );
    segment_scene(&scene, "thin plate").assert_quality(0.9);
}
