//! What a pipeline tells of its work.

use std::fmt;
use std::time::Duration;

use crate::Part;

/// A piece of work. The observer hears of each before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Reads or computes a result.
    Part(Part),
    /// Marches from the sources of a geodesic.
    Geodesic,
    /// Turns a result into columns and a table.
    Report,
    /// Draws or writes one output.
    Write,
}

/// A step that has finished.
#[derive(Clone, Copy, Debug)]
pub struct Done {
    pub step: Step,
    /// Whether its result came from the cache.
    pub reused: bool,
    pub time: Duration,
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Part(part) => part.fmt(formatter),
            Self::Geodesic => formatter.write_str("geodesic"),
            Self::Report => formatter.write_str("report"),
            Self::Write => formatter.write_str("write"),
        }
    }
}
