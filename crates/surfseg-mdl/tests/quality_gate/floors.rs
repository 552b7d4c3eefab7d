//! A minimum panoptic quality for each standard scene, as a mesh and as a cloud.

use surfseg_scenes::{self as scenes, Noise, Scene, score};

use crate::segment_surface;

/// The kinds of noise, with standard deviations in spacings that are typical of real scans.
const NOISE_LEVELS: [(Noise, f64); 3] = [
    (Noise::White, 0.0),
    (Noise::White, 0.15),
    (Noise::Correlated, 0.1),
];

/// `floors` has a row for the mesh and one for the cloud, and a column for each of `NOISE_LEVELS`.
/// Each is about 0.03 below the measured quality, which allows for other boundaries but not for
/// a lost face in the smaller scenes.
#[track_caller]
fn assert_floors(scene: &Scene, floors: [[f64; 3]; 2]) {
    let qualities = [false, true].map(|is_cloud| {
        NOISE_LEVELS.map(|(noise, level)| {
            let mesh = scene.clone().with_noise(noise, level * scene.spacing(), 31);
            let noisy = if is_cloud { mesh.into_cloud() } else { mesh };
            score(&scene.truth, &segment_surface(&noisy.surface).0).quality
        })
    });
    let mut pairs = qualities.as_flattened().iter().zip(floors.as_flattened());
    assert!(
        pairs.all(|(quality, floor)| quality >= floor),
        "qualities {qualities:.3?}, floors {floors:?}"
    );
}

#[test]
fn the_house_meets_its_floors() {
    assert_floors(&scenes::house(14_000), [[0.97; 3], [0.97; 3]]);
}

#[test]
fn the_town_meets_its_floors() {
    assert_floors(&scenes::town(36_000, 5), [[0.93; 3], [0.96; 3]]);
}

#[test]
fn the_part_meets_its_floors() {
    assert_floors(&scenes::part(20_000), [[0.97; 3], [0.97; 3]]);
}

#[test]
fn the_cube_meets_its_floors() {
    assert_floors(&scenes::cube(6000), [[0.98; 3], [0.98; 3]]);
}

#[test]
fn the_stair_meets_its_floors() {
    assert_floors(&scenes::stair(0.08, 5000), [[0.72, 0.96, 0.96], [0.96; 3]]);
}
