//! The layouts of the `partition` and `curvature` parts.

use ndarray::Array1;
use serde::{Deserialize, Serialize};
use surfseg_march::Partition;
use surfseg_mesh::NONE;
use surfseg_relax::{Class, CurvatureLabels};

use super::{Damage, Remap, Storable, StoredArray, container, validate_labels};
use crate::artifact::remap::IndexMap;

#[derive(Serialize, Deserialize)]
struct StoredPartition {
    seeds: Vec<u32>,
    labels: StoredArray<u32>,
    distances: StoredArray<f32>,
}

impl Storable for Partition {
    fn encode(&self) -> Vec<u8> {
        container::encode(&StoredPartition {
            seeds: self.seeds.clone(),
            labels: self.labels.iter().copied().collect(),
            distances: self.distances.iter().copied().collect(),
        })
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let StoredPartition {
            seeds,
            labels,
            distances,
        } = container::decode(bytes)?;
        validate_labels(labels.values.iter().map(|&label| label as i32), seeds.len())?;
        let labels = remap.sites.reorder_values(labels.values, NONE)?;
        // A seed that is no longer a site is replaced by the first site of its supervoxel, if any.
        let convert_seed = |(seed, label): (u32, u32)| {
            let find_first_site = || labels.iter().position(|&other| other == label);
            (remap.sites.convert_index(seed))
                .unwrap_or_else(|| find_first_site().unwrap_or(0) as u32)
        };
        Ok(Self {
            seeds: seeds.into_iter().zip(0..).map(convert_seed).collect(),
            labels: labels.into(),
            distances: (remap
                .sites
                .reorder_values(distances.values, f32::INFINITY)?)
            .into(),
        })
    }
}

/// One label per site and optionally one per triangle, with -1 for none.
#[derive(Serialize, Deserialize)]
pub(in crate::artifact) struct StoredLabels {
    pub sites: StoredArray<i32>,
    pub triangles: Option<StoredArray<i32>>,
}

impl StoredLabels {
    pub fn new(sites: &Array1<i32>, triangles: Option<&Array1<i32>>) -> Self {
        Self {
            sites: sites.iter().copied().collect(),
            triangles: triangles.map(|labels| labels.iter().copied().collect()),
        }
    }

    /// Returns the site labels and the triangle labels in the current order. Rejects labels that
    /// are not below `label_count`.
    pub fn restore(
        self,
        label_count: usize,
        remap: &Remap,
    ) -> Result<(Array1<i32>, Option<Array1<i32>>), Damage> {
        let restore_array = |labels: StoredArray<i32>, index_map: &IndexMap| {
            validate_labels(labels.values.iter().copied(), label_count)?;
            index_map
                .reorder_values(labels.values, -1)
                .map(Array1::from)
        };
        let triangles = (self.triangles).map(|labels| restore_array(labels, &remap.triangles));
        Ok((
            restore_array(self.sites, &remap.sites)?,
            triangles.transpose()?,
        ))
    }
}

#[derive(Serialize, Deserialize)]
struct StoredCurvature {
    labels: StoredLabels,
    forbidden_pairs: [u64; 2],
}

impl Storable for CurvatureLabels {
    fn encode(&self) -> Vec<u8> {
        container::encode(&StoredCurvature {
            labels: StoredLabels::new(&self.labels, self.triangle_labels.as_ref()),
            forbidden_pairs: self.forbidden_pairs.map(|count| count as u64),
        })
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let stored: StoredCurvature = container::decode(bytes)?;
        let (labels, triangle_labels) = stored.labels.restore(Class::ALL.len(), remap)?;
        Ok(Self {
            labels,
            triangle_labels,
            forbidden_pairs: stored.forbidden_pairs.map(|count| count as usize),
        })
    }
}
