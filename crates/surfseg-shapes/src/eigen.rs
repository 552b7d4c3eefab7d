//! The smallest eigenpair of a positive semi-definite 3 x 3 matrix.
//!
//! The trigonometric formula loses half the digits of a small eigenvalue, and with them the
//! difference between a flat face and a nearly flat one. Pivoted elimination keeps them.

use std::ops::AddAssign;

use nalgebra::Matrix3;
use serde::{Deserialize, Serialize};

use crate::Vector;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Symmetric {
    diagonal: Vector,
    /// Entry `i` lies in neither row nor column `i`: yz, zx, xy.
    off: Vector,
}

/// One step of elimination, with the axes rotated so that the largest diagonal entry comes first.
struct Eliminated {
    axis: usize,
    pivot: f64,
    /// The pivot's row, divided by it.
    row: [f64; 2],
    /// What remains: both diagonal entries, then the other.
    rest: [f64; 3],
}

impl Symmetric {
    #[inline]
    pub fn add_outer(&mut self, v: &Vector, weight: f64) {
        let weighted = v * weight;
        self.diagonal += weighted.component_mul(v);
        self.off += Vector::new(weighted.y * v.z, weighted.z * v.x, weighted.x * v.y);
    }

    #[inline]
    pub fn scale(&mut self, factor: f64) {
        self.diagonal *= factor;
        self.off *= factor;
    }

    #[inline]
    pub fn matrix(&self) -> Matrix3<f64> {
        let (d, o) = (&self.diagonal, &self.off);
        Matrix3::new(d.x, o.z, o.y, o.z, d.y, o.x, o.y, o.x, d.z)
    }

    #[inline]
    pub fn quadratic_form(&self, v: &Vector) -> f64 {
        v.dot(&(self.matrix() * v))
    }

    #[inline]
    pub fn least_eigenvalue(&self) -> f64 {
        let Eliminated {
            pivot,
            row,
            rest: [a, b, c],
            ..
        } = self.eliminate(0.0);
        let bound = a.min(b);
        // In units of the pivot nothing below can overflow.
        let unit = pivot.recip();
        let (a, b, c) = (a * unit, b * unit, c * unit);
        let determinant = a * b - c * c;
        if !(determinant > 0.0 && bound > 0.0) {
            return 0.0;
        }
        let trace = self.diagonal.sum() * unit;
        let minors = determinant + a * (1.0 + row[1] * row[1]) + b * (1.0 + row[0] * row[0])
            - 2.0 * c * row[0] * row[1];
        // Laguerre's iteration climbs to the first root of the characteristic polynomial. It
        // triples the digits at each step; only a double root takes many.
        let mut root = 0.0;
        for _ in 0..16 {
            let value = determinant - root * (minors - root * (trace - root));
            let fall = minors - root * (2.0 * trace - 3.0 * root);
            let bend = trace - 3.0 * root;
            if value <= 0.0 || fall <= 0.0 {
                break;
            }
            let step =
                3.0 * value / (fall + 2.0 * (fall * fall - 3.0 * value * bend).max(0.0).sqrt());
            root += step;
            // The step over the gap to the next root; the error left is its square times the step.
            if step * bend < 1e-4 * fall {
                break;
            }
        }
        root * pivot
    }

    /// All three, smallest first.
    #[inline]
    pub fn eigenvalues(&self) -> [f64; 3] {
        let least = self.least_eigenvalue();
        let Eliminated {
            pivot,
            row,
            rest: [a, b, c],
            ..
        } = self.eliminate(least);
        if pivot <= 0.0 {
            return [least; 3];
        }
        let half = 0.5 * (self.diagonal.sum() - 3.0 * least) / pivot;
        let product = (a * (1.0 + row[1] * row[1]) + b * (1.0 + row[0] * row[0])
            - 2.0 * c * row[0] * row[1])
            .max(0.0)
            / pivot;
        let largest = half + (half * half - product).max(0.0).sqrt();
        [
            least,
            least + (product / largest).min(largest) * pivot,
            least + largest * pivot,
        ]
    }

    /// A unit eigenvector of `least`, the smallest eigenvalue.
    #[inline]
    pub fn least_eigenvector(&self, least: f64) -> Vector {
        let Eliminated {
            axis,
            pivot,
            row,
            rest: [a, b, c],
        } = self.eliminate(least);
        if !(pivot > 0.0 && pivot.is_finite()) {
            return Vector::z();
        }
        let (second, third) = if a.max(b) <= c.abs() * 0.5 || a.max(b) <= 0.0 {
            (0.0, 1.0)
        } else if a >= b {
            (-c / a, 1.0)
        } else {
            (1.0, -c / b)
        };
        let first = -row[0] * second - row[1] * third;
        match axis {
            0 => Vector::new(first, second, third),
            1 => Vector::new(third, first, second),
            _ => Vector::new(second, third, first),
        }
        .normalize()
    }

    #[inline]
    fn eliminate(&self, shift: f64) -> Eliminated {
        let (d, o) = (self.diagonal.add_scalar(-shift), &self.off);
        let (axis, [pivot, second, third], [across, to_third, to_second]) = if d.x >= d.y.max(d.z) {
            (0, [d.x, d.y, d.z], [o.x, o.y, o.z])
        } else if d.y >= d.z {
            (1, [d.y, d.z, d.x], [o.y, o.z, o.x])
        } else {
            (2, [d.z, d.x, d.y], [o.z, o.x, o.y])
        };
        let unit = pivot.recip();
        let row = [to_second * unit, to_third * unit];
        let rest = [
            second - row[0] * to_second,
            third - row[1] * to_third,
            across - row[0] * to_third,
        ];
        Eliminated {
            axis,
            pivot,
            row,
            rest,
        }
    }
}

impl AddAssign for Symmetric {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.diagonal += other.diagonal;
        self.off += other.off;
    }
}

/// The direction at right angles to `normal` in which a quadratic form is greatest. `first` is any
/// direction in that plane.
pub(crate) fn principal_direction(form: &Matrix3<f64>, first: Vector, normal: &Vector) -> Vector {
    let second = normal.cross(&first);
    let half_difference = 0.5 * (first.dot(&(form * first)) - second.dot(&(form * second)));
    let mixed = first.dot(&(form * second));
    let radius = (half_difference * half_difference + mixed * mixed).sqrt();
    let direction = if half_difference >= 0.0 {
        first * (radius + half_difference) + second * mixed
    } else {
        first * mixed + second * (radius - half_difference)
    };
    direction.try_normalize(0.0).unwrap_or(first)
}
