//! Normals that are blurred just enough to tell a plane or a cylinder from its surroundings.

use nalgebra::Vector3;
use rayon::prelude::*;

use super::ladder::Rung;
use super::noisiness::Noisiness;
use super::pyramid::Pyramid;
use super::usual;

/// The noise of normals, in radians, at which they are sharp enough to place a border.
const SHARP: f32 = 0.025;
/// No surface is held to less than this, in radians.
const LEAST_ANGLE: f32 = 0.004;
/// Nor to more, or a rough free form would pass for a sheet.
const MOST_ANGLE: f32 = 0.05;
/// Nor to more than this multiple of the usual variance: beyond it, shape was taken for noise.
const MOST_UNEVEN: f32 = 16.0;
/// The variance of a normal over that of `Patch::wobble_under`, calibrated on noisy planes.
const VARIANCE_FACTOR: f32 = 0.25;
/// The same on the first rung.
const VARIANCE_FACTOR_AT_SITES: f32 = 0.65;
/// The waves that tilt a normal are those of its own rung and of a few wider ones.
const RUNGS_FELT: usize = 5;

/// A wider rung must lower the variance by this factor to be worth its blur. On white noise all do.
const WIDENING_GAIN: f32 = 3.5;

/// A unit normal at a site.
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    pub normal: Vector3<f32>,
    /// One over the variance of each of its two angles.
    pub precision: f32,
}

pub(super) struct Bearings {
    /// One per site; NaN where there is no normal.
    pub at: Vec<Bearing>,
    /// About how many sites each is averaged over.
    pub blur: usize,
}

/// The normals of the finest rung on which they are sharp, or as sharp as blurring makes them.
pub(super) fn choose(pyramid: &Pyramid, ladder: &[Rung], noisiness: &Noisiness) -> Bearings {
    let wobble = |step: usize, node: usize| {
        let rung = &ladder[step];
        rung.patches[node].wobble_under(noisiness.power(step, rung, node))
    };
    let usual_wobble =
        |step: usize| usual(ladder[step].patches.len(), |node| wobble(step, node)).unwrap_or(0.0);
    let wobbles: Vec<f32> = (0..ladder.len()).map(usual_wobble).collect();
    let variance = |step: usize| {
        let factor = if step == 0 {
            VARIANCE_FACTOR_AT_SITES
        } else {
            VARIANCE_FACTOR
        };
        factor
            * noisiness.growths[step].sqrt()
            * wobbles[step..].iter().take(RUNGS_FELT).sum::<f32>()
    };

    let should_widen = |step: usize| {
        let (own, wider) = (variance(step), variance(step + 1));
        own > SHARP * SHARP && wider > 0.0 && WIDENING_GAIN * wider < own
    };
    let step = (0..ladder.len() - 1)
        .take_while(|&step| should_widen(step))
        .count();
    let (rung, factor) = (&ladder[step], variance(step) / wobbles[step]);

    let mut field = pyramid.levels[rung.depth].map(|node| {
        let normal = rung.patches[node].normal;
        [
            normal.x,
            normal.y,
            normal.z,
            (factor * wobble(step, node)).max(0.0),
        ]
    });
    for level in pyramid.levels[..rung.depth].iter().rev() {
        field = level.map(|node| level.refined(node, &field));
    }
    let most_variance = (MOST_UNEVEN * variance(step)).min(MOST_ANGLE * MOST_ANGLE);
    let bearing = |[x, y, z, variance]: [f32; 4]| Bearing {
        normal: Vector3::new(x, y, z).normalize(),
        precision: 1.0 / (variance.min(most_variance) + LEAST_ANGLE * LEAST_ANGLE),
    };
    let radius = usual(rung.patches.len(), |node| rung.patches[node].radius()).unwrap_or(1.0);
    Bearings {
        at: field.into_par_iter().map(bearing).collect(),
        blur: (std::f32::consts::PI * radius * radius) as usize,
    }
}
