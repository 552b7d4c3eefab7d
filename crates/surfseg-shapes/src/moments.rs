//! Additive second moments of weighted points.

use std::ops::{Add, AddAssign};

use nalgebra::Matrix3;
use serde::{Deserialize, Serialize};

use crate::{Plane, Vector, eigen::Symmetric};

/// The weight, centroid and scatter of a set of points: all that its best plane depends on.
///
/// The scatter is kept about the centroid, so precision does not depend on the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    weight: f64,
    centroid: Vector,
    scatter: Symmetric,
}

impl Moments {
    /// The moments of points with their weights; quicker than adding them one by one.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = (Vector, f64)>) -> Self {
        let mut points = points.into_iter();
        let Some((anchor, mut weight)) = points.next() else {
            return Self::default();
        };
        let (mut sum, mut scatter) = (Vector::zeros(), Symmetric::default());
        for (point, point_weight) in points {
            let offset = point - anchor;
            weight += point_weight;
            sum += offset * point_weight;
            scatter.add_outer(&offset, point_weight);
        }
        if weight <= 0.0 {
            return Self::default();
        }
        let mean = sum * weight.recip();
        scatter.add_outer(&mean, -weight);
        Self {
            weight,
            centroid: anchor + mean,
            scatter,
        }
    }

    /// Adds a point. A negative weight takes away one that was added.
    #[inline]
    pub fn add(&mut self, point: &Vector, weight: f64) {
        let total = self.weight + weight;
        if total <= 0.0 {
            *self = Self::default();
            return;
        }
        let (offset, share) = (point - self.centroid, weight / total);
        self.scatter.add_outer(&offset, self.weight * share);
        self.centroid += offset * share;
        self.weight = total;
    }

    /// The same points with every weight multiplied by `factor`.
    #[inline]
    pub fn scaled(mut self, factor: f64) -> Self {
        self.weight *= factor;
        self.scatter.scale(factor);
        self
    }

    #[inline]
    pub fn weight(&self) -> f64 {
        self.weight
    }

    #[inline]
    pub fn centroid(&self) -> Vector {
        self.centroid
    }

    /// The weighted sum of outer products of the offsets from the centroid.
    #[inline]
    pub fn scatter(&self) -> Matrix3<f64> {
        self.scatter.matrix()
    }

    /// The weighted sum of squared distances to the best plane. Rounding leaves about 1e-16 of the
    /// largest eigenvalue; the result is never negative.
    #[inline]
    pub fn residual(&self) -> f64 {
        self.scatter.least_eigenvalue()
    }

    /// The eigenvalues of the scatter, smallest first.
    #[inline]
    pub fn eigenvalues(&self) -> [f64; 3] {
        self.scatter.eigenvalues()
    }

    /// Returns false for points on a line, whose plane rounding alone would set.
    pub fn spans_plane(&self) -> bool {
        let [_, width, length] = self.eigenvalues();
        width > 1e-6 * length
    }

    /// The least-squares plane. Points on a line, or fewer than three, get a plane that holds them.
    #[inline]
    pub fn plane(&self) -> Plane {
        self.plane_and_residual().0
    }

    /// As [`plane`](Self::plane), but of the planes that hold points on a line it returns the one whose
    /// normal is nearest to the unit `normal`.
    pub fn fit_plane_near(&self, normal: &Vector) -> Plane {
        let scatter = self.scatter();
        let across = normal - scatter * normal / scatter.trace().max(f64::MIN_POSITIVE);
        match across.try_normalize(1e-3) {
            Some(normal) if !self.spans_plane() => Plane::through(&self.centroid, normal),
            _ => self.plane(),
        }
    }

    /// [`plane`](Self::plane) and [`residual`](Self::residual) for the price of the first.
    #[inline]
    pub fn plane_and_residual(&self) -> (Plane, f64) {
        let residual = self.residual();
        (
            Plane::through(&self.centroid, self.scatter.least_eigenvector(residual)),
            residual,
        )
    }

    /// The weighted sum of squared distances to `plane`.
    #[inline]
    pub fn squared_distance_to(&self, plane: &Plane) -> f64 {
        self.scatter.quadratic_form(&plane.normal).max(0.0)
            + self.weight * plane.distance(&self.centroid).powi(2)
    }
}

impl AddAssign for Moments {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.scatter += other.scatter;
        Moments::add(self, &other.centroid, other.weight);
    }
}

impl Add for Moments {
    type Output = Self;

    #[inline]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gets_the_plane_through_it_that_is_nearest_to_the_given_normal() {
        let line = Moments::of([0.0, 1.0, 3.0].map(|x| (Vector::new(x, 2.0, 5.0), 1.0)));
        let plane = line.fit_plane_near(&Vector::new(0.6, 0.0, 0.8));
        assert!((plane.normal - Vector::z()).norm() < 1e-12);
        assert!(line.squared_distance_to(&plane) < 1e-20);
    }
}
