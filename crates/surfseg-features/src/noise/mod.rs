//! The noise of a scan, and the working scale that follows from it.
//!
//! [`NoiseModel`] aggregates sites into nodes wherever they do not sample a surface one by one, and
//! estimates each node's noise from its neighbourhood. [`NoiseField`] pools those estimates, and
//! refines them from residuals. [`estimate`] gives the single level that the paper's method takes.

mod correlation;
mod field;
mod global;
mod model;
mod near_copies;
mod nodes;
mod quantization;
mod thickness;
mod viewpoint;

pub use field::{CellFit, LocalNoise, NoiseField};
pub use global::{Noise, estimate};
pub use model::{NodeNoise, NoiseModel};
