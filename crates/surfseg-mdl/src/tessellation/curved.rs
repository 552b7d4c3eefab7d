//! Finds the curved shapes of a sheet of facets, and chooses among them by description length.
//!
//! Exact corners cost nothing once their surface is known, so a description is as long as it has
//! parameters: three for every facet that no shape takes.

use std::{
    collections::{BinaryHeap, HashSet},
    iter::successors,
};

use surfseg_shapes::{Kind, Moments, Shape};

use super::{
    Region,
    facets::Facets,
    fit::{FLAT_SAG, fit, is_flat, typical_sag},
    growth::Ground,
    precision::Tolerance,
};

/// Of shapes that take the same facets the first wins. Two circles about one axis always lie on a
/// sphere, but it is the straight profile that follows the facets between them.
pub(super) const PREFERENCE: [Kind; 5] = [
    Kind::Plane,
    Kind::Cylinder,
    Kind::Cone,
    Kind::Sphere,
    Kind::Torus,
];

/// Corners beyond its parameters that a shape must pass through, lest it fit by chance.
const SPARE_CORNERS: usize = 3;

/// The ratio of one tolerance tried to the last.
const LOOSENING: f64 = 10.0;

/// Divides a sheet into regions; a facet that no shape takes is a plane.
pub(super) fn find(facets: &Facets, sheet: &[u32], shapes: &[Kind]) -> Vec<Region> {
    let kinds: Vec<Kind> = PREFERENCE
        .into_iter()
        .filter(|kind| shapes.contains(kind))
        .collect();
    let (mut regions, mut taken) = (Vec::new(), HashSet::<u32>::new());
    let Tolerance { exact, loosest } = facets.tolerance;
    let ladder = successors(Some(exact), |&last| {
        (2.0 * last < loosest).then(|| loosest.min(last * LOOSENING))
    });
    for tolerance in ladder {
        // A narrow face between others may offer no clean patch until those are taken.
        for _ in 0..3 {
            let candidates = propose(
                &Ground {
                    facets,
                    tolerance,
                    taken: &taken,
                },
                sheet,
                &kinds,
            );
            if candidates.is_empty() {
                break;
            }
            regions.extend(choose(facets, tolerance, candidates, &mut taken));
        }
    }
    let plane = |&facet: &u32| Region {
        shape: Shape::Plane(facets.get(facet).plane),
        facets: vec![facet],
    };
    regions.extend(
        sheet
            .iter()
            .filter(|facet| !taken.contains(facet))
            .map(plane),
    );
    regions
}

/// Regions, which may overlap, grown from the facets that none of them holds yet.
fn propose(ground: &Ground, sheet: &[u32], kinds: &[Kind]) -> Vec<Region> {
    let (mut candidates, mut covered) = (Vec::new(), HashSet::<u32>::new());
    let (mut failures, mut skipped) = (0, 0);
    for &seed in sheet.iter().filter(|seed| !ground.taken.contains(seed)) {
        if covered.contains(&seed) {
            continue;
        }
        // On a free-form surface every seed fails, so they are tried ever more sparsely.
        if skipped < failures / 2 {
            skipped += 1;
            continue;
        }
        skipped = 0;
        let best = best_through(ground, seed, kinds);
        covered.extend(best.iter().flat_map(|region| &region.facets));
        match best.filter(|region| ground.ends_clearly(region)) {
            Some(region) => {
                failures -= failures.min(region.facets.len() / 16);
                candidates.push(region);
            }
            None => failures += 1,
        }
    }
    candidates
}

fn best_through(ground: &Ground, seed: u32, kinds: &[Kind]) -> Option<Region> {
    let patches = patches(ground, seed);
    let mut best: Option<Region> = None;
    for &kind in kinds {
        for patch in &patches {
            // The same kind would only grow the same region again.
            let within = |best: &Region| patch.iter().all(|facet| best.facets.contains(facet));
            if best
                .as_ref()
                .is_some_and(|best| best.shape.kind() == kind && within(best))
            {
                continue;
            }
            let Some(shape) = fit(ground.facets, kind, patch, ground.tolerance) else {
                continue;
            };
            let region = ground.grow(Region {
                shape,
                facets: patch.clone(),
            });
            let larger = best
                .as_ref()
                .is_none_or(|best| region.facets.len() > best.facets.len());
            if larger && credible(ground.facets, ground.tolerance, &region) {
                best = Some(region);
            }
        }
    }
    best
}

