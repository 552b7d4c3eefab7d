//! The layouts of a shape, its parameters and its covariance. Matrices are in column-major order.

use serde::{Deserialize, Serialize};
use surfseg_shapes::{
    Covariance, Estimate, HeightField, Kind, Parameters, Plane, Revolution, Shape, Vector,
};

#[derive(Serialize, Deserialize)]
pub(super) enum StoredShape {
    Plane {
        normal: [f64; 3],
        offset: f64,
    },
    Revolution {
        kind: StoredKind,
        origin: [f64; 3],
        frame: [[f64; 3]; 3],
        curvatures: [f64; 3],
    },
    FreeForm {
        origin: [f64; 3],
        frame: [[f64; 3]; 3],
        coefficients: [f64; 10],
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum StoredKind {
    Plane,
    Sphere,
    Cylinder,
    Cone,
    Torus,
    FreeForm,
}

impl StoredShape {
    pub fn new(shape: &Shape) -> Self {
        match shape {
            Shape::Plane(plane) => Self::Plane {
                normal: plane.normal.into(),
                offset: plane.offset,
            },
            Shape::Revolution(surface) => {
                let (kind, origin, frame, curvatures) = surface.to_components();
                Self::Revolution {
                    kind: match kind {
                        Kind::Plane => StoredKind::Plane,
                        Kind::Sphere => StoredKind::Sphere,
                        Kind::Cylinder => StoredKind::Cylinder,
                        Kind::Cone => StoredKind::Cone,
                        Kind::Torus => StoredKind::Torus,
                        Kind::FreeForm => StoredKind::FreeForm,
                    },
                    origin: origin.into(),
                    frame: frame.into(),
                    curvatures,
                }
            }
            Shape::FreeForm(patch) => {
                let (origin, frame, coefficients) = patch.to_components();
                Self::FreeForm {
                    origin: origin.into(),
                    frame: frame.into(),
                    coefficients,
                }
            }
        }
    }

    /// Returns the shape, moved by `translation`.
    pub fn restore(&self, translation: &Vector) -> Shape {
        match *self {
            Self::Plane { normal, offset } => Shape::Plane(Plane {
                normal: normal.into(),
                offset: offset + Vector::from(normal).dot(translation),
            }),
            Self::Revolution {
                kind,
                origin,
                frame,
                curvatures,
            } => Shape::Revolution(Revolution::from_components(
                match kind {
                    StoredKind::Plane => Kind::Plane,
                    StoredKind::Sphere => Kind::Sphere,
                    StoredKind::Cylinder => Kind::Cylinder,
                    StoredKind::Cone => Kind::Cone,
                    StoredKind::Torus => Kind::Torus,
                    StoredKind::FreeForm => Kind::FreeForm,
                },
                Vector::from(origin) + translation,
                frame.into(),
                curvatures,
            )),
            Self::FreeForm {
                origin,
                frame,
                coefficients,
            } => Shape::FreeForm(HeightField::from_components(
                Vector::from(origin) + translation,
                frame.into(),
                coefficients,
            )),
        }
    }
}

/// Each estimate is a value and its standard error.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredParameters {
    direction: Option<([f64; 3], f64)>,
    point: Option<([f64; 3], f64)>,
    radius: Option<(f64, f64)>,
    major_radius: Option<(f64, f64)>,
    half_angle_degrees: Option<(f64, f64)>,
    extent: Option<f64>,
    hole: Option<bool>,
}

impl StoredParameters {
    pub fn new(parameters: &Parameters) -> Self {
        fn store_estimate<T: Into<S>, S>(estimate: Estimate<T>) -> (S, f64) {
            (estimate.value.into(), estimate.error)
        }
        Self {
            direction: parameters.direction.map(store_estimate),
            point: parameters.point.map(store_estimate),
            radius: parameters.radius.map(store_estimate),
            major_radius: parameters.major_radius.map(store_estimate),
            half_angle_degrees: parameters.half_angle_degrees.map(store_estimate),
            extent: parameters.extent,
            hole: parameters.hole,
        }
    }

    /// Returns the parameters, moved by `translation`.
    pub fn restore(&self, translation: &Vector) -> Parameters {
        fn restore_estimate<S: Into<T>, T>((value, error): (S, f64)) -> Estimate<T> {
            Estimate {
                value: value.into(),
                error,
            }
        }
        let parameters = Parameters {
            direction: self.direction.map(restore_estimate),
            point: self.point.map(restore_estimate),
            radius: self.radius.map(restore_estimate),
            major_radius: self.major_radius.map(restore_estimate),
            half_angle_degrees: self.half_angle_degrees.map(restore_estimate),
            extent: self.extent,
            hole: self.hole,
        };
        parameters.translated(translation)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCovariance {
    origin: [f64; 3],
    frame: [[f64; 3]; 3],
    matrix: [[f64; 7]; 7],
}

impl StoredCovariance {
    pub fn new(covariance: &Covariance) -> Self {
        Self {
            origin: covariance.origin.into(),
            frame: covariance.frame.into(),
            matrix: covariance.matrix.into(),
        }
    }

    /// Returns the covariance, with its origin moved by `translation`.
    pub fn restore(&self, translation: &Vector) -> Covariance {
        Covariance {
            origin: Vector::from(self.origin) + translation,
            frame: self.frame.into(),
            matrix: self.matrix.into(),
        }
    }
}
