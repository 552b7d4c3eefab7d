//! Tells a tessellation from a scan, by a sample of its triangles.
//!
//! Noise leaves no two triangles coplanar, so coplanar pairs are the sign. Quantised scans have them
//! too, but in a regular grid, and between them the surface ripples.

use surfseg_mesh::Sites;
use surfseg_shapes::Plane;

use super::{
    facets::SMOOTH_COSINE,
    precision::{self, Tolerance},
};

const SAMPLED_TRIANGLES: usize = 256;

/// Those drawn by area come from this many.
const WEIGHED_TRIANGLES: usize = 4096;

/// A mesh of no more triangles than this is too small to be a scan, or to fit surfaces to its vertices.
const FEW_TRIANGLES: usize = 500;

/// Saddles ripple as quantised scans do, and gentle curves are nearly flat. Up to this many
/// triangles, trying costs about a second at most.
const CHEAP_TRIANGLES: usize = 20_000;

/// Counts over the sampled triangles.
#[derive(Debug, Default)]
struct Evidence {
    triangles: usize,
    /// Edges with a second triangle, and of them those that are flat, nearly flat and sharp.
    edges: usize,
    flat: usize,
    nearly_flat: usize,
    sharp: usize,
    /// Triangles with a flat edge, and of them those that are thin, or far longer than the edges
    /// at all their corners.
    paired: usize,
    slivers: usize,
    /// Triangles with a corner whose neighbours all lie in their plane.
    inside_plane: usize,
    /// Triangles with an edge that is not flat, and of them those bent as much one way as the other.
    bent: usize,
    rippled: usize,
}

/// A mesh that passed for a tessellation.
pub(super) struct Recognised {
    pub tolerance: Tolerance,
    /// Its vertices sample the faces too, so a search over vertices would also do.
    pub dense: bool,
}

pub(super) fn recognise(sites: &Sites) -> Option<Recognised> {
    let triangles = sites.triangles().len();
    let evenly = |most: usize| {
        let count = triangles.min(most);
        (0..count).map(move |i| ((2 * i + 1) * triangles / (2 * count)) as u32)
    };
    let sample: Vec<u32> = evenly(SAMPLED_TRIANGLES).collect();
    let tolerance = precision::tolerance(sites, &sample)?;
    let seen = Evidence::of(sites, &sample, tolerance.exact);

    let samples_its_planes = 5 * seen.inside_plane > seen.triangles && !seen.slender();
    let is_coarse = |seen: &Evidence| seen.exact() && seen.slender();
    // Blends may take nearly all the triangles, while planes and cylinders have the area.
    let weighed = || {
        Evidence::of(
            sites,
            &by_area(sites, evenly(WEIGHED_TRIANGLES)),
            tolerance.exact,
        )
    };
    let coarse = (triangles <= FEW_TRIANGLES
        && (seen.exact() || seen.flat + seen.sharp == seen.edges))
        || (!samples_its_planes
            && 4 * seen.rippled <= seen.bent
            && (is_coarse(&seen) || is_coarse(&weighed())));
    let is_promising = seen.flat > 6 * seen.nearly_flat && 6 * seen.rippled <= seen.bent;
    let dense = !coarse && seen.exact() && (is_promising || triangles <= CHEAP_TRIANGLES);
    (coarse || dense).then_some(Recognised { tolerance, dense })
}

/// Draws from some triangles in proportion to their areas.
fn by_area(sites: &Sites, triangles: impl Iterator<Item = u32>) -> Vec<u32> {
    let areas: Vec<(u32, f64)> = triangles
        .map(|triangle| (triangle, sites.area_vector(triangle).norm()))
        .collect();
    let step = areas.iter().map(|(_, area)| area).sum::<f64>() / SAMPLED_TRIANGLES as f64;
    let (mut drawn, mut passed) = (Vec::new(), 0.0);
    for (triangle, area) in areas {
        passed += area;
        drawn.resize((passed / step).round() as usize, triangle);
    }
    drawn
}

impl Evidence {
    fn of(sites: &Sites, sample: &[u32], tolerance: f64) -> Self {
        let mut seen = Self::default();
        sample
            .iter()
            .for_each(|&triangle| seen.add(sites, triangle, tolerance));
        seen
    }

    /// A mesh of planar quadrilaterals has a third of its edges flat. Edges that are flat by chance
    /// are outnumbered by those that nearly are.
    fn exact(&self) -> bool {
        10 * self.flat > self.edges && self.flat > 2 * self.nearly_flat
    }

    /// An exporter cuts no face finer than its curvature needs, which leaves slivers and giants.
    fn slender(&self) -> bool {
        5 * self.slivers > self.paired
    }

    fn add(&mut self, sites: &Sites, triangle: u32, tolerance: f64) {
        let corners = sites.triangles()[triangle as usize];
        let position = |site: u32| sites.positions()[site as usize];
        let neighbours = |site: u32| sites.adjacency().neighbours(site);
        // The hub of a fan has too many to search.
        let ring = |site: u32| {
            Some(neighbours(site))
                .filter(|ring| ring.len() <= 32)
                .unwrap_or_default()
        };
        let area = sites.area_vector(triangle);
        let Some(normal) = area.try_normalize(0.0) else {
            return;
        };
        let plane = Plane::through(&position(corners[0]), normal);
        let height = |site: u32| plane.distance(&position(site));
        // The plane is itself off by the tolerance, and the neighbours lie beyond its corners.
        let reach = 2.0 * tolerance;

        let (flat_before, mut longest) = (self.flat, 0.0f64);
        let (mut convex, mut concave) = (0.0f64, 0.0f64);
        for [a, b, c] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|order| order.map(|i| corners[i])) {
            let edge = position(b) - position(a);
            longest = longest.max(edge.norm_squared());
            let (a, b) = if neighbours(a).len() <= neighbours(b).len() {
                (a, b)
            } else {
                (b, a)
            };
            let Some(&across) = ring(a)
                .iter()
                .find(|&&d| d != c && d != b && ring(d).contains(&b))
            else {
                continue;
            };
            let other = (position(across) - position(a)).cross(&edge);
            let rise = height(across).abs();
            if rise > reach {
                let bend = height(across) * edge.norm() / other.norm();
                (convex, concave) = (convex.max(-bend), concave.max(bend));
            }
            self.edges += 1;
            self.flat += usize::from(rise <= reach);
            self.nearly_flat += usize::from(rise > reach && rise <= 5.0 * reach);
            self.sharp +=
                usize::from(rise > reach && other.dot(&normal) < SMOOTH_COSINE * other.norm());
        }
        self.triangles += 1;
        self.bent += usize::from(convex.max(concave) > 0.0);
        self.rippled += usize::from(convex.min(concave) > 0.6 * convex.max(concave));
        if self.flat == flat_before {
            return;
        }
        self.paired += 1;
        let shortest = |corner: &u32| {
            ring(*corner)
                .iter()
                .map(|&site| (position(site) - position(*corner)).norm_squared())
                .fold(longest, f64::min)
        };
        self.slivers += usize::from(
            longest > 8.0 * area.norm()
                || corners
                    .iter()
                    .all(|corner| longest > 36.0 * shortest(corner)),
        );
        let in_plane = |site: &u32| height(*site).abs() <= 2.0 * reach;
        let inside = |corner: &u32| ring(*corner).len() > 4 && ring(*corner).iter().all(in_plane);
        self.inside_plane += usize::from(corners.iter().any(inside));
    }
}
