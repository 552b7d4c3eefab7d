//! The colours and stated uncertainties of the nodes.

use surfseg_features::statistics::select_median;
use surfseg_mesh::{Sites, Vector};

/// Per-node inputs of the data term besides positions. Each is empty if it does not apply.
#[derive(Default)]
pub struct Attributes {
    /// The scan's median stated uncertainty over the node's own. Only these ratios are trusted: the
    /// level is measured, since stated ones are often optimistic.
    pub precisions: Vec<f32>,
    pub colors: Vec<[f32; 3]>,
    /// Nats per squared colour difference.
    pub color_weight: f64,
}

impl Attributes {
    pub fn of_sites(sites: &Sites, use_color: bool) -> Self {
        /// Bounds a ratio, so that an uncertainty of zero does not outweigh all other sites.
        const MAX_PRECISION: f32 = 100.0;
        let uncertainties = sites.uncertainty().unwrap_or_default();
        let mut finite: Vec<f32> = uncertainties
            .iter()
            .copied()
            .filter(|u| u.is_finite())
            .collect();
        let median = select_median(&mut finite);
        let compute_precision = |&uncertainty: &f32| match median / uncertainty {
            ratio if ratio.is_nan() => 1.0,
            ratio => ratio.clamp(1.0 / MAX_PRECISION, MAX_PRECISION),
        };
        let colors = sites.colors().filter(|_| use_color).unwrap_or_default();
        let colors: Vec<[f32; 3]> = colors.iter().map(|color| color.map(f32::from)).collect();
        Self {
            precisions: uncertainties.iter().map(compute_precision).collect(),
            color_weight: compute_color_weight(sites, &colors),
            colors,
        }
    }

    /// Returns the means over the sites of each of `node_count` nodes.
    pub fn aggregate(&self, node_of_site: &[u32], node_count: usize) -> Self {
        let mut counts = vec![0.0; node_count];
        node_of_site
            .iter()
            .for_each(|&node| counts[node as usize] += 1.0);
        let mut precisions = vec![0.0; node_count.min(self.precisions.len())];
        for (&node, precision) in node_of_site.iter().zip(&self.precisions) {
            precisions[node as usize] += precision / counts[node as usize];
        }
        let mut colors = vec![[0.0; 3]; node_count.min(self.colors.len())];
        for (&node, color) in node_of_site.iter().zip(&self.colors) {
            for (sum, channel) in colors[node as usize].iter_mut().zip(color) {
                *sum += channel / counts[node as usize];
            }
        }
        Self {
            precisions,
            colors,
            color_weight: self.color_weight,
        }
    }
}

/// Derives the weight from how much neighbours differ. Returns zero without colours.
fn compute_color_weight(sites: &Sites, colors: &[[f32; 3]]) -> f64 {
    /// Shading and stains vary a channel by this many levels where the paint is the same.
    const MIN_DEVIATION_LEVELS: f64 = 16.0;
    if colors.is_empty() {
        return 0.0;
    }
    let get_color = |site: u32| Vector::from(colors[site as usize].map(f64::from));
    let mut differences: Vec<f32> = (sites.adjacency().edges())
        .map(|(a, b)| (get_color(a) - get_color(b)).norm_squared() as f32)
        .collect();
    // Half the median is about three times a channel's variance, which leaves room for texture.
    let variance = f64::from(select_median(&mut differences)) / 2.0;
    0.5 / variance.max(MIN_DEVIATION_LEVELS.powi(2))
}
