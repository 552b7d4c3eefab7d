//! Tests whether the nearest neighbours of a site are collinear or coplanar.

use nalgebra::Matrix3;

use crate::Vector;
use crate::cloud::K_NEAREST;
use crate::cloud::nearest::KnnGraph;
use crate::cloud::ties::is_below;

/// Maximum distance of a neighbour from the fitted line, in radii. It admits rings with a radius
/// of 14 spacings or more; eight random samples meet it less than once in a thousand times.
pub(super) const MAX_LINE_RESIDUAL: f64 = 0.15;

/// Maximum distance of a neighbour from the fitted plane, in radii. Only rounding thickens
/// a planar scan strip, whereas a narrow face, such as a stair's tread, has noise across it.
const MAX_PLANE_RESIDUAL: f64 = 0.05;

/// Minimum root of the sum of squared offsets along the second principal axis, in radii. Below it
/// the neighbours are too close to a line to determine a normal.
const MIN_PLANAR_EXTENT: f64 = 0.2;

pub(super) struct Neighborhood {
    /// The distance to the farthest neighbour.
    pub radius: f64,
    /// From the site to its neighbours, in radii; zero for absent neighbours.
    offsets: [Vector; K_NEAREST],
    /// The sum of the outer products of `offsets`.
    scatter: Matrix3<f64>,
    /// Of `scatter`. Its dominant eigenvector is the normal.
    adjugate: Matrix3<f64>,
}

/// Returns the distance from `site` to its farthest neighbour, or 0 if it has none.
#[inline]
pub(super) fn compute_radius(positions: &[Vector], knn: &KnnGraph, site: u32) -> f64 {
    let farthest = *knn.get_neighbors(site).last().unwrap_or(&site);
    (positions[farthest as usize] - positions[site as usize]).norm()
}

impl Neighborhood {
    pub fn new(positions: &[Vector], knn: &KnnGraph, site: u32) -> Self {
        let radius = compute_radius(positions, knn, site);
        let (mut offsets, mut scatter) = ([Vector::zeros(); K_NEAREST], Matrix3::zeros());
        for (offset, &other) in offsets.iter_mut().zip(knn.get_neighbors(site)) {
            *offset = (positions[other as usize] - positions[site as usize]) * radius.recip();
            scatter += *offset * offset.transpose();
        }
        let [x, y, z]: [Vector; 3] = [0, 1, 2].map(|axis| scatter.column(axis).into());
        Self {
            radius,
            offsets,
            scatter,
            adjugate: Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]),
        }
    }

    /// Returns the direction of the line through the site, if all neighbours lie on one.
    pub fn fit_line(&self) -> Option<Vector> {
        if !is_residual_sum_feasible(self.estimate_second_eigenvalue(), MAX_LINE_RESIDUAL) {
            return None;
        }
        let direction = compute_dominant_eigenvector(self.scatter);
        let is_inlier =
            |offset: &Vector| is_below(offset.cross(&direction).norm(), MAX_LINE_RESIDUAL);
        self.offsets.iter().all(is_inlier).then_some(direction)
    }

    /// Returns the normal of the plane through the site, if all neighbours lie on exactly one.
    pub fn fit_plane(&self) -> Option<Vector> {
        // A lower bound of the smallest eigenvalue.
        let third_eigenvalue = self.scatter.determinant() / self.adjugate.trace();
        if !is_below(MIN_PLANAR_EXTENT.powi(2), self.estimate_second_eigenvalue())
            || !is_residual_sum_feasible(third_eigenvalue, MAX_PLANE_RESIDUAL)
        {
            return None;
        }
        let normal = compute_dominant_eigenvector(self.adjugate);
        let is_inlier = |offset: &Vector| is_below(offset.dot(&normal).abs(), MAX_PLANE_RESIDUAL);
        self.offsets.iter().all(is_inlier).then_some(normal)
    }

    /// Returns a lower bound of the sum of the two smaller eigenvalues of `scatter`.
    fn estimate_second_eigenvalue(&self) -> f64 {
        self.adjugate.trace() / self.scatter.trace()
    }
}

/// Returns true if residuals of at most `max_residual` can have this sum of squares.
fn is_residual_sum_feasible(squared_sum: f64, max_residual: f64) -> bool {
    squared_sum < K_NEAREST as f64 * max_residual.powi(2)
}

/// Power iteration by repeated squaring of the positive semi-definite `matrix`.
fn compute_dominant_eigenvector(mut matrix: Matrix3<f64>) -> Vector {
    /// The 32nd power reduces an eigenvalue ratio of 0.5, the largest that passes the tests above,
    /// to 2e-10.
    const SQUARING_COUNT: usize = 5;
    matrix /= matrix.trace();
    for _ in 0..SQUARING_COUNT {
        matrix *= matrix;
    }
    matrix.column(matrix.diagonal().imax()).normalize()
}
