//! The migration of version 1 artifacts, which release 0.1.0 wrote.
//!
//! Only the `planes` and `segmentation` parts have layouts of their own. The others are read as
//! the current version's.

mod segmentation;
mod site_order;

use serde::Deserialize;
use surfseg_features::planes::LocalPlanes;
use surfseg_mesh::{Sites, Surface};

pub(super) use segmentation::SegmentationV1;
pub(super) use site_order::SiteOrder;

use super::container::Damage;
use super::remap::Remap;
use super::stored::{StoredArray, restore_local_planes};

/// The inputs from which a migration computes what version 1 did not store.
pub(super) struct Migration<'a> {
    pub surface: &'a Surface,
    /// The current sites of `surface`.
    pub sites: &'a Sites,
    pub order: &'a SiteOrder,
    /// From `order` to `sites`.
    pub remap: &'a Remap,
}

#[derive(Deserialize)]
pub(super) struct LocalPlanesV1 {
    /// The normal and the roughness of each site.
    planes: StoredArray<([f32; 3], f32)>,
}

impl LocalPlanesV1 {
    pub fn migrate(self, migration: &Migration<'_>) -> Result<LocalPlanes, Damage> {
        Ok(LocalPlanes {
            planes: restore_local_planes(self.planes, migration.remap)?,
        })
    }
}
