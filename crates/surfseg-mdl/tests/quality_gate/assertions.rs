//! Compares the segmentation of a scene with its truth.

use surfseg_mdl::Segmentation;
use surfseg_mesh::{Sites, Vector};
use surfseg_scenes::{Scene, score};
use surfseg_shapes::{Kind, Plane, Sample, Shape};

use crate::segment_surface;

pub struct Outcome {
    /// Names the variant of the scene in failure messages.
    context: String,
    truth: Vec<i32>,
    /// One per input row.
    pub labels: Vec<i32>,
    sites: Sites,
    pub segmentation: Segmentation,
}

pub fn segment_scene(scene: &Scene, context: impl Into<String>) -> Outcome {
    let (labels, sites, segmentation) = segment_surface(&scene.surface);
    Outcome {
        context: context.into(),
        truth: scene.truth.clone(),
        labels,
        sites,
        segmentation,
    }
}

impl Outcome {
    /// Asserts a panoptic quality of `min_quality` or more.
    #[track_caller]
    pub fn assert_quality(&self, min_quality: f64) {
        let (score, context) = (score(&self.truth, &self.labels), &self.context);
        assert!(
            score.quality >= min_quality,
            "{context}: {score:?}, expected quality {min_quality}"
        );
    }

    /// Asserts that there are exactly `expected` segments.
    #[track_caller]
    pub fn assert_segment_count(&self, expected: usize) {
        let actual = self.segmentation.segments.len();
        assert_eq!(actual, expected, "{}: segment count", self.context);
    }

    /// Asserts that one segment of `kind` has `min_fraction` of the points of `true_segment`, and
    /// returns its label.
    #[track_caller]
    pub fn assert_object(&self, true_segment: i32, kind: Kind, min_fraction: f64) -> usize {
        let context = format!("{}, true segment {true_segment}", self.context);
        let rows = self.truth.iter().zip(&self.labels);
        let labels = rows.filter(|row| *row.0 == true_segment).map(|row| *row.1);
        let mut counts = vec![0; self.segmentation.segments.len()];
        for label in labels.clone().flat_map(usize::try_from) {
            counts[label] += 1;
        }
        let Some(label) = (0..counts.len())
            .filter(|&i| counts[i] > 0)
            .max_by_key(|&i| counts[i])
        else {
            panic!("{context}: every point is unassigned, expected a {kind:?}");
        };
        let fraction = f64::from(counts[label]) / labels.count() as f64;
        let actual_kind = self.segmentation.segments[label].shape.kind();
        assert!(
            actual_kind == kind && fraction >= min_fraction,
            "{context}: a {actual_kind:?} has {fraction:.2} of the points, expected a {kind:?} with {min_fraction}"
        );
        label
    }

    /// Asserts that the result is a single segment of `kind` with nine tenths of the points.
    #[track_caller]
    pub fn assert_single_shape(&self, kind: Kind) {
        self.assert_segment_count(1);
        self.assert_object(0, kind, 0.9);
    }

    #[track_caller]
    pub fn assert_radius(&self, label: usize, expected: f64, tolerance: f64) {
        let samples: Vec<_> = (self.sites.positions().iter().zip(&self.segmentation.labels))
            .filter(|&(_, &site_label)| site_label == label as i32)
            .map(|(&position, _)| Sample {
                position,
                normal: Vector::zeros(),
                weight: 1.0,
            })
            .collect();
        let parameters = self.segmentation.segments[label].shape.parameters(&samples);
        let actual = parameters.radius.expect("the shape has a radius").value;
        assert!(
            (actual - expected).abs() <= tolerance,
            "{}: radius {actual}, expected {expected} within {tolerance}",
            self.context
        );
    }

    /// Asserts that segment `label` is a plane within `tolerance` degrees of the dip `expected`.
    #[track_caller]
    pub fn assert_dip(&self, label: usize, expected: f64, tolerance: f64) {
        let actual = compute_dip(&self.get_plane(label).expect("the shape is a plane"));
        assert!(
            (actual - expected).abs() <= tolerance,
            "{}: dip {actual}°, expected {expected}° within {tolerance}°",
            self.context
        );
    }

    /// Returns the plane of segment `label` in the input's frame, if its shape is one.
    pub fn get_plane(&self, label: usize) -> Option<Plane> {
        let Shape::Plane(Plane { normal, offset }) = self.segmentation.segments[label].shape else {
            return None;
        };
        let offset = offset + normal.dot(&self.sites.origin());
        Some(Plane { normal, offset })
    }
}

/// Returns the angle of `plane` to the horizontal, in degrees.
pub fn compute_dip(plane: &Plane) -> f64 {
    plane
        .normal
        .xy()
        .norm()
        .atan2(plane.normal.z.abs())
        .to_degrees()
}
