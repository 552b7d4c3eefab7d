//! The layouts of the parts in the current format version, apart from the working types.
//!
//! A change to a `Stored*` type, including the order of its fields or variants, needs a new format
//! version once this one is released. The version 1 reader shares the types that did not change.

mod features;
mod labels;
mod scan;
mod segmentation;
mod shape;

use serde::{Deserialize, Serialize};

pub(super) use features::restore_local_planes;
pub(super) use labels::StoredLabels;
pub(crate) use scan::encode_stations_and_grid;
pub(super) use segmentation::{StoredSegment, StoredTrace};

use super::container::{self, Damage, corrupt};
use super::remap::Remap;

/// A result that an artifact can hold.
pub(crate) trait Storable: Sized {
    fn encode(&self) -> Vec<u8>;

    /// Decodes `bytes` into the order and frame of the current sites.
    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage>;
}

/// Only the cache holds sites, and only the code that wrote an entry reads it. So they need no
/// stable layout.
impl Storable for surfseg_mesh::Sites {
    fn encode(&self) -> Vec<u8> {
        container::encode(self)
    }

    fn decode(bytes: &[u8], _: &Remap) -> Result<Self, Damage> {
        container::decode(bytes)
    }
}

/// A one-dimensional array.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredArray<T> {
    /// Always 1.
    layout_version: u8,
    length: u64,
    pub values: Vec<T>,
}

impl<T> FromIterator<T> for StoredArray<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values = Vec::from_iter(values);
        Self {
            layout_version: 1,
            length: values.len() as u64,
            values,
        }
    }
}

/// Rejects any of `labels` that is neither -1 nor below `label_count`.
fn validate_labels(
    labels: impl IntoIterator<Item = i32>,
    label_count: usize,
) -> Result<(), Damage> {
    let is_invalid = |&label: &i32| label != -1 && label as usize >= label_count;
    labels.into_iter().find(is_invalid).map_or(Ok(()), |label| {
        Err(corrupt(format!("label {label} is not below {label_count}")))
    })
}
