//! The segmentation under changes that leave the surfaces as they are.

use std::collections::BTreeSet;

use surfseg_mesh::Vector;
use surfseg_scenes::{self as scenes, Noise, Scene, compute_mean_best_iou};

use crate::segment_surface;

/// Smaller segments change their IoU too much with a single point.
const MIN_SEGMENT_SIZE: usize = 50;

/// Rows within this many spacings of a cut are not compared.
const CROP_MARGIN_SPACINGS: f64 = 10.0;

/// Returns named scenes with their spacings. The noise is strong enough to make some faces
/// ambiguous, since only those show a dependence on order.
fn generate_scenes() -> [(&'static str, Scene, f64); 4] {
    let add_noise = |scene: Scene, noise, level: f64| {
        let spacing = scene.spacing();
        (scene.with_noise(noise, level * spacing, 47), spacing)
    };
    let town = add_noise(scenes::town(36_000, 8), Noise::Correlated, 0.35);
    let house = add_noise(scenes::house(14_000), Noise::Correlated, 0.4);
    let part = add_noise(scenes::part(20_000), Noise::Correlated, 0.2);
    let white_part = add_noise(scenes::part(20_000), Noise::White, 0.5);
    [
        ("town cloud", town.0.into_cloud(), town.1),
        ("house mesh", house.0, house.1),
        ("part mesh", part.0, part.1),
        ("part cloud", white_part.0.into_cloud(), white_part.1),
    ]
}

/// Asserts a mean best IoU of `min_iou` for every scene. `compare` maps a scene, its spacing and its
/// labels to the expected and the actual labels of the compared rows.
#[track_caller]
fn assert_invariance(
    min_iou: f64,
    compare: impl Fn(&Scene, f64, Vec<i32>) -> (Vec<i32>, Vec<i32>),
) {
    let ious = generate_scenes().map(|(name, scene, spacing)| {
        let (expected, actual) = compare(&scene, spacing, segment_surface(&scene.surface).0);
        (
            name,
            compute_mean_best_iou(&expected, &actual, MIN_SEGMENT_SIZE),
        )
    });
    assert!(
        ious.iter().all(|&(_, iou)| iou >= min_iou),
        "mean best IoU {ious:.3?}, expected {min_iou}"
    );
}

#[test]
fn a_change_of_units_preserves_the_segments() {
    const METRES_PER_FOOT: f64 = 0.3048;
    assert_invariance(0.99, |scene, _, expected| {
        let scaled = scene.transform_points(|point| point / METRES_PER_FOOT);
        (expected, segment_surface(&scaled.surface).0)
    });
}

#[test]
fn a_rotation_preserves_the_segments() {
    assert_invariance(0.97, |scene, _, expected| {
        (
            expected,
            segment_surface(&scene.rotate([0.8, -1.3, 0.5]).surface).0,
        )
    });
}

#[test]
fn a_distant_clean_object_preserves_the_segments() {
    assert_invariance(0.99, |scene, spacing, expected| {
        let cube = scenes::cube(20_000);
        let scale = spacing / cube.spacing();
        let mut object = cube
            .transform_points(|point| point * scale)
            .with_noise(Noise::White, 0.02 * spacing, 48)
            .translate([-1500.0 * spacing; 3]);
        if scene.surface.triangles.is_empty() {
            object = object.into_cloud();
        }
        let mut actual = segment_surface(&scene.concatenate(&object).surface).0;
        actual.truncate(expected.len());
        (expected, actual)
    });
}

#[test]
fn a_crop_preserves_the_segments_away_from_the_cut() {
    assert_invariance(0.87, |scene, spacing, expected| {
        // An oblique cut leaves whole faces in every scene, also in the surface of revolution.
        let project = |point: Vector| point.dot(&Vector::new(0.8, 0.0, 0.6));
        let coordinates = scene.iterate_samples().map(|(point, _)| project(point));
        let mut sorted: Vec<f64> = coordinates.clone().collect();
        sorted.sort_by(f64::total_cmp);
        let cut = sorted[sorted.len() / 4];
        let rows = coordinates.zip(expected);
        // A segment that the cut divides may rightly come apart or change its shape.
        let divided: BTreeSet<i32> = (rows.clone())
            .filter_map(|(coordinate, label)| (coordinate <= cut && label >= 0).then_some(label))
            .collect();
        let actual = segment_surface(&scene.crop(|point| project(point) > cut).surface).0;
        rows.filter(|&(coordinate, _)| coordinate > cut)
            .zip(actual)
            .filter(|&((coordinate, label), _)| {
                coordinate > cut + CROP_MARGIN_SPACINGS * spacing && !divided.contains(&label)
            })
            .map(|((_, expected), actual)| (expected, actual))
            .unzip()
    });
}
