//! Blends the fits of all sizes place by place.
//!
//! Going from coarse to fine, a fit replaces the coarser answer where it differs from the next
//! coarser fit by more than noise explains (Lepski's rule).

use nalgebra::Vector3;
use rayon::prelude::*;

use super::ladder::Rung;
use super::noisiness::Noisiness;
use super::pyramid::{Level, Pyramid};
use super::tensor::Frame;
use super::{Hessian, Scale, Setting};

/// The power of the differences, over the noise's, at which a size starts to count.
const SIGNIFICANT: f32 = 3.0;
/// The same on the first rung, whose few samples vary more.
const SIGNIFICANT_AT_SITES: f32 = 6.0;
/// A size counts fully at this multiple of that.
const RAMP: f32 = 4.0;
/// The cap on that ratio, so that one strong feature does not claim all its surroundings.
const MOST_EVIDENCE: f32 = 40.0;
/// Standard errors over those of `Patch::error_under`, calibrated on noisy planes: for the first
/// rungs, and then for all others.
const ERROR_FACTORS: [f32; 6] = [0.75, 0.56, 0.62, 0.7, 0.8, 0.87];
/// Where a fit differs from the next, blur has biased it too. This is the squared bias in squared
/// standard errors, per unit of evidence, calibrated on tori and damped cosines.
const BIAS: f32 = 1.0;
/// A fit that leaves the turn of the normal across its own radius open by this many radians, and
/// is itself no more than its error, says nothing.
const MOST_DOUBT: f32 = 0.5;

/// All that is averaged together: a Hessian in space, and then these.
type Answer = [f32; 20];
const RADIUS: usize = 6;
/// Below 1 where some of the averaged nodes have no fit.
const WEIGHT: usize = 7;
const ERROR: usize = 8;
const NORMAL: usize = 14;
/// The evidence for the last rung that was mixed in.
const EVIDENCE: usize = 17;
/// The lesser standard error times the radius.
const DOUBT: usize = 18;
/// The evidence beyond what noise gives.
const BIASED: usize = 19;

/// The fits with the errors that noise gives them, and the factors by which bias widens those.
pub(super) fn blend(
    pyramid: &Pyramid,
    ladder: &[Rung],
    noisiness: &Noisiness,
    scale: Scale,
    settings: &[Option<Setting>],
    unit: f64,
) -> (Vec<Hessian>, Vec<f32>) {
    let blender = |step: usize| {
        Blender::new(
            &pyramid.levels[ladder[step].depth],
            &ladder[step],
            step,
            noisiness,
            scale,
            unit,
        )
    };
    let mut depth = pyramid.levels.len() - 1;
    let mut answers = vec![[0.0; 20]; pyramid.levels[depth].len()];
    for (step, rung) in ladder.iter().enumerate().skip(1).rev() {
        if rung.depth < depth {
            depth = rung.depth;
            let level = &pyramid.levels[depth];
            answers = level.map(|node| level.refined(node, &answers));
        }
        let blender = blender(step);
        answers
            .par_iter_mut()
            .enumerate()
            .for_each(|(node, answer)| blender.mix(node, answer));
    }
    let (sites, blender) = (&pyramid.levels[0], blender(0));
    (0..sites.len())
        .into_par_iter()
        .map(|site| {
            let mut answer = sites.refined(site, &answers);
            blender.mix(site, &mut answer);
            let setting = settings[site].filter(|_| ladder[0].patches[site].is_fitted());
            let fit = setting.and_then(|setting| principal(&answer, setting, unit));
            (
                fit.unwrap_or(Hessian::UNKNOWN),
                (1.0 + BIAS * answer[BIASED]).sqrt(),
            )
        })
        .unzip()
}

/// Mixes one rung into the answers of the coarser ones.
struct Blender<'a> {
    rung: &'a Rung,
    step: usize,
    noisiness: &'a Noisiness,
    /// In spacings.
    scale: Scale,
    /// For an automatic scale, the mean ratio of difference to noise around each node.
    evidence: Vec<[f32; 1]>,
}

