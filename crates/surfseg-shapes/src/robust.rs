//! M-estimation of a shape with Tukey's biweight, by iteratively reweighted least squares.

use std::ops::{AddAssign, Range};

use rayon::prelude::*;

use crate::{
    Covariance, Kind, Measurement, Parameters, Plane, Revolution, Sample, Shape, Vector,
    refine::{LEAST_DAMPING, Linearised, NormalEquations, in_all_parameters},
    select_median_magnitude,
};

#[cfg(test)]
mod tests;

/// Points per parallel job. It is fixed, so that sums do not depend on the thread count.
const CHUNK_SIZE: usize = 4096;

/// The residual, in robust scales, at which the weight reaches zero. It gives 95 % efficiency
/// under Gaussian noise.
const BIWEIGHT_CUTOFF: f64 = 4.685;

/// The standard deviation of a Gaussian over its median absolute value.
const SIGMA_PER_MEDIAN: f64 = 1.4826;

/// The lower bound of a point's standard deviation, relative to the size of the coordinates. It
/// keeps the rounding errors of exact data from being treated as residuals.
const MIN_RELATIVE_SIGMA: f64 = 1e-12;

const MAX_STEP_COUNT: usize = 30;

/// The fit has converged when the next step is below this many standard errors, and its RMS
/// displacement is below [`CONVERGED_DISPLACEMENT`] robust scales.
const CONVERGED_STANDARD_ERRORS: f64 = 0.3;
const CONVERGED_DISPLACEMENT: f64 = 0.003;

/// A step with an RMS displacement below this many robust scales leaves the scale unchanged.
const RESCALE_DISPLACEMENT: f64 = 0.01;

/// The upper bound of the over-relaxation. Below 2, a step still lowers the quadratic majoriser.
const MAX_STEP_FACTOR: f64 = 1.5;

/// A subset of an array of points, with the noise of each.
#[derive(Clone, Copy, Debug)]
pub struct NoisyPoints<'a> {
    pub positions: &'a [Vector],
    /// The subset, as indices into `positions`.
    pub indices: &'a [u32],
    /// One finite, non-negative standard deviation per entry of `indices`.
    pub sigmas: &'a [f32],
}

impl Shape {
    /// Fits a plane or a surface of revolution to `points`, starting from `self` and keeping its
    /// kind and sides. A free-form patch is returned unchanged.
    ///
    /// Residuals are divided by `points.sigmas`. Their robust scale is the normalised median
    /// absolute value, and at least 1. Form error therefore raises the scale and is averaged,
    /// while points beyond 4.685 scales have no influence. The covariance is Huber's for an
    /// M-estimator, and assumes independent residuals.
    pub fn fit_robustly(&self, points: NoisyPoints<'_>) -> Measurement {
        if points.indices.is_empty() || self.kind() == Kind::FreeForm {
            return Measurement::without_parameters(*self);
        }
        let problem = Problem::new(points);
        let Some(start) = self.to_revolution(&problem.centroid) else {
            return Measurement::without_parameters(*self);
        };
        let (surface, sums) = problem.minimize_loss(start);
        let sigma = sums.estimate_sigma(points.indices.len(), self.kind().parameter_count());
        let error_vectors =
            Linearised::from_equations(self.kind(), &sums.equations).compute_error_vectors(sigma);
        let positions = (points.indices.iter()).map(|&index| points.positions[index as usize]);
        Measurement {
            shape: to_shape(&surface),
            parameters: Parameters::from_surface(
                &surface,
                &problem.centroid,
                positions,
                &error_vectors,
            ),
            covariance: Covariance::from_error_vectors(&surface, &error_vectors),
        }
    }
}

fn to_shape(surface: &Revolution) -> Shape {
    match surface.kind {
        Kind::Plane => Shape::Plane(Plane::through(&surface.origin, surface.direction(2))),
        _ => Shape::Revolution(*surface),
    }
}

/// A non-empty set of points to fit.
struct Problem<'a> {
    points: NoisyPoints<'a>,
    centroid: Vector,
    min_sigma: f64,
}

