//! The migration of the `segmentation` part from version 1.

use rayon::prelude::*;
use serde::Deserialize;
use surfseg_mdl::{Segment, Segmentation};
use surfseg_mesh::{Lists, Vector};
use surfseg_shapes::{Sample, Shape};

use super::Migration;
use crate::artifact::container::Damage;
use crate::artifact::stored::{StoredLabels, StoredSegment, StoredTrace};

/// The step limit with which release 0.1.0 refined a surface of revolution for its table.
const REFINEMENT_STEP_COUNT: usize = 8;

#[derive(Deserialize)]
pub(in crate::artifact) struct SegmentationV1 {
    labels: StoredLabels,
    segments: Vec<StoredSegment>,
    noise: f64,
    trace: Option<StoredTrace>,
}

impl SegmentationV1 {
    pub fn migrate(self, migration: &Migration<'_>) -> Result<Segmentation, Damage> {
        let has_triangle_labels = self.labels.triangles.is_some();
        let member_labels = self.labels.triangles.as_ref().unwrap_or(&self.labels.sites);
        let member_labels = bytemuck::cast_slice(&member_labels.values);
        let members = Lists::of_labels(self.segments.len(), member_labels);
        // This also validates the array lengths, and so the indices in `members`.
        let (labels, triangle_labels) =
            self.labels.restore(self.segments.len(), migration.remap)?;

        let migrate_segment = |(index, stored): (usize, &StoredSegment)| {
            let mut site_indices = members.get(index as u32).to_vec();
            if has_triangle_labels {
                let get_corners = |&triangle: &u32| migration.order.triangles[triangle as usize];
                site_indices = site_indices.iter().flat_map(get_corners).collect();
                site_indices.sort_unstable();
                site_indices.dedup();
            }
            measure_segment(stored, &site_indices, migration)
        };
        let segments = self.segments.par_iter().enumerate().map(migrate_segment);
        let mut segmentation = Segmentation {
            labels,
            triangle_labels,
            segments: segments.collect(),
            noise: self.noise,
            trace: self.trace.map(StoredTrace::restore),
            ..Segmentation::default()
        };
        segmentation.boundaries = segmentation.find_boundaries(migration.sites);
        Ok(segmentation)
    }
}

/// Adds the parameters that release 0.1.0 exported: those of the shape refined on `site_indices`,
/// in that release's order and frame. The shape itself stays as stored.
fn measure_segment(
    stored: &StoredSegment,
    site_indices: &[u32],
    migration: &Migration<'_>,
) -> Segment {
    let Migration {
        surface,
        order,
        remap,
        ..
    } = migration;
    let create_sample = |&site: &u32| {
        let row = order.row_of_site[site as usize] as usize;
        Sample {
            position: Vector::from(surface.points[row]) - Vector::from(order.map.origin),
            normal: Vector::zeros(),
            weight: (surface.uncertainty.as_ref())
                .map_or(1.0, |sigmas| f64::from(sigmas[row]).powi(-2)),
        }
    };
    let samples: Vec<Sample> = site_indices.iter().map(create_sample).collect();
    let shape = stored.restore(&Vector::zeros()).shape;
    let measurement = shape.measure(&samples);
    let parameters = match shape {
        Shape::Revolution(_) => {
            (shape.refine(&samples, REFINEMENT_STEP_COUNT).shape).parameters(&samples)
        }
        _ => measurement.parameters,
    };
    let mut segment = stored.restore(&remap.translation);
    segment.parameters = parameters.translated(&remap.translation);
    segment.parameters.hole = parameters.hole.filter(|_| segment.oriented);
    segment.covariance = measurement.covariance;
    if let Some(covariance) = &mut segment.covariance {
        covariance.origin += remap.translation;
    }
    segment
}
