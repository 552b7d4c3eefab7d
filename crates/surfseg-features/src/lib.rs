//! Normals, noise and Hessian fits for surfseg.

pub mod graph;
pub mod hessian;
pub mod orientation;

pub mod noise;
pub mod normals;
pub mod planes;
pub mod statistics;
