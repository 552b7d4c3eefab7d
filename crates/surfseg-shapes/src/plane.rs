//! The plane.

use serde::{Deserialize, Serialize};

use crate::Vector;

/// The points `p` with `normal · p = offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// Of unit length.
    pub normal: Vector,
    pub offset: f64,
}

impl Plane {
    #[inline]
    pub fn through(point: &Vector, normal: Vector) -> Self {
        Self {
            normal,
            offset: normal.dot(point),
        }
    }

    /// Positive on the side that the normal points to.
    #[inline]
    pub fn distance(&self, point: &Vector) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The same plane with its sides exchanged.
    #[inline]
    pub fn flipped(&self) -> Self {
        Self {
            normal: -self.normal,
            offset: -self.offset,
        }
    }
}
