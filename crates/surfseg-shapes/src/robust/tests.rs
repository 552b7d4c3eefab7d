//! Robust fits of generated points against their known shapes.

use std::f64::consts::TAU;

use nalgebra::Matrix3;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::*;
use crate::revolution::Change;

const SIGMA: f64 = 0.001;
const ANALYTIC_KINDS: [Kind; 5] = [
    Kind::Plane,
    Kind::Sphere,
    Kind::Cylinder,
    Kind::Cone,
    Kind::Torus,
];

/// Returns a surface through the origin with normal z there.
fn create_surface(kind: Kind) -> Revolution {
    let curvatures = match kind {
        Kind::Sphere => [1.0, 0.0, 1.0],
        Kind::Cylinder => [1.0, 0.0, 0.0],
        Kind::Cone => [1.0, 0.3, 0.0],
        Kind::Torus => [0.5, 0.2, 1.2],
        _ => [0.0; 3],
    };
    Revolution::from_components(kind, Vector::zeros(), Matrix3::identity(), curvatures)
}

/// Samples `shape` over the square of side 1 about the origin. `get_offset` receives the index and
/// the position on the surface, and returns the displacement along the normal in units of `SIGMA`.
fn sample_shape(
    shape: &Shape,
    count: usize,
    random: &mut Pcg64,
    get_offset: impl Fn(usize, &Vector, &mut Pcg64) -> f64,
) -> Vec<Vector> {
    let sample_point = |index| {
        let [x, y] = [(); 2].map(|()| random.random_range(-0.5..0.5));
        let point = Vector::new(x, y, 0.0);
        let normal = shape.normal(&point);
        let foot = point - normal * shape.distance(&point);
        foot + normal * SIGMA * get_offset(index, &foot, random)
    };
    (0..count).map(sample_point).collect()
}

fn draw_gaussian(random: &mut Pcg64) -> f64 {
    random.sample(StandardNormal)
}

fn fit_with_sigmas(start: &Shape, positions: &[Vector], sigmas: &[f32]) -> Measurement {
    let indices: Vec<u32> = (0..positions.len() as u32).collect();
    start.fit_robustly(NoisyPoints {
        positions,
        indices: &indices,
        sigmas,
    })
}

fn fit_points(start: &Shape, positions: &[Vector]) -> Measurement {
    fit_with_sigmas(start, positions, &vec![SIGMA as f32; positions.len()])
}

/// Returns the shape of `kind`, displaced by several `SIGMA`.
fn create_displaced_shape(kind: Kind) -> Shape {
    let change = Change::from([5.0, 4.0, -3.0, 0.0, 0.0, 0.0, 0.0]) * SIGMA;
    to_shape(&create_surface(kind).changed(&change))
}

/// Returns the RMS distance between two shapes, in units of `SIGMA`.
fn compute_rms_distance(expected: &Shape, actual: &Shape) -> f64 {
    let points = sample_shape(expected, 200, &mut Pcg64::seed_from_u64(0), |_, _, _| 0.0);
    let squares = points.iter().map(|point| actual.distance(point).powi(2));
    (squares.sum::<f64>() / 200.0).sqrt() / SIGMA
}

#[test]
fn exact_points_give_the_exact_shape() {
    for kind in ANALYTIC_KINDS {
        let expected = to_shape(&create_surface(kind));
        let points = sample_shape(&expected, 500, &mut Pcg64::seed_from_u64(1), |_, _, _| 0.0);
        let actual = fit_with_sigmas(&create_displaced_shape(kind), &points, &[0.0; 500]);
        let distance = compute_rms_distance(&expected, &actual.shape);
        assert!(distance < 1e-8, "{kind}: {distance}");
        assert!(actual.shape.normal(&Vector::zeros()).z > 0.99, "{kind}");
        assert!(actual.covariance.is_some(), "{kind}");
    }
}

#[test]
fn one_sided_outliers_and_spikes_do_not_bias_the_fit() {
    for kind in ANALYTIC_KINDS {
        let expected = to_shape(&create_surface(kind));
        let random = &mut Pcg64::seed_from_u64(2);
        let points = sample_shape(&expected, 10_000, random, |index, _, random| match index {
            0..10 => 1e5,
            10..3000 => random.random_range(15.0..100.0),
            _ => draw_gaussian(random),
        });
        let actual = fit_points(&create_displaced_shape(kind), &points);
        let distance = compute_rms_distance(&expected, &actual.shape);
        assert!(distance < 0.07, "{kind}: {distance}");
    }
}

#[test]
fn a_start_biased_by_outliers_converges_to_the_inliers() {
    let expected = to_shape(&create_surface(Kind::Plane));
    let random = &mut Pcg64::seed_from_u64(3);
    let points = sample_shape(&expected, 5000, random, |index, _, random| {
        draw_gaussian(random) + if index < 1500 { 50.0 } else { 0.0 }
    });
    let mean_plane = Plane::through(&(Vector::z() * 15.0 * SIGMA), Vector::z());
    let actual = fit_points(&Shape::Plane(mean_plane), &points);
    assert!(compute_rms_distance(&expected, &actual.shape) < 0.07);
}

