//! Cleans triangles, and finds how they hang together.

mod fans;
mod winding;

use std::hint::select_unpredictable;

use rayon::prelude::*;

use crate::parallel::{Buckets, Dealt, Scatter, gather, split_mut};
use crate::{Adjacency, Dirt, Lists, NONE, Vector};

/// Corners as sites.
type Triangle = [u32; 3];

pub(crate) struct Mesh {
    /// Each starts at its lowest corner. They are sorted by corners, whatever the faces' order.
    pub triangles: Vec<Triangle>,
    pub triangle_of_face: Vec<u32>,
    pub adjacency: Adjacency,
    pub areas: Vec<f32>,
}

/// Cleans and connects the faces, and counts their dirt.
pub(crate) fn connect(
    faces: &[[u32; 3]],
    site_of_row: &[u32],
    positions: &[Vector],
    dirt: &mut Dirt,
) -> Mesh {
    let (mut triangles, mut triangle_of_face, has_repeats) =
        sort(faces, site_of_row, positions.len());
    let with_repeats = triangles.len();
    if has_repeats {
        drop_repeats(&mut triangles, &mut triangle_of_face);
    }
    let mut fans = fans::survey(&triangles, positions);
    if fans.faults.miswound_edges > 0 {
        dirt.flipped_triangles = winding::agree(&mut triangles, positions.len());
    }
    if dirt.flipped_triangles > 0 {
        // The order of each site's neighbours follows the winding.
        fans = fans::survey(&triangles, positions);
    }
    dirt.degenerate_triangles = faces.len() - with_repeats + fans.faults.collinear_triangles;
    dirt.repeated_triangles = with_repeats - triangles.len();
    dirt.non_manifold_edges = fans.faults.non_manifold_edges;
    Mesh {
        triangles,
        triangle_of_face,
        adjacency: fans.adjacency,
        areas: fans.areas,
    }
}

/// For each triangle, the one across each edge that has exactly two.
pub(crate) fn neighbours(triangles: &[Triangle], sites: usize) -> Vec<[u32; 3]> {
    let ends = |edge: u32| {
        let (triangle, corner) = (triangles[edge as usize / 3], edge as usize % 3);
        let (a, b) = (triangle[corner], triangle[(corner + 1) % 3]);
        (a.min(b), a.max(b))
    };
    let across = Scatter::new(3 * triangles.len());
    let by_far_end = |edge| {
        (
            ends(edge).0,
            u64::from(ends(edge).1) << 32 | u64::from(edge),
        )
    };
    group_by_site(3 * triangles.len(), sites, by_far_end, |mut edges| {
        edges.for_each_mut(|edges| {
            edges.sort_unstable();
            for same in edges.chunk_by(|a, b| a >> 32 == b >> 32) {
                if let [a, b] = *same {
                    across.set(a as u32, b as u32 / 3);
                    across.set(b as u32, a as u32 / 3);
                }
            }
        });
    });
    across.finish().as_chunks().0.to_vec()
}

/// For each site, its triangles in rising order.
pub(crate) fn around(triangles: &[Triangle], sites: usize) -> Lists {
    let corners = triangles.as_flattened();
    let incidence = |corner: u32| (corners[corner as usize], corner / 3);
    Lists::concat(group_by_site(corners.len(), sites, incidence, |lists| {
        lists
    }))
}

/// Groups the `(site, item)` pairs numbered `0..count`, and hands each bucket's lists to `finish`.
fn group_by_site<T: Copy + Default, R: Send>(
    count: usize,
    sites: usize,
    pair: impl Fn(u32) -> (u32, T) + Sync,
    finish: impl Fn(Lists<T>) -> R + Sync,
) -> Vec<R> {
    let buckets = Buckets::of_sites(sites);
    let dealt = Dealt::new(
        count,
        buckets.count(),
        |part, numbers| numbers.extend(part.map(|number| number as u32)),
        |&number| buckets.of(pair(number).0),
    );
    let group = |bucket| {
        let sites = buckets.keys(bucket);
        let pairs = dealt.items(bucket).map(&pair);
        finish(Lists::group(
            sites.len(),
            pairs.map(|(site, item)| (site - sites.start, item)),
        ))
    };
    (0..buckets.count()).into_par_iter().map(group).collect()
}

/// The same for either winding.
#[inline]
fn identity([a, b, c]: Triangle) -> (u32, u64) {
    (a, u64::from(b.min(c)) << 32 | u64::from(b.max(c)))
}

/// Drops the faces that lack three sites, and sorts the rest. Equal ones keep their order.
/// Returns the triangles, the triangle of each face, and whether any repeats.
fn sort(faces: &[[u32; 3]], site_of_row: &[u32], sites: usize) -> (Vec<Triangle>, Vec<u32>, bool) {
    let buckets = Buckets::of_sites(sites);
    let whole = |face: usize| {
        let [a, b, c] = faces[face].map(|row| site_of_row[row as usize]);
        let lowest = a.min(b).min(c);
        let turned =
            |x, y, z| select_unpredictable(a == lowest, x, select_unpredictable(b == lowest, y, z));
        let is_whole = a != b && b != c && c != a && a.max(b).max(c) != NONE;
        is_whole.then_some(([lowest, turned(b, c, a), turned(c, a, b)], face as u32))
    };
    let dealt = Dealt::new(
        faces.len(),
        buckets.count(),
        |part, kept| kept.extend(part.filter_map(whole)),
        |(triangle, _)| buckets.of(triangle[0]),
    );
    let sizes: Vec<usize> = (0..buckets.count())
        .map(|bucket| dealt.size(bucket))
        .collect();
    let mut triangles = vec![[0; 3]; sizes.iter().sum()];
    let triangle_of_face = Scatter::new(faces.len());
    let slots = split_mut(&mut triangles, sizes.iter().copied());
    let sort_bucket = |(bucket, slots): (usize, &mut [Triangle])| {
        let sites = buckets.keys(bucket);
        let by_lowest = dealt
            .items(bucket)
            .map(|item| (item.0[0] - sites.start, item));
        let mut lists = Lists::group(sites.len(), by_lowest);
        lists.for_each_mut(|list| list.sort_by_key(|item| identity(item.0).1));
        let first = sizes[..bucket].iter().sum::<usize>() as u32;
        for ((slot, (triangle, face)), index) in slots.iter_mut().zip(lists.items).zip(first..) {
            *slot = triangle;
            triangle_of_face.set(face, index);
        }
        slots.windows(2).any(repeats)
    };
    let has_repeats = slots.into_par_iter().enumerate().map(sort_bucket).max() == Some(true);
    (triangles, triangle_of_face.finish(), has_repeats)
}

#[inline]
fn repeats(pair: &[Triangle]) -> bool {
    identity(pair[0]) == identity(pair[1])
}

fn drop_repeats(triangles: &mut Vec<Triangle>, triangle_of_face: &mut Vec<u32>) {
    let mut renumbered = vec![0];
    renumbered.extend(triangles.windows(2).scan(0, |index, pair| {
        *index += u32::from(!repeats(pair));
        Some(*index)
    }));
    *triangle_of_face = gather(&renumbered, triangle_of_face, NONE);
    triangles.dedup_by_key(|triangle| identity(*triangle));
}
