//! Surfaces that depart smoothly from their nominal shape, and shapes that are nearly another.

use std::f64::consts::PI;

use surfseg_mesh::Vector;
use surfseg_scenes::{self as scenes, Lidar, Noise, Rectangle};
use surfseg_shapes::Kind;

use crate::assertions::segment_scene;

#[test]
fn a_shallow_cap_is_a_sphere() {
    // It is 17 m wide and 0.72 m high.
    let radius = 50.0;
    let cap = scenes::sample_spherical_cap(radius, 0.17, 5000, 401);
    let outcome = segment_scene(&cap.with_noise(Noise::White, 0.001, 402), "cap");
    outcome.assert_single_shape(Kind::Sphere);
    outcome.assert_radius(0, radius, 0.25);
}

#[test]
fn an_undulating_floor_is_one_plane() {
    let lidar = Lidar {
        azimuths: -55.0..55.0,
        azimuth_step: 0.33,
        elevations: -58.0..-13.0,
        elevation_step: 0.33,
        range_sigma: 0.0015,
        ring_bias_sigma: 0.0,
    };
    let floor = Rectangle::new([0.0, -2.2, -1.6], [6.4, 0.0, 0.0], [0.0, 4.4, 0.0]);
    let scene = lidar
        .simulate_frame(&[floor], 403)
        .transform_points(|point| {
            let undulation = 0.0065 * (1.4 * point.x).cos() * (1.7 * point.y + 0.5).sin();
            let depression = 0.008 * (-((point.x - 3.0).hypot(point.y + 0.6) / 0.6).powi(2)).exp();
            point + Vector::z() * (undulation - depression)
        });
    segment_scene(&scene, "floor").assert_single_shape(Kind::Plane);
}

#[test]
fn the_isosurface_of_a_voxel_ball_is_one_sphere() {
    let radius = 19.4;
    let outcome = segment_scene(&scenes::mesh_voxel_ball(radius), "voxel ball");
    outcome.assert_single_shape(Kind::Sphere);
    outcome.assert_radius(0, radius, 0.3);
}

/// Asserts that a bore of radius 12 and length 28 is one cylinder of that radius.
/// `compute_form_error` has a mean of zero over the azimuth and z.
#[track_caller]
fn assert_bore_is_one_cylinder(compute_form_error: impl Fn(f64, f64) -> f64) {
    let bore = scenes::mesh_bore(12.0, 28.0, 0.35, compute_form_error);
    let outcome = segment_scene(&bore.with_noise(Noise::White, 0.002, 404), "bore");
    outcome.assert_single_shape(Kind::Cylinder);
    outcome.assert_radius(0, 12.0, 0.005);
}

#[test]
fn an_oval_bore_is_one_cylinder() {
    assert_bore_is_one_cylinder(|azimuth, _| 0.028 * (2.0 * azimuth).sin());
}

#[test]
fn a_barrel_shaped_bore_is_one_cylinder() {
    assert_bore_is_one_cylinder(|_, z| 0.03 * ((PI * z / 28.0).sin() - 2.0 / PI));
}

#[test]
fn a_chamfered_bushing_with_correlated_noise_has_all_its_faces() {
    let faces = [
        ([7.0, 0.0], Kind::Plane),
        ([11.5, 0.0], Kind::Cone),
        ([14.0, 2.5], Kind::Cylinder),
        ([14.0, 13.5], Kind::Cone),
        ([11.5, 16.0], Kind::Plane),
        ([9.4, 16.0], Kind::Cone),
        ([7.0, 13.6], Kind::Cylinder),
    ];
    let bushing = scenes::mesh_turned_part(&faces.map(|face| face.0), 0.3, 0.5);
    let outcome = segment_scene(
        &bushing.with_noise(Noise::Correlated, 0.014, 405),
        "bushing",
    );
    for ((_, kind), face) in faces.into_iter().zip(0..) {
        outcome.assert_object(face, kind, 0.8);
    }
}
