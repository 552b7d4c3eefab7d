//! Fits of generated patches against their known answers.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::{Matrix3, Rotation3};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::{revolution::Change, shape::moments_of, *};

fn gaussian(random: &mut Pcg64) -> Vector {
    Vector::from_fn(|_, _| random.sample(StandardNormal))
}

/// Part of a surface about z.
#[derive(Clone, Copy, Debug)]
struct Patch {
    kind: Kind,
    arc: f64,
    /// The profile starts at this radius, with its normal at this angle above the horizontal.
    start: (f64, f64),
    length: f64,
    curvature: f64,
}

const fn patch(kind: Kind, arc: f64, start: (f64, f64), length: f64, curvature: f64) -> Patch {
    Patch {
        kind,
        arc,
        start,
        length,
        curvature,
    }
}

const PATCHES: [Patch; 18] = [
    patch(Kind::Sphere, TAU, (1.0, 0.0), FRAC_PI_2, 1.0),
    patch(Kind::Sphere, 0.6, (1.0, 0.0), 0.6, 1.0),
    patch(Kind::Cylinder, TAU, (1.0, 0.0), 2.0, 0.0),
    patch(Kind::Cylinder, TAU, (1.0, 0.0), 0.1, 0.0),
    patch(Kind::Cylinder, 0.5, (1.0, 0.0), 0.5, 0.0),
    patch(Kind::Cylinder, FRAC_PI_2, (0.1, 0.0), 5.0, 0.0),
    patch(Kind::Cylinder, 2.0, (1.0, 0.0), 0.1, 0.0),
    patch(Kind::Cone, TAU, (1.0, 0.5), 2.0, 0.0),
    patch(Kind::Cone, TAU, (1.0, 0.8), 0.1, 0.0),
    patch(Kind::Cone, 1.0, (1.0, 0.4), 1.0, 0.0),
    patch(Kind::Cone, FRAC_PI_2, (1.0, 0.8), 0.15, 0.0),
    patch(Kind::Cone, 3.0, (1.0, 0.05), 2.0, 0.0),
    patch(Kind::Cone, TAU, (1.0, 1.45), 0.8, 0.0),
    patch(Kind::Torus, TAU, (1.3, 0.0), 0.3 * TAU, 1.0 / 0.3),
    patch(Kind::Torus, TAU, (1.0, 0.0), 0.1 * FRAC_PI_2, 10.0),
    patch(
        Kind::Torus,
        FRAC_PI_2,
        (1.0, FRAC_PI_2),
        0.1 * FRAC_PI_2,
        -10.0,
    ),
    patch(Kind::Torus, 0.6, (1.0, 0.0), 0.2 * FRAC_PI_2, 5.0),
    patch(Kind::Torus, 1.0, (1.0, 0.3), 0.7, -1.0),
];

impl Patch {
    /// Samples with noise along the normal, and with normals of either sign that err by `wobble`.
    fn samples(&self, count: usize, noise: f64, wobble: f64, random: &mut Pcg64) -> Vec<Sample> {
        let (first_radius, first_angle) = self.start;
        let sample = |_| {
            let along = self.length * random.random::<f64>();
            let angle = first_angle + self.curvature * along;
            let (inward, height) = if self.curvature == 0.0 {
                (along * angle.sin(), along * angle.cos())
            } else {
                let radius = self.curvature.recip();
                (
                    (first_angle.cos() - angle.cos()) * radius,
                    (angle.sin() - first_angle.sin()) * radius,
                )
            };
            let turn = Rotation3::new(Vector::z() * self.arc * random.random::<f64>());
            let normal = turn * Vector::new(angle.cos(), 0.0, angle.sin());
            Sample {
                position: turn * Vector::new(first_radius - inward, 0.0, height)
                    + normal * noise * gaussian(random).x,
                normal: (normal + gaussian(random) * wobble).normalize()
                    * gaussian(random).x.signum(),
                weight: 1.0,
            }
        };
        (0..count).map(sample).collect()
    }
}

fn fit(kind: Kind, samples: &[Sample], most_steps: usize) -> Fit {
    kind.start(samples).unwrap().refine(samples, most_steps)
}

