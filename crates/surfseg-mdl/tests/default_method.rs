//! The default method on scenes with known truth.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use surfseg_mdl::{SegmentParams, Segmentation};
use surfseg_mesh::{Sites, Surface};
use surfseg_scenes::{self as scenes, IGNORED, Noise, Scene, score};
use surfseg_shapes::Kind;

struct Outcome {
    sites: Sites,
    result: Segmentation,
    /// Per input row.
    labels: Vec<i32>,
}

fn run_with(scene: &Scene, params: SegmentParams) -> Outcome {
    let sites = Sites::new(&scene.surface).unwrap();
    let planes = surfseg_features::planes::fit(&sites);
    let noise = surfseg_features::noise::NoiseModel::estimate(&sites, &planes, scene.surface.grid);
    let supervoxels = surfseg_march::supervoxels::grow(&sites, &noise);
    let result = surfseg_mdl::segment(&sites, &noise, &supervoxels, &params);
    let labels = sites.to_rows(&result.labels.to_vec(), -1);
    Outcome {
        sites,
        result,
        labels,
    }
}

fn run(scene: &Scene) -> Outcome {
    run_with(scene, SegmentParams::default())
}

#[track_caller]
fn assert_finds(truth: &[i32], outcome: &Outcome, least: f64) {
    let score = score(truth, &outcome.labels);
    assert!(score.quality >= least, "{score:?}");
}

fn cloud(points: impl IntoIterator<Item = ([f64; 3], i32)>) -> Scene {
    let (points, truth) = points.into_iter().unzip();
    let surface = Surface {
        points,
        ..Surface::default()
    };
    Scene {
        surface,
        truth,
        curvatures: None,
    }
}

/// A square grid of unit spacing, with a height and a true segment per place.
fn field(size: usize, place: impl Fn(f64, f64) -> (f64, i32)) -> Scene {
    cloud((0..size * size).map(|i| {
        let (x, y) = ((i / size) as f64, (i % size) as f64);
        let (z, segment) = place(x, y);
        ([x, y, z], segment)
    }))
}

/// Random points on the sides of the unit cube, 0.02 apart.
fn scattered_cube() -> Scene {
    let mut rng = Pcg64::seed_from_u64(1);
    cloud((0..15_000).map(|i| {
        let (mut point, side): ([f64; 3], _) = (rng.random(), i % 6);
        point[side / 2] = (side % 2) as f64;
        (point, side as i32)
    }))
}

#[test]
fn a_house_is_found_under_any_kind_of_noise() {
    let house = scenes::house(12_000);
    for (noise, level) in [
        (Noise::White, 0.0),
        (Noise::White, 0.2),
        (Noise::Correlated, 0.1),
    ] {
        let mesh = house.clone().with_noise(noise, level * house.spacing(), 1);
        assert_finds(&house.truth, &run(&mesh), 0.85);
        assert_finds(&house.truth, &run(&mesh.into_cloud()), 0.85);
    }
}

#[test]
fn the_noise_is_measured_unless_it_is_stated() {
    let scene = scenes::cube(6000).with_noise(Noise::White, 0.004, 1);
    assert!((run(&scene).result.noise / 0.004 - 1.0).abs() < 0.1);
    let params = SegmentParams {
        sigma: Some(0.005),
        ..Default::default()
    };
    assert!((run_with(&scene, params).result.noise - 0.005).abs() < 1e-12);
}

#[test]
fn noise_wider_than_the_spacing_makes_no_layers() {
    let scene = scattered_cube().with_noise(Noise::White, 0.04, 1);
    assert_finds(&scene.truth, &run(&scene), 0.75);
}

#[test]
fn rounded_heights_make_no_terraces() {
    let scene = field(120, |x, y| ((0.1 * x + 0.03 * y).round(), 0));
    assert_finds(&scene.truth, &run(&scene), 0.99);
}

#[test]
fn neither_the_curvature_nor_the_rings_of_an_exact_mesh_pass_for_noise() {
    for scene in [
        scenes::ellipsoid(20_000),
        scenes::body(20_000),
        scenes::part(20_000),
    ] {
        let params = SegmentParams {
            shapes: vec![Kind::Plane],
            ..Default::default()
        };
        let share = run_with(&scene, params).result.noise / scene.spacing();
        assert!(share < 0.5, "{share} spacings");
    }
}

