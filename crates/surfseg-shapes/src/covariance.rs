//! The covariance of the parameters of a fitted shape.

use nalgebra::{Matrix3, SMatrix};
use serde::{Deserialize, Serialize};

use crate::{Revolution, Vector, revolution::Change};

/// The covariance of a plane, sphere, cylinder, cone or torus, in a local parameterisation that
/// stays regular as a curvature passes through zero.
///
/// | Index | Parameter | Unit |
/// |---|---|---|
/// | 0 | Translation along z | Length |
/// | 1, 2, 3 | Right-handed rotation about x, y and z through `origin` | Radian |
/// | 4 | Normal curvature along y, positive if the surface bends away from z | 1 / length |
/// | 5 | Geodesic curvature along y; positive if the axis crosses the x axis at negative x | 1 / length |
/// | 6 | Normal curvature along x, with the sign convention of index 4 | 1 / length |
///
/// Rows and columns of the parameters that a kind holds fixed are zero. A plane has 0 to 2, a
/// cylinder 0 to 4, a cone 0 to 5 and a torus all. A sphere has 0 to 2, and one curvature at both
/// 4 and 6.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariance {
    /// A point on the surface.
    pub origin: Vector,
    /// Rows: x along the profile, y around the axis, z the normal at `origin`.
    pub frame: Matrix3<f64>,
    pub matrix: SMatrix<f64, 7, 7>,
}

impl Covariance {
    /// Sums the outer products of `error_vectors`, independent parameter changes of one standard
    /// error each. Returns `None` if the sum is not finite.
    pub(crate) fn from_error_vectors(
        surface: &Revolution,
        error_vectors: &[Change],
    ) -> Option<Self> {
        let outer_products = error_vectors.iter().map(|error| error * error.transpose());
        let matrix: SMatrix<f64, 7, 7> = outer_products.sum();
        matrix.sum().is_finite().then_some(Self {
            origin: surface.origin,
            frame: surface.frame,
            matrix,
        })
    }

    /// Returns the covariance of the [flipped](crate::Shape::flipped) shape, whose frame has y and
    /// z reversed.
    pub fn flipped(&self) -> Self {
        let signs = SMatrix::from_diagonal(&Change::from([-1.0, 1.0, -1.0, -1.0, -1.0, 1.0, -1.0]));
        Self {
            origin: self.origin,
            frame: Matrix3::from_diagonal(&Vector::new(1.0, -1.0, -1.0)) * self.frame,
            matrix: signs * self.matrix * signs,
        }
    }
}
