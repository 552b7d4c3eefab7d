//! The result of marching from seeds.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

/// Sites divided among seeds: the state from which a search starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Partition {
    /// The site from which each label grew.
    pub seeds: Vec<u32>,
    /// Per site, an index into `seeds`, or [`surfseg_mesh::NONE`] where no front arrived.
    pub labels: Array1<u32>,
    /// Per site, the distance from its seed in the metric used; infinite where no front arrived.
    pub distances: Array1<f32>,
}
