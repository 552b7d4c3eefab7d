//! The result of every method: labels, and a table of the segments.

use std::cmp::Reverse;

use ndarray::Array1;
use petgraph::graph::UnGraph;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::{Lists, NONE, Sites, Vector};
use surfseg_shapes::{Covariance, Measurement, Parameters, Shape, select_median_magnitude};

use crate::Trace;

mod boundaries;
mod fit;
mod measure;
mod sides;
#[cfg(test)]
mod tests;

pub use boundaries::Boundary;
use measure::Members;

/// Labels are indices into `segments`, or -1 for none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Segmentation {
    /// One per site.
    pub labels: Array1<i32>,
    /// One per cleaned triangle, only when the triangles were the samples.
    pub triangle_labels: Option<Array1<i32>>,
    /// Largest first: by points or, when the triangles were the samples, by area.
    pub segments: Vec<Segment>,
    /// The typical standard deviation of a site, in the input's units.
    pub noise: f64,
    pub trace: Option<Trace>,
    /// One per pair of adjacent segments, sorted by that pair.
    pub boundaries: Vec<Boundary>,
    /// The standard deviation of each site, in the input's units, if the method estimates it.
    pub local_noise: Option<Array1<f32>>,
}

/// A row of the table. Positions are about [`Sites::origin`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// Its positive side is outside if `oriented`. Otherwise that is the convex side or, for a
    /// plane or a free-form patch, the upper one.
    pub shape: Shape,
    /// Whether winding, the file's normals or a viewpoint said which side is outside.
    pub oriented: bool,
    /// Its sites or, when the triangles were the samples, their distinct corners.
    pub points: u32,
    pub area: f64,
    pub centroid: Vector,
    /// The root mean square of the points' distances to the shape.
    pub rms: f64,
    pub largest_deviation: f64,
    /// The segments that it touches, in rising order.
    pub neighbours: Vec<u32>,
    /// The parameters of `shape`, with standard errors. `hole` is `None` unless `oriented`.
    /// [`Segmentation::parameters`] returns them in the input's frame.
    pub parameters: Parameters,
    /// The covariance of `shape`; `None` for a free-form patch, and if the segment has no more
    /// points than `shape` has parameters.
    pub covariance: Option<Covariance>,
}

impl Segmentation {
    /// From a label per site, which indexes `shapes` or is [`NONE`]. Shapes are taken as they are;
    /// those without a site are dropped, and the rest renumbered.
    pub fn new(sites: &Sites, labels: &[u32], shapes: &[Shape], noise: f64) -> Self {
        let measure = |points: &[u32], shape: &Shape| fit::measure_shape(sites, points, shape);
        Self {
            noise,
            ..tabulate(sites, labels, shapes, Members::Sites, measure)
        }
    }

    /// As [`new`](Self::new), from a label per cleaned triangle.
    pub fn of_triangles(sites: &Sites, labels: &[u32], shapes: &[Shape], noise: f64) -> Self {
        let measure = |points: &[u32], shape: &Shape| fit::measure_shape(sites, points, shape);
        Self {
            noise,
            ..tabulate(sites, labels, shapes, Members::Triangles, measure)
        }
    }

    /// As [`new`](Self::new), after one [robust fit](Shape::fit_robustly) of each shape to all of
    /// its sites.
    ///
    /// `local_noise` is the standard deviation of each site in the input's units, and `noise`
    /// becomes its median over the assigned sites. The fit multiplies it by the ratio of the
    /// site's [uncertainty](Sites::uncertainty) to the segment's median uncertainty.
    ///
    /// # Panics
    /// Panics unless `local_noise` has one value per site.
    pub fn from_robust_fit(
        sites: &Sites,
        labels: &[u32],
        shapes: &[Shape],
        local_noise: Vec<f32>,
    ) -> Self {
        assert_eq!(local_noise.len(), sites.len(), "length of local_noise");
        let fit =
            |points: &[u32], shape: &Shape| fit::fit_shape(sites, points, shape, &local_noise);
        let assigned_noise = (labels.iter().zip(&local_noise))
            .filter_map(|(&label, &sigma)| ((label as usize) < shapes.len()).then_some(sigma));
        let (segmentation, median_noise) = rayon::join(
            || tabulate(sites, labels, shapes, Members::Sites, fit),
            || select_median_magnitude(assigned_noise),
        );
        Self {
            noise: median_noise.map_or(0.0, f64::from),
            local_noise: Some(local_noise.into()),
            ..segmentation
        }
    }

