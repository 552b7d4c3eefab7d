//! Distances along the surface.

use std::hint::select_unpredictable;

use ndarray::Array1;
use prefetch_index::prefetch_index;
use surfseg_mesh::{Lists, Sites, Vector};

use crate::{
    Front, MarchError,
    metric::typical_step,
    triangle::{Fans, Split, along_edge, first_arrival, splits, wide_angles},
};

/// The distance of every site from `start`, in the input's units; infinite where no way leads.
///
/// On a mesh this is fast marching (Kimmel and Sethian, 1998), whose error shrinks with the
/// triangles. In a cloud the way follows the links between neighbours, and stays a few per cent
/// too long at any density.
///
/// # Errors
/// Fails if `start` is not a site.
pub fn geodesic(sites: &Sites, start: u32) -> Result<Array1<f64>, MarchError> {
    if start as usize >= sites.len() {
        return Err(MarchError::NoSuchSite);
    }
    let positions = sites.positions();
    let length =
        |from: u32, to: u32| (positions[to as usize] - positions[from as usize]).norm() as f32;
    let mut front = Front::new(sites.len()).with_typical_step(typical_step(sites, length));
    front.seed(start, 0, 0.0);
    if sites.triangles().is_empty() {
        front.propagate(sites.adjacency(), |_, from, to, distance| {
            Some(distance + length(from, to))
        });
    } else {
        march_over_triangles(sites, &mut front);
    }
    Ok(front
        .distances()
        .iter()
        .map(|&distance| f64::from(distance))
        .collect())
}

fn march_over_triangles(sites: &Sites, front: &mut Front) {
    let positions = sites.positions();
    let (fans, angles) = rayon::join(|| Fans::new(sites), || wide_angles(sites));
    let splits = splits(sites, &fans, angles);
    let users = splits.iter().zip(0..).flat_map(|(split, index)| {
        [split.far, split.legs[0], split.legs[1]].map(|site| (site, index))
    });
    let splits_using = Lists::group(sites.len(), users);
    // A long front outgrows the cache, so what a site will need is sent for when first reached.
    let offer = |front: &mut Front, to: u32, arrival: f64| {
        if time(front, to).is_infinite() {
            let sides = fans.sides(to);
            prefetch_index(sides, 0);
            prefetch_index(sides, sides.len());
            for &index in splits_using.get(to) {
                prefetch_index(&splits, index as usize);
            }
        }
        front.offer(to, 0, arrival as f32);
    };
    let mut offers = Offers::default();
    front.advance(|front, site| {
        offers.cross_triangles(positions, front, site, fans.sides(site));
        for &index in splits_using.get(site) {
            offers.cross_split(positions, front, &splits[index as usize]);
        }
        // Offers along edges come last, when most of them have been beaten.
        let Offers { across, along } = &mut offers;
        for (to, arrival) in across.drain(..) {
            offer(front, to, arrival);
        }
        let (here, now) = (positions[site as usize], time(front, site));
        for to in along.drain(..) {
            offer(front, to, along_edge((here - positions[to as usize], now)));
        }
    });
}

/// What a site that has just been settled has to offer. Collected first and made afterwards, the
/// offers' roots are drawn side by side.
#[derive(Default)]
struct Offers {
    /// Open sites, and when the front reaches them across a triangle.
    across: Vec<(u32, f64)>,
    /// Open sites to try along their edge.
    along: Vec<u32>,
}

impl Offers {
    #[inline]
    fn cross_triangles(
        &mut self,
        positions: &[Vector],
        front: &Front,
        site: u32,
        sides: &[[u32; 2]],
    ) {
        for &[a, b] in sides {
            let (open, other) = select_unpredictable(front.is_settled(a), (b, a), (a, b));
            if front.is_settled(open) {
                continue;
            }
            if front.is_settled(other) {
                let corner = |at: u32| {
                    (
                        positions[at as usize] - positions[open as usize],
                        time(front, at),
                    )
                };
                self.across
                    .push((open, first_arrival(corner(site), corner(other))));
            } else {
                self.along.extend([a, b]);
            }
        }
    }

    #[inline]
    fn cross_split(&mut self, positions: &[Vector], front: &Front, split: &Split) {
        if front.is_settled(split.far) & !front.is_settled(split.apex) {
            let far = (split.to_far, time(front, split.far));
            let apex = positions[split.apex as usize];
            let mut first = along_edge(far);
            for leg in split.legs {
                if front.is_settled(leg) {
                    let leg = (positions[leg as usize] - apex, time(front, leg));
                    first = first.min(first_arrival(far, leg));
                }
            }
            self.across.push((split.apex, first));
        }
    }
}

#[inline]
fn time(front: &Front, site: u32) -> f64 {
    f64::from(front.distances()[site as usize])
}
