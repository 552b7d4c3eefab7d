//! Connected sets of coplanar triangles, and which of them meet without a crease.

use std::collections::HashSet;

use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Lists, NONE, Sites, Vector};
use surfseg_shapes::{Moments, Plane, Sample};

use super::precision::Tolerance;

/// Facets that meet at more than 40° are separate faces. Exporters cut circles into twelve sides or
/// more at their coarsest, while octagons and hexagons are meant as they are.
pub(super) const SMOOTH_COSINE: f64 = 0.766;

/// Even so, a small fillet may be cut into steps of up to 70°.
const TOUCHING_COSINE: f64 = 0.34;

/// Numbered from the widest first triangle down.
pub(super) struct Facets<'a> {
    sites: &'a Sites,
    pub tolerance: Tolerance,
    pub of_triangle: Vec<u32>,
    facets: Vec<Facet>,
    corners: Lists,
    touching: Adjacency,
}

pub(super) struct Facet {
    /// Its normal follows the winding.
    pub plane: Plane,
    /// The mean of its corners.
    pub middle: Vector,
    pub area: f64,
    /// Thinner than rounding, so that its normal means nothing.
    pub degenerate: bool,
    /// It surrounds a vertex, which no facet of a curved surface does, and ends at a clear edge.
    pub face: bool,
    /// It is one triangle, which on a curved surface may stand at any angle if it is thin.
    pub lone: bool,
}

impl<'a> Facets<'a> {
    pub fn new(sites: &'a Sites, tolerance: Tolerance) -> Self {
        let widths: Vec<f64> = (0..sites.triangles().len() as u32)
            .into_par_iter()
            .map(|t| width(sites, t))
            .collect();
        let mut order: Vec<u32> = (0..widths.len() as u32).collect();
        order.par_sort_by(|&a, &b| widths[b as usize].total_cmp(&widths[a as usize]));
        let mut flood = Flood {
            sites,
            tolerance,
            widths,
            of_triangle: vec![NONE; order.len()],
            last_facet: vec![NONE; sites.len()],
            corners: Vec::new(),
        };
        let mut facets = Vec::new();
        for seed in order {
            if flood.of_triangle[seed as usize] == NONE {
                facets.push(flood.facet(seed, facets.len() as u32));
            }
        }
        let Flood {
            of_triangle,
            corners,
            ..
        } = flood;
        let edges = sites.triangle_neighbours().iter().zip(&of_triangle);
        let pairs = edges
            .flat_map(|(across, &own)| across.iter().map(move |&other| (own, other)))
            .filter_map(|(own, other)| Some((own, *of_triangle.get(other as usize)?)))
            .filter(|&(a, b)| {
                let (first, second) = (&facets[a as usize], &facets[b as usize]);
                a < b
                    && !first.face
                    && !second.face
                    && (first.lone
                        || second.lone
                        || first.plane.normal.dot(&second.plane.normal) > TOUCHING_COSINE)
            });
        let touching = Adjacency::from_pairs(facets.len(), pairs);
        let corners = Lists::group(facets.len(), corners.iter().copied());
        Self {
            sites,
            tolerance,
            of_triangle,
            facets,
            corners,
            touching,
        }
    }

    pub fn len(&self) -> usize {
        self.facets.len()
    }

    pub fn get(&self, facet: u32) -> &Facet {
        &self.facets[facet as usize]
    }

    pub fn corners(&self, facet: u32) -> &[u32] {
        self.corners.get(facet)
    }

    pub fn position(&self, site: u32) -> &Vector {
        &self.sites.positions()[site as usize]
    }

    /// The facets that could be its neighbours on one curved surface.
    pub fn touching(&self, facet: u32) -> &[u32] {
        self.touching.neighbours(facet)
    }

    /// The facets across its smooth edges.
    pub fn neighbours(&self, facet: u32) -> impl Iterator<Item = u32> + Clone {
        let normal = self.get(facet).plane.normal;
        let smooth = move |&other: &u32| self.get(other).plane.normal.dot(&normal) > SMOOTH_COSINE;
        self.touching(facet).iter().copied().filter(smooth)
    }

    /// The sets of facets that faces and sharp creases cut off from each other.
    pub fn sheets(&self) -> Lists {
        let parts = self.touching.components(|_, _| true);
        Lists::group(parts.count, parts.labels.iter().copied().zip(0..))
    }

    /// Splits facets into the parts that hang together by smooth edges.
    pub fn connected_parts(&self, facets: &[u32]) -> Vec<Vec<u32>> {
        let mut open: HashSet<u32> = facets.iter().copied().collect();
        let mut parts = Vec::new();
        for &first in facets {
            let (mut part, mut next) = (Vec::from_iter(open.take(&first)), 0);
            while let Some(&facet) = part.get(next) {
                part.extend(self.neighbours(facet).filter(|other| open.remove(other)));
                next += 1;
            }
            if !part.is_empty() {
                part.sort_unstable();
                parts.push(part);
            }
        }
        parts
    }

    /// The distinct corners of some facets.
    pub fn corners_of(&self, facets: &[u32]) -> Vec<u32> {
        let mut corners: Vec<u32> = facets
            .iter()
            .flat_map(|&facet| self.corners(facet))
            .copied()
            .collect();
        corners.sort_unstable();
        corners.dedup();
        corners
    }

