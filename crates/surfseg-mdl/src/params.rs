//! The options of the default method.

use serde::{Deserialize, Serialize};
use surfseg_shapes::Kind;

use crate::Weights;

/// Nothing here needs setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentParams {
    /// The shapes that segments may take.
    pub shapes: Vec<Kind>,
    /// Roughness below this length does not split a surface.
    pub tolerance: Option<f64>,
    /// The standard deviation of the noise, in place of the estimate.
    pub sigma: Option<f64>,
    /// Whether a change of colour splits a surface.
    pub color: bool,
    pub weights: Weights,
}

impl Default for SegmentParams {
    fn default() -> Self {
        Self {
            shapes: Kind::ALL.to_vec(),
            tolerance: None,
            sigma: None,
            color: false,
            weights: Weights::default(),
        }
    }
}

impl SegmentParams {
    /// Returns the curved kinds to search for, cheapest first. Free-form areas are found through them,
    /// so they need all.
    pub(crate) fn get_curved_kinds(&self) -> Vec<Kind> {
        let is_needed =
            |kind: &Kind| self.shapes.contains(kind) || self.shapes.contains(&Kind::FreeForm);
        let kinds = [Kind::Cylinder, Kind::Cone, Kind::Sphere, Kind::Torus];
        kinds.into_iter().filter(is_needed).collect()
    }
}
