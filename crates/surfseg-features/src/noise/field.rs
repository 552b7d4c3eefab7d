//! The noise pooled over supervoxels, and its refinement from residuals.

use nalgebra::{Vector2, Vector4};
use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Lists};

use super::NodeNoise;
use super::correlation::CellPlanes;
use crate::graph::{MIN_TASK_LEN, SampleGraph, diffuse, map_indices};
use crate::statistics::select_median;

/// Nodes in a typical supervoxel.
const CELL_NODE_COUNT: f64 = 10.0;
/// Correlation wider than about four supervoxels is the surface's own shape.
const MAX_VARIANCE_INFLATION: f64 = 40.0;
/// Unless neighbourhoods show more, the deviation within a supervoxel is at most this many spacings.
const MAX_SIGMA_SPACINGS: f64 = 0.25;
/// Likewise the total deviation. Only wrong merges and clutter reach it.
const MAX_TOTAL_SIGMA_SPACINGS: f64 = 0.4;
/// Where they show more, these multiples of their estimate are the bounds instead.
const MAX_PRIOR_RATIO: f64 = 1.5;
/// See [`MAX_PRIOR_RATIO`].
const MAX_TOTAL_PRIOR_RATIO: f64 = 2.0;

/// The least deviation, in spacings. It is higher at first, so that the facets of a noise-free curved
/// surface are large enough to start a shape from.
const MIN_SIGMA_SPACINGS: f64 = 0.01;
const INITIAL_MIN_SIGMA_SPACINGS: f64 = 0.02;
/// A fit to fewer nodes is about as wide as a ripple, and absorbs it.
const MIN_CORRELATED_FIT_COUNT: u32 = 100;
/// A fit to more nodes spans many ripples, so its residuals show them.
const MAX_CORRELATED_FIT_COUNT: u32 = 3000;
/// Pairs of supervoxels measure this inflation under white noise, and about half of any beyond it.
const CHANCE_PAIR_INFLATION: f64 = 1.75;
const PAIR_INFLATION_FACTOR: f64 = 2.0;
/// One supervoxel reports at most these multiples of the previous estimates, so that a badly
/// fitted one has little influence. The mean has one degree of freedom, and needs more room.
const MAX_VARIANCE_RATIO: f64 = 4.0;
const MAX_INFLATION_RATIO: f64 = 6.0;
/// From this deviation on, supervoxels lie at different heights in the noise.
const MIN_THICK_SIGMA_SPACINGS: f64 = 0.8;
/// Curvature alone does not make neighbourhoods this rough, so the deviation stays above this fraction of
/// their estimate.
const MIN_ROUGH_SIGMA_SPACINGS: f64 = 0.12;
const MIN_PRIOR_RATIO: f64 = 0.5;

/// The sampling and the noise of one supervoxel. Lengths are in the input's units.
#[derive(Clone, Copy, Debug)]
pub struct LocalNoise {
    /// The distance between neighbouring nodes.
    pub spacing: f64,
    /// Of the nodes about the mean residual of their supervoxel.
    pub variance: f64,
    /// The variance of that mean over the variance of a mean of independent samples.
    pub variance_inflation: f64,
    /// The same for the mean over the ring of supervoxels around. Supervoxels at different heights in thick
    /// noise inflate only their own means, while correlation inflates both.
    ring_inflation: f64,
    /// The quantisation step, or zero.
    pub step: f64,
    /// Whether the nodes fill a volume.
    pub is_volume: bool,
    /// The estimate from neighbourhoods alone. It bounds the others, so that a wrong fit cannot raise
    /// the noise without limit and thereby excuse the next wrong fit.
    prior_variance: f64,
}

impl LocalNoise {
    /// Returns the variance of a node about its surface: within its supervoxel, and with it.
    pub fn compute_total_variance(&self) -> f64 {
        let measured = self.variance * (1.0 + (self.variance_inflation - 1.0) / CELL_NODE_COUNT);
        measured.max(self.step * self.step / 12.0)
    }

    /// Returns the part of the variance inflation that is due to correlation.
    pub fn get_correlated_inflation(&self) -> f64 {
        match self.is_thick() {
            true => self.variance_inflation.min(self.ring_inflation),
            false => self.variance_inflation,
        }
    }

