//! Noise and sampling outside the range of a typical scan.

use surfseg_mesh::{Grid, Station, Vector};
use surfseg_scenes::{
    IGNORED, Lidar, Noise, Random, Rectangle, Scene, sample_rectangles, simulate_depth_camera,
};
use surfseg_shapes::Kind;

use crate::assertions::segment_scene;

/// Returns three orthogonal squares of `side` spacings, at a spacing of 1, with noise of `sigma`.
fn sample_corner(side: f64, sigma: f64, seed: u64) -> Scene {
    let sides = Rectangle::list_box_sides([0.0; 3], [side; 3]);
    sample_rectangles(&sides[..3], 1.0, seed).with_noise(Noise::White, sigma, !seed)
}

fn assert_copies_leave_three_planes(copy_count: usize) {
    let corner = sample_corner(36.0, 0.06, 101);
    let copies: Scene = (0..copy_count)
        .flat_map(|_| corner.iterate_samples())
        .collect();
    let scene = copies.with_noise(Noise::White, 0.015, 102);
    segment_scene(&scene, format!("{copy_count} copies")).assert_quality(0.9);
}

#[test]
fn near_copies_of_points_leave_three_planes() {
    assert_copies_leave_three_planes(1);
    assert_copies_leave_three_planes(6);
}

#[test]
fn three_near_copies_of_points_leave_three_planes() {
    assert_copies_leave_three_planes(3);
}

#[test]
fn repeated_frames_of_a_stationary_scanner_are_six_planes() {
    let room = Rectangle::list_box_sides([-2.6, -2.2, -1.4], [6.0, 4.8, 3.0]);
    let lidar = Lidar {
        azimuths: 0.0..360.0,
        azimuth_step: 2.5,
        elevations: -65.0..65.0,
        elevation_step: 2.5,
        range_sigma: 0.004,
        ring_bias_sigma: 0.0,
    };
    let frames = [103, 104, 105, 106, 116, 117].map(|seed| lidar.simulate_frame(&room, seed));
    for frame_count in [1, 2, 4, 6] {
        let scene = frames[..frame_count]
            .iter()
            .flat_map(Scene::iterate_samples)
            .collect();
        segment_scene(&scene, format!("{frame_count} frames")).assert_quality(0.9);
    }
}

#[test]
fn a_wall_with_quantized_depths_is_one_plane_in_any_frame() {
    // A structured-light camera rounds the inverse depth. At 2.2 m a step is 3.8 pixel spacings.
    let (focal_length, inverse_depth_step) = (570.0, 0.003);
    let mut random = Random::new(107);
    let wall = simulate_depth_camera([140, 110], focal_length, |x, y| {
        let inverse_depth = (1.0 + (0.25 * x - 0.15 * y) / focal_length) / 2.2;
        let level = (inverse_depth / inverse_depth_step + random.sample_normal(0.12)).round();
        ((level * inverse_depth_step).recip(), 0)
    });
    for axis_angle in [[0.0; 3], [0.0, 0.02, 0.0], [0.7, 0.4, -0.9]] {
        segment_scene(&wall.rotate(axis_angle), format!("rotation {axis_angle:?}"))
            .assert_single_shape(Kind::Plane);
    }
}

#[test]
fn noise_of_five_spacings_leaves_three_planes() {
    let isotropic = sample_corner(140.0, 5.0, 108);
    segment_scene(&isotropic, "isotropic noise").assert_quality(0.8);
    let mut random = Random::new(114);
    let along_normals = sample_corner(140.0, 0.0, 115)
        .iterate_samples()
        .map(|(point, face)| {
            (
                point + Vector::ith(face as usize, random.sample_normal(5.0)),
                face,
            )
        })
        .collect();
    segment_scene(&along_normals, "noise along the normals").assert_quality(0.8);
}

#[test]
fn a_noisy_scan_is_segmented_beside_a_clean_scan() {
    let noisy = sample_corner(80.0, 2.0, 109);
    segment_scene(&noisy, "alone").assert_quality(0.85);
    let mut clean = sample_corner(60.0, 0.04, 110).translate([0.0, 450.0, 0.0]);
    clean.truth.fill(IGNORED);
    segment_scene(&noisy.concatenate(&clean), "beside a clean scan").assert_quality(0.85);
}

#[test]
fn heavy_tailed_noise_leaves_three_planes() {
    let [inliers, outliers] = [0.1, 2.8].map(|sigma| sample_corner(66.0, sigma, 111));
    let mut random = Random::new(112);
    let scene = (inliers.iterate_samples().zip(outliers.iterate_samples()))
        .map(|(inlier, (outlier, _))| {
            let is_outlier = random.sample_uniform(0.0..1.0) < 0.3;
            if is_outlier {
                (outlier, IGNORED)
            } else {
                inlier
            }
        })
        .collect();
    let outcome = segment_scene(&scene, "30 % outliers");
    outcome.assert_quality(0.9);
    outcome.assert_segment_count(3);
    for face in 0..3 {
        outcome.assert_object(face, Kind::Plane, 0.8);
    }
}

#[test]
fn mixed_pixels_at_a_depth_edge_form_no_segment() {
    let (width, height, board_depth, wall_depth) = (150, 110, 1.8, 2.7);
    let mut random = Random::new(113);
    let mut scene = simulate_depth_camera([width, height], 135.0, |x, y| {
        let (depth, segment) = match (x.abs() - 30.0).max(y.abs() - 28.0) as i32 {
            ..0 => (board_depth, 0),
            0 => (random.sample_uniform(board_depth..wall_depth), IGNORED),
            1.. => (wall_depth, 1),
        };
        (depth + random.sample_normal(0.0035), segment)
    });
    scene.surface.grid = Some(Grid {
        width: width as u32,
        height: height as u32,
    });
    scene.surface.stations = vec![Station {
        first_row: 0,
        position: [0.0; 3],
    }];
    let outcome = segment_scene(&scene, "board before a wall");
    outcome.assert_quality(0.95);
    outcome.assert_segment_count(2);
    for face in 0..2 {
        outcome.assert_object(face, Kind::Plane, 0.9);
    }
}
