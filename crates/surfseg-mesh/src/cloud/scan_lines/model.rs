//! Classifies one site as part of a scan line or of a surface, by greedy ascents from it.
//!
//! Range noise of several spacings spreads a line along the beams, into a planar scan strip.

use super::ascent::ascend_greedily;
use super::neighborhood::{MAX_LINE_RESIDUAL, Neighborhood, compute_radius};
use crate::Vector;
use crate::cloud::nearest::KnnGraph;
use crate::cloud::ties::{TIE_TOLERANCE, is_below};

/// Maximum width of a line over the length of an ascent. Two lines that almost touch count as one.
const MAX_ASPECT_RATIO: f64 = 0.2;

/// Tied ends of an ascent lie on one line if their directions are within about 37°. On a square
/// grid they differ by 90°.
const MIN_END_COSINE: f64 = 0.8;

#[derive(Clone, Copy)]
pub(super) struct ScanLineModel {
    /// The normal of a strip, or else the direction of a line. Its sign is arbitrary.
    pub axis: Vector,
    pub is_strip: bool,
    pub width: f64,
    /// The distance that the ascent along the line covered.
    pub length: f64,
}

/// Returns the local model of the scan line through `site`, if there is one.
pub(super) fn fit_scan_line(
    positions: &[Vector],
    knn: &KnnGraph,
    site: u32,
) -> Option<ScanLineModel> {
    let origin = positions[site as usize];
    let get_offset = |other: u32| positions[other as usize] - origin;
    let radius = compute_radius(positions, knn, site);
    let end = ascend_greedily(
        knn,
        site,
        f64::INFINITY,
        TIE_TOLERANCE * radius * radius,
        |other| get_offset(other).norm_squared(),
    );
    if end.value == 0.0 {
        return None;
    }
    let length = end.value.sqrt();
    let create_model = |axis, is_strip, width| ScanLineModel {
        axis,
        is_strip,
        width,
        length,
    };
    let end_directions = end.get_sites().iter().map(|&end| get_offset(end) / length);
    let direction = average_directions(end_directions);
    if let Some(direction) = direction {
        let max_squared_width = (MAX_ASPECT_RATIO * length).powi(2);
        let tolerance = TIE_TOLERANCE * max_squared_width;
        let side = ascend_greedily(knn, site, max_squared_width, tolerance, |other| {
            get_offset(other).cross(&direction).norm_squared()
        });
        if is_below(side.value, max_squared_width) {
            return Some(create_model(direction, false, side.value.sqrt()));
        }
    }
    // An ascent leaves a short line at its ends and a curved one sideways, but collinear
    // neighbours are sufficient evidence.
    let neighborhood = Neighborhood::new(positions, knn, site);
    if let Some(direction) = neighborhood.fit_line() {
        let width = MAX_LINE_RESIDUAL * neighborhood.radius;
        return Some(create_model(direction, false, width));
    }
    // A strip continues lengthwise, and is bounded on both sides.
    let direction = direction.filter(|_| !end.is_local_maximum)?;
    let normal = neighborhood.fit_plane()?;
    let measure_extent = |outward: Vector| {
        let side = ascend_greedily(knn, site, f64::INFINITY, TIE_TOLERANCE * length, |other| {
            get_offset(other).dot(&outward)
        });
        side.is_local_maximum.then_some(side.value)
    };
    let outward = direction.cross(&normal);
    let width = measure_extent(outward)? + measure_extent(-outward)?;
    (width > 0.0).then(|| create_model(normal, true, width))
}

/// Returns the mean of unit `directions` regardless of sign, if every pair is nearly parallel.
fn average_directions(directions: impl Iterator<Item = Vector> + Clone) -> Option<Vector> {
    let mut sum = Vector::zeros();
    for direction in directions.clone() {
        let is_parallel = |other: Vector| is_below(MIN_END_COSINE, other.dot(&direction).abs());
        if !directions.clone().all(is_parallel) {
            return None;
        }
        sum += direction * sum.dot(&direction).signum();
    }
    sum.try_normalize(0.0)
}
