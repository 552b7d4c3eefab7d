//! One noise level for a whole scan: the σ that Schindler and Förstner take as given.

use nalgebra::{Matrix6, Vector6};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::Moments;

use crate::normals::rings;

/// The median of this many patches is within about 1 % of the median of all.
const PROBES: usize = 4096;

/// Lengths in the input's units; zero if there are too few sites to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// The standard deviation across the surface. Ripples wider than a few sites count as shape.
    pub sigma: f64,
    /// The median length of a link between neighbours.
    pub spacing: f64,
}

/// Takes the median scatter about quadrics fitted to small patches. The quadric keeps curvature
/// out of the estimate, and the median keeps edges and spikes out.
pub fn estimate(sites: &Sites) -> Noise {
    let (positions, adjacency) = (sites.positions(), sites.adjacency());
    let probes: Vec<u32> = (0..sites.len() as u32)
        .step_by(sites.len() / PROBES + 1)
        .collect();
    let patch_variance = |near: &mut Vec<u32>, &site: &u32| {
        rings::gather(adjacency, site, 2, near);
        variance(near.iter().map(|&near| positions[near as usize]))
    };
    let variances = probes
        .par_iter()
        .map_init(Vec::new, patch_variance)
        .flatten()
        .collect();
    let links = probes.iter().flat_map(|&site| {
        let length =
            move |&next: &u32| (positions[next as usize] - positions[site as usize]).norm();
        adjacency.neighbours(site).iter().map(length)
    });
    Noise {
        sigma: median(variances).sqrt(),
        spacing: median(links.collect()),
    }
}

/// The variance of the heights about the best quadric, scaled to have the true variance as median.
fn variance(patch: impl ExactSizeIterator<Item = Vector> + Clone) -> Option<f64> {
    let freedom = patch.len().checked_sub(6).filter(|&freedom| freedom > 0)? as f64;
    let moments = Moments::of(patch.clone().map(|point| (point, 1.0)));
    let normal = moments.plane().normal;
    let radius = (moments.scatter().trace() / moments.weight()).sqrt();
    let u = normal.cross(&Vector::ith(normal.iamin(), 1.0)).normalize();
    let (u, v) = (u / radius, normal.cross(&u) / radius);
    let (mut gram, mut right, mut total) = (Matrix6::zeros(), Vector6::zeros(), 0.0);
    for offset in patch.map(|point| point - moments.centroid()) {
        let (x, y, height) = (offset.dot(&u), offset.dot(&v), offset.dot(&normal));
        let terms = Vector6::new(1.0, x, y, x * x, x * y, y * y);
        gram += terms * terms.transpose();
        right += terms * height;
        total += height * height;
    }
    let residual = (total - right.dot(&gram.cholesky()?.solve(&right))).max(0.0);
    // The median of a chi-square variable, by Wilson and Hilferty.
    Some(residual / (freedom * (1.0 - 2.0 / (9.0 * freedom)).powi(3)))
}

fn median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}

#[cfg(test)]
mod tests {
    use surfseg_scenes::{Noise::White, cube, plane, sphere};

    use super::*;

    #[test]
    fn finds_the_noise_on_flat_curved_and_creased_surfaces() {
        for scene in [plane(3000), sphere(3000), cube(6000)] {
            let sigma = 0.1 * scene.spacing();
            let mesh = scene.with_noise(White, sigma, 2);
            for noisy in [mesh.clone().into_cloud(), mesh] {
                let ratio = estimate(&Sites::new(&noisy.surface).unwrap()).sigma / sigma;
                assert!((0.9..1.15).contains(&ratio), "{ratio}");
            }
        }
    }

    #[test]
    fn curvature_is_not_noise() {
        let noise = estimate(&Sites::new(&sphere(3000).surface).unwrap());
        assert!(noise.sigma < 1e-3 * noise.spacing, "{noise:?}");
    }
}
