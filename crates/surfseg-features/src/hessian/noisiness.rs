//! How much the fit of each size differs from the next, and how much of that is noise.
//!
//! Differences are measured as the power of the white noise that would cause them. That power is
//! the same at every size for white noise. Correlated noise gains power with size, but ever less.
//! Roughness gains it steadily, and smooth shape very fast.

use super::ladder::Rung;
use super::pyramid::Pyramid;
use super::usual;

/// The power that white noise shows on later rungs over that on the first, measured on planes.
const WHITE_GROWTH: f32 = 7.0;
/// The most that noise gains at the second rung: that of ripples a few samples wide.
const MOST_GROWTH: f32 = 8.0;
/// The exponent that turns one rung's growth into the most that ripples may have at the next.
const SLOWING: f32 = 0.5;
/// The most that roughness gains per rung, a little less than a Brownian surface does.
const ROUGH_GROWTH: f32 = 2.5;
/// Growth beyond this is that of smooth shape. From the rung before, nothing counts as roughness.
const SHAPE_GROWTH: f32 = 7.0;
/// Up to this rung, all that does not go on to grow as shape does is taken for the scanner's.
const RIPPLE_RUNGS: usize = 2;
/// The noise power of the `f32` rounding of normals, in units of the spacing.
const LEAST_POWER: f32 = 1e-12;
/// The level whose rings the noise is averaged over: some hundreds of sites.
const NOISE_LEVEL: usize = 3;

/// The noise varies from place to place as the finest differences do. How it grows with size is a
/// property of the scanner, and is taken from the whole scan.
pub(super) struct Noisiness {
    /// For each rung and node, the power of the difference from the next rung; NaN if there is none.
    pub differences: Vec<Vec<f32>>,
    /// For each level and node, the power of the noise on the first rung.
    local: Vec<Vec<[f32; 1]>>,
    /// For each rung, the power of the noise over that on the first.
    gains: Vec<f32>,
    /// For each rung, how much more power than white noise the noise has gained by the next.
    pub growths: Vec<f32>,
}

impl Noisiness {
    /// The power of the difference that noise alone gives at a node of a rung.
    #[inline]
    pub fn power(&self, step: usize, rung: &Rung, node: usize) -> f32 {
        self.gains[step] * self.local[rung.depth][node][0]
    }
}

pub(super) fn measure(pyramid: &Pyramid, ladder: &[Rung]) -> Noisiness {
    let steps = 0..ladder.len();
    let differences: Vec<_> = steps
        .map(|step| differences(pyramid, &ladder[step], ladder.get(step + 1)))
        .collect();
    let local = local_noise(pyramid, &differences[0]);
    let measured = |step: usize| {
        let (powers, local) = (differences.get(step)?, &local[ladder[step].depth]);
        usual(powers.len(), |node| powers[node] / local[node][0])
    };
    let measured: Vec<f32> = (0..ladder.len() + 2)
        .map(|step| measured(step).unwrap_or(0.0))
        .collect();

    let (mut gains, mut growths) = (vec![1.0], Vec::new());
    let (mut gain, mut most_growth, mut is_rough) = (WHITE_GROWTH, MOST_GROWTH, true);
    for step in 1..ladder.len() {
        let is_slow = |step: usize| measured[step + 1] < SHAPE_GROWTH * measured[step];
        is_rough &= is_slow(step);
        let most = match is_rough {
            true if step <= RIPPLE_RUNGS && is_slow(step + 1) => f32::INFINITY,
            true => most_growth.max(ROUGH_GROWTH),
            false => most_growth,
        };
        let growth = (measured[step] / gain).clamp(1.0, most);
        gain *= growth;
        most_growth = growth.min(MOST_GROWTH).powf(SLOWING);
        gains.push(gain);
        growths.push(growth);
    }
    growths.push(1.0);
    Noisiness {
        differences,
        local,
        gains,
        growths,
    }
}

fn differences(pyramid: &Pyramid, rung: &Rung, next: Option<&Rung>) -> Vec<f32> {
    let level = &pyramid.levels[rung.depth];
    let Some(next) = next else {
        return vec![f32::NAN; level.len()];
    };
    let coarse = (next.depth > rung.depth)
        .then(|| pyramid.levels[next.depth].map(|cell| next.patches[cell].in_space()));
    level.map(|node| {
        let patch = &rung.patches[node];
        let wider = match &coarse {
            Some(coarse) => level.refined(node, coarse),
            None => next.patches[node].in_space(),
        };
        if patch.is_fitted() && wider[7] > 0.0 && level.ring(node).len() > 1 {
            patch
                .power_of(patch.difference_from(&wider))
                .max(LEAST_POWER)
        } else {
            f32::NAN
        }
    })
}

/// The geometric mean of the sites' powers around each node of each level. Unlike the plain mean, it
/// is little moved by the few large differences that shape makes.
fn local_noise(pyramid: &Pyramid, powers: &[f32]) -> Vec<Vec<[f32; 1]>> {
    let levels = &pyramid.levels;
    let usual = usual(powers.len(), |site| powers[site])
        .unwrap_or(LEAST_POWER)
        .ln();
    let top = NOISE_LEVEL.min(levels.len() - 1);
    // A site with nothing to tell casts a light vote for the scan's usual noise.
    let mut sums = levels[0].cell_sums(|site| match powers[site] {
        power if power.is_nan() => [0.1 * usual, 0.1],
        power => [power.ln(), 1.0],
    });
    let mut fields = vec![Vec::new(); levels.len()];
    for (depth, level) in levels.iter().enumerate().skip(1) {
        if depth >= top {
            fields[depth] = level.map(|node| {
                let [logs, count] = level.blurred(node, &sums);
                [(logs / count).exp()]
            });
        }
        sums = level.cell_sums(|node| sums[node]);
    }
    for depth in (0..top).rev() {
        fields[depth] = levels[depth].map(|node| levels[depth].refined(node, &fields[depth + 1]));
    }
    fields
}