#[test]
fn every_segment_is_connected_and_has_several_sites() {
    for seed in 0..3 {
        let town = scenes::town(20_000, seed);
        let noisy = town
            .clone()
            .with_noise(Noise::Correlated, 0.3 * town.spacing(), seed);
        let body = scenes::body(8000).with_noise(Noise::White, 0.002, seed);
        for scene in [noisy.clone(), noisy.into_cloud(), body] {
            let Outcome { sites, result, .. } = run(&scene);
            let label = |site: u32| result.labels[site as usize];
            let parts = sites.adjacency().components(|a, b| label(a) == label(b));
            let mut part_of = vec![None; result.segments.len()];
            for (&label, &part) in result.labels.iter().zip(&parts.labels) {
                if let Ok(label) = usize::try_from(label) {
                    assert_eq!(*part_of[label].get_or_insert(part), part);
                }
            }
            assert!(result.segments.iter().all(|segment| segment.points >= 8));
        }
    }
}

#[test]
fn threads_and_the_order_of_rows_change_nothing() {
    let town = scenes::town(40_000, 1)
        .with_noise(Noise::Correlated, 0.03, 1)
        .into_cloud();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| run(&town))
    };
    let one = on(1);
    assert_eq!(one.result, on(5).result);
    let mut reversed = town.clone();
    reversed.surface.points.reverse();
    assert!(run(&reversed).labels.iter().rev().eq(&one.labels));
}

#[test]
fn a_bush_is_unassigned_and_the_ground_is_not() {
    let mut scene = field(80, |_, _| (0.0, 0)).with_noise(Noise::White, 0.1, 1);
    let mut rng = Pcg64::seed_from_u64(2);
    let mut around = |middle: f64| middle + 3.0 * rng.sample::<f64, _>(StandardNormal);
    scene
        .surface
        .points
        .extend((0..2000).map(|_| [40.0, 40.0, 12.0].map(&mut around)));
    scene.truth.resize(scene.surface.points.len(), IGNORED);
    let outcome = run(&scene);
    assert_finds(&scene.truth, &outcome, 0.99);
    assert!(
        outcome.labels[6400..]
            .iter()
            .filter(|&&label| label >= 0)
            .count()
            < 100
    );
}

#[test]
fn points_that_form_no_surface_are_unassigned() {
    let line = |count| cloud((0..count).map(|i| ([1.0, 2.0, 3.0].map(|x| x * f64::from(i)), 0)));
    let mut rng = Pcg64::seed_from_u64(3);
    let volume = cloud((0..8000).map(|_| (rng.random(), 0)));
    let wire = line(300).with_noise(Noise::White, 0.01, 1);
    for scene in [line(1), line(3), line(100), wire, volume] {
        assert_eq!(
            run(&scene).result.segments.len(),
            0,
            "{} points",
            scene.truth.len()
        );
    }
}

#[test]
fn a_slight_kink_is_one_face_but_a_shallow_ridge_or_a_low_step_is_not() {
    let kink = field(100, |x, _| (0.015 * (x - 50.0).abs(), 0));
    let ridge = field(100, |x, _| (0.1 * (x - 49.5).abs(), i32::from(x > 49.5)));
    let step = field(100, |x, _| (0.5 * f64::from(x > 49.5), i32::from(x > 49.5)));
    for scene in [kink, ridge, step] {
        let outcome = run(&scene.clone().with_noise(Noise::White, 0.05, 1));
        assert_finds(&scene.truth, &outcome, 0.97);
        assert!(
            outcome
                .result
                .segments
                .iter()
                .all(|segment| segment.shape.kind() == Kind::Plane)
        );
    }
}

#[test]
fn a_step_of_four_deviations_is_seldom_taken_for_sag() {
    let keeps_treads_apart = |&seed: &u64| {
        let scene = scenes::stair(0.02, 5000).with_noise(Noise::White, 0.005, seed);
        score(&scene.truth, &run(&scene).labels).purity > 0.95
    };
    assert!((0..10).filter(keeps_treads_apart).count() >= 7);
}

