//! Surfaces swept by a line or a circle turning about an axis, in one regular form.
//!
//! A centre and a radius run off to infinity as a surface flattens, and fits with them. So a surface
//! is held as a frame at one of its points and three curvatures there, any of which may be zero.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion};
use serde::{Deserialize, Serialize};

use crate::{Kind, Vector};

pub(crate) const OFFSET: usize = 0;
pub(crate) const TILT_X: usize = 1;
pub(crate) const TILT_Y: usize = 2;
pub(crate) const SPIN: usize = 3;
pub(crate) const PARALLEL: usize = 4;
pub(crate) const DRAFT: usize = 5;
pub(crate) const MERIDIAN: usize = 6;

/// One number for each of the parameters above.
pub(crate) type Change = nalgebra::SVector<f64, 7>;

/// For each degree of freedom, the parameters that move with it.
pub(crate) type Freedoms = &'static [&'static [usize]];

/// A sphere, cylinder, cone or torus. [`Shape::parameters`](crate::Shape::parameters) describes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revolution {
    pub(crate) kind: Kind,
    /// A point of the surface, off the axis.
    pub(crate) origin: Vector,
    /// Rows: x along the profile, y around the axis, z the normal.
    pub(crate) frame: Matrix3<f64>,
    /// Normal curvature along y, positive if the surface bends away from z.
    pub(crate) parallel: f64,
    /// Geodesic curvature along y. The axis is the line `1 + draft·x + parallel·z = 0`, `y = 0`.
    pub(crate) draft: f64,
    /// Curvature of the profile.
    pub(crate) meridian: f64,
}

/// A point turned about the axis into the plane of the profile.
struct Turned {
    x: f64,
    z: f64,
    /// It moved by this times `(draft, parallel)`.
    shift: f64,
    /// Its distance from the axis, over the origin's.
    reach: f64,
}

impl Revolution {
    /// Builds a surface from the values that [`Self::to_components`] returns.
    pub fn from_components(
        kind: Kind,
        origin: Vector,
        frame: Matrix3<f64>,
        [parallel, draft, meridian]: [f64; 3],
    ) -> Self {
        Self {
            kind,
            origin,
            frame,
            parallel,
            draft,
            meridian,
        }
    }

    /// Returns the kind, origin, frame and curvatures, as [`Covariance`](crate::Covariance)
    /// defines them.
    pub fn to_components(&self) -> (Kind, Vector, Matrix3<f64>, [f64; 3]) {
        let curvatures = [self.parallel, self.draft, self.meridian];
        (self.kind, self.origin, self.frame, curvatures)
    }

    /// Whether the centre of a curved profile, or else the axis, lies on the positive side.
    pub fn is_hole(&self) -> bool {
        self.defining_curvature() < 0.0
    }

    /// The curvature whose radius names the shape.
    pub(crate) fn defining_curvature(&self) -> f64 {
        if self.meridian == 0.0 {
            self.parallel
        } else {
            self.meridian
        }
    }

    /// A surface without curvature. `normal` and `along` are of unit length and at right angles.
    pub(crate) fn flat(kind: Kind, origin: Vector, normal: Vector, along: Vector) -> Self {
        let frame = Matrix3::from_columns(&[along, normal.cross(&along), normal]).transpose();
        Self {
            kind,
            origin,
            frame,
            parallel: 0.0,
            draft: 0.0,
            meridian: 0.0,
        }
    }

    #[inline]
    pub(crate) fn distance(&self, point: &Vector) -> f64 {
        let local = self.frame * (point - self.origin);
        if self.draft == 0.0 && self.meridian == 0.0 {
            return circle_distance(self.parallel, local.y * local.y, local.z).0;
        }
        if self.draft == 0.0 && self.meridian == self.parallel {
            return circle_distance(self.parallel, local.xy().norm_squared(), local.z).0;
        }
        let Turned { x, z, .. } = self.turned(&local);
        if self.meridian == 0.0 {
            z
        } else {
            circle_distance(self.meridian, x * x, z).0
        }
    }