/// The sums over the points at one surface and one scale.
struct WeightedSums {
    equations: NormalEquations<7>,
    /// The biweight loss, which equals the squared standardised residual near zero.
    loss: f64,
    weight: f64,
    /// Of ψ², where the influence ψ is the weight times the standardised residual.
    squared_influence: f64,
    /// Of the derivative of ψ.
    influence_slope: f64,
}

impl<'a> Problem<'a> {
    fn new(points: NoisyPoints<'a>) -> Self {
        let sum_chunk = |range: Range<usize>| {
            let positions = points.indices[range].iter();
            let positions = positions.map(|&index| points.positions[index as usize]);
            positions.fold((Vector::zeros(), 0.0), |(sum, squares), position| {
                (sum + position, squares + position.norm_squared())
            })
        };
        let count = points.indices.len();
        let (sum, squares) = map_chunks(count, sum_chunk)
            .fold((Vector::zeros(), 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let coordinate_size = (squares / count as f64).sqrt();
        Self {
            points,
            centroid: sum / count as f64,
            min_sigma: (MIN_RELATIVE_SIGMA * coordinate_size).max(f32::MIN_POSITIVE.into()),
        }
    }

    /// Yields the position and the inverse standard deviation of the points in `range`.
    #[inline]
    fn iterate_points(&self, range: Range<usize>) -> impl Iterator<Item = (Vector, f64)> {
        let (indices, sigmas) = (
            &self.points.indices[range.clone()],
            &self.points.sigmas[range],
        );
        indices.iter().zip(sigmas).map(|(&index, &sigma)| {
            let inverse_sigma = f64::from(sigma).max(self.min_sigma).recip();
            (self.points.positions[index as usize], inverse_sigma)
        })
    }

    /// Runs Levenberg-Marquardt steps from `surface`, and returns the result with its sums.
    fn minimize_loss(&self, mut surface: Revolution) -> (Revolution, WeightedSums) {
        let mut scale = self.estimate_scale(&surface);
        let mut sums = self.accumulate_sums(&surface, scale);
        if self.points.indices.len() <= surface.kind.parameter_count() {
            return (surface, sums);
        }
        let mut damping = 1e-6;
        for _ in 0..MAX_STEP_COUNT {
            let system = Linearised::from_equations(surface.kind, &sums.equations);
            let Some(solution) = system.solve(damping) else {
                break;
            };
            let standard_errors = solution.dot(&system.scaled.right).max(0.0).sqrt() / scale;
            let displacement = standard_errors / sums.weight.sqrt();
            if standard_errors < CONVERGED_STANDARD_ERRORS && displacement < CONVERGED_DISPLACEMENT
            {
                break;
            }
            // This factor turns the reweighted step, which converges linearly, into Newton's.
            let step_factor = (sums.weight / sums.influence_slope).clamp(1.0, MAX_STEP_FACTOR);
            let trial = surface.changed(&system.change(&(solution * step_factor)));
            let trial_sums = self.accumulate_sums(&trial, scale);
            if trial_sums.loss < sums.loss {
                (surface, sums) = (trial, trial_sums);
                damping = (damping * 0.1).max(LEAST_DAMPING);
                if displacement > RESCALE_DISPLACEMENT {
                    let previous_scale = scale;
                    scale = self.estimate_scale(&surface);
                    if scale != previous_scale {
                        sums = self.accumulate_sums(&surface, scale);
                    }
                }
            } else {
                damping = (damping * 10.0).max(1e-4);
            }
        }
        (surface, sums)
    }

    /// Returns the robust scale of the standardised residuals, at least 1.
    fn estimate_scale(&self, surface: &Revolution) -> f64 {
        let shape = to_shape(surface);
        let standardize_chunk = |range| -> Vec<f32> {
            self.iterate_points(range)
                .map(|(position, inverse_sigma)| (shape.distance(&position) * inverse_sigma) as f32)
                .collect()
        };
        let residuals = map_chunks(self.points.indices.len(), standardize_chunk).flatten();
        let median = select_median_magnitude(residuals).unwrap_or(0.0);
        (SIGMA_PER_MEDIAN * f64::from(median)).max(1.0)
    }

    fn accumulate_sums(&self, surface: &Revolution, scale: f64) -> WeightedSums {
        let sum_chunk = |range| self.accumulate_chunk(surface, scale, range);
        let mut sums = WeightedSums::zeros();
        map_chunks(self.points.indices.len(), sum_chunk).for_each(|chunk| sums += chunk);
        sums
    }

    fn accumulate_chunk(
        &self,
        surface: &Revolution,
        scale: f64,
        range: Range<usize>,
    ) -> WeightedSums {
        let mut sums = WeightedSums::zeros();
        let squared_cutoff = (BIWEIGHT_CUTOFF * scale).powi(2);
        let inverse_squared_cutoff = squared_cutoff.recip();
        let mut add_residual = |distance: f64, inverse_sigma: f64| {
            let squared_residual = (distance * inverse_sigma).powi(2);
            let ratio = (squared_residual * inverse_squared_cutoff).min(1.0);
            let weight = (1.0 - ratio).powi(2);
            sums.loss += squared_cutoff * ratio * (1.0 - ratio + ratio * ratio * (1.0 / 3.0));
            sums.weight += weight;
            sums.squared_influence += weight * weight * squared_residual;
            sums.influence_slope += (1.0 - ratio) * (1.0 - 5.0 * ratio);
            weight * inverse_sigma * inverse_sigma
        };
        let points = self.iterate_points(range);
        if surface.kind == Kind::Plane {
            // Only the offset and the two tilts vary, so the other four parameters are skipped.
            let planar = NormalEquations::sum(points.map(|(position, inverse_sigma)| {
                let local = surface.frame * (position - surface.origin);
                let derivatives = Vector::new(-1.0, -local.y, local.x);
                (derivatives, -local.z, add_residual(local.z, inverse_sigma))
            }));
            sums.equations = NormalEquations {
                matrix: planar.matrix.fixed_resize(0.0),
                right: planar.right.fixed_resize(0.0),
                residual: planar.residual,
            };
        } else {
            let samples = points.map(|(position, inverse_sigma)| Sample {
                position,
                normal: Vector::zeros(),
                weight: add_residual(surface.distance(&position), inverse_sigma),
            });
            let samples: Vec<Sample> = samples.collect();
            sums.equations = in_all_parameters(surface, &samples);
        }
        sums
    }
}

impl WeightedSums {
    fn zeros() -> Self {
        Self {
            equations: NormalEquations::sum(std::iter::empty()),
            loss: 0.0,
            weight: 0.0,
            squared_influence: 0.0,
            influence_slope: 0.0,
        }
    }

    /// Returns the factor whose square turns the inverse of the weighted normal matrix into the
    /// covariance; NaN unless `point_count` exceeds `parameter_count`.
    fn estimate_sigma(&self, point_count: usize, parameter_count: usize) -> f64 {
        if point_count <= parameter_count || self.influence_slope <= 0.0 {
            return f64::NAN;
        }
        let redundancy = (point_count - parameter_count) as f64;
        (self.squared_influence * self.weight * point_count as f64 / redundancy).sqrt()
            / self.influence_slope
    }
}

impl AddAssign for WeightedSums {
    fn add_assign(&mut self, other: Self) {
        self.equations += other.equations;
        self.loss += other.loss;
        self.weight += other.weight;
        self.squared_influence += other.squared_influence;
        self.influence_slope += other.influence_slope;
    }
}

/// Maps the chunks of `0..count` in parallel, and yields the results in order.
fn map_chunks<T: Send>(
    count: usize,
    map: impl Fn(Range<usize>) -> T + Sync,
) -> impl Iterator<Item = T> {
    let chunks = (0..count.div_ceil(CHUNK_SIZE)).into_par_iter();
    let results = chunks.map(|chunk| map(chunk * CHUNK_SIZE..count.min((chunk + 1) * CHUNK_SIZE)));
    results.collect::<Vec<_>>().into_iter()
}
