//! Greedy contraction of a graph of groups, best pair first.

use std::ops::AddAssign;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

/// A merge that has become worse by more than this since it was ranked waits for the next round.
const MAX_RATIO_INCREASE: f64 = 0.25;

/// Merges adjacent `groups` until no merge pays, and returns the index of the group that holds each.
///
/// `evaluate` returns the ratio of what a merge costs to what it saves, so it pays below 1, and a
/// value for `merge`, which moves the second group into the first. The data of parallel edges add up.
pub fn contract_greedily<G: Sync, E: Copy + AddAssign + Send + Sync, M>(
    groups: &mut [G],
    mut edges: Vec<([u32; 2], E)>,
    evaluate: impl Fn(&G, &G, &E) -> Option<(f64, M)> + Sync,
    merge: impl Fn(&mut G, &mut G, M),
) -> Vec<u32> {
    let mut sets = UnionFind::<u32>::new(groups.len());
    let mut is_changed = vec![true; groups.len()];
    loop {
        let rank_edge = |(index, ([a, b], data)): (usize, &([u32; 2], E))| {
            let [a, b] = [*a as usize, *b as usize];
            (is_changed[a] || is_changed[b]).then_some(())?;
            let (ratio, _) = evaluate(&groups[a], &groups[b], data)?;
            (ratio < 1.0).then_some((ratio as f32, index as u32))
        };
        let mut ranked: Vec<_> = edges.par_iter().enumerate().filter_map(rank_edge).collect();
        if ranked.is_empty() {
            return sets.into_labeling();
        }
        ranked.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        is_changed.fill(false);
        for (ranked_ratio, index) in ranked {
            let (ends, data) = edges[index as usize];
            let [a, b] = ends.map(|end| sets.find_mut(end));
            let max_ratio = (f64::from(ranked_ratio) + MAX_RATIO_INCREASE).min(1.0);
            if a != b
                && let Some((ratio, value)) =
                    evaluate(&groups[a as usize], &groups[b as usize], &data)
                && ratio < max_ratio
            {
                sets.union(a, b);
                let root = sets.find_mut(a);
                let indices = [root as usize, (a + b - root) as usize];
                let [target, source] = groups.get_disjoint_mut(indices).expect("a differs from b");
                merge(target, source, value);
                is_changed[root as usize] = true;
            }
        }
        edges.retain_mut(|(ends, _)| {
            let [a, b] = ends.map(|end| sets.find_mut(end));
            *ends = [a.min(b), a.max(b)];
            a != b
        });
        edges.par_sort_by_key(|&([a, b], _)| u64::from(a) << 32 | u64::from(b));
        edges.dedup_by(|next, kept| {
            let is_parallel = next.0 == kept.0;
            if is_parallel {
                kept.1 += next.1;
            }
            is_parallel
        });
    }
}

/// Numbers the roots for which `is_kept` holds from zero. Returns each group's number, or
/// [`surfseg_mesh::NONE`], and the kept roots.
pub fn number_roots(roots: &[u32], is_kept: impl Fn(u32) -> bool) -> (Vec<u32>, Vec<u32>) {
    let kept: Vec<u32> = (0..roots.len() as u32)
        .filter(|&group| roots[group as usize] == group && is_kept(group))
        .collect();
    let mut numbers = vec![surfseg_mesh::NONE; roots.len()];
    for (&root, number) in kept.iter().zip(0..) {
        numbers[root as usize] = number;
    }
    (
        roots.iter().map(|&root| numbers[root as usize]).collect(),
        kept,
    )
}
