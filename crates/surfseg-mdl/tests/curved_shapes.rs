//! The default method on scans of known curved and free-form surfaces.

use std::f64::consts::FRAC_PI_2;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use surfseg_mesh::{Sites, Surface};
use surfseg_scenes::{self as scenes, Noise};
use surfseg_shapes::Kind;

use surfseg_mdl::{SegmentParams, Segmentation};

fn run(surface: &Surface, shapes: &[Kind]) -> (Sites, Segmentation) {
    let sites = Sites::new(surface).unwrap();
    let planes = surfseg_features::planes::fit(&sites);
    let noise = surfseg_features::noise::NoiseModel::estimate(&sites, &planes, surface.grid);
    let supervoxels = surfseg_march::supervoxels::grow(&sites, &noise);
    let params = SegmentParams {
        shapes: shapes.to_vec(),
        ..SegmentParams::default()
    };
    let found = surfseg_mdl::segment(&sites, &noise, &supervoxels, &params);
    (sites, found)
}

/// Planes, spheres, cylinders, cones, tori and free-form patches.
fn counts(found: &Segmentation) -> [usize; 6] {
    Kind::ALL.map(|kind| {
        found
            .segments
            .iter()
            .filter(|s| s.shape.kind() == kind)
            .count()
    })
}

fn assigned_share(found: &Segmentation) -> f64 {
    found.labels.iter().filter(|&&label| label >= 0).count() as f64 / found.labels.len() as f64
}

/// A cloud from a jittered grid at unit spacing, row by row, with white noise.
fn cloud(size: [u32; 2], sigma: f64, place: impl Fn(f64, f64) -> [f64; 3]) -> Surface {
    let random = &mut Pcg64::seed_from_u64(1);
    let point = |index: u32| {
        let [u, v] = [index / size[1], index % size[1]]
            .map(|at| f64::from(at) + random.random_range(0.2..0.8));
        place(u, v).map(|x| x + sigma * random.sample::<f64, _>(StandardNormal))
    };
    Surface {
        points: (0..size[0] * size[1]).map(point).collect(),
        ..Surface::default()
    }
}

fn noisy_part() -> Surface {
    scenes::part(20_000)
        .with_noise(Noise::White, 0.05, 1)
        .surface
}

#[test]
fn a_turned_part_gives_each_face_its_shape_and_radius() {
    let (sites, found) = run(&noisy_part(), &Kind::ALL);
    assert_eq!(counts(&found), [3, 1, 3, 1, 1, 0]);
    for (segment, parameters) in found.segments.iter().zip(found.parameters(&sites)) {
        let radii: &[f64] = match segment.shape.kind() {
            Kind::Cylinder => &[30.0, 14.0, 11.0],
            Kind::Sphere | Kind::Torus => &[6.0],
            _ => continue,
        };
        let radius = parameters.radius.unwrap();
        assert!(
            radii
                .iter()
                .any(|truth| (radius.value - truth).abs() < 4.0 * radius.error),
            "{radius:?}"
        );
    }
}

#[test]
fn only_the_shapes_asked_for_appear() {
    let (_, planes) = run(&noisy_part(), &[Kind::Plane]);
    assert_eq!(counts(&planes)[1..], [0; 5]);
    let (_, cylinders) = run(&noisy_part(), &[Kind::Cylinder]);
    assert_eq!(
        counts(&cylinders).iter().sum::<usize>(),
        counts(&cylinders)[2]
    );
    assert!((0.3..0.6).contains(&assigned_share(&cylinders)));
}

#[test]
fn a_fillet_ends_where_the_ball_touches_the_planes() {
    for radius in [2.0, 8.0] {
        let arc = FRAC_PI_2 * radius;
        let place = |along: f64, y: f64| {
            let (sine, cosine) = ((along - 30.0).clamp(0.0, arc) / radius).sin_cos();
            [
                radius * sine + (along - 30.0).min(0.0),
                y,
                radius * cosine - (along - 30.0 - arc).max(0.0),
            ]
        };
        let (sites, found) = run(&cloud([70, 80], 0.05, place), &Kind::ALL);
        assert_eq!(counts(&found), [2, 0, 1, 0, 0, 0], "radius {radius}");
        let fillet = f64::from(found.segments[2].points);
        assert!((fillet / (80.0 * arc) - 1.0).abs() < 0.1, "{fillet} points");
        let measured = found.parameters(&sites)[2].radius.unwrap().value;
        assert!((measured / radius - 1.0).abs() < 0.05, "{measured}");
    }
}

#[test]
fn a_warped_wall_and_a_sagging_roof_are_planes() {
    let heights: [fn(f64, f64) -> f64; 2] = [|u, v| u * v, |u, _| u * u];
    for height in heights {
        let place = |u: f64, v: f64| [u, v, 4.0 * height(u / 100.0 - 0.5, v / 100.0 - 0.5)];
        let (_, found) = run(&cloud([100, 100], 0.05, place), &Kind::ALL);
        assert_eq!(counts(&found), [1, 0, 0, 0, 0, 0]);
    }
}

#[test]
fn a_smooth_body_is_a_few_free_form_patches() {
    let body = scenes::body(20_000).with_noise(Noise::White, 0.001, 1);
    let (_, found) = run(&body.surface, &Kind::ALL);
    let [shapes @ .., patches] = counts(&found);
    assert!(
        shapes.iter().sum::<usize>() <= 2 && (8..60).contains(&patches),
        "{shapes:?}, {patches}"
    );
    assert!(assigned_share(&found) > 0.99);
}

#[test]
fn free_form_needs_no_other_curved_shape_in_the_list() {
    let body = scenes::body(20_000).with_noise(Noise::White, 0.001, 1);
    for surface in [body.surface, noisy_part()] {
        let (_, found) = run(&surface, &[Kind::Plane, Kind::FreeForm]);
        let [planes, shapes @ .., patches] = counts(&found);
        assert!(
            planes <= 3 && shapes == [0; 4] && patches > 0,
            "{:?}",
            counts(&found)
        );
        assert!(assigned_share(&found) > 0.99);
    }
}