#[test]
fn eigenvalues_keep_their_digits() {
    let random = &mut Pcg64::seed_from_u64(1);
    let spreads = [
        [1e-6, 0.5, 1.0],
        [0.0, 1e-3, 1.0],
        [0.3, 0.3, 1.0],
        [0.1, 1.0, 1.0],
        [0.0, 0.0, 1.0],
        [0.7, 0.8, 1.0],
    ];
    for spread in spreads {
        for scale in [1e-20, 1.0, 1e20] {
            for _ in 0..50 {
                let axes: Matrix3<f64> = Rotation3::new(gaussian(random)).into();
                let mut moments = Moments::default();
                for (axis, side) in (0..3).flat_map(|axis| [(axis, -scale), (axis, scale)]) {
                    moments.add(&(axes.column(axis) * spread[axis] * side), 0.5);
                }
                let expected = spread.map(|spread| (spread * scale).powi(2));
                let slack = |value: f64| 1e-4 * value + 1e-15 * expected[2];
                for (found, expected) in moments.eigenvalues().into_iter().zip(expected) {
                    assert!(
                        (found - expected).abs() <= slack(expected),
                        "{spread:?}: {found} for {expected}"
                    );
                }
                let to_plane = moments.squared_distance_to(&moments.plane());
                assert!(
                    (to_plane - expected[0]).abs() <= slack(expected[0]),
                    "{spread:?}"
                );
            }
        }
    }
}

#[test]
fn moments_add_up_far_from_the_origin() {
    let random = &mut Pcg64::seed_from_u64(2);
    let far = Vector::new(5e5, 6e6, 100.0);
    let points: Vec<_> = (0..100)
        .map(|i| (far + gaussian(random).xy().push(0.0), 1.0 + f64::from(i)))
        .collect();
    let whole = Moments::of(points.iter().copied());
    let sum = Moments::default()
        + Moments::of(points[..30].iter().copied())
        + Moments::of(points[30..].iter().copied());
    assert!((whole.scatter() - sum.scatter()).norm() < 1e-8 * whole.scatter().norm());
    assert_eq!((sum.residual(), sum.plane().normal.z.abs()), (0.0, 1.0));
    assert_eq!(Moments::default().eigenvalues(), [0.0; 3]);
}

#[test]
fn derivatives_match_differences() {
    let random = &mut Pcg64::seed_from_u64(3);
    for _ in 0..200 {
        let flat = Revolution::flat(Kind::Torus, Vector::zeros(), Vector::z(), Vector::x());
        let surface = flat.changed(&Change::from_fn(|_, _| gaussian(random).x));
        let point = gaussian(random);
        let (distance, gradient, derivatives) = surface.linearised(&point);
        assert!((gradient.norm() - 1.0).abs() < 1e-9);
        assert!((surface.flipped().distance(&point) + distance).abs() < 1e-12);
        for parameter in 0..7 {
            let at = |step| {
                surface
                    .changed(&Change::ith(parameter, step))
                    .distance(&point)
            };
            assert!(((at(1e-6) - at(-1e-6)) / 2e-6 - derivatives[parameter]).abs() < 1e-5);
        }
    }
}

#[test]
fn exact_samples_fit_exactly_anywhere_at_any_scale() {
    let random = &mut Pcg64::seed_from_u64(4);
    for patch in PATCHES {
        for (scale, shift) in [(1.0, 0.0), (1e-9, 0.0), (1e9, 0.0), (1.0, 6e6)] {
            let turn = Rotation3::new(gaussian(random));
            let mut samples = patch.samples(100, 0.0, 0.02, random);
            for sample in &mut samples {
                sample.position = (turn * sample.position * scale).add_scalar(shift);
                sample.normal = turn * sample.normal;
            }
            let Fit { shape, residual } = fit(patch.kind, &samples, 40);
            assert!(
                residual.sqrt() < 1e-7 * scale,
                "{patch:?} at {scale}, {shift}: {residual}"
            );
            let tilt = shape
                .parameters(&samples)
                .direction
                .map(|axis| axis.value.cross(&(turn * Vector::z())));
            assert!(tilt.is_none_or(|tilt| tilt.norm() < 1e-5), "{patch:?}");
        }
    }
}

#[test]
fn noisy_unoriented_samples_reach_the_noise_in_few_steps() {
    let random = &mut Pcg64::seed_from_u64(5);
    for patch in PATCHES {
        let misses = (0..100)
            .filter(|_| {
                fit(patch.kind, &patch.samples(120, 0.004, 0.2, random), 10).residual
                    > 170.0 * 0.004 * 0.004
            })
            .count();
        assert!(misses <= 3, "{patch:?}: {misses}");
    }
}

