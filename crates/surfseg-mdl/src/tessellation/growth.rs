//! Grows one curved shape from a patch over all the facets whose corners it passes through.

use std::collections::HashSet;

use surfseg_shapes::Shape;

use super::{
    Region,
    facets::{Facets, is_clear},
    fit::{holds, misfit, refit},
};

/// A shape fitted to a few facets may miss the next by this many tolerances and still be the right one.
const EXTRAPOLATION: f64 = 30.0;

/// The right shape needs one refit per doubling; a wrong one may creep on a facet at a time.
const MOST_REFITS: usize = 64;

/// Where a fit fades out, the next facets miss by no more than this many tolerances.
const NEAR_MISS: f64 = 4.0;

/// The facets that shapes may take, and how closely they must fit.
pub(super) struct Ground<'a> {
    pub facets: &'a Facets<'a>,
    pub tolerance: f64,
    pub taken: &'a HashSet<u32>,
}

impl Ground<'_> {
    pub fn free_neighbours(&self, facet: u32) -> impl Iterator<Item = u32> {
        self.facets
            .neighbours(facet)
            .filter(|other| !self.taken.contains(other))
    }

    /// Extends a region until no free neighbour fits.
    pub fn grow(&self, mut region: Region) -> Region {
        let mut seen: HashSet<u32> = region.facets.iter().copied().collect();
        let (mut rim, mut next) = (Vec::new(), 0);
        for _ in 0..MOST_REFITS {
            let before = region.facets.len();
            // Refitting at each doubling keeps the shape ahead of the front.
            let admit = |facet: u32, members: &mut Vec<u32>, rim: &mut Vec<u32>| {
                let fits = misfit(self.facets, &region.shape, facet) <= self.tolerance;
                if fits {
                    members.push(facet)
                } else {
                    rim.push(facet)
                }
            };
            for facet in std::mem::take(&mut rim) {
                admit(facet, &mut region.facets, &mut rim);
            }
            while next < region.facets.len().min(2 * before) {
                for other in self
                    .free_neighbours(region.facets[next])
                    .filter(|&other| seen.insert(other))
                {
                    admit(other, &mut region.facets, &mut rim);
                }
                next += 1;
            }
            if region.facets.len() > before {
                region.shape = refit(self.facets, &region.shape, &region.facets, &[]);
            } else if let Some(shape) = self.reach_out(&region, &rim) {
                region.shape = shape;
            } else {
                break;
            }
        }
        region
    }

    /// Whether few of a region's free neighbours nearly fit it. A shape that merely approximates a
    /// surface fades out of it instead.
    pub fn ends_clearly(&self, region: &Region) -> bool {
        let members: HashSet<u32> = region.facets.iter().copied().collect();
        let around = region
            .facets
            .iter()
            .flat_map(|&facet| self.free_neighbours(facet));
        let rim = around.filter(|other| !members.contains(other));
        is_clear(
            rim.map(|other| {
                misfit(self.facets, &region.shape, other) <= NEAR_MISS * self.tolerance
            }),
        )
    }

    /// A shape that holds the region and also the nearest facets of its rim.
    fn reach_out(&self, region: &Region, rim: &[u32]) -> Option<Shape> {
        let mut near: Vec<(f64, u32)> = rim
            .iter()
            .map(|&facet| (misfit(self.facets, &region.shape, facet), facet))
            .collect();
        near.retain(|&(misfit, _)| misfit <= EXTRAPOLATION * self.tolerance);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearest: Vec<u32> = near
            .iter()
            .take(region.facets.len().div_ceil(16))
            .map(|&(_, facet)| facet)
            .collect();
        let first = nearest.get(..1)?;
        let shape = refit(self.facets, &region.shape, &region.facets, &nearest);
        [first, &region.facets]
            .iter()
            .all(|members| holds(self.facets, &shape, members, self.tolerance))
            .then_some(shape)
    }
}
