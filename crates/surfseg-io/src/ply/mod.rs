//! The Stanford polygon format: text and both byte orders in, little-endian out.

mod body;
mod header;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// Starts the comment that lists the properties which hold a result and no measurement.
const RESULT_COMMENT: &str = "comment surfseg results:";
