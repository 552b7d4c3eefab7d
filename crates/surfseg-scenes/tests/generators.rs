//! The truth of the sampled, simulated and meshed scenes agrees with their geometry.

use std::f64::consts::PI;

use surfseg_mesh::{Dirt, Sites, Vector};
use surfseg_scenes::*;

/// Far above the rounding of coordinates below 100.
const TOLERANCE: f64 = 1e-9;

/// Asserts that every point with a truth has no `compute_distance` to its segment, and that
/// `segment_count` segments have points.
#[track_caller]
fn assert_truth(
    scene: &Scene,
    segment_count: usize,
    compute_distance: impl Fn(Vector, usize) -> f64,
) {
    assert_eq!(score(&scene.truth, &scene.truth).expected, segment_count);
    for (point, segment) in scene.iterate_samples().filter(|sample| sample.1 != IGNORED) {
        let distance = compute_distance(point, segment as usize);
        assert!(
            distance.abs() < TOLERANCE,
            "{point} is {distance} from segment {segment}"
        );
    }
}

/// Asserts that the mesh is closed and clean, and encloses `expected` within 1 %.
#[track_caller]
fn assert_volume(scene: &Scene, expected: f64) {
    let sites = Sites::new(&scene.surface).unwrap();
    assert_eq!(*sites.dirt(), Dirt::default());
    assert!(
        !sites
            .triangle_neighbours()
            .as_flattened()
            .contains(&surfseg_mesh::NONE)
    );
    let compute_volume = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|site| sites.positions()[site as usize]);
        a.cross(&b).dot(&c) / 6.0
    };
    let actual: f64 = sites.triangles().iter().map(compute_volume).sum();
    assert!(
        (actual / expected - 1.0).abs() < 0.01,
        "volume {actual}, expected {expected}"
    );
}

#[test]
fn every_lidar_beam_ends_on_its_wall() {
    let lidar = Lidar {
        azimuths: 0.0..360.0,
        azimuth_step: 5.0,
        elevations: -60.0..60.0,
        elevation_step: 5.0,
        range_sigma: 0.0,
        ring_bias_sigma: 0.0,
    };
    let room = Rectangle::list_box_sides([-2.1, -3.2, -1.3], [5.0, 6.0, 3.0]);
    let scene = lidar.simulate_frame(&room, 1);
    assert_eq!(scene.truth.len(), 72 * 24);
    assert_truth(&scene, 6, |point, side| {
        point[side % 3] - [-2.1, -3.2, -1.3, 2.9, 2.8, 1.7][side]
    });
}

#[test]
fn a_drilled_plate_has_six_sides_and_its_holes() {
    let (size, holes) = ([20.0, 10.0, 4.0], [[5.0, 5.0, 2.0], [14.0, 4.0, 1.0]]);
    assert_truth(
        &sample_drilled_plate(size, &holes, 0.5, 1),
        8,
        |point, segment| match segment {
            0..3 => point[segment],
            3..6 => point[segment - 3] - size[segment - 3],
            _ => {
                let [x, y, radius] = holes[segment - 6];
                (point.x - x).hypot(point.y - y) - radius
            }
        },
    );
}

#[test]
fn a_bore_and_a_cap_have_their_radii() {
    let bore = mesh_bore(3.0, 5.0, 0.3, |_, z| 0.1 * z);
    assert_truth(&bore, 1, |point, _| point.xy().norm() - 3.0 - 0.1 * point.z);
    let cap = sample_spherical_cap(2.0, PI / 3.0, 100, 1);
    assert_truth(&cap, 1, |point, _| point.norm() - 2.0);
    assert!(cap.iterate_samples().all(|(point, _)| point.z >= 1.0));
}

#[test]
fn a_turned_part_is_closed_and_follows_its_profile() {
    let ring = mesh_turned_part(&[[2.0, 0.0], [4.0, 0.0], [4.0, 3.0], [2.0, 3.0]], 0.1, 0.15);
    assert_volume(&ring, PI * (16.0 - 4.0) * 3.0);
    assert_truth(&ring, 4, |point, face| {
        let radius = point.xy().norm();
        [point.z, radius - 4.0, point.z - 3.0, radius - 2.0][face]
    });
}

#[test]
fn a_voxel_ball_is_closed_and_within_half_a_voxel() {
    let ball = mesh_voxel_ball(19.4);
    assert_volume(&ball, 4.0 / 3.0 * PI * 19.4f64.powi(3));
    assert!(
        ball.iterate_samples()
            .all(|(point, _)| (point.norm() - 19.4).abs() <= 0.5)
    );
}

#[test]
fn a_crop_reverts_a_concatenation() {
    let (first, second) = (cube(200), cube(300).translate([5.0, 0.0, 0.0]));
    let both = first.concatenate(&second);
    assert_eq!(score(&both.truth, &both.truth).expected, 12);
    assert_eq!(both.crop(|point| point.x < 3.0), first);
    assert_eq!(both.crop(|point| point.x > 3.0).surface, second.surface);
}

#[test]
fn the_mean_best_iou_counts_splits_and_lost_segments() {
    let labels = [0, 0, 0, 0, 1, 1];
    assert_eq!(compute_mean_best_iou(&labels, &[7, 7, 7, 7, 3, 3], 2), 1.0);
    assert_eq!(
        compute_mean_best_iou(&labels, &[0, 0, 1, 1, -1, -1], 2),
        1.5 / 4.0
    );
    assert_eq!(
        compute_mean_best_iou(&labels, &[0, 0, 0, 0, -1, -1], 3),
        1.0
    );
}