    #[inline]
    pub(crate) fn normal(&self, point: &Vector) -> Vector {
        let gradient = self.frame.tr_mul(&self.linearised(point).1);
        // On the axis every direction is as near as any other.
        gradient
            .try_normalize(0.0)
            .unwrap_or_else(|| self.direction(2))
    }

    /// The distance, its gradient in the frame, and its derivatives by the parameters.
    #[inline(always)]
    pub(crate) fn linearised(&self, point: &Vector) -> (f64, Vector, Change) {
        let inverse = |value: f64| if value > 0.0 { value.recip() } else { 0.0 };
        let local = self.frame * (point - self.origin);
        let Turned { x, z, shift, reach } = self.turned(&local);
        let (distance, over_stretch) = if self.meridian == 0.0 {
            (z, 1.0)
        } else {
            let (distance, stretch) = circle_distance(self.meridian, x * x, z);
            (distance, inverse(stretch))
        };
        let normal_x = self.meridian * x * over_stretch;
        let normal_z = (1.0 + self.meridian * z) * over_stretch;
        let bend = (normal_x * self.draft + normal_z * self.parallel) * inverse(reach);
        let gradient = Vector::new(
            normal_x - bend * shift * self.draft,
            bend * local.y,
            normal_z - bend * shift * self.parallel,
        );
        let torque = gradient.cross(&local);
        let derivatives = Change::from([
            -gradient.z,
            torque.x,
            torque.y,
            torque.z,
            shift * (normal_z - bend * z),
            shift * (normal_x - bend * x),
            0.5 * (x * x + z * z - distance * distance) * over_stretch,
        ]);
        (distance, gradient, derivatives)
    }

    pub(crate) fn changed(&self, change: &Change) -> Self {
        let half_turn = change.fixed_rows::<3>(TILT_X) * 0.5;
        let rotation = UnitQuaternion::new_normalize(Quaternion::from_parts(1.0, half_turn));
        Self {
            kind: self.kind,
            origin: self.origin + self.direction(2) * change[OFFSET],
            frame: rotation.to_rotation_matrix().matrix().tr_mul(&self.frame),
            parallel: self.parallel + change[PARALLEL],
            draft: self.draft + change[DRAFT],
            meridian: self.meridian + change[MERIDIAN],
        }
    }

    pub(crate) fn flipped(&self) -> Self {
        let flat = Self::flat(
            self.kind,
            self.origin,
            -self.direction(2),
            self.direction(0),
        );
        Self {
            parallel: -self.parallel,
            draft: self.draft,
            meridian: -self.meridian,
            ..flat
        }
    }

    /// The frame's x, y or z.
    #[inline]
    pub(crate) fn direction(&self, index: usize) -> Vector {
        self.frame.row(index).transpose()
    }

    /// The point of the axis nearest to the origin, and the axis's direction.
    pub(crate) fn axis(&self) -> (Vector, Vector) {
        let outward = self.direction(0) * self.draft + self.direction(2) * self.parallel;
        (
            self.origin - outward / outward.norm_squared(),
            self.direction(1).cross(&outward).normalize(),
        )
    }

    #[inline]
    fn turned(&self, local: &Vector) -> Turned {
        let squared = self.draft * self.draft + self.parallel * self.parallel;
        let level = 1.0 + self.draft * local.x + self.parallel * local.z;
        let across = local.y * local.y;
        let reach = (level * level + squared * across).sqrt();
        // Two forms of one quantity; each cancels on the other's side of the axis.
        let shift = if level > 0.0 {
            across / (reach + level)
        } else {
            (reach - level) / squared
        };
        Turned {
            x: local.x + shift * self.draft,
            z: local.z + shift * self.parallel,
            shift,
            reach,
        }
    }
}

/// The distance to a circle that touches the origin with its normal along z, and the distance from
/// the circle's centre over its radius.
#[inline]
fn circle_distance(curvature: f64, across_squared: f64, z: f64) -> (f64, f64) {
    let power = curvature * (across_squared + z * z) + 2.0 * z;
    let stretch = (1.0 + curvature * power).max(0.0).sqrt();
    (power / (1.0 + stretch), stretch)
}
