//! The rival of a cylinder or cone: planes side by side around its axis.

use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Moments, Sample, Shape};

/// Planes end where these do. A prism with more sides than half of them is meant to be round.
const SECTOR_COUNT: usize = 16;
/// The boundary that a side adds, over the root of the node count. It is low, so that a tie goes to planes.
const SIDE_BOUNDARY_FACTOR: f64 = 0.5;

impl super::GrowthContext<'_> {
    /// Returns true if planes describe `nodes` at less cost than `shape`. Narrow faces that were cut badly
    /// pass for a cylinder until they are cut along its axis.
    pub fn is_prism(&self, shape: &Shape, nodes: &[u32]) -> bool {
        if !matches!(shape.kind(), Kind::Cylinder | Kind::Cone) {
            return false;
        }
        let sample = self.draw_sample(nodes, 6.0);
        let side_cost = self.energy.get_model_cost(Kind::Plane)
            + SIDE_BOUNDARY_FACTOR * self.energy.weights.boundary * (nodes.len() as f64).sqrt()
            + 1.5 * sample.overfit_per_parameter;
        let inliers = sample.collect_inliers(shape);
        compute_prism_cost(shape, &inliers, side_cost).is_some_and(|cost| {
            cost < shape.residual(&inliers) + self.energy.get_model_cost(shape.kind())
        })
    }
}

/// Returns the least residual of `samples` as a prism, plus `side_cost` per side. Returns `None` unless
/// `shape` is a cylinder or a cone.
fn compute_prism_cost(shape: &Shape, samples: &[Sample], side_cost: f64) -> Option<f64> {
    let (_, axis) = shape.axis().filter(|_| shape.kind() != Kind::Torus)?;
    let normals = samples.iter().map(|sample| shape.normal(&sample.position));
    let across = axis.cross(&normals.clone().sum::<Vector>());
    let angles = normals.map(|normal| normal.dot(&across).atan2(normal.dot(&across.cross(&axis))));
    let mut sorted: Vec<(f64, &Sample)> = angles.zip(samples).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let sectors: Vec<Moments> = (0..SECTOR_COUNT)
        .map(|sector| {
            // Symmetric, so that the sign of the axis does not matter.
            let find_bound = |index: usize| match 2 * index <= SECTOR_COUNT {
                true => index * sorted.len() / SECTOR_COUNT,
                false => sorted.len() - (SECTOR_COUNT - index) * sorted.len() / SECTOR_COUNT,
            };
            let run = &sorted[find_bound(sector)..find_bound(sector + 1)];
            Moments::of(
                run.iter()
                    .map(|(_, sample)| (sample.position, sample.weight)),
            )
        })
        .collect();
    // The least cost of each prefix of the sectors.
    let mut costs = vec![0.0];
    for end in 1..=SECTOR_COUNT {
        let mut side = sectors[end - 1];
        let candidates = (0..end - 1).rev().map(|start| {
            side += sectors[start];
            costs[start] + side.residual() + side_cost
        });
        costs.push(candidates.fold(f64::INFINITY, f64::min));
    }
    costs.pop()
}
