//! The moves of the search. Each proposes, and the energy decides: none raises it.
//!
//! Proposals are made in parallel from one state and applied in the order of a continuous, local
//! value, so neither the order of the nodes nor the number of threads affects the result.

mod blend;
mod expand;
mod merge;
mod reassign;
mod remove;
mod rolling_ball;
mod shape_choice;

pub use blend::add_blends;
pub use expand::{Expansion, SeedKind};
pub use merge::merge_planes;
pub use reassign::reassign_nodes;
pub use remove::remove_patches;
