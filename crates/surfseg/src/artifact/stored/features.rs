//! The layouts of the `planes`, `normals` and `hessians` parts.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};
use surfseg_features::hessian::{Hessian, Hessians, Setting};
use surfseg_features::noise::Noise;
use surfseg_features::normals::Normals;
use surfseg_features::planes::{LocalPlane, LocalPlanes};

use super::{Damage, Remap, Storable, StoredArray, container};
use crate::PaperFeatures;

#[derive(Serialize, Deserialize)]
struct StoredLocalPlanes {
    /// The normal and the roughness of each site.
    planes: StoredArray<([f32; 3], f32)>,
}

impl Storable for LocalPlanes {
    fn encode(&self) -> Vec<u8> {
        let planes = self.planes.iter();
        container::encode(&StoredLocalPlanes {
            planes: (planes.map(|plane| (plane.normal, plane.roughness))).collect(),
        })
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let stored: StoredLocalPlanes = container::decode(bytes)?;
        Ok(Self {
            planes: restore_local_planes(stored.planes, remap)?,
        })
    }
}

/// Converts the normal and the roughness of each stored site to the current order.
pub(in crate::artifact) fn restore_local_planes(
    planes: StoredArray<([f32; 3], f32)>,
    remap: &Remap,
) -> Result<Array1<LocalPlane>, Damage> {
    let unknown = ([0.0, 0.0, 1.0], f32::INFINITY);
    let planes = remap.sites.reorder_values(planes.values, unknown)?;
    let restore_plane = |(normal, roughness)| LocalPlane { normal, roughness };
    Ok(planes.into_iter().map(restore_plane).collect())
}

#[derive(Serialize, Deserialize)]
struct StoredPaperFeatures {
    /// Always 1.
    layout_version: u8,
    /// The site count, and 3.
    normal_shape: [u64; 2],
    /// In row-major order.
    normals: Vec<f32>,
    curvature: StoredArray<f32>,
    oriented: bool,
    sigma: f64,
    spacing: f64,
}

impl Storable for PaperFeatures {
    fn encode(&self) -> Vec<u8> {
        let Self { normals, noise } = self;
        container::encode(&StoredPaperFeatures {
            layout_version: 1,
            normal_shape: [normals.vectors.nrows() as u64, 3],
            normals: normals.vectors.iter().copied().collect(),
            curvature: normals.curvature.iter().copied().collect(),
            oriented: normals.oriented,
            sigma: noise.sigma,
            spacing: noise.spacing,
        })
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let stored: StoredPaperFeatures = container::decode(bytes)?;
        let vectors = stored.normals.as_chunks::<3>().0.to_vec();
        Ok(Self {
            normals: Normals {
                vectors: Array2::from(remap.sites.reorder_values(vectors, [0.0; 3])?),
                curvature: (remap.sites.reorder_values(stored.curvature.values, 0.0)?).into(),
                oriented: stored.oriented,
            },
            noise: Noise {
                sigma: stored.sigma,
                spacing: stored.spacing,
            },
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredHessian {
    curvatures: [f32; 2],
    errors: [f32; 2],
    normal: [f32; 3],
    direction: [f32; 3],
    scale: f32,
    setting: StoredSetting,
}

#[derive(Serialize, Deserialize)]
enum StoredSetting {
    Curved,
    Flat,
    Rolled,
    Crease,
}

impl Storable for Hessians {
    fn encode(&self) -> Vec<u8> {
        let store_fit = |fit: &Hessian| StoredHessian {
            curvatures: fit.curvatures,
            errors: fit.errors,
            normal: fit.normal,
            direction: fit.direction,
            scale: fit.scale,
            setting: match fit.setting {
                Setting::Curved => StoredSetting::Curved,
                Setting::Flat => StoredSetting::Flat,
                Setting::Rolled => StoredSetting::Rolled,
                Setting::Crease => StoredSetting::Crease,
            },
        };
        container::encode(&self.fits.iter().map(store_fit).collect::<StoredArray<_>>())
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let stored: StoredArray<StoredHessian> = container::decode(bytes)?;
        let restore_fit = |fit: StoredHessian| Hessian {
            curvatures: fit.curvatures,
            errors: fit.errors,
            normal: fit.normal,
            direction: fit.direction,
            scale: fit.scale,
            setting: match fit.setting {
                StoredSetting::Curved => Setting::Curved,
                StoredSetting::Flat => Setting::Flat,
                StoredSetting::Rolled => Setting::Rolled,
                StoredSetting::Crease => Setting::Crease,
            },
        };
        let fits = stored.values.into_iter().map(restore_fit).collect();
        Ok(Self {
            fits: remap.sites.reorder_values(fits, Hessian::UNKNOWN)?.into(),
        })
    }
}
