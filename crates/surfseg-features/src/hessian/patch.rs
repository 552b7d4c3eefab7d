//! The least-squares fit of the change of the normal to the change of position.
//!
//! The normal of a plane, a cylinder or a sphere is linear in position, so on those the fit is exact
//! at any size.

use nalgebra::Vector3;

use super::sums::Means;
use super::tensor::{Frame, Tensor};

/// A patch whose mean normal is shorter than this has wrapped too far round to have a tangent plane.
const LEAST_COHERENCE: f32 = 0.5;
/// The least spread across a patch, relative to that along it, so that a row of samples gets a
/// large error and no division by zero.
const LEAST_WIDTH: f32 = 0.001;
/// At a border the noise of the outer vertices no longer cancels. Calibrated on noisy planes.
const BORDER_NOISE: f32 = 0.7;
/// The spread that interpolation back to the sites adds to a patch's, in squared spacings.
const INTERPOLATION: f32 = 1.0;
/// Borders can stop a patch from widening. Beyond this step, extrapolation only amplifies noise.
const MOST_STEP: f32 = 1.3;

/// The fit around one node. Tensors are in the [`Frame`] across its normal.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    pub normal: Vector3<f32>,
    pub hessian: Tensor,
    /// The covariance of the samples' positions.
    spread: Tensor,
    /// The area over which noise is averaged out, up to a constant; zero if there is no fit.
    support: f32,
}

impl Patch {
    /// The paper's normal equations for a symmetric Hessian S are `S C + C S = B`, where C is the
    /// spread and B the turning of the [`Means`].
    #[inline(always)]
    pub fn fit(means: &Means) -> Self {
        let coherence = means.normal.norm();
        let normal = means.normal * (1.0 / coherence);
        let frame = Frame::across(&normal);
        let (mut c, b) = (frame.project(&means.spread), frame.project(&means.turning));
        let padding = LEAST_WIDTH * c.trace();
        if c.determinant() < padding * c.trace() {
            (c.uu, c.vv) = (c.uu + padding, c.vv + padding);
        }
        let (trace, determinant) = (c.trace(), c.determinant());
        let hessian = c
            .adjugate()
            .around(b)
            .plus(determinant, b)
            .scaled(0.5 / (trace * determinant));
        // Noise adds area, which shortens all normals. Their mean square must be 1.
        let depth = means.spread[..3].iter().sum::<f32>() - trace;
        let greatest_square = hessian.dot(hessian) - hessian.determinant().abs();
        let mean_square =
            coherence * coherence + hessian.around(c).trace() + greatest_square * depth;
        let hessian = hessian.scaled(mean_square.sqrt().recip());
        let support =
            determinant.sqrt() * trace / (trace + BORDER_NOISE * 2.0 * determinant * means.border);
        // A single sample has only rounding errors for a spread.
        let is_spread = trace > 1e-4 * means.area && support > 0.0;
        if coherence > LEAST_COHERENCE && is_spread && hessian.dot(hessian).is_finite() {
            Self {
                normal,
                hessian,
                spread: c,
                support,
            }
        } else {
            Self::default()
        }
    }

    /// Cancels the blur of this fit, which biases it in proportion to its spread, by a step away
    /// from a wider one (Richardson's extrapolation).
    #[inline]
    pub fn extrapolate(&mut self, wider: &Self) {
        if !wider.is_fitted() {
            *self = *wider;
            return;
        }
        let widening = (wider.spread.trace() - self.spread.trace()).max(0.0);
        let step = ((self.spread.trace() + INTERPOLATION) / widening).min(MOST_STEP);
        self.hessian = self
            .hessian
            .plus(step, self.difference_from(&wider.in_space()));
    }

    pub fn is_fitted(&self) -> bool {
        self.support > 0.0
    }

    /// The radius of the disc with the same spread.
    pub fn radius(&self) -> f32 {
        (2.0 * self.spread.trace()).sqrt()
    }

    /// The Hessian in space, the radius, and a weight that is zero for no fit.
    #[inline]
    pub fn in_space(&self) -> [f32; 8] {
        let [a, b, c, d, e, f] = Frame::across(&self.normal).embed(self.hessian);
        [a, b, c, d, e, f, self.radius(), f32::from(self.is_fitted())]
    }

    /// This Hessian less a weighted mean of others [`Self::in_space`].
    #[inline]
    pub fn difference_from(&self, others: &[f32; 8]) -> Tensor {
        self.hessian.plus(
            -1.0 / others[7],
            Frame::across(&self.normal).project(others),
        )
    }

    /// The power of the noise that would typically change the Hessian by this much.
    #[inline]
    pub fn power_of(&self, change: Tensor) -> f32 {
        self.support * self.spread.around(change).dot(change)
    }

    /// Its quadratic form is the standard error of the curvature in a direction, up to a constant.
    #[inline]
    pub fn error_under(&self, power: f32) -> Tensor {
        self.spread
            .adjugate()
            .scaled((power / self.support).sqrt() / self.spread.determinant())
    }

    /// The variance of the normal's angle, up to a constant; NaN if there is no fit.
    #[inline]
    pub fn wobble_under(&self, power: f32) -> f32 {
        if self.is_fitted() {
            power / (self.support * self.spread.trace())
        } else {
            f32::NAN
        }
    }
}
