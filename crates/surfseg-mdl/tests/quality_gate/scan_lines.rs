//! Scans that are far denser along their lines than across.

use std::f64::consts::TAU;

use surfseg_mesh::Vector;
use surfseg_scenes::{Lidar, Noise, Rectangle, Scene, convert_cylindrical};
use surfseg_shapes::{Kind, Plane};

use crate::assertions::{compute_dip, segment_scene};

#[test]
fn a_pipe_with_widely_spaced_rings_is_one_cylinder() {
    let (radius, ring_size) = (0.3, 240);
    let azimuth_step = TAU / f64::from(ring_size);
    let pipe: Scene = (0..18 * ring_size)
        .map(|row| {
            let z = 13.0 * radius * azimuth_step * f64::from(row / ring_size);
            (
                convert_cylindrical(radius, azimuth_step * f64::from(row), z),
                0,
            )
        })
        .collect();
    let scene = pipe
        .with_noise(Noise::White, 0.0004, 201)
        .rotate([0.5, 0.9, -0.3]);
    let outcome = segment_scene(&scene, "pipe");
    outcome.assert_single_shape(Kind::Cylinder);
    outcome.assert_radius(0, radius, 0.0015);
}

#[test]
fn lidar_rings_on_an_uneven_road_lie_on_level_planes() {
    let sensor_height = 1.9;
    let lidar = Lidar {
        azimuths: -22.0..22.0,
        azimuth_step: 0.2,
        elevations: -5.0..-2.2,
        elevation_step: 0.35,
        range_sigma: 0.02,
        ring_bias_sigma: 0.0,
    };
    let road = Rectangle::new(
        [0.0, -40.0, -sensor_height],
        [80.0, 0.0, 0.0],
        [0.0, 80.0, 0.0],
    );
    // Relief of 2 cm moves each point along its beam, by some 30 cm at this grazing angle.
    let scene = lidar
        .simulate_frame(&[road], 202)
        .transform_points(|point| point * (1.0 - 0.02 * (0.9 * point.y).cos() / sensor_height));
    let outcome = segment_scene(&scene, "road");
    for plane in
        (0..outcome.segmentation.segments.len()).filter_map(|label| outcome.get_plane(label))
    {
        let distance = plane.distance(&Vector::zeros()).abs();
        assert!(distance > 0.5, "a plane passes {distance} from the sensor");
    }
    let planes =
        (outcome.labels.iter()).filter_map(|&label| outcome.get_plane(label.try_into().ok()?));
    let level_count = planes
        .filter(|plane: &Plane| compute_dip(plane) < 1.0)
        .count();
    let fraction = level_count as f64 / outcome.labels.len() as f64;
    assert!(
        fraction >= 0.8,
        "{fraction:.2} of the points are on level planes, expected 0.8"
    );
}

#[test]
#[ignore = "known limit: the noise model has no bias per ring"]
fn a_wall_with_a_range_bias_per_ring_is_one_vertical_plane() {
    let lidar = Lidar {
        azimuths: -18.0..18.0,
        azimuth_step: 0.17,
        elevations: -6.0..3.1,
        elevation_step: 0.35,
        range_sigma: 0.007,
        ring_bias_sigma: 0.02,
    };
    let wall = Rectangle::new([9.0, -5.0, -2.0], [0.0, 10.0, 0.0], [0.0, 0.0, 4.0]);
    for seed in 203..208 {
        let outcome = segment_scene(&lidar.simulate_frame(&[wall], seed), format!("seed {seed}"));
        outcome.assert_dip(outcome.assert_object(0, Kind::Plane, 0.8), 90.0, 2.0);
    }
}
