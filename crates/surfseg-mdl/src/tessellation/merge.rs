//! Joins and simplifies regions, as far as the tessellation cannot tell the difference.
//!
//! A tessellation follows its surface only to within the sag of its facets, and corners where two
//! surfaces meet often stray as far. Exact growth leaves such a face in pieces, or gives it a
//! needlessly flexible shape.

use std::collections::{HashMap, HashSet};

use surfseg_shapes::{Kind, Shape};

use super::{
    Region,
    curved::PREFERENCE,
    facets::Facets,
    fit::{FLAT_SAG, deviation, fades_out, fit, holds, is_flat, refit, stray, typical_sag},
};

/// A region of this many facets that fits exactly is beyond doubt.
const SURE_FACETS: usize = 8;

/// Lets each curved region, largest first, take over the pieces around it that lie on its surface.
pub(super) fn merge(facets: &Facets, mut regions: Vec<Region>, shapes: &[Kind]) -> Vec<Region> {
    regions.sort_by_key(|region| std::cmp::Reverse(region.facets.len()));
    let mut region_of: HashMap<u32, usize> = HashMap::new();
    for (index, region) in regions.iter_mut().enumerate() {
        region_of.extend(region.facets.iter().map(|&facet| (facet, index)));
        simplify(facets, region, shapes);
    }
    for index in 0..regions.len() {
        if regions[index].facets.len() < 2 {
            continue;
        }
        let mut host = regions[index].clone();
        let own_sag = typical_sag(facets, &host);
        let slack = stray(facets, &host).max(2.0 * deviation(facets, &host.shape, &host.facets));
        let slack = slack.clamp(facets.tolerance.exact, facets.tolerance.loosest);
        let (mut tried, mut next) = (HashSet::from([index]), 0);
        while let Some(&facet) = host.facets.get(next) {
            next += 1;
            for other in facets.touching(facet) {
                let piece = region_of[other];
                if piece <= index || !tried.insert(piece) {
                    continue;
                }
                // A thin triangle may stand at any angle, so only its corners count.
                let sides = facets
                    .touching(*other)
                    .iter()
                    .filter(|side| region_of[side] == index);
                let reach = || {
                    if sides.clone().count() > 1 {
                        slack
                    } else {
                        facets.tolerance.exact
                    }
                };
                let wedged = regions[piece].facets.len() == 1
                    && facets.get(*other).lone
                    && deviation(facets, &host.shape, &[*other]) <= reach();
                let shape = if wedged {
                    Some(host.shape)
                } else {
                    joint_shape(facets, &host, &regions[piece], own_sag, slack)
                };
                if let Some(shape) = shape {
                    host.shape = shape;
                    host.facets.extend(&regions[piece].facets);
                    for facet in std::mem::take(&mut regions[piece].facets) {
                        region_of.insert(facet, index);
                    }
                }
            }
        }
        host.shape = refit(facets, &host.shape, &host.facets, &[]);
        regions[index] = host;
    }
    regions.retain(|region| !region.facets.is_empty());
    regions
}

/// The host's shape, adjusted to hold a piece too.
fn joint_shape(
    facets: &Facets,
    host: &Region,
    piece: &Region,
    host_sag: f64,
    slack: f64,
) -> Option<Shape> {
    if !holds(facets, &host.shape, &piece.facets, 10.0 * slack) {
        return None;
    }
    let exact = facets.tolerance.exact;
    let is_exact = |region: &Region| deviation(facets, &region.shape, &region.facets) <= exact;
    let sure = piece.facets.len() >= SURE_FACETS
        && is_exact(piece)
        && is_exact(host)
        && !fades_out(facets, piece);
    let slack = if sure { 2.0 * exact } else { slack };
    let shape = match piece.facets.len() {
        1 => host.shape,
        _ => Some(refit(facets, &host.shape, &host.facets, &piece.facets))
            .filter(|shape| deviation(facets, shape, &host.facets) <= slack)?,
    };
    let most_sag = (FLAT_SAG * host_sag).max(slack);
    let flat = piece
        .facets
        .iter()
        .any(|&facet| is_flat(facets, &shape, facet, most_sag));
    (!flat && holds(facets, &shape, &piece.facets, slack)).then_some(shape)
}

/// Gives a region the first kind of shape that fits it nearly as well as its own.
fn simplify(facets: &Facets, region: &mut Region, shapes: &[Kind]) {
    let simpler = PREFERENCE
        .into_iter()
        .take_while(|&kind| kind != region.shape.kind());
    let simpler: Vec<Kind> = simpler.filter(|kind| shapes.contains(kind)).collect();
    if simpler.is_empty() {
        return;
    }
    let own = deviation(facets, &region.shape, &region.facets).max(facets.tolerance.exact);
    let slack = (2.0 * own).max(0.02 * typical_sag(facets, region));
    let found = simpler
        .into_iter()
        .find_map(|kind| fit(facets, kind, &region.facets, slack));
    region.shape = found.unwrap_or(region.shape);
}
