//! Builds the undirected graph from the neighbours that each site selected.

use std::ops::Range;

use rayon::prelude::*;
use wide::u32x8;

use super::{K_NEAREST, KnnIndices};
use crate::parallel::{Buckets, Dealt, warm};
use crate::{Adjacency, Lists, NONE};

/// Lists each site's own `neighbors`, then the other sites that selected it.
pub(super) fn build_adjacency(neighbors: &[KnnIndices]) -> Adjacency {
    let buckets = Buckets::of_sites(neighbors.len());
    let partition = Dealt::new(
        neighbors.len(),
        buckets.count(),
        |sites, edges| collect_one_way_edges(neighbors, sites, edges),
        |edge| buckets.of(edge.0),
    );
    let build_bucket = |(bucket, neighbors): (usize, &[KnnIndices])| {
        let first = buckets.keys(bucket).start;
        let incoming = Lists::group(
            neighbors.len(),
            partition.items(bucket).map(|(to, from)| (to - first, from)),
        );
        let mut lists = Lists::with_capacity(
            neighbors.len(),
            K_NEAREST * (neighbors.len() + 1) + incoming.items.len(),
        );
        for (outgoing, site) in neighbors.iter().zip(0..) {
            if outgoing.contains(&NONE) {
                lists
                    .items
                    .extend(outgoing.iter().filter(|&&other| other != NONE));
            } else {
                lists.items.extend_from_slice(outgoing);
            }
            incoming.append_to(site, &mut lists.items);
            lists.close_list();
        }
        lists
    };
    Adjacency(Lists::concat(
        neighbors
            .par_chunks(buckets.width())
            .enumerate()
            .map(build_bucket)
            .collect(),
    ))
}

/// Appends `(to, from)` to `edges` for each edge from `sites` that has no reverse edge.
fn collect_one_way_edges(
    neighbors: &[KnnIndices],
    sites: Range<usize>,
    edges: &mut Vec<(u32, u32)>,
) {
    warm(&neighbors[sites.clone()]);
    for from in sites {
        // Every edge is written and few are retained, since a branch here is unpredictable.
        let (mut buffer, mut count) = ([(0, 0); K_NEAREST], 0);
        for to in neighbors[from] {
            if let Some(reverse) = neighbors.get(to as usize) {
                buffer[count % K_NEAREST] = (to, from as u32);
                count += usize::from(
                    !u32x8::from(*reverse)
                        .simd_eq(u32x8::splat(from as u32))
                        .any(),
                );
            }
        }
        let end = edges.len() + count;
        edges.extend_from_slice(&buffer);
        edges.truncate(end);
    }
}