    fn is_thick(&self) -> bool {
        self.prior_variance > (MIN_THICK_SIGMA_SPACINGS * self.spacing).powi(2)
    }

    fn apply_bounds(&mut self, stated_sigma: Option<f64>, min_sigma_spacings: f64) {
        let compute_limit = |spacings: f64, prior_ratio: f64| {
            (spacings * self.spacing)
                .powi(2)
                .max(prior_ratio.powi(2) * self.prior_variance)
        };
        let (max_variance, max_total) = (
            compute_limit(MAX_SIGMA_SPACINGS, MAX_PRIOR_RATIO),
            compute_limit(MAX_TOTAL_SIGMA_SPACINGS, MAX_TOTAL_PRIOR_RATIO),
        );
        // A fit that follows the terraces of a depth camera leaves no residual, but the noise is still there.
        let is_rough = self.prior_variance > (MIN_ROUGH_SIGMA_SPACINGS * self.spacing).powi(2)
            && !self.is_thick();
        let min_variance = match is_rough {
            true => MIN_PRIOR_RATIO.powi(2) * self.prior_variance,
            false => (min_sigma_spacings * self.spacing).powi(2),
        };
        self.variance = match stated_sigma {
            Some(sigma) => sigma * sigma,
            None => self.variance.min(max_variance).max(min_variance),
        };
        let max_inflation = 1.0 + CELL_NODE_COUNT * (max_total / self.variance - 1.0);
        self.variance_inflation =
            (self.variance_inflation.min(max_inflation)).clamp(1.0, MAX_VARIANCE_INFLATION);
    }
}

/// The fitted surface that describes a supervoxel.
#[derive(Clone, Copy)]
pub struct CellFit {
    pub id: u32,
    /// The number of nodes that it was fitted to; zero if there is none.
    pub node_count: u32,
}

/// The noise of every supervoxel.
pub struct NoiseField {
    cells: Vec<LocalNoise>,
    planes: CellPlanes,
    members: Lists,
    adjacency: Adjacency,
    stated_sigma: Option<f64>,
}

impl NoiseField {
    /// Pools `node_noise` over supervoxels with the given `members` and `edges`. `stated_sigma`
    /// replaces the deviation within supervoxels; their correlation is still measured.
    pub fn new(
        graph: &SampleGraph,
        node_noise: &[NodeNoise],
        members: Lists,
        edges: impl Iterator<Item = (u32, u32)> + Clone,
        stated_sigma: Option<f64>,
    ) -> Self {
        /// Supervoxels grow from flat places, and medians of deviations are below their mean.
        const SELECTION_BIAS: f64 = 1.25;
        let adjacency = Adjacency::from_pairs(members.len(), edges);
        let get_nodes = |cell: u32| members.get(cell).iter().map(|&n| &node_noise[n as usize]);
        let filter_median = |values: Vec<f32>| filter_median(&adjacency, &values);
        let sigmas = compute_medians(members.len(), |cell, out| {
            out.extend(get_nodes(cell).map(|n| n.sigma.max(f32::MIN_POSITIVE)))
        });
        // Twice, to see past the supervoxels along a crease.
        let sigmas = filter_median(filter_median(sigmas));
        let spacings = compute_medians(members.len(), |cell, out| {
            out.extend(get_nodes(cell).map(|n| n.spacing))
        });
        let spacings = filter_median(spacings);

        let cells = map_indices(members.len(), |cell| {
            let variance = (SELECTION_BIAS * f64::from(sigmas[cell as usize])).powi(2);
            let volume_count = get_nodes(cell).filter(|node| node.is_volume).count();
            let mut noise = LocalNoise {
                spacing: spacings[cell as usize].into(),
                variance,
                variance_inflation: 1.0,
                ring_inflation: 1.0,
                step: get_nodes(cell).map(|n| n.step).fold(0.0, f32::max).into(),
                is_volume: 2 * volume_count > members.get(cell).len(),
                prior_variance: variance,
            };
            noise.apply_bounds(stated_sigma, INITIAL_MIN_SIGMA_SPACINGS);
            noise
        });
        Self {
            cells,
            planes: CellPlanes::fit(graph, &members),
            members,
            adjacency,
            stated_sigma,
        }
    }