#[test]
fn smooth_form_error_is_averaged() {
    for kind in ANALYTIC_KINDS {
        let expected = to_shape(&create_surface(kind));
        let random = &mut Pcg64::seed_from_u64(4);
        let points = sample_shape(&expected, 20_000, random, |_, foot, random| {
            10.0 * (6.0 * TAU * (foot.x + foot.y)).cos() + draw_gaussian(random)
        });
        // The start passes through the crests, where a scale of one `SIGMA` would hold it.
        let start = create_surface(kind).changed(&Change::ith(0, 10.0 * SIGMA));
        let actual = fit_points(&to_shape(&start), &points);
        let distance = compute_rms_distance(&expected, &actual.shape);
        assert!(distance < 0.5, "{kind}: {distance}");
    }
}

#[test]
fn the_covariance_matches_the_scatter_of_repeated_fits() {
    const TRIAL_COUNT: usize = 300;
    let get_noise_factor = |index: usize| if index.is_multiple_of(2) { 1.0 } else { 4.0 };
    let sigmas: Vec<f32> = (0..400)
        .map(|index| (SIGMA * get_noise_factor(index)) as f32)
        .collect();
    let random = &mut Pcg64::seed_from_u64(5);
    for (kind, outlier_count) in [(Kind::Plane, 0), (Kind::Plane, 120), (Kind::Cylinder, 40)] {
        let expected = to_shape(&create_surface(kind));
        // The offset, the normal's tilt about y, and the radius.
        let mut squared_scores = [0.0; 3];
        for _ in 0..TRIAL_COUNT {
            let points = sample_shape(&expected, 400, random, |index, _, random| {
                let offset = if index < outlier_count { 200.0 } else { 0.0 };
                offset + get_noise_factor(index) * draw_gaussian(random)
            });
            let actual = fit_with_sigmas(&expected, &points, &sigmas);
            let Covariance {
                origin,
                frame,
                matrix,
            } = actual.covariance.unwrap();
            let tilt = (frame * expected.normal(&origin)).x;
            squared_scores[0] += expected.distance(&origin).powi(2) / matrix[(0, 0)];
            squared_scores[1] += tilt.powi(2) / matrix[(2, 2)];
            squared_scores[2] += (actual.parameters.radius)
                .map_or(1.0, |radius| ((radius.value - 1.0) / radius.error).powi(2));
        }
        for score in squared_scores.map(|sum| (sum / TRIAL_COUNT as f64).sqrt()) {
            assert!((0.85..1.15).contains(&score), "{kind}: {squared_scores:?}");
        }
    }
}

#[test]
fn a_flipped_measurement_equals_the_measurement_of_the_flipped_shape() {
    for kind in ANALYTIC_KINDS {
        let shape = to_shape(&create_surface(kind));
        let random = &mut Pcg64::seed_from_u64(6);
        let points = sample_shape(&shape, 300, random, |_, _, random| draw_gaussian(random));
        let expected = fit_points(&shape.flipped(), &points);
        let actual = fit_points(&shape, &points).flipped();
        assert_eq!(actual.parameters.hole, expected.parameters.hole, "{kind}");
        let [expected_direction, actual_direction] =
            [expected, actual].map(|fit| fit.parameters.direction.map_or(Vector::z(), |d| d.value));
        assert!((expected_direction - actual_direction).norm() < 1e-9);
        // A plane's x and y are arbitrary, so its matrices are not comparable.
        if kind != Kind::Plane {
            let [expected, actual] = [expected, actual].map(|fit| fit.covariance.unwrap());
            assert!((expected.frame - actual.frame).norm() < 1e-9, "{kind}");
            assert!((expected.matrix - actual.matrix).norm() < 1e-6 * expected.matrix.norm());
        }
    }
}

#[test]
fn the_fit_is_independent_of_point_order_and_length_unit() {
    let shape = to_shape(&create_surface(Kind::Plane));
    let random = &mut Pcg64::seed_from_u64(7);
    let points = sample_shape(&shape, 10_000, random, |_, _, random| {
        draw_gaussian(random).powi(3)
    });
    let scaled_points: Vec<Vector> = points.iter().rev().map(|point| point * 1000.0).collect();
    let (Shape::Plane(expected), Shape::Plane(actual)) = (
        fit_points(&shape, &points).shape,
        fit_with_sigmas(&shape, &scaled_points, &vec![1.0; points.len()]).shape,
    ) else {
        panic!("the fit changed the kind of the shape");
    };
    assert!((actual.normal - expected.normal).norm() < 1e-10);
    assert!((actual.offset / 1000.0 - expected.offset).abs() < 1e-10);
}

#[test]
fn degenerate_points_give_a_finite_shape() {
    let collinear: Vec<Vector> = (0..50)
        .map(|index| Vector::x() * f64::from(index))
        .collect();
    for kind in ANALYTIC_KINDS {
        let start = to_shape(&create_surface(kind));
        for points in [&[][..], &collinear[..1], &collinear, &[Vector::zeros(); 20]] {
            let actual = fit_with_sigmas(&start, points, &vec![0.0; points.len()]);
            assert!(actual.shape.distance(&Vector::z()).is_finite(), "{kind}");
            assert!(points.len() > 1 || actual.covariance.is_none(), "{kind}");
        }
    }
}
