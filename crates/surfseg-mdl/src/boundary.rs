//! How the shapes of two adjacent patches meet.

use rayon::prelude::*;
use surfseg_shapes::Shape;

use crate::energy::Energy;
use crate::region_graph::{RegionEdge, RegionGraph};
use crate::state::SegmentationState;

/// Surfaces whose normals differ by more than this sine, 58°, meet in a crease at any scale.
const MAX_CONTINUOUS_SINE: f64 = 0.85;

/// Means along a boundary.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoundaryGeometry {
    /// Of the angle between the normals.
    pub sine: f64,
    /// The height of one shape above the other. Where they cross back and forth, it cancels.
    pub step: f64,
    /// The effective deviation of the noise.
    pub sigma: f64,
    pub spacing: f64,
}

impl BoundaryGeometry {
    /// Returns the geometry of each edge of `regions`.
    pub fn measure_all(
        energy: &Energy,
        state: &SegmentationState,
        regions: &RegionGraph,
    ) -> Vec<Self> {
        let measure = |edge: &RegionEdge| {
            Self::measure(
                energy,
                edge.ends.map(|end| state.get_shape(end)),
                regions.get_node_pairs(edge),
            )
        };
        regions.edges.par_iter().map(measure).collect()
    }

    /// `node_pairs` are the adjacent nodes across the boundary.
    fn measure(energy: &Energy, shapes: [&Shape; 2], node_pairs: &[[u32; 2]]) -> Self {
        let mut means = Self::default();
        let weight = (node_pairs.len() as f64).recip();
        let mut mean_squared_precision = 0.0;
        for &[a, b] in node_pairs {
            let position = energy.graph.position(a).lerp(energy.graph.position(b), 0.5);
            let [first, second] = shapes.map(|shape| shape.normal(&position));
            let sign = first.dot(&second).signum();
            means.sine += weight * first.cross(&second).norm();
            means.step +=
                weight * (shapes[0].distance(&position) - sign * shapes[1].distance(&position));
            for node in [a, b] {
                let coefficients = energy.get_coefficients(node);
                mean_squared_precision += 0.5 * weight * energy.get_precision(node).powi(2);
                means.sigma += 0.5 * weight * coefficients.effective_sigma;
                means.spacing += 0.5 * weight * coefficients.spacing;
            }
        }
        means.step = means.step.abs();
        means.sigma /= mean_squared_precision.sqrt();
        means
    }

    /// Returns true if the two patches could approximate one smooth surface, however coarsely.
    pub fn is_continuous(&self) -> bool {
        self.sine < MAX_CONTINUOUS_SINE && self.step < self.spacing.max(3.0 * self.sigma)
    }
}
