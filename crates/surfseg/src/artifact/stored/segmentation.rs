//! The layout of the `segmentation` part.

use serde::{Deserialize, Serialize};
use surfseg_mdl::{Boundary, Segment, Segmentation, Trace, TraceStep};
use surfseg_shapes::{Parameters, Vector};

use super::shape::{StoredCovariance, StoredParameters, StoredShape};
use super::{Damage, Remap, Storable, StoredLabels, container, validate_labels};

#[derive(Serialize, Deserialize)]
struct StoredSegmentation {
    labels: StoredLabels,
    segments: Vec<(StoredSegment, StoredParameters, Option<StoredCovariance>)>,
    noise: f64,
    trace: Option<StoredTrace>,
    /// Each pair of segments, with its pairs of sites.
    boundaries: Vec<([u32; 2], Vec<[u32; 2]>)>,
    local_noise: Option<Vec<f32>>,
}

impl Storable for Segmentation {
    fn encode(&self) -> Vec<u8> {
        let store_segment = |segment: &Segment| {
            (
                StoredSegment::new(segment),
                StoredParameters::new(&segment.parameters),
                segment.covariance.as_ref().map(StoredCovariance::new),
            )
        };
        let store_boundary = |boundary: &Boundary| (boundary.segments, boundary.edges.clone());
        container::encode(&StoredSegmentation {
            labels: StoredLabels::new(&self.labels, self.triangle_labels.as_ref()),
            segments: self.segments.iter().map(store_segment).collect(),
            noise: self.noise,
            trace: self.trace.as_ref().map(StoredTrace::new),
            boundaries: self.boundaries.iter().map(store_boundary).collect(),
            local_noise: self.local_noise.as_ref().map(|sigmas| sigmas.to_vec()),
        })
    }

    fn decode(bytes: &[u8], remap: &Remap) -> Result<Self, Damage> {
        let stored: StoredSegmentation = container::decode(bytes)?;
        let (segment_count, translation) = (stored.segments.len(), &remap.translation);
        let (labels, triangle_labels) = stored.labels.restore(segment_count, remap)?;
        let segments = (stored.segments.iter()).map(|(segment, parameters, covariance)| Segment {
            parameters: parameters.restore(translation),
            covariance: (covariance.as_ref()).map(|stored| stored.restore(translation)),
            ..segment.restore(translation)
        });
        let restore_boundary = |(segments, edges): ([u32; 2], Vec<[u32; 2]>)| {
            validate_labels(segments.map(|index| index as i32), segment_count)?;
            let convert_edge = |edge: [u32; 2]| {
                let [from, to] = edge.map(|site| remap.sites.convert_index(site));
                Some([from?, to?]).filter(|[from, to]| from != to)
            };
            let mut edges: Vec<_> = edges.into_iter().filter_map(convert_edge).collect();
            edges.sort_unstable();
            edges.dedup();
            Ok(Boundary { segments, edges })
        };
        let boundaries = stored.boundaries.into_iter().map(restore_boundary);
        let local_noise = (stored.local_noise)
            .map(|sigmas| remap.sites.reorder_values(sigmas, stored.noise as f32));
        Ok(Self {
            labels,
            triangle_labels,
            segments: segments.collect(),
            noise: stored.noise,
            trace: stored.trace.map(StoredTrace::restore),
            boundaries: boundaries.collect::<Result<_, Damage>>()?,
            local_noise: local_noise.transpose()?.map(Into::into),
        })
    }
}

/// A segment without its parameters and covariance.
#[derive(Serialize, Deserialize)]
pub(in crate::artifact) struct StoredSegment {
    shape: StoredShape,
    oriented: bool,
    points: u32,
    area: f64,
    centroid: [f64; 3],
    rms: f64,
    largest_deviation: f64,
    neighbours: Vec<u32>,
}

impl StoredSegment {
    fn new(segment: &Segment) -> Self {
        Self {
            shape: StoredShape::new(&segment.shape),
            oriented: segment.oriented,
            points: segment.points,
            area: segment.area,
            centroid: segment.centroid.into(),
            rms: segment.rms,
            largest_deviation: segment.largest_deviation,
            neighbours: segment.neighbours.clone(),
        }
    }

    /// Returns the segment, moved by `translation`, with no parameters and no covariance.
    pub fn restore(&self, translation: &Vector) -> Segment {
        Segment {
            shape: self.shape.restore(translation),
            oriented: self.oriented,
            points: self.points,
            area: self.area,
            centroid: Vector::from(self.centroid) + translation,
            rms: self.rms,
            largest_deviation: self.largest_deviation,
            neighbours: self.neighbours.clone(),
            parameters: Parameters::default(),
            covariance: None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::artifact) struct StoredTrace {
    /// The segment count, the cost and the residual cost of each step.
    steps: Vec<(u32, f64, f64)>,
    criteria_met: Option<u32>,
    bounded: bool,
}

impl StoredTrace {
    fn new(trace: &Trace) -> Self {
        let store_step = |step: &TraceStep| (step.segments, step.cost, step.residual_cost);
        Self {
            steps: trace.steps.iter().map(store_step).collect(),
            criteria_met: trace.criteria_met,
            bounded: trace.bounded,
        }
    }

    pub fn restore(self) -> Trace {
        let restore_step = |(segments, cost, residual_cost)| TraceStep {
            segments,
            cost,
            residual_cost,
        };
        Trace {
            steps: self.steps.into_iter().map(restore_step).collect(),
            criteria_met: self.criteria_met,
            bounded: self.bounded,
        }
    }
}
