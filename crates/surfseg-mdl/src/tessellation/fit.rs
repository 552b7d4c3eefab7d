//! Fits shapes to facets, and measures how well they hold.

use std::collections::HashSet;

use surfseg_shapes::{Kind, Sample, Shape};

use super::{
    Region,
    facets::{Facets, SMOOTH_COSINE, is_clear, spread},
};

/// Facets per fit. Their corners are all but exact, so more would add nothing.
const FITTED_FACETS: usize = 64;

/// A plate may have thousands of corners, and be tested against each of its thousands of neighbours.
const TESTED_CORNERS: usize = 32;

/// An exporter keeps the sag of a face's facets under one bound. A facet that sags this many times
/// more than is typical is a flat, milled across the face.
pub(super) const FLAT_SAG: f64 = 8.0;

/// The shape of a kind that passes within `tolerance` of all the corners of a patch, facing as it does.
pub(super) fn fit(facets: &Facets, kind: Kind, patch: &[u32], tolerance: f64) -> Option<Shape> {
    let corners = facets.samples(patch, FITTED_FACETS);
    if corners.len() <= kind.parameter_count() {
        return None;
    }
    // The corners give the position, and the facets the normals that lead to the axis.
    let normals = spread(patch, FITTED_FACETS).map(|facet| Sample {
        position: facets.get(facet).middle,
        normal: facets.get(facet).plane.normal,
        weight: 1e-3,
    });
    let start = kind.start(&corners.iter().copied().chain(normals).collect::<Vec<_>>())?;
    // Most trials are of the wrong shape, and show it by stalling.
    let mut best = start.refine(&corners, 4);
    for _ in 0..6 {
        let before = best.residual;
        best = best.shape.refine(&corners, 4);
        if best.residual >= 0.7 * before {
            break;
        }
    }
    let shape = best.shape;
    let widest = facets.get(*patch.iter().min()?);
    let agrees = shape.normal(&widest.middle).dot(&widest.plane.normal) >= 0.0;
    let shape = if agrees { shape } else { shape.flipped() };
    holds(facets, &shape, patch, tolerance).then_some(shape)
}

/// Refines a shape on its facets and a few more.
pub(super) fn refit(facets: &Facets, shape: &Shape, members: &[u32], extra: &[u32]) -> Shape {
    let mut samples = facets.samples(members, FITTED_FACETS);
    samples.extend(facets.samples(extra, FITTED_FACETS / 4));
    shape.refine(&samples, 10).shape
}

pub(super) fn holds(facets: &Facets, shape: &Shape, members: &[u32], tolerance: f64) -> bool {
    members
        .iter()
        .all(|&facet| misfit(facets, shape, facet) <= tolerance)
}

/// The distance of a facet's farthest corner, or infinity if it cuts across the shape, as the lid of
/// a cylinder does.
pub(super) fn misfit(facets: &Facets, shape: &Shape, facet: u32) -> f64 {
    let own = facets.get(facet);
    // A little inside the facet, since a cone has no normal at its tip.
    let along = |corner: u32| {
        shape
            .normal(&facets.position(corner).lerp(&own.middle, 0.1))
            .dot(&own.plane.normal)
            > SMOOTH_COSINE
    };
    if own.degenerate || spread(facets.corners(facet), TESTED_CORNERS).all(along) {
        deviation(facets, shape, &[facet])
    } else {
        f64::INFINITY
    }
}

/// The distance of the farthest corner.
pub(super) fn deviation(facets: &Facets, shape: &Shape, members: &[u32]) -> f64 {
    let corners = members
        .iter()
        .flat_map(|&facet| spread(facets.corners(facet), TESTED_CORNERS));
    corners
        .map(|corner| shape.distance(facets.position(corner)).abs())
        .fold(0.0, f64::max)
}

/// Whether a facet sags too far to be part of a shape. A lone triangle may just be badly cut.
pub(super) fn is_flat(facets: &Facets, shape: &Shape, facet: u32, most_sag: f64) -> bool {
    !facets.get(facet).lone && sag(facets, shape, facet) > most_sag
}

/// How far the middle of a facet lies from the shape.
fn sag(facets: &Facets, shape: &Shape, facet: u32) -> f64 {
    shape.distance(&facets.get(facet).middle).abs()
}

/// The median sag, weighted by size so that neither a crowd of slivers nor one wide flat decides.
pub(super) fn typical_sag(facets: &Facets, region: &Region) -> f64 {
    let entry = |facet| {
        (
            sag(facets, &region.shape, facet),
            facets.get(facet).area.sqrt(),
        )
    };
    let mut sags: Vec<(f64, f64)> = spread(&region.facets, 1024).map(entry).collect();
    sags.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = 0.5 * sags.iter().map(|(_, size)| size).sum::<f64>();
    let median = sags.iter().find(|(_, size)| {
        left -= size;
        left <= 0.0
    });
    median.map_or(0.0, |&(sag, _)| sag)
}

/// How far a corner may stray from a region's shape: as far as the middle of a long chord does.
pub(super) fn stray(facets: &Facets, region: &Region) -> f64 {
    2.0 * typical_sag(facets, region)
}

/// Whether the surface runs on past a region with much the same curvature. Past a true face, even
/// one that blends into the next, the corners miss its shape by more than the facets sag.
pub(super) fn fades_out(
    facets: &Facets,
    Region {
        shape,
        facets: members,
    }: &Region,
) -> bool {
    let near = 10.0 * deviation(facets, shape, members);
    let inside: HashSet<u32> = members.iter().copied().collect();
    let around = members.iter().flat_map(|&facet| facets.neighbours(facet));
    let rim = around.filter(|other| !inside.contains(other));
    !is_clear(rim.map(|other| {
        deviation(facets, shape, &[other]) <= near.max(0.5 * sag(facets, shape, other))
    }))
}
