//! What the local noise makes each term of the energy cost.

use surfseg_features::noise::LocalNoise;

use super::Weights;

/// White noise measures up to this inflation, since supervoxels gather nodes that happen to agree.
const CHANCE_INFLATION: f64 = 2.0;
/// Where noise exceeds the spacing, supervoxels lie at different heights, which passes for correlation.
/// So the effective deviation is at most the larger of these multiples of the deviation and the spacing.
const MAX_EFFECTIVE_RATIO: f64 = 2.0;
const MAX_EFFECTIVE_SPACINGS: f64 = 0.6;
/// Bounds on the logarithm of spacing over noise. They keep very noisy surfaces worth stating, and
/// keep exact data from paying for a plane through any four nodes.
const CONTRAST_RANGE: [f64; 2] = [1.0, 6.0];

/// The costs, in nats, and the lengths that hold in one supervoxel.
#[derive(Clone, Copy, Debug)]
pub struct CostCoefficients {
    /// Per squared distance from the surface.
    pub weight: f64,
    /// The deviation of a node from its surface.
    pub sigma: f64,
    /// The deviation of independent noise that would mislead a fit as much.
    pub effective_sigma: f64,
    /// The distance between neighbouring nodes.
    pub spacing: f64,
    /// The most that a node's distance can cost.
    pub outlier: f32,
    /// A node on no surface.
    pub unassigned: f32,
}

impl CostCoefficients {
    /// Relief below `tolerance` is priced as noise.
    pub fn new(noise: &LocalNoise, tolerance: f64, weights: &Weights) -> Self {
        let total_variance = noise.compute_total_variance();
        // The error of quantisation is as correlated as a terrace is wide.
        let min_sigma = 0.5 * tolerance.max(noise.step);
        let sigma = total_variance.sqrt().max(min_sigma);
        let excess_inflation = (noise.get_correlated_inflation() - CHANCE_INFLATION).max(0.0);
        let effective_sigma = (noise.variance * (1.0 + weights.correlation * excess_inflation))
            .sqrt()
            .min((MAX_EFFECTIVE_RATIO * sigma).max(MAX_EFFECTIVE_SPACINGS * noise.spacing))
            .max(sigma);
        // A node with no surface is located within a spacing instead of a deviation.
        let contrast = (noise.spacing / sigma)
            .ln()
            .clamp(CONTRAST_RANGE[0], CONTRAST_RANGE[1]);
        let unassigned = if noise.is_volume {
            0.0
        } else {
            weights.unassigned + contrast
        };
        Self {
            weight: 0.5 / (effective_sigma * effective_sigma),
            sigma,
            effective_sigma,
            spacing: noise.spacing,
            outlier: (unassigned + weights.outlier) as f32,
            unassigned: unassigned as f32,
        }
    }

    /// Returns the distance beyond which a node is not part of a surface, however rough.
    pub fn max_inlier_distance(&self) -> f64 {
        (2.0 * self.spacing).max(4.0 * self.sigma)
    }
}
