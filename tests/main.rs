//! Drives the real `surfseg` binary, in temporary folders, on the fixtures.

mod artifact_versions;
mod artifacts;
mod batches;
mod cache;
mod commands;
mod library;
mod refusals;
mod sandbox;
mod snapshots;
mod viewpoint;