impl<'a> Blender<'a> {
    fn new(
        level: &Level,
        rung: &'a Rung,
        step: usize,
        noisiness: &'a Noisiness,
        scale: Scale,
        unit: f64,
    ) -> Self {
        let ratio = |node: usize| match noisiness.differences[step][node] {
            power if power.is_nan() => [0.0],
            power => [(power / noisiness.power(step, rung, node)).min(MOST_EVIDENCE)],
        };
        let blurs = if step == 0 { 2 } else { 3 };
        let (scale, evidence) = match scale {
            Scale::Auto => (
                scale,
                (0..blurs).fold(level.map(ratio), |field, _| level.blur(&field)),
            ),
            Scale::Fixed(radius) => (Scale::Fixed(radius / unit), Vec::new()),
            Scale::Neighbours => (scale, Vec::new()),
        };
        Self {
            rung,
            step,
            noisiness,
            scale,
            evidence,
        }
    }

    #[inline]
    fn mix(&self, node: usize, answer: &mut Answer) {
        let patch = &self.rung.patches[node];
        let least = if self.step == 0 {
            SIGNIFICANT_AT_SITES
        } else {
            SIGNIFICANT
        };
        let evidence = self
            .evidence
            .get(node)
            .map_or(0.0, |ratio| ratio[0] / least);
        let wanted = match self.scale {
            _ if answer[WEIGHT] == 0.0 => 1.0,
            // A feature shows at several sizes, and a spike of the noise at the finest only.
            Scale::Auto => (evidence.min(answer[EVIDENCE]) - 1.0) / (RAMP - 1.0),
            Scale::Fixed(radius) => {
                let (own, wide) = (patch.radius(), answer[RADIUS] / answer[WEIGHT]);
                (wide - radius as f32) / (wide - own).max(1e-3 * own)
            }
            Scale::Neighbours => 1.0,
        };
        answer[EVIDENCE] = evidence;
        let keep = 1.0 - wanted.clamp(0.0, 1.0);
        let share = 1.0 - keep * answer[WEIGHT];
        if !patch.is_fitted() || share < 1e-4 {
            return;
        }
        // A wide fit feels longer waves than a difference does, so correlated noise counts for more.
        let growth = self.noisiness.growths[self.step];
        let growth = if self.step == 0 {
            growth.sqrt()
        } else {
            growth
        };
        let power = self.noisiness.power(self.step, self.rung, node) * growth;
        let error = patch
            .error_under(power)
            .scaled(ERROR_FACTORS[self.step.min(ERROR_FACTORS.len() - 1)]);
        let mut own = [0.0; 20];
        own[EVIDENCE] = evidence;
        own[BIASED] = (evidence - 1.0).max(0.0);
        own[DOUBT] = patch.radius() * error.eigen().0[1];
        own[..ERROR].copy_from_slice(&patch.in_space());
        own[ERROR..NORMAL].copy_from_slice(&Frame::across(&patch.normal).embed(error));
        own[NORMAL..NORMAL + 3].copy_from_slice(patch.normal.as_slice());
        for (value, own) in answer.iter_mut().zip(own) {
            *value = keep * *value + share * own;
        }
    }
}

#[inline]
fn principal(answer: &Answer, setting: Setting, unit: f64) -> Option<Hessian> {
    let normal =
        Vector3::new(answer[NORMAL], answer[NORMAL + 1], answer[NORMAL + 2]).try_normalize(1e-6)?;
    let frame = Frame::across(&normal);
    let ([k1, k2], [u, v]) = frame.project(answer).eigen();
    let error = frame.project(&answer[ERROR..]);
    let errors = [error.form([u, v], [u, v]), error.form([-v, u], [-v, u])];
    let says_nothing = answer[DOUBT] > MOST_DOUBT && k1.max(-k2) < 2.0 * errors[0].min(errors[1]);
    let (unit, shrink) = (unit as f32, (1.0 / unit) as f32);
    (!says_nothing && (k1 + errors[0]).is_finite()).then(|| Hessian {
        curvatures: [k1 * shrink, k2 * shrink],
        errors: [errors[0] * shrink, errors[1] * shrink],
        normal: normal.into(),
        direction: (frame.u * u + frame.v * v).into(),
        scale: answer[RADIUS] * unit,
        setting,
    })
}