#[test]
fn tolerance_hides_what_is_lower_and_keeps_what_is_higher() {
    let scene = field(90, |x, _| [(0.0, 0), (0.5, 1), (6.0, 2)][x as usize / 30]);
    let scene = scene.with_noise(Noise::White, 0.03, 1);
    assert_finds(&scene.truth, &run(&scene), 0.99);
    let params = SegmentParams {
        tolerance: Some(0.6),
        ..Default::default()
    };
    let coarse: Vec<i32> = scene.truth.iter().map(|segment| segment / 2).collect();
    assert_finds(&coarse, &run_with(&scene, params), 0.99);
}

#[test]
fn colour_splits_a_face_only_when_asked() {
    let scene = scenes::colored_cube(6000).with_noise(Noise::White, 0.003, 1);
    assert_finds(&scene.truth, &run(&scene), 0.97);
    let params = SegmentParams {
        color: true,
        ..Default::default()
    };
    assert_finds(
        &scene.painted_truth().unwrap(),
        &run_with(&scene, params),
        0.95,
    );
}

#[test]
fn paint_leaves_no_wall_unassigned_under_correlated_noise() {
    for seed in 0..3 {
        let mut scene = scenes::house(20_000);
        let paint = |point: &[f64; 3]| {
            if point[2] < 2.0 {
                [110, 90, 80]
            } else {
                [230, 220, 190]
            }
        };
        scene.surface.colors = Some(scene.surface.points.iter().map(paint).collect());
        let params = SegmentParams {
            color: true,
            ..Default::default()
        };
        let outcome = run_with(
            &scene.clone().with_noise(Noise::Correlated, 0.02, seed),
            params,
        );
        assert_finds(&scene.painted_truth().unwrap(), &outcome, 0.85);
        assert!(outcome.labels.iter().filter(|&&label| label < 0).count() < 100);
    }
}

#[test]
fn stated_uncertainty_lets_precise_points_show_a_step() {
    let mut scene = field(80, |x, _| (0.3 * f64::from(x > 39.5), i32::from(x > 39.5)));
    let mut rng = Pcg64::seed_from_u64(4);
    let sigmas: Vec<f32> = (0..6400)
        .map(|_| if rng.random() { 0.02 } else { 0.3 })
        .collect();
    for (point, &sigma) in scene.surface.points.iter_mut().zip(&sigmas) {
        point[2] += f64::from(sigma) * rng.sample::<f64, _>(StandardNormal);
    }
    let blind = score(&scene.truth, &run(&scene).labels).quality;
    scene.surface.uncertainty = Some(sigmas);
    assert_finds(&scene.truth, &run(&scene), blind.max(0.97));
}

/// Two squares of a mesh at height zero; the rest lies well above.
fn sunken_squares(is_low: impl Fn(usize, usize) -> bool) -> Outcome {
    let mut scene = scenes::plane(61 * 61);
    let size = scene.surface.points.len().isqrt();
    for (i, point) in scene.surface.points.iter_mut().enumerate() {
        let (x, y) = (i / size, i % size);
        *point = [x as f64, y as f64, if is_low(x, y) { 0.0 } else { 3.0 }];
    }
    run(&scene.with_noise(Noise::White, 0.03, 1))
}

#[test]
fn a_mesh_face_ends_at_a_vertex_but_goes_on_along_one_row_of_triangles() {
    let low_faces = |outcome: Outcome| {
        let height = outcome.sites.origin().z;
        let segments = outcome.result.segments.iter();
        segments
            .filter(|face| face.centroid.z + height < 0.5)
            .count()
    };
    assert_eq!(
        low_faces(sunken_squares(
            |x, y| x.max(60 - y) <= 30 || x.min(60 - y) >= 30
        )),
        2
    );
    let joined = |x, y| !(20..40).contains(&x) || y == 30 || y == 31;
    assert_eq!(low_faces(sunken_squares(joined)), 1);
}

#[test]
fn a_small_step_survives_beside_a_large_floor() {
    let scene = field(200, |x, y| {
        let is_raised = (x - 80.0).abs().max((y - 60.0).abs()) < 5.0;
        (0.6 * f64::from(is_raised), i32::from(is_raised))
    });
    for seed in 0..4 {
        let noisy = scene.clone().with_noise(Noise::White, 0.1, seed);
        assert_finds(&scene.truth, &run(&noisy), 0.9);
    }
}
