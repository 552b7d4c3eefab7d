//! A first estimate of the noise's correlation, from supervoxels alone.
//!
//! On a plane, a sphere or a cylinder, the chord between two points is perpendicular to the sum of
//! their normals. Its departure from that, between supervoxels two steps apart, is free of curvature,
//! and its variance under independent noise is known.

use surfseg_mesh::{Adjacency, Lists, Vector};

use crate::graph::{MAX_RING_LEN, SampleGraph, map_indices};

/// Pairs whose normals differ by more than this cosine, 18°, lie across a crease.
const MIN_COSINE: f64 = 0.95;
/// The median of a squared standard normal variable.
const MEDIAN_CHI_SQUARE: f64 = 0.455;

pub struct CellPlanes(Vec<CellPlane>);

struct CellPlane {
    centroid: Vector,
    normal: Vector,
    /// The variances of the height and of the slope, per unit variance of the nodes.
    offset_variance: f64,
    slope_variance: f64,
}

impl CellPlanes {
    pub fn fit(graph: &SampleGraph, members: &Lists) -> Self {
        Self(map_indices(members.len(), |cell| {
            let moments = graph.compute_moments(members.get(cell));
            let [_, width, length] = moments.eigenvalues();
            CellPlane {
                centroid: moments.centroid(),
                normal: moments.plane().normal,
                offset_variance: moments.weight().recip(),
                slope_variance: match moments.spans_plane() {
                    true => 0.5 / width + 0.5 / length,
                    false => f64::INFINITY,
                },
            }
        }))
    }

    /// Appends one estimate of the variance inflation per pair of `cell` and a second neighbour. Their
    /// median is unbiased if the nodes have the deviation `sigma`.
    pub fn collect_inflations(
        &self,
        adjacency: &Adjacency,
        cell: u32,
        sigma: f64,
        is_comparable: impl Fn(u32) -> bool,
        out: &mut Vec<f32>,
    ) {
        let (own, neighbours) = (&self.0[cell as usize], adjacency.neighbours(cell));
        let near = neighbours.iter().map(|&other| adjacency.neighbours(other));
        for &second in near
            .filter(|list| list.len().max(neighbours.len()) < MAX_RING_LEN)
            .flatten()
        {
            let other = &self.0[second as usize];
            let cosine = own.normal.dot(&other.normal);
            if second == cell
                || cosine.abs() < MIN_COSINE
                || !is_comparable(second)
                || neighbours.contains(&second)
            {
                continue;
            }
            let chord = other.centroid - own.centroid;
            let departure = 0.5 * (own.normal + other.normal * cosine.signum()).dot(&chord);
            let variance = own.offset_variance
                + other.offset_variance
                + 0.25 * chord.norm_squared() * (own.slope_variance + other.slope_variance);
            if variance.is_finite() {
                out.push(((departure / sigma).powi(2) / variance / MEDIAN_CHI_SQUARE) as f32);
            }
        }
    }
}