    /// The graph of touching segments; node `i` is segment `i`.
    pub fn graph(&self) -> UnGraph<(), ()> {
        let mut graph = UnGraph::default();
        let nodes: Vec<_> = self.segments.iter().map(|_| graph.add_node(())).collect();
        for (id, segment) in self.segments.iter().enumerate() {
            for &neighbour in segment
                .neighbours
                .iter()
                .filter(|&&other| other as usize > id)
            {
                graph.add_edge(nodes[id], nodes[neighbour as usize], ());
            }
        }
        graph
    }

    /// Each site's signed distance to its segment's shape; NaN where it has none.
    pub fn deviations(&self, sites: &Sites) -> Array1<f32> {
        let deviation = |(site, position)| match usize::try_from(self.labels[site]) {
            Ok(label) => self.segments[label].shape.distance(position) as f32,
            Err(_) => f32::NAN,
        };
        sites
            .positions()
            .par_iter()
            .enumerate()
            .map(deviation)
            .collect::<Vec<_>>()
            .into()
    }

    /// One label per cleaned triangle. One that straddles segments goes to the shape it lies nearest.
    pub fn labels_per_triangle(&self, sites: &Sites) -> Array1<i32> {
        self.triangle_labels.clone().unwrap_or_else(|| {
            let misfit = |triangle: u32, label: i32| {
                let shape = &self.segments[label as usize].shape;
                let corners = sites.triangles()[triangle as usize];
                corners
                    .iter()
                    .map(|&site| shape.distance(&sites.positions()[site as usize]).powi(2))
                    .sum()
            };
            sites.triangle_labels(&self.labels.to_vec(), misfit).into()
        })
    }

    /// Returns each segment's [parameters](Segment::parameters) in the input's frame.
    pub fn parameters(&self, sites: &Sites) -> Vec<Parameters> {
        let translate = |segment: &Segment| segment.parameters.translated(&sites.origin());
        self.segments.iter().map(translate).collect()
    }
}

/// Builds a segmentation without its noise. `measure_shape` receives the distinct sites and the
/// shape of each non-empty label, and returns the shape to store.
fn tabulate(
    sites: &Sites,
    labels: &[u32],
    shapes: &[Shape],
    kind: Members,
    measure_shape: impl Fn(&[u32], &Shape) -> Measurement + Sync,
) -> Segmentation {
    let (members, votes) = rayon::join(
        || Lists::of_labels(shapes.len(), labels),
        || sides::votes(sites, labels, shapes, kind),
    );
    let create_row = |(label, shape): (usize, &Shape)| {
        let members = Some(members.get(label as u32)).filter(|members| !members.is_empty())?;
        let points = kind.sites(sites, members);
        let mut segment = kind.measure(sites, members, &points, &measure_shape(&points, shape));
        sides::orient(&mut segment, votes[label]);
        Some((label, segment))
    };
    let mut rows: Vec<_> = shapes
        .par_iter()
        .enumerate()
        .filter_map(create_row)
        .collect();
    rows.sort_by_cached_key(|(_, segment)| {
        Reverse(match kind {
            Members::Sites => u64::from(segment.points),
            // Non-negative floats have the order of their bit patterns.
            Members::Triangles => segment.area.to_bits(),
        })
    });

    let mut ids = vec![NONE; shapes.len()];
    rows.iter()
        .zip(0..)
        .for_each(|(&(label, _), id)| ids[label] = id);
    let get_id = |&label: &u32| ids.get(label as usize).map_or(-1, |&id| id as i32);
    let labels: Vec<i32> = labels.par_iter().map(get_id).collect();
    let (labels, triangle_labels) = match kind {
        Members::Sites => (labels, None),
        Members::Triangles => (sites.site_labels(&labels), Some(labels.into())),
    };
    let mut segmentation = Segmentation {
        labels: labels.into(),
        triangle_labels,
        segments: rows.into_iter().map(|(_, segment)| segment).collect(),
        ..Segmentation::default()
    };
    segmentation.boundaries = segmentation.find_boundaries(sites);
    // The boundaries are sorted, so each list of neighbours is too.
    for &Boundary {
        segments: [a, b], ..
    } in &segmentation.boundaries
    {
        segmentation.segments[a as usize].neighbours.push(b);
        segmentation.segments[b as usize].neighbours.push(a);
    }
    segmentation
}
