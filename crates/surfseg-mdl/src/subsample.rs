//! Subsamples that do not depend on the order of the nodes, the unit or the axes.

use rayon::prelude::*;
use surfseg_features::graph::SampleGraph;
use surfseg_mesh::Vector;

/// Returns about `count` of `nodes`, or all if they are not many more, in a pseudo-random order.
///
/// A node's key is the fractional part of a multiple of its squared distance from a point of
/// the set, so the sample lies on about ten thin shells about that point.
pub fn subsample(graph: &SampleGraph, nodes: &[u32], count: usize) -> Vec<u32> {
    /// Irrational, so that no regular grid resonates with it. With many more, slight noise would redraw
    /// the whole sample.
    const SHELL_COUNT: f64 = 4.0 * std::f64::consts::E;
    let sum_positions = |chunk: &[u32]| {
        chunk
            .iter()
            .map(|&node| graph.position(node))
            .sum::<Vector>()
    };
    let centroid = reduce_chunks(nodes, sum_positions, |a, b| a + b) / nodes.len() as f64;
    let select_farther = |a: (f64, Vector), b: (f64, Vector)| if b.0 > a.0 { b } else { a };
    let find_farthest = |chunk: &[u32]| {
        let positions = chunk.iter().map(|&node| *graph.position(node));
        let candidates = positions.map(|position| ((position - centroid).norm_squared(), position));
        candidates.fold((f64::MIN_POSITIVE, centroid), select_farther)
    };
    let (squared_radius, center) = reduce_chunks(nodes, find_farthest, select_farther);
    let scale = SHELL_COUNT * f64::from(u32::MAX) / squared_radius;
    let max_key = match 4 * nodes.len() > 5 * count {
        true => (f64::from(u32::MAX) * count as f64 / nodes.len() as f64) as u32,
        false => u32::MAX,
    };
    let select = |chunk: &[u32]| -> Vec<u64> {
        let compute_key =
            |node: u32| (scale * (graph.position(node) - center).norm_squared()) as i64 as u32;
        let keyed = chunk
            .iter()
            .map(|&node| (compute_key(node), node))
            .filter(|&(key, _)| key <= max_key);
        keyed
            .map(|(key, node)| u64::from(key) << 32 | u64::from(node))
            .collect()
    };
    let mut keyed = reduce_chunks(nodes, select, |mut a, mut b| {
        a.append(&mut b);
        a
    });
    keyed.sort_unstable();
    keyed.into_iter().map(|entry| entry as u32).collect()
}

/// Maps chunks of `nodes` in parallel and combines the results in order, so that the number of threads
/// cannot change a sum.
pub fn reduce_chunks<T: Send>(
    nodes: &[u32],
    map: impl Fn(&[u32]) -> T + Sync,
    combine: impl Fn(T, T) -> T,
) -> T {
    /// Enough to hide the cost of starting a task.
    const CHUNK_LEN: usize = 8192;
    if nodes.len() <= CHUNK_LEN {
        return map(nodes);
    }
    let results: Vec<T> = nodes.par_chunks(CHUNK_LEN).map(&map).collect();
    results
        .into_iter()
        .reduce(combine)
        .expect("there are several chunks")
}
