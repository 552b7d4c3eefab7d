//! The course of the paper's search, kept for plotting.

use serde::{Deserialize, Serialize};

/// The description length Φ after each step of the search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub steps: Vec<TraceStep>,
    /// The number of segments at which criteria (3) and (4) first held together.
    pub criteria_met: Option<u32>,
    /// Whether the search stopped adding seeds at its bound rather than by its criteria.
    pub bounded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub segments: u32,
    /// Φ without its constant terms, in bits.
    pub cost: f64,
    /// The part of `cost` that codes the residuals; the rest codes labels and planes.
    pub residual_cost: f64,
}
