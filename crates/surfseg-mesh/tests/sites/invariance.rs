//! The edges and areas of a cloud under changes that leave its surfaces as they are.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use nalgebra::Rotation3;
use surfseg_mesh::Vector;

use super::*;

/// Areas are `f32` values of distances that the search truncates to 24 bits.
const AREA_TOLERANCE: f64 = 1e-5;

/// Returns `height` lines of `width` points, each at `compute_point(column, line)`.
fn generate_points(
    width: u32,
    height: u32,
    mut compute_point: impl FnMut(f64, f64) -> [f64; 3],
) -> Vec<Vector> {
    (0..width * height)
        .map(|row| compute_point((row % width).into(), (row / width).into()).into())
        .collect()
}

/// Returns named clouds with tied distances, scan lines, or both.
fn generate_clouds() -> Vec<(&'static str, Vec<Vector>)> {
    let mut next = uniform(21);
    let mut quantized = generate_points(100, 60, |_, _| {
        [400.0, 200.0, 3.0].map(|extent| (extent * next()).floor())
    });
    quantized.sort_by_key(|point| point.map(f64::to_bits).data.0);
    quantized.dedup();
    let depth_frame = generate_points(120, 60, |x, y| {
        let depth = 5.0 * (80.0 + 0.05 * x + 0.1 * y + 0.5 * next()).round();
        [x / 400.0, y / 400.0, 1.0].map(|ray| (ray * depth) as f32 as f64)
    });
    let lidar = generate_points(1200, 8, |step, line| {
        let (y, x) = (TAU * step / 1200.0).sin_cos();
        let range = 2.0 / x.abs().max(y.abs()) + 0.05 * (next() + next() - 1.0);
        [x, y, 0.05 * line].map(|ray| ray * range)
    });
    let noisy_lines = generate_points(500, 12, |x, y| [x + next(), 15.0 * y + next(), next()]);
    let quantized_lines = generate_points(500, 12, |x, y| {
        [4.0 * x, 40.0 * y, 0.0].map(|center| center + (3.0 * next()).floor())
    });
    let hexagonal_grid = generate_points(80, 40, |x, y| [x + y / 2.0, 0.75f64.sqrt() * y, 0.0]);
    let staggered_lines = generate_points(400, 10, |x, y| [x + y % 2.0 / 2.0, 9.0 * y, 0.0]);
    let rings = generate_points(200, 12, |step, ring| {
        let (y, x) = (TAU * step / 200.0).sin_cos();
        [x, 0.3 * ring, y]
    });
    vec![
        ("square grid", generate_points(80, 40, |x, y| [x, y, 0.0])),
        ("hexagonal grid", hexagonal_grid),
        ("quantised coordinates", quantized),
        ("depth frame", depth_frame),
        ("lines", generate_points(400, 10, |x, y| [x, 7.0 * y, 0.0])),
        ("staggered lines", staggered_lines),
        ("noisy lines", noisy_lines),
        ("quantised lines", quantized_lines),
        ("rings", rings),
        ("lidar", lidar),
    ]
}

/// Asserts that `changed` gives the same edges and areas as `original`, among the original rows for
/// which `is_compared` holds. Each element of `changed` is an original row and its new position;
/// lengths are multiplied by `scale`.
#[track_caller]
fn assert_same_graph(
    name: &str,
    original: &[Vector],
    changed: impl Iterator<Item = (usize, Vector)>,
    scale: f64,
    is_compared: impl Fn(&Vector) -> bool,
) {
    let build_graph = |points: Vec<(usize, Vector)>| {
        let sites = sites(&cloud(points.iter().map(|&(_, point)| point.into())));
        let get_row = |site: u32| {
            let row = points[sites.row_of_site()[site as usize] as usize].0;
            original.get(row).is_some_and(&is_compared).then_some(row)
        };
        let edges: BTreeSet<_> = (sites.adjacency().edges())
            .filter_map(|(a, b)| get_row(a).zip(get_row(b)))
            .map(|(a, b)| (a.min(b), a.max(b)))
            .collect();
        let mut areas = vec![0.0; original.len()];
        for (site, &area) in (0..).zip(sites.areas()) {
            if let Some(row) = get_row(site) {
                areas[row] = f64::from(area);
            }
        }
        (edges, areas)
    };
    let expected = build_graph(original.iter().copied().enumerate().collect());
    let actual = build_graph(changed.collect());
    assert!(expected.0.len() > original.len() / 2, "{name}: few edges");
    let differing_count = expected.0.symmetric_difference(&actual.0).count();
    assert_eq!(differing_count, 0, "{name}: differing edges");
    for (row, (expected, actual)) in expected.1.into_iter().zip(actual.1).enumerate() {
        let actual = actual / (scale * scale);
        assert!(
            (actual - expected).abs() <= AREA_TOLERANCE * expected,
            "{name}: area of row {row} is {actual}, expected {expected}"
        );
    }
}

#[test]
fn the_graph_is_invariant_under_a_change_of_units() {
    for (name, points) in generate_clouds() {
        let scale = 1.0 / 0.3048;
        let scaled = points.iter().map(|point| point * scale).enumerate();
        assert_same_graph(name, &points, scaled, scale, |_| true);
    }
}

#[test]
fn the_graph_is_invariant_under_rotation_and_row_order() {
    for (name, points) in generate_clouds() {
        for axis_angle in [[0.017, 0.0, 0.0], [0.9, -1.7, 0.4]] {
            let rotation = Rotation3::new(Vector::from(axis_angle));
            let rotated = points.iter().map(|point| rotation * point).enumerate();
            assert_same_graph(name, &points, rotated.rev(), 1.0, |_| true);
        }
    }
}

#[test]
fn the_graph_is_invariant_under_a_distant_object() {
    let object = generate_points(37, 31, |x, y| [x - 7001.3, y - 5003.7, -6007.1]);
    for (name, points) in generate_clouds() {
        let both = points.iter().chain(&object).copied().enumerate();
        assert_same_graph(name, &points, both, 1.0, |_| true);
    }
}

#[test]
fn the_graph_is_invariant_under_a_crop_away_from_the_cut() {
    for (name, points) in generate_clouds() {
        let mut coordinates: Vec<f64> = points.iter().map(|point| point.x).collect();
        coordinates.sort_by(f64::total_cmp);
        let [cut, limit] = [3, 6].map(|tenths| coordinates[points.len() * tenths / 10]);
        let cropped = (points.iter().copied().enumerate()).filter(|(_, point)| point.x > cut);
        assert_same_graph(name, &points, cropped, 1.0, |point| point.x > limit);
    }
}

#[test]
fn neighbors_tied_with_the_ninth_nearest_are_dropped() {
    let points = generate_points(20, 20, |x, y| [x + y / 2.0, 0.75f64.sqrt() * y, 0.0]);
    let sites = sites(&cloud(points.into_iter().map(Into::into)));
    let center = sites.site_of_row()[10 * 20 + 10];
    assert_eq!(sites.adjacency().neighbours(center).len(), 6);
}
