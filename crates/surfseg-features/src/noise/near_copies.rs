//! Finds near copies: points that were recorded several times, as in repeated frames.

use surfseg_mesh::NONE;

use crate::graph::{MAX_RING_LEN, SampleGraph, diffuse_at, map_indices};

/// Copies are this many times closer to each other than to any other point. Among random samples,
/// one point in five has such a gap by chance.
const MIN_GAP_RATIO: f64 = 3.0;
/// Copies occur throughout a region, and chance pairs do not: this fraction of the points around has a gap.
const MIN_GAP_FRACTION: f32 = 0.6;
/// Fewer groups than this form no surface, and are not worth building a graph of nodes for.
const MIN_GROUP_COUNT: usize = 8;
/// Larger sets of close points are scan lines, or dense enough to be aggregated as thick noise.
const MAX_COPY_COUNT: u32 = 32;
/// An isolated set of points is a face of its own, not copies, if its thickness is below this
/// fraction of its width, and its width above this fraction of its length.
const MAX_FLATNESS: f64 = 0.25;

/// Returns, per node, a representative of its copies or [`NONE`]. Returns `None` if there are none.
pub fn find_near_copies(graph: &SampleGraph) -> Option<Vec<u32>> {
    let squared_radii = map_indices(graph.len(), |node| compute_squared_radius(graph, node));
    let has_gap = |node: u32| squared_radii[node as usize].is_finite();
    let gap_fractions = map_indices(graph.len(), |node| f32::from(has_gap(node)));
    let gap_nodes: Vec<u32> = (0..graph.len() as u32)
        .filter(|&node| has_gap(node))
        .collect();
    let gap_fractions = diffuse_at(graph.adjacency, gap_fractions, &gap_nodes, 2);
    let is_copied = map_indices(graph.len(), |node| {
        has_gap(node) && gap_fractions[node as usize] > MIN_GAP_FRACTION
    });

    let mut groups = Vec::new();
    if is_copied.contains(&true) {
        // Where two originals are close together there is no gap, so their copies take a neighbour's radius.
        let squared_radii = map_indices(graph.len(), |node| {
            let sources = match is_copied[node as usize] {
                true => &[node],
                false => graph.neighbours(node),
            };
            let copied = sources.iter().filter(|&&source| is_copied[source as usize]);
            copied
                .map(|&source| squared_radii[source as usize])
                .reduce(f64::min)
                .unwrap_or(0.0)
        });
        groups = collect_small_components(graph, |a, b| {
            let squared_radius = squared_radii[a as usize].min(squared_radii[b as usize]);
            squared_radius > 0.0
                && (graph.position(a) - graph.position(b)).norm_squared() < squared_radius
        });
    }
    // With more copies than neighbours, each set of copies is a connected component of the graph.
    let mut isolated = collect_small_components(graph, |_, _| true);
    isolated.retain(|nodes| {
        let [thickness, width, length] = graph.compute_moments(nodes).eigenvalues();
        let ratio = MAX_FLATNESS * MAX_FLATNESS;
        (thickness > ratio * width || width < ratio * length)
            && nodes.iter().all(|&node| !is_copied[node as usize])
    });
    groups.append(&mut isolated);
    (groups.len() >= MIN_GROUP_COUNT).then(|| {
        let mut representatives = vec![NONE; graph.len()];
        for nodes in groups {
            nodes
                .iter()
                .for_each(|&node| representatives[node as usize] = nodes[0]);
        }
        representatives
    })
}

/// Returns the nodes of each connected component that has from two to [`MAX_COPY_COUNT`].
fn collect_small_components(
    graph: &SampleGraph,
    is_edge: impl Fn(u32, u32) -> bool + Sync,
) -> Vec<Vec<u32>> {
    let components = graph.adjacency.components(is_edge);
    let node_counts = components.count_nodes();
    let is_small = |&(component, _): &(u32, u32)| {
        (2..=MAX_COPY_COUNT).contains(&node_counts[component as usize])
    };
    let mut labelled: Vec<(u32, u32)> = components
        .labels
        .into_iter()
        .zip(0..)
        .filter(is_small)
        .collect();
    labelled.sort_unstable();
    let runs = labelled.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| run.iter().map(|&(_, node)| node).collect())
        .collect()
}

/// Returns a squared radius inside the widest gap among the distances to `node`'s neighbours, or
/// infinity if no gap reaches [`MIN_GAP_RATIO`].
fn compute_squared_radius(graph: &SampleGraph, node: u32) -> f64 {
    let neighbours = graph.get_ring(node);
    let mut buffer = [0.0; MAX_RING_LEN];
    let distances = &mut buffer[..neighbours.len()];
    let (mut min, mut max) = (f64::INFINITY, 0.0f64);
    for (distance, &other) in distances.iter_mut().zip(neighbours) {
        *distance = (graph.position(other) - graph.position(node)).norm_squared();
        (min, max) = (min.min(*distance), max.max(*distance));
    }
    let mut best = (MIN_GAP_RATIO * MIN_GAP_RATIO, f64::INFINITY);
    if max > best.0 * min {
        distances.sort_unstable_by_key(|distance| distance.to_bits());
        for pair in distances.windows(2) {
            if pair[1] > best.0 * pair[0] {
                best = (pair[1] / pair[0], 0.5 * pair[1]);
            }
        }
    }
    best.1
}
