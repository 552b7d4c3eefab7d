//! Fits shapes to a weighted sample of nodes, and chooses the kind with the lowest energy.

use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Sample, Shape};

use crate::energy::Energy;

/// A closed-form start needs far fewer samples than a choice does.
const START_SAMPLE_COUNT: usize = 48;
/// Refinement seldom lowers the residual of a start by more than this factor.
const MAX_REFINEMENT_FACTOR: f64 = 30.0;

/// Nodes that each stand for several.
#[derive(Clone, Default)]
pub struct WeightedSample {
    /// Weighted in nats per squared distance.
    pub samples: Vec<Sample>,
    /// Per sample, the most that its distance can cost.
    pub outlier_costs: Vec<f64>,
    /// What a parameter gains by fitting itself to the sample instead of to all nodes.
    pub overfit_per_parameter: f64,
    /// The part of a model's cost that these nodes bear. A region that may still grow bears less than all.
    pub model_cost_fraction: f64,
}

impl WeightedSample {
    pub fn compute_cost(&self, shape: &Shape) -> f64 {
        let compute = |(sample, outlier_cost): (&Sample, &f64)| {
            (sample.weight * shape.distance(&sample.position).powi(2)).min(*outlier_cost)
        };
        self.samples
            .iter()
            .zip(&self.outlier_costs)
            .map(compute)
            .sum()
    }

    /// Returns the data and model cost of `shape`, which was fitted to this sample.
    pub fn compute_fitted_cost(&self, energy: &Energy, shape: &Shape) -> f64 {
        self.compute_cost(shape) + self.compute_model_cost(energy, shape.kind())
    }

    pub fn compute_model_cost(&self, energy: &Energy, kind: Kind) -> f64 {
        self.model_cost_fraction * energy.get_model_cost(kind)
            + self.overfit_per_parameter * kind.parameter_count() as f64
    }

    /// Interleaves two samples, so that any prefix covers both.
    pub fn join(&self, other: &Self) -> Self {
        let count = self.samples.len().max(other.samples.len());
        let entries = (0..count).flat_map(|index| {
            [self, other].map(|part| part.samples.get(index).zip(part.outlier_costs.get(index)))
        });
        let (samples, outlier_costs) = entries.flatten().map(|(a, b)| (*a, *b)).unzip();
        Self {
            samples,
            outlier_costs,
            model_cost_fraction: self.model_cost_fraction,
            overfit_per_parameter: self.overfit_per_parameter.max(other.overfit_per_parameter),
        }
    }

    pub fn collect_inliers(&self, shape: &Shape) -> Vec<Sample> {
        let is_inlier = |(sample, outlier_cost): &(&Sample, &f64)| {
            sample.weight * shape.distance(&sample.position).powi(2) < **outlier_cost
        };
        let inliers = self
            .samples
            .iter()
            .zip(&self.outlier_costs)
            .filter(is_inlier);
        inliers.map(|(sample, _)| *sample).collect()
    }

    /// Refines a shape that is nearly right, on the samples that are not its outliers.
    pub fn refine_on_inliers(&self, shape: &Shape) -> Shape {
        let inliers = self.collect_inliers(shape);
        match inliers.len() > shape.kind().parameter_count() {
            true => shape.refine(&inliers, 2).shape,
            false => *shape,
        }
    }

    /// Refines a shape that may be far off: on all samples, then without its outliers.
    pub fn refine(&self, start: &Shape) -> Shape {
        let fit = start.refine(&self.samples, 5);
        match self.compute_cost(&fit.shape) < 0.99 * fit.residual {
            true => self.refine_on_inliers(&fit.shape),
            false => fit.shape,
        }
    }
}

/// The curved shapes that may describe a sample.
pub struct ShapeChoice<'a> {
    pub energy: &'a Energy<'a>,
    pub kinds: &'a [Kind],
    /// Earlier fits, to start from.
    pub known_shapes: &'a [Shape],
    /// A neighbour's axis. Chamfers, fillets and grooves nearly always share one.
    pub axis: Option<(Vector, Vector)>,
}

impl ShapeChoice<'_> {
    /// Returns the shape with the lowest fitted cost, if that is below `max_cost`.
    pub fn find_best(&self, sample: &WeightedSample, mut max_cost: f64) -> Option<(Shape, f64)> {
        let mut best = None;
        for &kind in self.kinds {
            let max_data_cost = max_cost - sample.compute_model_cost(self.energy, kind);
            if sample.samples.len() < 2 * kind.parameter_count() || max_data_cost <= 0.0 {
                continue;
            }
            let Some((start, residual)) = self.find_start(kind, &sample.samples) else {
                continue;
            };
            if residual < MAX_REFINEMENT_FACTOR * max_data_cost {
                let shape = sample.refine(&start);
                let cost = sample.compute_fitted_cost(self.energy, &shape);
                if cost < max_cost {
                    (best, max_cost) = (Some((shape, cost)), cost);
                }
            }
        }
        best
    }

    fn find_start(&self, kind: Kind, samples: &[Sample]) -> Option<(Shape, f64)> {
        let prefix = &samples[..samples.len().min(START_SAMPLE_COUNT)];
        (self.known_shapes.iter().copied())
            .filter(|shape| shape.kind() == kind)
            .chain(kind.start(prefix))
            .chain(self.axis.and_then(|axis| kind.start_about(prefix, axis)))
            .map(|shape| (shape, shape.residual(samples)))
            .filter(|(_, residual)| residual.is_finite())
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
