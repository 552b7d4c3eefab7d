//! Fits patches of every size, by blurring their sums on the levels of the pyramid.

use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Vector};

use super::patch::Patch;
use super::pyramid::{Level, Pyramid};
use super::samples::Samples;
use super::sums::{NearSums, Sums};

/// The steps of blurring between the fits of level 1, each of which doubles their area.
const FIRST_STEPS: &[usize] = &[1, 2, 4, 8];
/// The same for later levels, whose steps count four times those of the level before.
const LATER_STEPS: &[usize] = &[0, 4, 8];
/// The nodes that one job takes.
const RUN: usize = 1024;

/// The fits of one size, one per node of a level.
pub(super) struct Rung {
    pub depth: usize,
    pub patches: Vec<Patch>,
}

/// The fits of every size, finest first. The first rung has the paper's, to direct neighbours.
pub(super) fn fit(samples: &Samples, adjacency: &Adjacency, pyramid: &Pyramid) -> Vec<Rung> {
    let sites = &pyramid.levels[0];
    let gather = |members: &[u32]| gather_rings(samples, adjacency, sites, members);
    let finest =
        sites.map(|site| Patch::fit(&gather(&[site as u32]).placed(&Vector::zeros()).means()));
    let mut ladder = vec![Rung {
        depth: 0,
        patches: finest,
    }];
    let mut sums = sites.map_cells(|members| {
        gather(members).placed(&(samples.positions[members[0] as usize] / samples.unit))
    });
    let mut spare = pyramid.levels[1].map(|_| Sums::default());
    for (depth, level) in pyramid.levels.iter().enumerate().skip(1) {
        spare.truncate(level.len());
        let shares = level.map(|node| 1.0 / level.ring(node).len() as f64);
        let mut narrower = Vec::new();
        let all_steps = if depth == 1 { FIRST_STEPS } else { LATER_STEPS };
        for &steps in all_steps {
            for _ in 0..steps {
                let runs = spare.par_chunks_mut(RUN).enumerate();
                runs.for_each(|(run, out)| share_out(level, &shares, &sums, run * RUN, out));
                std::mem::swap(&mut sums, &mut spare);
            }
            let wider = level.map(|node| Patch::fit(&sums[node].means()));
            narrower
                .par_iter_mut()
                .zip(&wider)
                .for_each(|(patch, wider)| Patch::extrapolate(patch, wider));
            let patches = std::mem::replace(&mut narrower, wider);
            if patches.len() == level.len() {
                ladder.push(Rung { depth, patches });
            }
        }
        sums = level.map_cells(|members| {
            let mut total = Sums::default();
            members
                .iter()
                .for_each(|&node| total.add(1.0, &sums[node as usize]));
            total
        });
    }
    ladder
}

/// Sums the rings of some sites, about the first of them.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn gather_rings(
    samples: &Samples<'_>,
    adjacency: &Adjacency,
    sites: &Level,
    members: &[u32],
) -> NearSums {
    let (first, shrink) = (samples.positions[members[0] as usize], 1.0 / samples.unit);
    let mut sums = NearSums::default();
    for &member in members {
        let ring = sites.ring(member as usize);
        // The curvature of a crease lies in the difference between its two sides.
        let others = if samples.on_crease[member as usize] {
            adjacency.neighbours(member)
        } else {
            &ring[1..]
        };
        for &other in ring[..1].iter().chain(others) {
            let (sample, links) = (
                &samples.samples[other as usize],
                sites.ring(other as usize).len(),
            );
            let on_border = sample.on_border || links <= adjacency.neighbours(other).len();
            let site = (samples.positions[other as usize] - first) * shrink;
            sums.add(1.0 / links as f32, sample, site.cast(), on_border);
        }
    }
    sums
}

/// Each node shares its sums out over its ring. Taking each ring's mean instead would weigh nodes
/// by their number of neighbours, and uneven weights keep noise from cancelling.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn share_out(level: &Level, shares: &[f64], sums: &[Sums], first: usize, out: &mut [Sums]) {
    for (out, node) in out.iter_mut().zip(first..) {
        let mut total = Sums::default();
        for &other in level.ring(node) {
            total.add(shares[other as usize], &sums[other as usize]);
        }
        *out = total;
    }
}
