//! The final shape of one segment, with its parameters and covariance.

use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::{Measurement, NoisyPoints, Sample, Shape, select_median_magnitude};

/// Measures `shape` on `site_indices` without changing it.
pub(super) fn measure_shape(sites: &Sites, site_indices: &[u32], shape: &Shape) -> Measurement {
    let create_sample = |&site: &u32| Sample {
        position: sites.positions()[site as usize],
        normal: Vector::zeros(),
        weight: (sites.uncertainty())
            .map_or(1.0, |sigmas| f64::from(sigmas[site as usize]).powi(-2)),
    };
    shape.measure(&site_indices.iter().map(create_sample).collect::<Vec<_>>())
}

/// Fits `shape` robustly to `site_indices`. A site's standard deviation is its `local_noise` times
/// the ratio of its uncertainty to the median uncertainty of `site_indices`.
pub(super) fn fit_shape(
    sites: &Sites,
    site_indices: &[u32],
    shape: &Shape,
    local_noise: &[f32],
) -> Measurement {
    let mut sigmas = gather_sigmas(local_noise, site_indices);
    if let Some(uncertainty) = sites.uncertainty() {
        let uncertainty = gather_sigmas(uncertainty, site_indices);
        let median = select_median_magnitude(uncertainty.iter().copied()).unwrap_or(1.0);
        for (sigma, site_uncertainty) in sigmas.iter_mut().zip(uncertainty) {
            *sigma *= site_uncertainty / median;
        }
    }
    shape.fit_robustly(NoisyPoints {
        positions: sites.positions(),
        indices: site_indices,
        sigmas: &sigmas,
    })
}

/// Returns `sigmas` at `site_indices`, clamped to the range of the positive finite values among
/// them. NaN becomes the upper bound. If none is positive and finite, all are the same tiny value.
fn gather_sigmas(sigmas: &[f32], site_indices: &[u32]) -> Vec<f32> {
    let mut gathered: Vec<f32> = (site_indices.iter())
        .map(|&site| sigmas[site as usize])
        .collect();
    let is_valid = |sigma: &f32| *sigma > 0.0 && sigma.is_finite();
    if !gathered.iter().all(is_valid) {
        let valid = || gathered.iter().copied().filter(is_valid);
        let min = valid().reduce(f32::min).unwrap_or(f32::MIN_POSITIVE);
        let max = valid().fold(min, f32::max);
        for sigma in &mut gathered {
            *sigma = if sigma.is_nan() {
                max
            } else {
                sigma.clamp(min, max)
            };
        }
    }
    gathered
}
