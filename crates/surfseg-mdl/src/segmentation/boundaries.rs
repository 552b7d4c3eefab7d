//! The boundaries between adjacent segments.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::{NONE, Sites};

use super::{Members, Segmentation};

/// The smallest number of elements in a parallel job.
const MIN_JOB_SIZE: usize = 4096;

/// The common boundary of two adjacent segments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boundary {
    /// Segment indices, the lower first.
    pub segments: [u32; 2],
    /// Sorted pairs of adjacent sites. With labels on sites, they are the graph edges across the
    /// boundary, from `segments[0]` to `segments[1]`. With labels on triangles, they are the mesh
    /// edges along the boundary, directed as in the triangle of `segments[0]`.
    pub edges: Vec<[u32; 2]>,
}

impl Segmentation {
    /// Computes the value of [`Self::boundaries`] from the labels.
    pub fn find_boundaries(&self, sites: &Sites) -> Vec<Boundary> {
        let (labels, kind) = match &self.triangle_labels {
            Some(labels) => (labels, Members::Triangles),
            None => (&self.labels, Members::Sites),
        };
        let labels = labels.as_standard_layout();
        let labels = labels.as_slice().expect("the layout is contiguous");
        let collect_edges = |mut edges: Vec<_>, (element, &label): (usize, &i32)| {
            if label < 0 {
                return edges;
            }
            let neighbours = match kind {
                Members::Sites => sites.adjacency().neighbours(element as u32),
                Members::Triangles => &sites.triangle_neighbours()[element],
            };
            for (index, &neighbour) in neighbours.iter().enumerate() {
                if neighbour != NONE && labels[neighbour as usize] > label {
                    let edge = match kind {
                        Members::Sites => [element as u32, neighbour],
                        Members::Triangles => {
                            let corners = sites.triangles()[element];
                            [corners[index], corners[(index + 1) % 3]]
                        }
                    };
                    edges.push(([label as u32, labels[neighbour as usize] as u32], edge));
                }
            }
            edges
        };
        if let Members::Triangles = kind {
            // Computed once here, since each parallel job would otherwise compute it again.
            sites.triangle_neighbours();
        }
        let elements = labels.par_iter().enumerate().with_min_len(MIN_JOB_SIZE);
        let edges = elements.fold(Vec::new, collect_edges).flatten_iter();
        let mut edges: Vec<([u32; 2], [u32; 2])> = edges.collect();
        edges.par_sort_unstable();
        let groups = edges.chunk_by(|a, b| a.0 == b.0).map(|group| Boundary {
            segments: group[0].0,
            edges: group.iter().map(|&(_, edge)| edge).collect(),
        });
        groups.collect()
    }
}
