//! The map from a surface's rows and faces to the sites and triangles that an artifact follows.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use surfseg_mesh::Sites;

/// This type is stored: a change to it needs a new format version.
#[derive(Serialize, Deserialize)]
pub(crate) struct SiteMap<'a> {
    /// The origin of the artifact's positions, in the input's frame.
    pub origin: [f64; 3],
    /// The site of each input row, or `NONE`.
    pub site_of_row: Cow<'a, [u32]>,
    /// The cleaned triangle of each input face, or `NONE`.
    pub triangle_of_face: Cow<'a, [u32]>,
}

impl<'a> SiteMap<'a> {
    pub fn from_sites(sites: &'a Sites) -> Self {
        Self {
            origin: sites.origin().into(),
            site_of_row: sites.site_of_row().into(),
            triangle_of_face: sites.triangle_of_face().into(),
        }
    }

    /// Returns the value of `Header::site_order`.
    pub fn compute_hash(&self) -> String {
        crate::hash::hash_arrays(&[
            bytemuck::cast_slice(&self.site_of_row),
            bytemuck::cast_slice(&self.triangle_of_face),
        ])
    }
}