    pub fn cells(&self) -> &[LocalNoise] {
        &self.cells
    }

    /// Returns the nodes of each supervoxel.
    pub fn members(&self) -> &Lists {
        &self.members
    }

    /// Measures the noise again. `fits` gives, per supervoxel, the fitted surface that describes it, and
    /// `compute_residual(node, id)` a node's residual from it, or `None` if the node lies on another.
    pub fn update(
        &mut self,
        fits: &[CellFit],
        compute_residual: impl Fn(u32, u32) -> Option<f64> + Sync,
    ) {
        let measure = |residuals: &mut Vec<f64>, cell: u32| {
            residuals.clear();
            residuals.extend(
                self.members
                    .get(cell)
                    .iter()
                    .filter_map(|&node| compute_residual(node, fits[cell as usize].id)),
            );
            let fit_count = fits[cell as usize].node_count;
            compute_statistics(&self.cells[cell as usize], residuals, fit_count)
        };
        let cells = (0..self.members.len() as u32).into_par_iter();
        let (statistics, sums): (Vec<_>, Vec<_>) =
            (cells.with_min_len(MIN_TASK_LEN).map_init(Vec::new, measure)).unzip();
        self.update_ring_inflations(fits, &sums);
        // Three passes pool a few hundred nodes. A supervoxel gives only one sample of its mean, so the
        // inflation needs more.
        let near = diffuse(&self.adjacency, statistics, 3);
        let far = diffuse(&self.adjacency, near.clone(), 2);
        let stated_sigma = self.stated_sigma;

        let cells = (&mut self.cells, near, far).into_par_iter();
        cells
            .with_min_len(MIN_TASK_LEN)
            .for_each(|(noise, near, far)| {
                noise.variance = blend(noise.variance.sqrt(), near[0], near[1]).powi(2);
                noise.variance_inflation = blend(noise.variance_inflation, far[2], far[3]);
                noise.apply_bounds(stated_sigma, MIN_SIGMA_SPACINGS);
            });
        self.raise_inflations_of_small_fits(fits);
    }

    /// `sums` holds the sum and the number of each supervoxel's residuals.
    fn update_ring_inflations(&mut self, fits: &[CellFit], sums: &[Vector2<f32>]) {
        if !self.cells.iter().any(LocalNoise::is_thick) {
            return;
        }
        let statistics = map_indices(fits.len(), |cell| {
            let (fit, noise) = (&fits[cell as usize], &self.cells[cell as usize]);
            let ring = self
                .adjacency
                .neighbours(cell)
                .iter()
                .filter(|&&other| fits[other as usize].id == fit.id);
            let [sum, count] = ring
                .fold(sums[cell as usize], |total, &other| {
                    total + sums[other as usize]
                })
                .into();
            let weight = 1.0 - 2.0 * count / fit.node_count as f32;
            let inflation = (sum * sum / count / noise.compute_total_variance() as f32)
                .min((MAX_INFLATION_RATIO * noise.ring_inflation) as f32);
            if count > 0.0 && weight > 0.0 {
                Vector2::new(inflation, 1.0) * weight
            } else {
                Vector2::zeros()
            }
        });
        for (noise, pooled) in self
            .cells
            .iter_mut()
            .zip(diffuse(&self.adjacency, statistics, 4))
        {
            noise.ring_inflation = blend(noise.ring_inflation, pooled[0], pooled[1]).max(1.0);
        }
    }

