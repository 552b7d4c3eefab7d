//! Reads neighbours, areas and faults off the fan of triangles around each site.

use std::ops::Range;

use rayon::prelude::*;
use wide::u32x8;

use super::Triangle;
use crate::parallel::{Buckets, Dealt, warm};
use crate::{Adjacency, Lists, Vector};

/// Fans up to this size are checked with vector instructions. Few vertices have more triangles.
const LANES: usize = 8;

pub(super) struct Fans {
    pub adjacency: Adjacency,
    /// A third of each fan's area.
    pub areas: Vec<f32>,
    pub faults: Faults,
}

#[derive(Default)]
pub(super) struct Faults {
    /// Edges that both their triangles run along in the same direction.
    pub miswound_edges: usize,
    pub non_manifold_edges: usize,
    pub collinear_triangles: usize,
}

/// A triangle as one corner sees it: the next corner and the previous one.
type Blade = [u32; 2];

pub(super) fn survey(triangles: &[Triangle], positions: &[Vector]) -> Fans {
    let buckets = Buckets::of_sites(positions.len());
    // A triangle is at home in the bucket of its first corner, and a guest in its other corners'.
    let visits = |part: Range<usize>, visits: &mut Vec<(u32, Triangle)>| {
        for &triangle in &triangles[part] {
            let [a, b, c] = triangle.map(|site| buckets.of(site));
            if b != a {
                visits.push((b, triangle));
            }
            if c != a && c != b {
                visits.push((c, triangle));
            }
        }
    };
    let guests = Dealt::new(triangles.len(), buckets.count(), visits, |visit| visit.0);
    let mut areas = vec![0.0; positions.len()];
    let survey_bucket = |(bucket, areas)| {
        let sites = buckets.keys(bucket);
        let first_of = |site| triangles.partition_point(|triangle| triangle[0] < site);
        let home = &triangles[first_of(sites.start)..first_of(sites.end)];
        let mut touching: Vec<Triangle> = guests.items(bucket).map(|visit| visit.1).collect();
        touching.extend_from_slice(home);
        warm(&positions[sites.start as usize..sites.end as usize]);
        let collinear_triangles = add_areas(&touching, positions, sites.start, areas);
        let (lists, faults) = neighbours(&touching, sites);
        (
            lists,
            Faults {
                collinear_triangles,
                ..faults
            },
        )
    };
    let (lists, faults): (Vec<Lists>, Vec<Faults>) = areas
        .par_chunks_mut(buckets.width())
        .enumerate()
        .map(survey_bucket)
        .unzip();
    let total = |count: fn(&Faults) -> usize| faults.iter().map(count).sum();
    let faults = Faults {
        miswound_edges: total(|faults| faults.miswound_edges),
        non_manifold_edges: total(|faults| faults.non_manifold_edges),
        collinear_triangles: total(|faults| faults.collinear_triangles),
    };
    Fans {
        adjacency: Adjacency(Lists::concat(lists)),
        areas,
        faults,
    }
}

/// Sets the areas of the sites from `first` on. Returns how many of their triangles have none.
fn add_areas(triangles: &[Triangle], positions: &[Vector], first: u32, areas: &mut [f32]) -> usize {
    let mut collinear = 0;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|site| &positions[site as usize]);
        let twice = (b - a).cross(&(c - a)).norm();
        collinear += usize::from(twice == 0.0 && triangle[0] >= first);
        for site in triangle {
            if let Some(area) = areas.get_mut(site.wrapping_sub(first) as usize) {
                *area += (twice * (1.0 / 6.0)) as f32;
            }
        }
    }
    areas.iter_mut().for_each(|area| *area = area.min(f32::MAX));
    collinear
}

fn neighbours(triangles: &[Triangle], sites: Range<u32>) -> (Lists, Faults) {
    let (first, len) = (sites.start, sites.len() as u32);
    // Corners in other buckets go to one more list, which nobody reads.
    let list = move |site: u32| site.wrapping_sub(first).min(len);
    let blades = triangles
        .iter()
        .flat_map(|&[a, b, c]| [(list(a), [b, c]), (list(b), [c, a]), (list(c), [a, b])]);
    let mut fans: Lists<Blade> = Lists::group(len as usize + 1, blades);
    fans.items.extend([[0; 2]; LANES]);

    let mut lists = Lists::with_capacity(len as usize, fans.items.len());
    let (mut faults, mut spokes) = (Faults::default(), Vec::new());
    for site in sites {
        let fan = fans.get(site - first);
        let window = fans.items[fans.offsets[(site - first) as usize] as usize..].first_chunk();
        match window.and_then(|window| ring(window, fan)) {
            Some(ring) => {
                let end = lists.items.len() + fan.len();
                lists.items.extend_from_slice(&ring);
                lists.items.truncate(end);
            }
            None => add_irregular(site, fan, &mut spokes, &mut lists.items, &mut faults),
        }
        lists.close_list();
    }
    (lists, faults)
}

/// The neighbours of a small fan that is closed, manifold and evenly wound: one in which each
/// neighbour is the next corner once and the previous corner once. `window` starts with the fan.
#[inline(always)]
fn ring(window: &[Blade; LANES], fan: &[Blade]) -> Option<[u32; LANES]> {
    if fan.len() > LANES {
        return None;
    }
    let ring = u32x8::from(window.map(|blade| blade[0]));
    // A match is all ones, which is minus one.
    let (mut as_next, mut as_previous) = (u32x8::splat(1), u32x8::splat(1));
    for &[next, previous] in fan {
        as_next += ring.simd_eq(u32x8::splat(next));
        as_previous += ring.simd_eq(u32x8::splat(previous));
    }
    let once_each = (as_next | as_previous)
        .simd_eq(u32x8::splat(0))
        .to_bitmask();
    (once_each.trailing_ones() as usize >= fan.len()).then(|| ring.to_array())
}

fn add_irregular(
    site: u32,
    fan: &[Blade],
    spokes: &mut Vec<u32>,
    neighbours: &mut Vec<u32>,
    faults: &mut Faults,
) {
    spokes.clear();
    spokes.extend(
        fan.iter()
            .flat_map(|&[next, previous]| [2 * next, 2 * previous + 1]),
    );
    spokes.sort_unstable();
    for edge in spokes.chunk_by(|a, b| a / 2 == b / 2) {
        let neighbour = edge[0] / 2;
        neighbours.push(neighbour);
        if site < neighbour {
            faults.miswound_edges += usize::from(edge.len() == 2 && edge[0] == edge[1]);
            faults.non_manifold_edges += usize::from(edge.len() > 2);
        }
    }
}
