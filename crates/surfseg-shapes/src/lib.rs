//! Planes, spheres, cylinders, cones, tori and free-form patches, fitted to weighted points.
//!
//! Every [`Kind`] has a closed-form [start](Kind::start), a geometric least-squares
//! [refinement](Shape::refine), a signed [distance](Shape::distance) and [`Parameters`] with
//! standard errors. [`Moments`] fit planes in constant time.
//!
//! Fits do not depend on the origin, the unit or the sign of the samples' normals, and stay regular
//! as a curvature passes through zero. They are plain least squares, except for
//! [`Shape::fit_robustly`].
//!
//! ```
//! use surfseg_shapes::{Kind, Sample, Vector};
//!
//! let pipe: Vec<Sample> = (0..60)
//!     .map(|i| {
//!         let (sin, cos) = (0.1 * f64::from(i % 10)).sin_cos();
//!         let normal = Vector::new(cos, sin, 0.0);
//!         Sample { position: normal * 2.5 + Vector::z() * f64::from(i / 10), normal, weight: 1.0 }
//!     })
//!     .collect();
//! let fit = Kind::Cylinder.start(&pipe).unwrap().refine(&pipe, 10);
//! let radius = fit.shape.parameters(&pipe).radius.unwrap();
//! assert!((radius.value - 2.5).abs() < 1e-9);
//! ```

mod covariance;
mod eigen;
mod height_field;
mod kind;
mod measurement;
mod median;
mod moments;
mod parameters;
mod plane;
mod refine;
mod revolution;
mod robust;
mod shape;
mod start;
#[cfg(test)]
mod tests;

pub use covariance::Covariance;
pub use height_field::HeightField;
pub use kind::{Kind, UnknownKind};
pub use measurement::Measurement;
pub use median::select_median_magnitude;
pub use moments::Moments;
pub use parameters::{Estimate, Parameters};
pub use plane::Plane;
pub use revolution::Revolution;
pub use robust::NoisyPoints;
pub use shape::{Fit, Sample, Shape};

/// A position or a direction.
pub type Vector = nalgebra::Vector3<f64>;