    /// Small fits absorb correlated noise, so their residuals do not show it, but pairs of supervoxels do.
    /// Between two fits that are large enough to show it, a departure is a step.
    fn raise_inflations_of_small_fits(&mut self, fits: &[CellFit]) {
        let stated_sigma = self.stated_sigma;
        let is_large = |cell: usize| fits[cell].node_count > MAX_CORRELATED_FIT_COUNT;
        let inflations = compute_medians(fits.len(), |cell, out| {
            let (own, noise) = (&fits[cell as usize], &self.cells[cell as usize]);
            if is_large(cell as usize) {
                // What pairs would measure, so that a large fit outvotes the step around a small one.
                out.push(
                    (CHANCE_PAIR_INFLATION + noise.variance_inflation / PAIR_INFLATION_FACTOR)
                        as f32,
                );
                return;
            }
            let is_comparable = |other: u32| {
                let other = &fits[other as usize];
                other.id == own.id
                    || other.node_count.min(own.node_count) < MIN_CORRELATED_FIT_COUNT
            };
            (self.planes).collect_inflations(
                &self.adjacency,
                cell,
                noise.variance.sqrt(),
                is_comparable,
                out,
            );
        });
        let filter = |values: &[f32]| filter_median(&self.adjacency, values);
        let inflations = filter(&filter(&inflations));
        for (cell, noise) in self
            .cells
            .iter_mut()
            .enumerate()
            .filter(|entry| !is_large(entry.0))
        {
            let inflation =
                PAIR_INFLATION_FACTOR * (f64::from(inflations[cell]) - CHANCE_PAIR_INFLATION);
            noise.variance_inflation = noise.variance_inflation.max(inflation);
            noise.apply_bounds(stated_sigma, MIN_SIGMA_SPACINGS);
        }
    }
}

/// Returns the weighted mean of the observations in `sum` and of the `previous` estimate.
fn blend(previous: f64, sum: f32, weight: f32) -> f64 {
    /// The previous estimate counts as this many observations, for supervoxels that have no other.
    const PRIOR_WEIGHT: f64 = 0.02;
    (f64::from(sum) + PRIOR_WEIGHT * previous) / (f64::from(weight) + PRIOR_WEIGHT)
}

/// Returns a weighted sum and its weight for the deviation, then for the variance inflation; and the sum and
/// the number of the inlying `residuals`.
fn compute_statistics(
    noise: &LocalNoise,
    residuals: &[f64],
    fit_count: u32,
) -> (Vector4<f32>, Vector2<f32>) {
    /// A residual of more standard deviations is an outlier.
    const MAX_DEVIATIONS: f64 = 4.0;
    let max_residual = MAX_DEVIATIONS * noise.compute_total_variance().sqrt();
    let (mut count, mut sum, mut squared_sum) = (0.0, 0.0, 0.0);
    for residual in residuals.iter().filter(|r| r.abs() < max_residual) {
        count += 1.0;
        sum += residual;
        squared_sum += residual * residual;
    }
    // A fit to two supervoxels or fewer has absorbed their noise.
    let weight = 1.0 - 2.0 * count / f64::from(fit_count);
    if count < 3.0 || weight <= 0.0 {
        return Default::default();
    }
    let (freedom, mean_square) = (count - 1.0, sum * sum / count);
    let variance =
        ((squared_sum - mean_square) / freedom).clamp(0.0, MAX_VARIANCE_RATIO * noise.variance);
    // The mean of a sample deviation is below the true one by this factor.
    let sigma = variance.sqrt() / (1.0 - 0.25 / freedom);
    let inflation =
        (mean_square / noise.variance).min(MAX_INFLATION_RATIO * noise.variance_inflation);
    (
        (Vector4::new(sigma * freedom, freedom, inflation, 1.0) * weight).cast(),
        Vector2::new(sum, count).cast(),
    )
}

/// Returns, for each of `count` cells, the median of what `collect(cell, buffer)` appends.
fn compute_medians(count: usize, collect: impl Fn(u32, &mut Vec<f32>) + Sync) -> Vec<f32> {
    let compute_median = |buffer: &mut Vec<f32>, cell: u32| {
        buffer.clear();
        collect(cell, buffer);
        select_median(buffer)
    };
    let cells = (0..count as u32)
        .into_par_iter()
        .with_min_len(MIN_TASK_LEN / 4);
    cells.map_init(Vec::new, compute_median).collect()
}

/// Returns the median of the positive `values` over the one-ring of each cell that has one.
fn filter_median(adjacency: &Adjacency, values: &[f32]) -> Vec<f32> {
    compute_medians(values.len(), |cell, buffer| {
        if values[cell as usize] > 0.0 {
            let ring = std::iter::once(&cell).chain(adjacency.neighbours(cell));
            buffer.extend(
                ring.map(|&other| values[other as usize])
                    .filter(|&value| value > 0.0),
            );
        }
    })
}
