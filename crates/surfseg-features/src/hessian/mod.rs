//! The Hessian at every site, by least squares from neighbouring normals (Wilson and Hancock, 1997).
//!
//! The paper fits each site to its direct neighbours. The same fit is made here on a pyramid of
//! ever larger cells, and each place keeps the largest whose answer the smaller ones do not
//! contradict. Convex is positive.

mod bearings;
mod ladder;
mod noisiness;
mod patch;
mod pyramid;
mod samples;
mod scales;
mod sheets;
mod sums;
mod tensor;

use ndarray::Array1;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::Sites;

use pyramid::Pyramid;
use samples::Samples;

/// How far around a site the fit looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    /// Chosen for each place from the noise, and never across a crease.
    #[default]
    Auto,
    /// This radius in the input's units, as far as the sampling and the surface's size allow.
    Fixed(f64),
    /// The direct neighbours, as in the paper.
    Neighbours,
}

/// Controls [`fit`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HessianParams {
    pub scale: Scale,
}

/// The curvature at one site, in the input's units. Its numbers are NaN where data is too little.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hessian {
    /// The principal curvatures, the greater first.
    pub curvatures: [f32; 2],
    /// Their standard errors: of the noise and, at an automatic scale, of the blur.
    pub errors: [f32; 2],
    /// Of unit length, towards the outside.
    pub normal: [f32; 3],
    /// The direction of the first principal curvature. The second is across it.
    pub direction: [f32; 3],
    /// The radius of the disc that has the spread of the fit's support.
    pub scale: f32,
    pub setting: Setting,
}

/// What a site is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setting {
    /// Nothing more is known than its curvatures.
    Curved,
    /// A wide area where both curvatures are zero.
    Flat,
    /// A wide area where the curvature nearer to zero is zero: a cylinder or a cone.
    Rolled,
    /// A crease, whose curvature says nothing about the surfaces that meet there.
    Crease,
}

/// The result of [`fit`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hessians {
    /// One per site.
    pub fits: Array1<Hessian>,
}

/// Fits the Hessian of every site, in time proportional to their number.
pub fn fit(sites: &Sites, params: &HessianParams) -> Hessians {
    let samples = Samples::new(sites, params.scale == Scale::Auto);
    let pyramid = Pyramid::new(sites.adjacency(), &samples.on_crease);
    let ladder = ladder::fit(&samples, sites.adjacency(), &pyramid);
    let (settings, unit) = (samples.settings(), samples.unit);
    drop(samples);
    let noisiness = noisiness::measure(&pyramid, &ladder);
    let (mut fits, widenings) =
        scales::blend(&pyramid, &ladder, &noisiness, params.scale, &settings, unit);
    if params.scale != Scale::Neighbours {
        let bearings = bearings::choose(&pyramid, &ladder, &noisiness);
        sheets::mark(sites.adjacency(), &bearings, &mut fits);
    }
    fits.par_iter_mut()
        .zip(widenings)
        .for_each(|(fit, widening)| fit.errors = fit.errors.map(|error| error * widening));
    Hessians { fits: fits.into() }
}

/// The median of a few thousand of `len` values, without those that are NaN.
fn usual(len: usize, value: impl Fn(usize) -> f32) -> Option<f32> {
    let mut values: Vec<f32> = (0..len)
        .step_by(len / 8192 + 1)
        .map(value)
        .filter(|value| !value.is_nan())
        .collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

impl Hessians {
    /// About the median of a quantity over the known fits.
    pub fn usual(&self, of: impl Fn(&Hessian) -> f32) -> Option<f32> {
        usual(self.fits.len(), |site| of(&self.fits[site]))
    }
}

impl Hessian {
    /// The correlation between the errors of the two principal curvatures. It is that of the
    /// second derivatives of white noise after any round blur.
    const CORRELATION: f32 = 1.0 / 3.0;

    /// The value of a site that has no fit.
    pub const UNKNOWN: Self = Self {
        curvatures: [f32::NAN; 2],
        errors: [f32::NAN; 2],
        normal: [f32::NAN; 3],
        direction: [f32::NAN; 3],
        scale: f32::NAN,
        setting: Setting::Curved,
    };

    pub fn is_known(&self) -> bool {
        !self.scale.is_nan()
    }

    pub fn is_on_crease(&self) -> bool {
        self.setting == Setting::Crease
    }

    /// The mean curvature H.
    pub fn mean(&self) -> f32 {
        0.5 * (self.curvatures[0] + self.curvatures[1])
    }

    /// The Gaussian curvature K.
    pub fn gaussian(&self) -> f32 {
        self.curvatures[0] * self.curvatures[1]
    }

    /// Koenderink's shape index: 1 on a sphere, 0.5 on a cylinder, 0 on a symmetric saddle and
    /// negative on their hollow forms.
    pub fn shape_index(&self) -> f32 {
        let [k1, k2] = self.curvatures;
        (k1 + k2).atan2(k1 - k2) * std::f32::consts::FRAC_2_PI
    }

    /// The standard error of H.
    pub fn mean_error(&self) -> f32 {
        self.covariance_of([0.5; 2], [0.5; 2]).sqrt()
    }

    /// The covariance matrix of H and K, to first order.
    pub fn covariance(&self) -> [[f32; 2]; 2] {
        let gradients = [[0.5; 2], [self.curvatures[1], self.curvatures[0]]];
        gradients.map(|a| gradients.map(|b| self.covariance_of(a, b)))
    }

    /// The covariance of two linear combinations of the principal curvatures.
    fn covariance_of(&self, a: [f32; 2], b: [f32; 2]) -> f32 {
        let [a, b] = [a, b].map(|c| [c[0] * self.errors[0], c[1] * self.errors[1]]);
        a[0] * b[0] + a[1] * b[1] + Self::CORRELATION * (a[0] * b[1] + a[1] * b[0])
    }

    /// The index of the principal curvature that is nearer to zero.
    pub fn minor(&self) -> usize {
        usize::from(self.mean() > 0.0)
    }
}