    /// The corners of at most `most` of some facets, spread evenly through them.
    pub fn samples(&self, facets: &[u32], most: usize) -> Vec<Sample> {
        let few: Vec<u32> = spread(facets, most).collect();
        let sample = |site| Sample {
            position: *self.position(site),
            normal: Vector::zeros(),
            weight: 1.0,
        };
        spread(&self.corners_of(&few), 8 * most)
            .map(sample)
            .collect()
    }
}

/// At most `most` of a list, evenly through it.
pub(super) fn spread(list: &[u32], most: usize) -> impl Iterator<Item = u32> {
    list.iter()
        .copied()
        .step_by(list.len().div_ceil(most).max(1))
}

/// A triangle's least height. The wider it is, the better it fixes a plane.
fn width(sites: &Sites, triangle: u32) -> f64 {
    let [a, b, c] =
        sites.triangles()[triangle as usize].map(|site| sites.positions()[site as usize]);
    let longest = (b - a)
        .norm_squared()
        .max((c - b).norm_squared())
        .max((a - c).norm_squared());
    2.0 * sites.area_vector(triangle).norm() / longest.sqrt()
}

/// The state of growing facets one after another.
struct Flood<'a> {
    sites: &'a Sites,
    tolerance: Tolerance,
    widths: Vec<f64>,
    of_triangle: Vec<u32>,
    /// Per site, the latest facet to have it as a corner.
    last_facet: Vec<u32>,
    /// Pairs of facet and corner.
    corners: Vec<(u32, u32)>,
}

impl Flood<'_> {
    fn facet(&mut self, seed: u32, facet: u32) -> Facet {
        let (sites, tolerance) = (self.sites, self.tolerance.exact);
        let thin = |triangle: u32| self.widths[triangle as usize] <= 2.0 * tolerance;
        let outward = sites.area_vector(seed);
        let mut moments = Moments::default();
        let (mut members, mut next, mut area) = (vec![seed], 0, 0.0);
        let mut add_corner = |moments: &mut Moments, last_facet: &mut [u32], site: u32| {
            last_facet[site as usize] = facet;
            self.corners.push((facet, site));
            moments.add(&sites.positions()[site as usize], 1.0);
        };
        for site in sites.triangles()[seed as usize] {
            add_corner(&mut moments, &mut self.last_facet, site);
        }
        self.of_triangle[seed as usize] = facet;
        let mut plane = moments.plane();
        while let Some(&triangle) = members.get(next) {
            next += 1;
            area += sites.area_vector(triangle).norm();
            for other in sites.triangle_neighbours()[triangle as usize] {
                if self.of_triangle.get(other as usize) != Some(&NONE)
                    || (sites.area_vector(other).dot(&outward) < 0.0 && !thin(other))
                {
                    continue;
                }
                let corners = sites.triangles()[other as usize];
                if let Some(site) = corners
                    .into_iter()
                    .find(|&site| self.last_facet[site as usize] != facet)
                {
                    if !coplanar(
                        &moments,
                        &plane,
                        &sites.positions()[site as usize],
                        tolerance,
                    ) {
                        continue;
                    }
                    add_corner(&mut moments, &mut self.last_facet, site);
                    plane = moments.plane();
                }
                self.of_triangle[other as usize] = facet;
                members.push(other);
            }
        }
        // A polygon without holes or inner vertices has two triangles fewer than corners.
        let face =
            members.len() as f64 > moments.weight() - 2.0 && self.ends_clearly(&members, &plane);
        Facet {
            plane: if plane.normal.dot(&outward) < 0.0 {
                plane.flipped()
            } else {
                plane
            },
            middle: moments.centroid(),
            area,
            degenerate: thin(seed),
            face,
            lone: members.len() == 1,
        }
    }

    /// Rounding leaves flat flakes on a gently curved surface; the triangles around them barely rise.
    fn ends_clearly(&self, members: &[u32], plane: &Plane) -> bool {
        let (sites, own) = (self.sites, self.of_triangle[members[0] as usize]);
        let around = members
            .iter()
            .flat_map(|&triangle| sites.triangle_neighbours()[triangle as usize]);
        let rim = around.filter(|&other| other != NONE && self.of_triangle[other as usize] != own);
        is_clear(rim.map(|other| {
            let near = |&site: &u32| {
                plane.distance(&sites.positions()[site as usize]).abs()
                    <= 0.2 * self.tolerance.loosest
            };
            sites.triangles()[other as usize].iter().all(near)
        }))
    }
}

/// Whether a surface ends where the geometry changes rather than where the tolerance runs out, given
/// whether each of its neighbours nearly fits.
pub(super) fn is_clear(nearly_fits: impl Iterator<Item = bool>) -> bool {
    let (near, all) = nearly_fits.fold((0, 0), |(near, all), fits| {
        (near + usize::from(fits), all + 1)
    });
    3 * near <= all
}

/// Whether a point lies in the plane of others, allowing for how far they can tilt it.
fn coplanar(moments: &Moments, plane: &Plane, point: &Vector, tolerance: f64) -> bool {
    let distance = plane.distance(point).abs();
    let mut joined = *moments;
    joined.add(point, 1.0);
    distance <= tolerance
        || (distance <= 100.0 * tolerance
            && joined.residual() - moments.residual() <= 0.5 * tolerance * tolerance)
}