/// Small sets of facets around a seed, one of which is likely to lie within a single surface.
fn patches(ground: &Ground, seed: u32) -> Vec<Vec<u32>> {
    let facets = ground.facets;
    let gather = |corner_count: usize, cost: &dyn Fn(u32, &[u32]) -> f64| {
        let (mut patch, mut corners) = (vec![seed], facets.corners_of(&[seed]));
        while patch.len() < 3 || corners.len() < corner_count {
            let around = patch
                .iter()
                .flat_map(|&facet| ground.free_neighbours(facet).take(16));
            let costs = around
                .filter(|other| !patch.contains(other))
                .map(|other| (cost(other, &corners), other));
            let Some((_, next)) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            patch.push(next);
            corners = facets.corners_of(&patch);
        }
        patch
    };
    let shared = |facet: u32, corners: &[u32]| -> Vec<u32> {
        facets
            .corners(facet)
            .iter()
            .copied()
            .filter(|corner| corners.binary_search(corner).is_ok())
            .collect()
    };
    // Cylinders and cones come as rows of like facets, joined by their long sides.
    let unlike =
        |facet: u32, _: &[u32]| (facets.get(facet).area / facets.get(seed).area).ln().abs();
    let shortness = |facet: u32, corners: &[u32]| {
        let shared = shared(facet, corners);
        -shared
            .iter()
            .map(|&site| (facets.position(site) - facets.position(shared[0])).norm())
            .fold(0.0, f64::max)
    };
    // Spheres and tori need a block.
    let new_corners = |facet: u32, corners: &[u32]| {
        let count = facets
            .corners(facet)
            .iter()
            .filter(|corner| corners.binary_search(corner).is_err())
            .count();
        count as f64
    };
    let remoteness =
        |facet: u32, _: &[u32]| (facets.get(facet).middle - facets.get(seed).middle).norm();
    let mut patches = vec![
        gather(8, &unlike),
        gather(8, &shortness),
        gather(16, &new_corners),
        gather(16, &remoteness),
        gather(48, &remoteness),
    ];
    patches.retain(|patch| patch.len() >= 3);
    patches.iter_mut().for_each(|patch| patch.sort_unstable());
    patches.sort();
    patches.dedup();
    patches
}

/// Takes the regions that save most first; the others keep what is left of them, if still credible.
fn choose(
    facets: &Facets,
    tolerance: f64,
    mut candidates: Vec<Region>,
    taken: &mut HashSet<u32>,
) -> Vec<Region> {
    let saving = |region: &Region| {
        (Kind::Plane.parameter_count() * region.facets.len())
            .saturating_sub(region.shape.kind().parameter_count())
    };
    let mut queue: BinaryHeap<_> = candidates.iter().map(saving).zip(0..).collect();
    let mut chosen = Vec::new();
    while let Some((_, index)) = queue.pop() {
        let region: &mut Region = &mut candidates[index];
        let most_sag = (FLAT_SAG * typical_sag(facets, region)).max(2.0 * tolerance);
        let shape = region.shape;
        let belongs =
            |&facet: &u32| !taken.contains(&facet) && !is_flat(facets, &shape, facet, most_sag);
        if region.facets.iter().all(belongs) {
            taken.extend(region.facets.iter().copied());
            chosen.push(region.clone());
            continue;
        }
        let free: Vec<u32> = region.facets.drain(..).filter(belongs).collect();
        for part in facets.connected_parts(&free) {
            let rest = Region {
                shape,
                facets: part,
            };
            if credible(facets, tolerance, &rest) {
                queue.push((saving(&rest), candidates.len()));
                candidates.push(rest);
            }
        }
    }
    chosen
}

/// Whether a region is more than a coincidence. Any three points of a profile lie on a circle, and
/// so do the four of a face between two equal chamfers, but those are unevenly spaced.
fn credible(facets: &Facets, tolerance: f64, region: &Region) -> bool {
    let Region {
        shape,
        facets: members,
    } = region;
    let corners = facets.samples(members, 512);
    if members.len() < 3 || corners.len() < shape.kind().parameter_count() + SPARE_CORNERS {
        return false;
    }
    if tolerance > facets.tolerance.exact {
        // A looser fit proves less, and nothing about a feature no larger than the tolerance.
        let moments = Moments::of(corners.iter().map(|corner| (corner.position, 1.0)));
        let [depth, width, _] = moments
            .eigenvalues()
            .map(|value| (value / moments.weight()).sqrt());
        let relief = if shape.kind() == Kind::Plane {
            width / 10.0
        } else {
            depth
        };
        if corners.len() < 3 * shape.kind().parameter_count() || relief < 5.0 * tolerance {
            return false;
        }
    }
    let even = |steps: &[f64]| steps.iter().all(|a| steps.iter().all(|b| *a <= 2.0 * b));
    if members.len() == 3 {
        let turns: Vec<f64> = members
            .iter()
            .map(|&facet| shape.turn(&facets.samples(&[facet], 1)))
            .collect();
        // Three facets show a bend one way only, which is no sign of a sphere or torus.
        return !matches!(shape.kind(), Kind::Sphere | Kind::Torus) && even(&turns);
    }
    if shape.kind() != Kind::Torus {
        return true;
    }
    let steps = profile_steps(shape, &corners);
    steps.len() > 3 || (steps.len() == 3 && even(&steps))
}

/// The angles between the circles about a torus's axis on which the corners lie.
fn profile_steps(torus: &Shape, corners: &[surfseg_shapes::Sample]) -> Vec<f64> {
    let parameters = torus.parameters(corners);
    let (Some(axis), Some(centre)) = (parameters.direction, parameters.point) else {
        return Vec::new();
    };
    let angle = |position| {
        let (normal, offset) = (torus.normal(position), position - centre.value);
        let outward = (offset - axis.value * axis.value.dot(&offset)).normalize();
        normal.dot(&axis.value).atan2(normal.dot(&outward))
    };
    let mut angles: Vec<f64> = corners
        .iter()
        .map(|corner| angle(&corner.position))
        .collect();
    angles.sort_by(f64::total_cmp);
    angles.push(angles[0] + std::f64::consts::TAU);
    // Closer than a tenth of a degree is one circle; the widest gap is where the profile is open.
    let mut steps: Vec<f64> = angles
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .filter(|&step| step > 2e-3)
        .collect();
    steps.sort_by(f64::total_cmp);
    steps.pop();
    steps
}
