//! Decodes the parts of an artifact of any version into the working types.

use std::any::Any;
use std::sync::Arc;

use surfseg_features::hessian::Hessians;
use surfseg_features::planes::LocalPlanes;
use surfseg_io::Scan;
use surfseg_march::Partition;
use surfseg_mdl::Segmentation;
use surfseg_mesh::{Sites, Surface};
use surfseg_relax::CurvatureLabels;

use super::container::{self, Damage, corrupt};
use super::remap::Remap;
use super::stored::Storable;
use super::v1::{LocalPlanesV1, Migration, SegmentationV1, SiteOrder};
use super::{Artifact, SiteMap};
use crate::{Error, PaperFeatures, Part, Result};

/// The value of a [`Part`], whatever its type.
pub(crate) trait Product: Any + Send + Sync {
    fn encode(&self) -> Vec<u8>;
}

impl<T: Any + Send + Sync + Storable> Product for T {
    fn encode(&self) -> Vec<u8> {
        Storable::encode(self)
    }
}

type DecodedParts = Vec<(Part, Arc<dyn Product>)>;

impl Artifact {
    /// Decodes every part, to prove that this version of the library can.
    ///
    /// # Errors
    /// Fails if a part is not laid out as its name demands.
    pub fn verify(&self) -> Result<()> {
        let verify_part = |part| match (self.version(), part) {
            (1, Part::Planes) => container::decode::<LocalPlanesV1>(self.get_bytes(part)).map(drop),
            (1, Part::Segmentation) => {
                container::decode::<SegmentationV1>(self.get_bytes(part)).map(drop)
            }
            _ => self.decode_remapped(part, &Remap::default()).map(drop),
        };
        let mut parts = self.header().parts.iter();
        parts.try_for_each(|header| {
            verify_part(header.part).map_err(|damage| self.wrap_damage(damage))
        })
    }

    pub(crate) fn decode_scan(&self) -> Result<Scan> {
        Scan::decode(self.get_bytes(Part::Scan), &Remap::default())
            .map_err(|damage| self.wrap_damage(damage))
    }

    /// Decodes `part` in its stored order and frame, which in a cache entry are the current ones.
    pub(crate) fn decode_part(&self, part: Part) -> Result<Arc<dyn Product>> {
        (self.decode_remapped(part, &Remap::default())).map_err(|damage| self.wrap_damage(damage))
    }

    /// Decodes every part into the order and frame of `sites`, which were built from `surface`.
    pub(crate) fn import_parts(&self, surface: &Surface, sites: &Sites) -> Result<DecodedParts> {
        let parts = match self.version() {
            1 => self.migrate_v1_parts(surface, sites),
            _ => self.remap_parts(sites),
        };
        parts.map_err(|damage| self.wrap_damage(damage))
    }

    fn remap_parts(&self, sites: &Sites) -> Result<DecodedParts, Damage> {
        let site_map = container::decode(&self.file[self.container.site_map_range.clone()])?;
        let remap = Remap::new(&site_map, &SiteMap::from_sites(sites))?;
        let parts = self.header().parts.iter().map(|header| header.part);
        (parts.map(|part| Ok((part, self.decode_remapped(part, &remap)?)))).collect()
    }

    fn migrate_v1_parts(&self, surface: &Surface, sites: &Sites) -> Result<DecodedParts, Damage> {
        let order = &SiteOrder::new(surface);
        if self.header().site_order != Some(order.map.compute_hash()) {
            return Err(corrupt("its site_order is not that of format version 1"));
        }
        let remap = &Remap::new(&order.map, &SiteMap::from_sites(sites))?;
        let migration = Migration {
            surface,
            sites,
            order,
            remap,
        };
        let migrate_part = |part| {
            let bytes = self.get_bytes(part);
            let product: Arc<dyn Product> = match part {
                Part::Planes => {
                    Arc::new(container::decode::<LocalPlanesV1>(bytes)?.migrate(&migration)?)
                }
                Part::Segmentation => {
                    Arc::new(container::decode::<SegmentationV1>(bytes)?.migrate(&migration)?)
                }
                _ => self.decode_remapped(part, remap)?,
            };
            Ok((part, product))
        };
        let parts = self.header().parts.iter().map(|header| header.part);
        parts.map(migrate_part).collect()
    }

    pub(super) fn decode_remapped(
        &self,
        part: Part,
        remap: &Remap,
    ) -> Result<Arc<dyn Product>, Damage> {
        let bytes = self.get_bytes(part);
        Ok(match part {
            Part::Scan => Arc::new(Scan::decode(bytes, remap)?),
            Part::Sites => Arc::new(Sites::decode(bytes, remap)?),
            Part::Planes => Arc::new(LocalPlanes::decode(bytes, remap)?),
            Part::Normals => Arc::new(PaperFeatures::decode(bytes, remap)?),
            Part::Hessians => Arc::new(Hessians::decode(bytes, remap)?),
            Part::Partition => Arc::new(Partition::decode(bytes, remap)?),
            Part::Segmentation => Arc::new(Segmentation::decode(bytes, remap)?),
            Part::Curvature => Arc::new(CurvatureLabels::decode(bytes, remap)?),
        })
    }

    /// Returns the encoded `part`, or no bytes if the artifact does not hold it.
    fn get_bytes(&self, part: Part) -> &[u8] {
        let index = self
            .header()
            .parts
            .iter()
            .position(|header| header.part == part);
        index.map_or(&[], |index| {
            &self.file[self.container.part_ranges[index].clone()]
        })
    }

    fn wrap_damage(&self, damage: Damage) -> Error {
        let path = self.path.clone();
        Error::Artifact { path, damage }
    }
}