#[test]
fn estimates_are_unbiased_and_their_errors_calibrated() {
    let random = &mut Pcg64::seed_from_u64(6);
    let sphere = patch(Kind::Sphere, 1.0, (1.0, 0.0), 1.0, 1.0);
    let plane = patch(Kind::Plane, TAU, (1.0, FRAC_PI_2), 1.0, 0.0);
    for patch in [
        plane,
        sphere,
        PATCHES[2],
        PATCHES[4],
        PATCHES[5],
        PATCHES[9],
        PATCHES[14],
        PATCHES[15],
    ] {
        let mut scores: [Vec<f64>; 4] = Default::default();
        for _ in 0..300 {
            let samples = patch.samples(200, 0.001, 0.1, random);
            let found = fit(patch.kind, &samples, 20).shape.parameters(&samples);
            let radius = match patch.kind {
                Kind::Cylinder | Kind::Cone => {
                    patch.start.0 - found.point.unwrap().value.z * patch.start.1.tan()
                }
                _ => patch.curvature.abs().recip(),
            };
            let major = patch.start.0 - patch.start.1.cos() / patch.curvature;
            let score = |found: Option<Estimate<f64>>, truth: f64| {
                found.map(|it| (it.value - truth) / it.error)
            };
            scores[0].extend(score(
                found.radius.filter(|_| patch.kind != Kind::Cone),
                radius,
            ));
            scores[1].extend(score(found.major_radius, major));
            scores[2].extend(score(found.half_angle_degrees, patch.start.1.to_degrees()));
            scores[3].extend(found.direction.map(|it| {
                it.value
                    .xy()
                    .norm()
                    .to_degrees()
                    .copysign(gaussian(random).x)
                    / it.error
            }));
            assert!(
                found
                    .radius
                    .is_none_or(|found| (found.value / radius - 1.0).abs() < 0.05),
                "{patch:?}"
            );
        }
        for scores in scores.iter().filter(|scores| !scores.is_empty()) {
            let mean = scores.iter().sum::<f64>() / 300.0;
            let spread = (scores.iter().map(|score| score * score).sum::<f64>() / 300.0).sqrt();
            assert!(
                mean.abs() < 0.25 && (spread - 1.0).abs() < 0.15,
                "{patch:?}: {mean}, {spread}"
            );
        }
    }
}

#[test]
fn a_cone_reads_as_it_was_drawn() {
    let samples = PATCHES[7].samples(2000, 0.0, 0.0, &mut Pcg64::seed_from_u64(7));
    let shape = fit(Kind::Cone, &samples, 20).shape;
    let boss = if shape.distance(&Vector::new(5.0, 0.0, 0.0)) > 0.0 {
        shape
    } else {
        shape.flipped()
    };
    let found = boss.parameters(&samples);
    assert!((found.direction.unwrap().value + Vector::z()).norm() < 1e-9);
    assert!((found.extent.unwrap() - 2.0 * 0.5f64.cos()).abs() < 0.01);
    assert!((found.point.unwrap().value - Vector::z() * 0.5f64.cos()).norm() < 0.01);
    assert_eq!(
        (found.hole, boss.flipped().parameters(&samples).hole),
        (Some(false), Some(true))
    );
}

#[test]
fn a_height_field_follows_a_shallow_patch_and_measures_its_turn() {
    let samples = PATCHES[4].samples(500, 0.0, 0.0, &mut Pcg64::seed_from_u64(8));
    let Fit { shape, residual } = fit(Kind::FreeForm, &samples, 1);
    assert!(residual < 1e-3 * moments_of(&samples).residual());
    assert!((shape.turn(&samples) - 0.5).abs() < 0.02);
    let above = samples[0].position + shape.normal(&samples[0].position) * 0.01;
    assert!((shape.distance(&above) - 0.01).abs() < 2e-4);
    assert!((shape.flipped().refine(&samples, 1).shape.distance(&above) + 0.01).abs() < 2e-4);
}

#[test]
fn degenerate_samples_give_none_or_finite_distances() {
    let layouts: [fn(f64) -> Vector; 4] = [
        |_| Vector::x(),
        |i| Vector::new(i, 2.0 * i, 0.0),
        |i| Vector::new(i.cos(), i.sin(), 0.0),
        |i| Vector::new(i % 5.0, (i / 5.0).floor(), 0.0),
    ];
    for (layout, kind) in layouts
        .into_iter()
        .flat_map(|layout| Kind::ALL.map(|kind| (layout, kind)))
    {
        for (count, normal) in [
            (0, Vector::z()),
            (4, Vector::z()),
            (25, Vector::z()),
            (25, Vector::zeros()),
        ] {
            let samples: Vec<_> = (0..count)
                .map(|i| Sample {
                    position: layout(f64::from(i)),
                    normal,
                    weight: 1.0,
                })
                .collect();
            if let Some(start) = kind.start(&samples) {
                let Fit { shape, residual } = start.refine(&samples, 10);
                assert!(
                    residual.is_finite() && shape.turn(&samples).is_finite(),
                    "{kind}"
                );
                shape.parameters(&samples);
            }
        }
    }
}

#[test]
fn names_round_trip() {
    assert_eq!(Kind::ALL.map(|kind| kind.name().parse()), Kind::ALL.map(Ok));
    assert_eq!(" Free-Form".parse(), Ok(Kind::FreeForm));
    assert!(
        "cube"
            .parse::<Kind>()
            .unwrap_err()
            .to_string()
            .contains("cylinder")
    );
}
