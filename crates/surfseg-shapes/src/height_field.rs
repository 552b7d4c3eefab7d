//! A free-form patch: a cubic height over the best plane of its samples.

use nalgebra::{Matrix3, SMatrix, SVector};
use serde::{Deserialize, Serialize};

use crate::{
    Sample, Vector,
    eigen::principal_direction,
    refine::NormalEquations,
    shape::{moments_of, perpendicular},
};

type Terms = SVector<f64, { HeightField::TERMS }>;

/// Holds a term at zero where the samples leave it open, as a strip two samples wide does.
const RIDGE: f64 = 1e-9;

/// A cubic polynomial over a plane. It cannot fold over, and means nothing far from its samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeightField {
    origin: Vector,
    /// Rows: x along the samples' longest extent, y across it, z the plane's normal.
    frame: Matrix3<f64>,
    /// Of 1, x, y, x², xy, y², x³, x²y, xy², y³.
    coefficients: Terms,
}

impl HeightField {
    pub(crate) const TERMS: usize = 10;

    /// Builds a patch from the values that [`Self::to_components`] returns.
    pub fn from_components(origin: Vector, frame: Matrix3<f64>, coefficients: [f64; 10]) -> Self {
        Self {
            origin,
            frame,
            coefficients: coefficients.into(),
        }
    }

    /// Returns the origin, the frame with rows x, y and z, and the coefficients of the height z in
    /// 1, x, y, x², xy, y², x³, x²y, xy² and y³.
    pub fn to_components(&self) -> (Vector, Matrix3<f64>, [f64; 10]) {
        (self.origin, self.frame, self.coefficients.into())
    }

    pub(crate) fn fit(samples: &[Sample]) -> Option<Self> {
        let moments = moments_of(samples);
        let (origin, normal, scatter) = (
            moments.centroid(),
            moments.plane().normal,
            moments.scatter(),
        );
        let along = principal_direction(&scatter, perpendicular(&normal), &normal);
        let frame = Matrix3::from_columns(&[along, normal.cross(&along), normal]).transpose();
        let [_, width, length] = moments
            .eigenvalues()
            .map(|value| (value / moments.weight()).sqrt());
        if width.is_nan() || width <= 1e-7 * length {
            return None;
        }
        // In units of the spread every term is of order one.
        let (x_scale, y_scale) = (length.recip(), width.recip());
        let NormalEquations { matrix, right, .. } =
            NormalEquations::sum(samples.iter().map(|sample| {
                let local = frame * (sample.position - origin);
                (
                    terms(local.x * x_scale, local.y * y_scale),
                    local.z,
                    sample.weight,
                )
            }));
        let factors = (matrix + SMatrix::identity() * (RIDGE * moments.weight())).cholesky()?;
        let coefficients = factors
            .solve(&right)
            .component_mul(&terms(x_scale, y_scale));
        Some(Self {
            origin,
            frame,
            coefficients,
        })
    }

    #[inline]
    pub(crate) fn distance(&self, point: &Vector) -> f64 {
        let (height, gradient) = self.height_above(point);
        height / gradient.norm()
    }

    #[inline]
    pub(crate) fn normal(&self, point: &Vector) -> Vector {
        self.frame.tr_mul(&self.height_above(point).1).normalize()
    }

    pub(crate) fn flipped(&self) -> Self {
        let mut frame = self.frame;
        frame.row_mut(2).neg_mut();
        Self {
            frame,
            coefficients: -self.coefficients,
            ..*self
        }
    }

    /// The directions of least and of greatest bending at the centroid.
    pub(crate) fn bending_directions(&self) -> [Vector; 2] {
        let c = &self.coefficients;
        let hessian = Matrix3::new(2.0 * c[3], c[4], 0.0, c[4], 2.0 * c[5], 0.0, 0.0, 0.0, 0.0);
        let greatest = principal_direction(&(hessian * hessian), Vector::x(), &Vector::z());
        [Vector::z().cross(&greatest), greatest].map(|direction| self.frame.tr_mul(&direction))
    }

    /// The height of a point above the patch, and its gradient in the frame.
    #[inline]
    fn height_above(&self, point: &Vector) -> (f64, Vector) {
        let local = self.frame * (point - self.origin);
        let (x, y, c) = (local.x, local.y, &self.coefficients);
        let constant = c[0] + y * (c[2] + y * (c[5] + y * c[9]));
        let (linear, square) = (c[1] + y * (c[4] + y * c[8]), c[3] + y * c[7]);
        let height = constant + x * (linear + x * (square + x * c[6]));
        let slope_x = linear + x * (2.0 * square + 3.0 * x * c[6]);
        let slope_y =
            c[2] + y * (2.0 * c[5] + 3.0 * y * c[9]) + x * (c[4] + 2.0 * y * c[8] + x * c[7]);
        (local.z - height, Vector::new(-slope_x, -slope_y, 1.0))
    }
}

#[inline]
fn terms(x: f64, y: f64) -> Terms {
    let (xx, yy) = (x * x, y * y);
    Terms::from([1.0, x, y, xx, x * y, yy, xx * x, xx * y, x * yy, yy * y])
}
