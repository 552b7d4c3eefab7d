//! The incremental and decremental search of Schindler and Förstner, section 4.2.
//!
//! ```
//! use surfseg_features::{noise, normals};
//! use surfseg_mdl::paper::{PaperParams, search};
//!
//! let cube = surfseg_scenes::cube(6000).with_noise(surfseg_scenes::Noise::White, 0.005, 0);
//! let sites = surfseg_mesh::Sites::new(&cube.surface)?;
//! let (normals, params) = (normals::estimate(&sites, &Default::default()), PaperParams::default());
//! let start = surfseg_march::sample(&sites, &normals, &params.sampling)?;
//! let found = search(&sites, &normals, &noise::estimate(&sites), &start, &params)?;
//! assert_eq!(found.segments.len(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cost;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use surfseg_features::{noise::Noise, normals::Normals};
use surfseg_march::{MarchError, Partition, SampleParams, Sampler};
use surfseg_mesh::Sites;

use crate::{Segmentation, Trace, TraceStep};
use cost::Cost;

/// The search adds no more seeds than leave this many sites to each. Three points fit a plane
/// exactly, so smaller cells would meet criterion (4) without describing anything.
const SITES_PER_SEED: usize = 8;

/// Small inputs may have this many seeds all the same: the paper needed 63 for its cube.
const SEEDS_ALWAYS_ALLOWED: usize = 64;

/// The least σ that the cost assumes unless told, in spacings. Meshing smooths a scan's noise away,
/// and coded to what is left, a curved surface would crumble into segments of a dozen sites.
const LEAST_SIGMA: f64 = 0.15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaperParams {
    /// As given to [`surfseg_march::sample`]. With a number of `segments` there is no search.
    pub sampling: SampleParams,
    /// The standard deviation of a point, in the input's units; estimated if `None`.
    pub sigma: Option<f64>,
    /// T of criterion (4): how many times σ² the mean squared residual may be.
    pub residual_factor: f64,
    /// Once the criteria hold, sampling goes on to this many times the seeds.
    pub oversampling: f64,
    /// Removal stops when Φ is this share above its lowest value.
    pub tolerated_rise: f64,
}

impl Default for PaperParams {
    fn default() -> Self {
        Self {
            sampling: SampleParams::default(),
            sigma: None,
            residual_factor: 10.0,
            oversampling: 3.0,
            tolerated_rise: 0.1,
        }
    }
}

/// Adds seeds to `start` until the surface is over-segmented, then removes the smallest segments
/// while the description stays short. Every site gets a segment, and every segment is connected.
///
/// # Errors
/// Fails as [`Sampler::resume`] does.
pub fn search(
    sites: &Sites,
    normals: &Normals,
    noise: &Noise,
    start: &Partition,
    params: &PaperParams,
) -> Result<Segmentation, MarchError> {
    let sampler = Sampler::resume(sites, normals, &params.sampling, start)?;
    let sigma = params
        .sigma
        .unwrap_or(noise.sigma.max(LEAST_SIGMA * noise.spacing));
    let mut search = Search {
        sampler,
        cost: Cost::new(sites, start, sigma),
        trace: Trace::default(),
    };
    if !sites.is_empty() && sigma > 0.0 {
        search.record();
        if params.sampling.segments.is_none() {
            search.increment(
                params,
                (sites.len() / SITES_PER_SEED).max(SEEDS_ALWAYS_ALLOWED),
            );
            search.decrement(params);
        }
    }
    let partition = search.sampler.into_partition();
    let planes = Cost::new(sites, &partition, sigma).planes();
    let segmentation = Segmentation::new(
        sites,
        &partition.labels.to_vec(),
        &planes,
        params.sigma.unwrap_or(noise.sigma),
    );
    Ok(Segmentation {
        trace: Some(search.trace),
        ..segmentation
    })
}

struct Search<'a> {
    sampler: Sampler<'a>,
    cost: Cost<'a>,
    trace: Trace,
}

impl Search<'_> {
    fn increment(&mut self, params: &PaperParams, most_seeds: usize) {
        let mut wanted = usize::MAX;
        while self.cost.segments() < wanted {
            let Some(seed) = self
                .sampler
                .farthest()
                .filter(|_| self.cost.segments() < most_seeds)
            else {
                self.trace.bounded = true;
                return;
            };
            let (bits, residual) = (self.cost.bits(), self.cost.residual_bits());
            self.sampler.add(seed);
            self.follow();
            // Criterion (3) bounds the rise of Φ by the price of a segment: so Ω must have fallen.
            let past_the_minimum = self.cost.bits() > bits && self.cost.residual_bits() <= residual;
            let fits = self.cost.variance_factor() < params.residual_factor;
            if self.trace.criteria_met.is_none() && past_the_minimum && fits {
                self.trace.criteria_met = Some(self.cost.segments() as u32);
                wanted = (params.oversampling * self.cost.segments() as f64) as usize;
            }
        }
    }

    /// The paper stops at a sudden rise, which only a small polyhedron shows. Among thousands of
    /// segments no one removal matters that much, so the rise counts from the lowest Φ, and the
    /// seeds removed since then come back.
    fn decrement(&mut self, params: &PaperParams) {
        let (mut lowest, mut removed_since) = (self.cost.bits(), Vec::new());
        while self.cost.bits() <= (1.0 + params.tolerated_rise) * lowest
            && let Some(label) = self.cost.take_smallest()
        {
            if let Some(seed) = self.sampler.remove(label) {
                self.follow();
                removed_since.push(seed);
                if self.cost.bits() <= lowest {
                    lowest = self.cost.bits();
                    removed_since.clear();
                }
            }
        }
        removed_since
            .into_iter()
            .rev()
            .for_each(|seed| self.sampler.add(seed));
    }

    fn follow(&mut self) {
        self.cost
            .update(self.sampler.changes(), self.sampler.labels());
        self.record();
    }

    fn record(&mut self) {
        self.trace.steps.push(TraceStep {
            segments: self.cost.segments() as u32,
            cost: self.cost.bits(),
            residual_cost: self.cost.residual_bits(),
        });
    }
}
