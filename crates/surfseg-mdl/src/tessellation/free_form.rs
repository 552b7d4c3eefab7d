//! Smooth areas that no shape explains, as free-form patches.

use std::collections::{BinaryHeap, HashMap, HashSet};

use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Shape};

use super::{
    Region,
    curved::PREFERENCE,
    facets::Facets,
    fit::{deviation, fades_out, fit, stray},
};

/// Fewer pieces than this, however smoothly they meet, are faces of their own: a low roof, a chamfer.
const LEAST_PIECES: usize = 5;

/// A piece this many times the size of its neighbours is a face that they blend into.
const FACE_RATIO: f64 = 6.0;

/// Amid unexplained facets, some shape passes through up to this many corners by chance.
const ISLAND_CORNERS: usize = 48;

/// A free-form patch is cut in two if a normal strays over 60° from the mean: no height field follows it.
const FOLD_COSINE: f64 = 0.5;

/// Replaces each smooth run of accidental regions of a sheet by free-form patches.
pub(super) fn dissolve(
    facets: &Facets,
    sheet: &[u32],
    regions: Vec<Region>,
    shapes: &[Kind],
) -> Vec<Region> {
    if !shapes.contains(&Kind::FreeForm) || regions.len() < LEAST_PIECES {
        return regions;
    }

    let region_of: HashMap<u32, usize> = regions
        .iter()
        .enumerate()
        .flat_map(|(i, region)| region.facets.iter().map(move |&facet| (facet, i)))
        .collect();
    let is_loose = |facet: u32| regions[region_of[&facet]].facets.len() == 1;
    let accidental: Vec<bool> = regions
        .iter()
        .map(|region| is_accidental(facets, region, is_loose))
        .collect();
    let loose: Vec<u32> = sheet
        .iter()
        .copied()
        .filter(|facet| accidental[region_of[facet]])
        .collect();
    let mut dissolved = vec![false; regions.len()];
    let mut patches = Vec::new();
    for area in facets.connected_parts(&loose) {
        let pieces: HashSet<usize> = area.iter().map(|facet| region_of[facet]).collect();
        if pieces.len() >= LEAST_PIECES {
            pieces.into_iter().for_each(|piece| dissolved[piece] = true);
            match single_shape(facets, &area, shapes) {
                Some(region) => patches.push(region),
                None => patches.extend(free_form(facets, area)),
            }
        }
    }
    let kept = regions
        .into_iter()
        .zip(dissolved)
        .filter(|(_, dissolved)| !dissolved);
    kept.map(|(region, _)| region).chain(patches).collect()
}

/// Whether a region could be a mere piece of a smooth surface: any facet is a plane, and many a row
/// of facets a cone. `is_loose` tells the facets that no curved shape took.
fn is_accidental(facets: &Facets, region: &Region, is_loose: impl Fn(u32) -> bool) -> bool {
    let around = region
        .facets
        .iter()
        .flat_map(|&facet| facets.neighbours(facet));
    if let [only] = region.facets[..] {
        let smaller = |&other: &u32| FACE_RATIO * facets.get(other).area < facets.get(only).area;
        return facets.get(only).lone
            || 4 * around.clone().filter(smaller).count() < 3 * around.count();
    }
    let corners = facets.corners_of(&region.facets).len();
    let triangles: usize = region
        .facets
        .iter()
        .map(|&facet| facets.corners(facet).len() - 2)
        .sum();
    let row = triangles <= corners && region.shape.kind() != Kind::Cylinder;
    let island =
        corners < ISLAND_CORNERS && 2 * around.filter(|&other| is_loose(other)).count() > corners;
    row || island || region.facets.len() < LEAST_PIECES || fades_out(facets, region)
}

/// The one shape that follows a whole area as closely as its facets do.
fn single_shape(facets: &Facets, area: &[u32], shapes: &[Kind]) -> Option<Region> {
    let corners = facets.corners_of(area).len();
    PREFERENCE
        .into_iter()
        .filter(|kind| shapes.contains(kind) && corners >= 3 * kind.parameter_count())
        .find_map(|kind| {
            let shape = fit(facets, kind, area, facets.tolerance.loosest)?;
            let region = Region {
                shape,
                facets: area.to_vec(),
            };
            (deviation(facets, &shape, area) <= stray(facets, &region)).then_some(region)
        })
}

/// Cuts a smooth area into patches that are each a height field.
fn free_form(facets: &Facets, area: Vec<u32>) -> Vec<Region> {
    let normal = |facet: u32| facets.get(facet).plane.normal;
    let (mut pending, mut patches) = (vec![area], Vec::new());
    while let Some(area) = pending.pop() {
        let farthest = |from: &Vector| {
            area.iter()
                .copied()
                .min_by(|&a, &b| normal(a).dot(from).total_cmp(&normal(b).dot(from)))
                .unwrap_or(area[0])
        };
        let sum: Vector = area
            .iter()
            .map(|&facet| normal(facet) * facets.get(facet).area)
            .sum();
        let first = farthest(&sum);
        let second = farthest(&normal(first));
        if normal(first).dot(&sum) <= FOLD_COSINE * sum.norm()
            && first != second
            && area.len() >= 8 * LEAST_PIECES
        {
            pending.extend(halves(facets, &area, [first, second]));
            continue;
        }
        let samples = facets.samples(&area, 2048);
        let fitted = Kind::FreeForm
            .start(&samples)
            .or_else(|| Kind::Plane.start(&samples));
        patches.push(Region {
            shape: fitted.unwrap_or(Shape::Plane(facets.get(first).plane)),
            facets: area,
        });
    }
    patches
}

/// Two fronts race over an area, each slowed by facets that face away from its seed.
fn halves(facets: &Facets, area: &[u32], seeds: [u32; 2]) -> [Vec<u32>; 2] {
    let mut open: HashSet<u32> = area.iter().copied().collect();
    let mut halves = [Vec::new(), Vec::new()];
    // The bits of a float that is not negative sort as it does; inverted, the nearest comes first.
    let mut front = BinaryHeap::from([(!0u64, seeds[0], 0), (!0u64, seeds[1], 1)]);
    while let Some((key, facet, side)) = front.pop() {
        if !open.remove(&facet) {
            continue;
        }
        halves[side].push(facet);
        let (here, seed) = (facets.get(facet), facets.get(seeds[side]));
        for other in facets
            .neighbours(facet)
            .filter(|other| open.contains(other))
        {
            let there = facets.get(other);
            let step = (there.middle - here.middle).norm()
                * (there.plane.normal - seed.plane.normal).norm();
            front.push((!(f64::from_bits(!key) + step).to_bits(), other, side));
        }
    }
    halves
}
