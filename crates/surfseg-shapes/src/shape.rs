//! A surface of any kind, and the samples that it is fitted to.

use serde::{Deserialize, Serialize};

use crate::{HeightField, Kind, Moments, Plane, Revolution, Vector, refine};

/// A measured point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub position: Vector,
    /// Of unit length and either sign, or zero if unknown. It only guides [`Kind::start`].
    pub normal: Vector,
    /// In proportion to the inverse of its variance.
    pub weight: f64,
}

/// A surface with a positive and a negative side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Plane(Plane),
    /// A sphere, cylinder, cone or torus.
    Revolution(Revolution),
    FreeForm(HeightField),
}

/// A fitted shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub shape: Shape,
    /// The weighted sum of squared distances.
    pub residual: f64,
}

impl Shape {
    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Self::Plane(_) => Kind::Plane,
            Self::Revolution(surface) => surface.kind,
            Self::FreeForm(_) => Kind::FreeForm,
        }
    }

    /// Signed distance: exact, but for a free-form patch, where it holds to first order.
    #[inline]
    pub fn distance(&self, point: &Vector) -> f64 {
        match self {
            Self::Plane(plane) => plane.distance(point),
            Self::Revolution(surface) => surface.distance(point),
            Self::FreeForm(field) => field.distance(point),
        }
    }

    /// The unit normal at the surface point nearest to `point`, toward the positive side.
    #[inline]
    pub fn normal(&self, point: &Vector) -> Vector {
        match self {
            Self::Plane(plane) => plane.normal,
            Self::Revolution(surface) => surface.normal(point),
            Self::FreeForm(field) => field.normal(point),
        }
    }

    /// Returns the larger principal curvature in magnitude, at a point amid the samples that the shape
    /// was fitted to. It is zero for a plane and for a free-form patch.
    pub fn get_max_curvature(&self) -> f64 {
        match self {
            Self::Revolution(surface) => surface.parallel.abs().max(surface.meridian.abs()),
            _ => 0.0,
        }
    }

    /// A point and the direction of the axis of a cylinder, cone or torus.
    pub fn axis(&self) -> Option<(Vector, Vector)> {
        match self {
            Self::Revolution(surface) if surface.kind != Kind::Sphere => {
                Some(surface.axis()).filter(|(point, _)| point.sum().is_finite())
            }
            _ => None,
        }
    }

    /// The same surface with its sides exchanged.
    pub fn flipped(&self) -> Self {
        match self {
            Self::Plane(plane) => Self::Plane(plane.flipped()),
            Self::Revolution(surface) => Self::Revolution(surface.flipped()),
            Self::FreeForm(field) => Self::FreeForm(field.flipped()),
        }
    }

    /// Returns a plane or a surface of revolution in the form that fits linearise. The origin of a
    /// plane is the foot of `centroid`.
    pub(crate) fn to_revolution(self, centroid: &Vector) -> Option<Revolution> {
        match self {
            Self::Plane(plane) => Some(Revolution::flat(
                Kind::Plane,
                centroid - plane.normal * plane.distance(centroid),
                plane.normal,
                perpendicular(&plane.normal),
            )),
            Self::Revolution(surface) => Some(surface),
            Self::FreeForm(_) => None,
        }
    }

    /// The weighted sum of squared distances.
    pub fn residual(&self, samples: &[Sample]) -> f64 {
        samples
            .iter()
            .map(|sample| sample.weight * self.distance(&sample.position).powi(2))
            .sum()
    }

    /// Lowers the residual, keeping the kind and the sides. Each step costs one pass over the
    /// samples; it stops early once the parameters are within a tenth of their standard errors.
    /// Planes and free-form patches are fitted anew, in one step.
    pub fn refine(&self, samples: &[Sample], most_steps: usize) -> Fit {
        if let Self::Revolution(surface) = self {
            let (surface, residual) = refine::levenberg_marquardt(*surface, samples, most_steps);
            return Fit {
                shape: Self::Revolution(surface),
                residual,
            };
        }
        let shape = self.kind().start(samples).map_or(*self, |shape| {
            let place = &samples[0].position;
            if shape.normal(place).dot(&self.normal(place)) < 0.0 {
                shape.flipped()
            } else {
                shape
            }
        });
        Fit {
            shape,
            residual: shape.residual(samples),
        }
    }

    /// How far the surface turns over the samples: about the widest angle between two of its
    /// normals there, in radians.
    pub fn turn(&self, samples: &[Sample]) -> f64 {
        let normals: Vec<Vector> = samples
            .iter()
            .map(|sample| self.normal(&sample.position))
            .collect();
        let farthest = |from: &Vector| {
            normals
                .iter()
                .min_by(|a, b| a.dot(from).total_cmp(&b.dot(from)))
        };
        let ends = normals
            .first()
            .and_then(farthest)
            .and_then(|end| Some((end, farthest(end)?)));
        ends.map_or(0.0, |(a, b)| a.cross(b).norm().atan2(a.dot(b)))
    }
}

pub(crate) fn moments_of(samples: &[Sample]) -> Moments {
    Moments::of(
        samples
            .iter()
            .map(|sample| (sample.position, sample.weight)),
    )
}

/// Some unit vector at right angles to a unit vector.
pub(crate) fn perpendicular(direction: &Vector) -> Vector {
    direction
        .cross(&Vector::ith(direction.iamin(), 1.0))
        .normalize()
}
