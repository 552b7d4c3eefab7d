//! Decides whether parts of one surface that nearly touch, or only just, are one segment.
//!
//! A neighbour can narrow a face to less than a sample's width, as a dormer does where it reaches the
//! ridge. In a cloud only nearness can tell. In a mesh a face continues as far as its triangles do, and
//! ends where it only touches at a vertex.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use surfseg_features::graph::MAX_RING_LEN;
use surfseg_mesh::{Lists, NONE};
use surfseg_shapes::{Kind, Shape};

use crate::energy::{Energy, Model};
use crate::faces::merge_across_gaps;
use crate::state::SegmentationState;

/// The most nodes on a path between parts of a plane in a cloud.
const MAX_CLOUD_PATH_LEN: usize = 2;
/// Faces within 10° of a right angle are perpendicular.
const MAX_PERPENDICULAR_COSINE: f64 = 0.17;
/// In a mesh, and along a curved shape, which seldom coincides with another, this only bounds the work.
const MAX_PATH_LEN: usize = 64;
/// A node lies on a shape within these spacings, which allow for its error far from its own nodes.
const PLANE_TOLERANCE_SPACINGS: f64 = 0.2;
/// See [`PLANE_TOLERANCE_SPACINGS`].
const CURVED_TOLERANCE_SPACINGS: f64 = 0.5;

pub struct Connectivity<'a> {
    pub energy: &'a Energy<'a>,
    pub is_mesh: bool,
}

