//! From raw rings to simple, valid polygons.

use i_overlay::core::{fill_rule::FillRule, solver::Solver};
use i_overlay::float::{overlay::OverlayOptions, simplify::SimplifyShape};
use nalgebra::Vector2;

use super::border::Border;
use super::{Point, sides};

/// Corners this close to a line, as a share of the ring's length, are on it but for 32-bit rounding.
const ROUNDING: f64 = 1e-6;
/// Splits nested deeper than this are made in the middle, which keeps the worst case near linear.
const FREE_SPLITS: usize = 48;

/// Each polygon is its counter-clockwise outer ring, then its holes. The largest comes first.
pub(super) fn polygons(border: &Border) -> Vec<Vec<Vec<Point>>> {
    let rings: Vec<Vec<Point>> = (untangle(&border.rings, FillRule::NonZero, border.least_area)
        .iter())
    .flatten()
    .map(|ring| simplify(ring, border))
    .collect();
    // Simplified rings may cross again.
    untangle(&rings, FillRule::Positive, border.least_area / 4.0)
}

fn untangle(rings: &[Vec<Point>], inside: FillRule, least_area: f64) -> Vec<Vec<Vec<Point>>> {
    if rings.is_empty() {
        return Vec::new();
    }
    let mut options = OverlayOptions::default();
    options.ogc = true;
    options.clean_result = false;
    // Where rings touch, both keep the corner, so that rounding cannot push one through the other.
    options.preserve_output_collinear = true;
    let mut polygons = rings.simplify_shape_custom_as::<i64>(inside, options, Solver::default());
    polygons.sort_by(|a, b| area(&b[0]).total_cmp(&area(&a[0])));
    // However small a segment is, it keeps its main ring.
    let least_island = polygons
        .first()
        .map_or(0.0, |main| area(&main[0]).min(least_area));
    polygons.retain(|polygon| area(&polygon[0]) >= least_island);
    for polygon in &mut polygons {
        polygon.retain(|ring| area(ring) > 0.0 || -area(ring) > least_area);
    }
    polygons
}

/// Douglas and Peucker's simplification, for a closed ring.
fn simplify(ring: &[Point], border: &Border) -> Vec<Point> {
    let length: f64 = edges(ring).map(|(a, b)| distance(a, b)).sum();
    // A narrow ring must not collapse: its area over its length is half its width.
    let tolerance = border
        .tolerance
        .max(length * ROUNDING)
        .min(area(ring).abs() / length);
    // The point furthest from any other is a true corner.
    let start = furthest(ring, |point| distance(point, ring[0]));
    let path = [&ring[start..], &ring[..=start]].concat();
    let mut corners = Vec::new();
    let mut open = vec![(0, path.len() - 1, 0)];
    while let Some((from, to, depth)) = open.pop() {
        match worst_corner(&path, from, to, tolerance) {
            None => corners.push(from),
            Some(worst) => {
                let split = if depth < FREE_SPLITS {
                    worst
                } else {
                    from.midpoint(to)
                };
                open.extend([(split, to, depth + 1), (from, split, depth + 1)]);
            }
        }
    }
    // A split along a side parallel to its chord falls anywhere, and may leave a corner too many.
    corners.push(path.len() - 1);
    let mut needed = vec![0];
    let mut was_dropped = false;
    for run in corners.windows(3) {
        was_dropped = !was_dropped && worst_corner(&path, run[0], run[2], tolerance).is_none();
        if !was_dropped {
            needed.push(run[1]);
        }
    }
    if needed.len() < 3 {
        ring.to_vec()
    } else if border.tolerance > 0.0 {
        needed.push(path.len() - 1);
        sides::fit(&path, &needed, tolerance, border.margin)
    } else {
        needed.into_iter().map(|at| path[at]).collect()
    }
}

/// The point between `from` and `to` that is furthest from their chord, if beyond the tolerance.
fn worst_corner(path: &[Point], from: usize, to: usize, tolerance: f64) -> Option<usize> {
    let (start, chord) = (
        Vector2::from(path[from]),
        Vector2::from(path[to]) - Vector2::from(path[from]),
    );
    let error = |point: Point| {
        let offset = Vector2::from(point) - start;
        let along = offset.dot(&chord) / chord.norm_squared().max(f64::MIN_POSITIVE);
        (offset - chord * along.clamp(0.0, 1.0)).norm()
    };
    let worst = from + furthest(&path[from..to], error);
    (error(path[worst]) > tolerance).then_some(worst)
}

fn furthest(points: &[Point], distance: impl Fn(Point) -> f64) -> usize {
    let distances = points.iter().map(|&point| distance(point)).enumerate();
    distances
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(at, _)| at)
}

fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    ring.iter()
        .copied()
        .zip(ring.iter().copied().cycle().skip(1))
}

/// Positive for a counter-clockwise ring.
fn area(ring: &[Point]) -> f64 {
    edges(ring).map(|(a, b)| turn(ring[0], a, b)).sum::<f64>() / 2.0
}

/// Twice the area of a triangle, positive if it turns left.
pub(super) fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (Vector2::from(a) - Vector2::from(b)).norm()
}
