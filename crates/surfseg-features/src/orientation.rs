//! Turns the normals of a cloud to one side of the surface.

use nalgebra::Vector3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use surfseg_mesh::{NONE, Sites, Vector};

/// The sites that one job takes.
const RUN: usize = 4096;
/// A link of this agreement passes the side on unasked. Weaker ones are outvoted by the others.
const TRUSTED: f32 = 0.8;

/// Flips unit `normals`, one per site, to the outside.
///
/// The outside is where the file's normals point, or else where the scanner stood. Without either,
/// it is passed on along a spanning tree of the surest links (Hoppe and others, 1992), and each
/// connected part faces up or away from the scan's middle, whichever is clearer.
pub fn orient(sites: &Sites, normals: &mut [Vector3<f32>]) {
    let mut patches = vec![NONE; sites.len()];
    let runs = normals
        .par_chunks_mut(RUN)
        .zip(patches.par_chunks_mut(RUN))
        .enumerate();
    let counts: Vec<u32> = runs
        .map(|(run, (normals, patches))| flood(sites, run * RUN, normals, patches))
        .collect();
    let mut count = 1;
    let firsts: Vec<u32> = counts
        .iter()
        .map(|own| {
            count += own;
            count - own - 1
        })
        .collect();
    if count == 1 {
        return;
    }
    patches
        .par_chunks_mut(RUN)
        .zip(firsts)
        .for_each(|(run, first)| {
            run.iter_mut()
                .filter(|patch| **patch != TOLD)
                .for_each(|patch| *patch += first);
        });

    // Each patch has two nodes, one for either of its sides.
    let mut sides = UnionFind::<u32>::new(2 * count as usize);
    for ([a, b], vote) in seams(sites, normals, &patches) {
        let b = 2 * b + u32::from(vote < 0.0);
        if !sides.equiv(2 * a, b ^ 1) {
            sides.union(2 * a, b);
            sides.union(2 * a + 1, b ^ 1);
        }
    }
    let sides = sides.into_labeling();
    let side = |patch: u32, back: usize| sides[2 * patch as usize + back] as usize;

    let middle = sites.positions().iter().sum::<Vector>() / sites.len() as f64;
    let outwardness = |(position, normal): (&Vector, &Vector3<f32>)| {
        let outward = (position - middle).try_normalize(0.0).unwrap_or_default();
        (outward + Vector::z()).cast().dot(normal)
    };
    let of_sites: Vec<f32> = sites
        .positions()
        .par_iter()
        .zip(&*normals)
        .map(outwardness)
        .collect();
    let mut votes = vec![0.0; sides.len()];
    for (&patch, vote) in patches.iter().zip(of_sites) {
        votes[side(patch, 0)] += f64::from(vote);
    }
    votes[side(TOLD, 0)] = f64::INFINITY;
    let rank = |side: usize| (votes[side], side);
    normals
        .par_iter_mut()
        .zip(patches)
        .for_each(|(normal, patch)| {
            if rank(side(patch, 0)) < rank(side(patch, 1)) {
                normal.neg_mut();
            }
        });
}

/// The patch of the sites whose outside the file gives.
const TOLD: u32 = 0;

/// Splits a run of sites into patches whose normals agree, numbered from 1, and counts them.
fn flood(sites: &Sites, first: usize, normals: &mut [Vector3<f32>], patches: &mut [u32]) -> u32 {
    for (at, normal) in normals.iter_mut().enumerate() {
        if let Some(outside) = told_outside(sites, first + at) {
            *normal *= outside.dot(&normal.cast()).signum() as f32;
            patches[at] = TOLD;
        }
    }
    let (mut count, mut open) = (0, Vec::new());
    for seed in 0..patches.len() {
        if patches[seed] == NONE {
            count += 1;
            patches[seed] = count;
            open.push(seed);
        }
        while let Some(from) = open.pop() {
            for &other in sites.adjacency().neighbours((first + from) as u32) {
                let to = (other as usize).wrapping_sub(first);
                if patches.get(to) == Some(&NONE) {
                    let agreement = agreement(
                        sites,
                        [first + from, first + to],
                        [normals[from], normals[to]],
                    );
                    if agreement.abs() > TRUSTED {
                        normals[to] *= agreement.signum();
                        patches[to] = count;
                        open.push(to);
                    }
                }
            }
        }
    }
    count
}

fn told_outside(sites: &Sites, site: usize) -> Option<Vector> {
    let file = sites
        .file_normals()
        .map(|all| Vector3::from(all[site]).cast::<f64>());
    let view = || Some(sites.viewpoint(site as u32)? - sites.positions()[site]);
    file.filter(|side| side.norm_squared().is_normal())
        .or_else(view)
}

/// The pairs of patches that touch, with the sum of their links' agreements: the surest first.
fn seams(sites: &Sites, normals: &[Vector3<f32>], patches: &[u32]) -> Vec<([u32; 2], f32)> {
    let links = |from: usize| {
        let others = sites
            .adjacency()
            .neighbours(from as u32)
            .iter()
            .map(|&to| to as usize);
        others
            .filter(move |&to| patches[from] < patches[to])
            .map(move |to| {
                // The cube keeps many poor links from outvoting a few good ones.
                (
                    [patches[from], patches[to]],
                    agreement(sites, [from, to], [normals[from], normals[to]]).powi(3),
                )
            })
    };
    let mut links: Vec<_> = (0..sites.len())
        .into_par_iter()
        .flat_map_iter(links)
        .collect();
    links.par_sort_by_key(|link| link.0);
    let seam =
        |links: &[([u32; 2], f32)]| (links[0].0, links.iter().map(|link| link.1).sum::<f32>());
    let mut seams: Vec<_> = links.par_chunk_by(|a, b| a.0 == b.0).map(seam).collect();
    seams.par_sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    seams
}

/// From 1, if the normals at the ends of a link surely point to one side, to -1.
///
/// Mirroring a normal along the link carries it round a sharp edge, and to the far side of a thin
/// wall (Xie and others, 2003).
#[inline]
fn agreement(sites: &Sites, [from, to]: [usize; 2], [a, b]: [Vector3<f32>; 2]) -> f32 {
    let link = (sites.positions()[to] - sites.positions()[from])
        .normalize()
        .cast::<f32>();
    let slopes = [a.dot(&link), b.dot(&link)];
    (a.dot(&b) - 2.0 * slopes[0] * slopes[1]) * (1.0 - slopes[0].abs().max(slopes[1].abs()))
}