impl Connectivity<'_> {
    /// Makes every segment connected: by a path along its surface if there is one, else by a split.
    pub fn connect_or_split(&self, state: &mut SegmentationState) {
        let pinches = self.find_nonmanifold_vertices(state);
        state.overwrite_labels(pinches.iter().map(|&(node, _)| (node, NONE)));
        state.split_connected_components();
        let restored: Vec<_> = pinches
            .iter()
            .map(|&(node, other)| (node, state.get_label(other)))
            .collect();
        state.overwrite_labels(restored);

        let boundary_nodes = state.find_boundary_nodes();
        let labelled = boundary_nodes
            .iter()
            .map(|&node| (state.get_label(node), node));
        let boundaries = Lists::group(state.models().len(), labelled.filter(|pair| pair.0 != NONE));
        let paths: Vec<([u32; 2], Vec<u32>)> = (0..boundaries.len() as u32)
            .into_par_iter()
            .flat_map_iter(|label| self.find_paths(state, label, boundaries.get(label)))
            .collect();
        let (new_labels, shapes) =
            merge_across_gaps(self.energy, state, paths.iter().map(|path| path.0));
        let mut models = state.models()[..shapes.len()].to_vec();
        for (&label, model) in new_labels
            .iter()
            .zip(state.models())
            .filter(|pair| *pair.0 != NONE)
        {
            models[label as usize] = Model::new(shapes[label as usize], model.color);
        }
        state.replace_models(&new_labels, models);
        for (ends, nodes) in paths {
            let [a, b] = ends.map(|end| new_labels[end as usize]);
            if a == b {
                state.overwrite_labels(nodes.into_iter().map(|node| (node, a)));
            }
        }
        // A path may cut off the corner of a segment that it runs through.
        state.split_connected_components();
    }

    /// Returns each vertex at which two parts of a mesh's plane only touch, with a neighbour in one of them.
    fn find_nonmanifold_vertices(&self, state: &mut SegmentationState) -> Vec<(u32, u32)> {
        if !self.is_mesh {
            return Vec::new();
        }
        let (graph, boundary_nodes) = (&self.energy.graph, state.find_boundary_nodes());
        let find = |node: u32| {
            let label = state.get_label(node);
            (state.is_plane(label) && self.is_nonmanifold(node, state.get_shape(label)))
                .then_some(())?;
            let inside = graph
                .neighbours(node)
                .iter()
                .filter(|&&other| state.get_label(other) == label);
            Some((
                node,
                *inside.min_by_key(|&&other| graph.compute_random_key(other))?,
            ))
        };
        boundary_nodes.into_par_iter().filter_map(find).collect()
    }

    fn lies_on(&self, node: u32, shape: &Shape) -> bool {
        let spacings = if shape.kind() == Kind::Plane {
            PLANE_TOLERANCE_SPACINGS
        } else {
            CURVED_TOLERANCE_SPACINGS
        };
        self.energy.is_on_shape(node, shape, spacings)
    }

    fn are_adjacent(&self, a: u32, b: u32) -> bool {
        self.energy.graph.get_ring(a).contains(&b)
    }

    /// Returns true if the triangles around `node` that lie on `shape` form more than one fan.
    fn is_nonmanifold(&self, node: u32, shape: &Shape) -> bool {
        let neighbours = self.energy.graph.get_ring(node);
        let (mut buffer, mut count) = ([0; MAX_RING_LEN], 0);
        for &other in neighbours {
            buffer[count] = other;
            count += usize::from(self.lies_on(other, shape));
        }
        let inside = &buffer[..count];
        // A fan has two ends, each adjacent to one other vertex of it.
        let is_end = |&&end: &&u32| {
            inside
                .iter()
                .filter(|&&other| self.are_adjacent(end, other))
                .count()
                == 1
        };
        count >= 4 && count + 2 <= neighbours.len() && inside.iter().filter(is_end).count() >= 4
    }

    /// Returns true if a path on `shape` may step `from` one node `to` the next.
    fn is_passable(&self, from: u32, to: u32, shape: &Shape) -> bool {
        if !self.lies_on(to, shape) {
            return false;
        }
        let completes_triangle =
            |&third: &u32| self.are_adjacent(from, third) && self.lies_on(third, shape);
        !self.is_mesh
            || shape.kind() != Kind::Plane
            || self
                .energy
                .graph
                .get_ring(to)
                .iter()
                .any(completes_triangle)
                && !self.is_nonmanifold(to, shape)
                && !self.is_nonmanifold(from, shape)
    }

    /// Returns true if `node` of a cloud belongs to a face that is perpendicular to the plane `shape`. Such
    /// a face has a row of nodes at every height, so they do not show that the plane continues.
    fn is_on_perpendicular_face(
        &self,
        state: &SegmentationState,
        node: u32,
        shape: &Shape,
    ) -> bool {
        let (Shape::Plane(plane), Some(model)) = (shape, state.get_model(state.get_label(node)))
        else {
            return false;
        };
        let normal = model.shape.normal(self.energy.graph.position(node));
        !self.is_mesh && normal.dot(&plane.normal).abs() < MAX_PERPENDICULAR_COSINE
    }

    /// Returns the shortest path from `label` to each segment of its kind that lies along its shape.
    fn find_paths(
        &self,
        state: &SegmentationState,
        label: u32,
        boundary: &[u32],
    ) -> Vec<([u32; 2], Vec<u32>)> {
        let (graph, shape) = (&self.energy.graph, state.get_shape(label));
        let max_len = match shape.kind() {
            Kind::FreeForm => return Vec::new(),
            Kind::Plane if !self.is_mesh => MAX_CLOUD_PATH_LEN,
            Kind::Plane => MAX_PATH_LEN,
            _ => (2 * state.get_node_count(label).isqrt() as usize).min(MAX_PATH_LEN),
        };
        let is_target = |node: u32, other: u32| {
            let position = graph.position(node);
            state.get_model(other).is_some_and(|model| {
                model.shape.kind() == shape.kind()
                    && model
                        .shape
                        .normal(position)
                        .dot(&shape.normal(position))
                        .abs()
                        > 0.98
            })
        };
        let (mut paths, mut reached_labels) = (Vec::new(), vec![label]);
        let mut predecessors: FxHashMap<u32, u32> = FxHashMap::default();
        let mut front = boundary.to_vec();

        for path_len in 0..=max_len {
            let mut steps = Vec::new();
            for &from in &front {
                for &to in graph.neighbours(from) {
                    if state.get_label(to) != label
                        && !predecessors.contains_key(&to)
                        && self.is_passable(from, to, shape)
                    {
                        // The sum of the heights ranks equally long paths, whatever the order of the nodes.
                        let height: f64 = [from, to]
                            .iter()
                            .map(|&n| shape.distance(graph.position(n)).abs())
                            .sum();
                        steps.push((height.to_bits(), to, from));
                    }
                }
            }
            steps.sort_unstable();
            front.clear();
            for (_, to, from) in steps {
                if predecessors.contains_key(&to) {
                    continue;
                }
                predecessors.insert(to, from);
                let other = state.get_label(to);
                if !is_target(to, other) {
                    if !self.is_on_perpendicular_face(state, to, shape) {
                        front.push(to);
                    }
                } else if !reached_labels.contains(&other) {
                    reached_labels.push(other);
                    let path =
                        std::iter::successors(Some(from), |node| predecessors.get(node).copied());
                    // Adjacent segments have had their chance to merge.
                    if path_len > 0 {
                        paths.push(([label, other], path.collect()));
                    }
                }
            }
        }
        paths
    }
}
