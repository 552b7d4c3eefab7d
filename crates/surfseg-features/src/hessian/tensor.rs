//! Symmetric tensors in a tangent plane, and their form in space, in which they can be averaged.

use nalgebra::Vector3;

/// The row and column of each stored entry of a symmetric 3 by 3 matrix.
pub(super) const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

/// A symmetric 2 by 2 matrix.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tensor {
    pub uu: f32,
    pub uv: f32,
    pub vv: f32,
}

impl Tensor {
    #[inline]
    pub fn trace(self) -> f32 {
        self.uu + self.vv
    }

    #[inline]
    pub fn determinant(self) -> f32 {
        self.uu * self.vv - self.uv * self.uv
    }

    /// The inverse times the determinant.
    #[inline]
    pub fn adjugate(self) -> Self {
        Self {
            uu: self.vv,
            uv: -self.uv,
            vv: self.uu,
        }
    }

    #[inline]
    pub fn scaled(self, factor: f32) -> Self {
        Self::default().plus(factor, self)
    }

    /// `self + factor * other`.
    #[inline]
    pub fn plus(self, factor: f32, other: Self) -> Self {
        Self {
            uu: self.uu + factor * other.uu,
            uv: self.uv + factor * other.uv,
            vv: self.vv + factor * other.vv,
        }
    }

    /// The trace of `self * other`.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.uu * other.uu + 2.0 * self.uv * other.uv + self.vv * other.vv
    }

    /// `self * inner * self`.
    #[inline]
    pub fn around(self, inner: Self) -> Self {
        let (u, v) = ([self.uu, self.uv], [self.uv, self.vv]);
        Self {
            uu: inner.form(u, u),
            uv: inner.form(u, v),
            vv: inner.form(v, v),
        }
    }

    /// The bilinear form.
    #[inline]
    pub fn form(self, a: [f32; 2], b: [f32; 2]) -> f32 {
        a[0] * (self.uu * b[0] + self.uv * b[1]) + a[1] * (self.uv * b[0] + self.vv * b[1])
    }

    /// The eigenvalues, the greater first, and the unit eigenvector of the greater.
    #[inline]
    pub fn eigen(self) -> ([f32; 2], [f32; 2]) {
        let (mean, half) = (0.5 * self.trace(), 0.5 * (self.uu - self.vv));
        let spread = (half * half + self.uv * self.uv).sqrt();
        let [u, v] = if half > 0.0 {
            [half + spread, self.uv]
        } else {
            [self.uv, spread - half]
        };
        let length = (u * u + v * v).sqrt();
        let direction = if length > 1e-18 {
            [u / length, v / length]
        } else {
            [1.0, 0.0]
        };
        ([mean + spread, mean - spread], direction)
    }
}

/// Two unit vectors across a normal.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub u: Vector3<f32>,
    pub v: Vector3<f32>,
}

impl Frame {
    /// Duff and others, "Building an orthonormal basis, revisited", 2017.
    #[inline]
    pub fn across(n: &Vector3<f32>) -> Self {
        let sign = 1f32.copysign(n.z);
        let a = -1.0 / (sign + n.z);
        let b = n.x * n.y * a;
        Self {
            u: Vector3::new(1.0 + sign * n.x * n.x * a, sign * b, -sign * n.x),
            v: Vector3::new(b, sign + n.y * n.y * a, -n.y),
        }
    }

    /// The part of a spatial tensor, given by its first six [`ENTRIES`], that lies in this plane.
    #[inline]
    pub fn project(&self, m: &[f32]) -> Tensor {
        let times = |a: &Vector3<f32>| {
            Vector3::new(
                m[0] * a.x + m[3] * a.y + m[4] * a.z,
                m[3] * a.x + m[1] * a.y + m[5] * a.z,
                m[4] * a.x + m[5] * a.y + m[2] * a.z,
            )
        };
        let (mu, mv) = (times(&self.u), times(&self.v));
        Tensor {
            uu: mu.dot(&self.u),
            uv: mu.dot(&self.v),
            vv: mv.dot(&self.v),
        }
    }

    /// The [`ENTRIES`] of a tensor of this plane.
    #[inline]
    pub fn embed(&self, t: Tensor) -> [f32; 6] {
        let (tu, tv) = (self.u * t.uu + self.v * t.uv, self.u * t.uv + self.v * t.vv);
        let mut entries = [0.0; 6];
        for (entry, (i, j)) in entries.iter_mut().zip(ENTRIES) {
            *entry = tu[i] * self.u[j] + tv[i] * self.v[j];
        }
        entries
    }
}
