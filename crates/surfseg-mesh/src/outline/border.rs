//! The raw border of a segment, and how much of its detail is only sampling.

use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::Point;
use super::rings::{distance, turn};
use crate::{NONE, Sites};

/// A triangle of a cloud is surface if no side is longer than this many reaches, a reach being a
/// point's distance to its furthest neighbour. Less frays the border; more fills inner corners.
const LONGEST_SIDE: f64 = 1.6;
/// Random sampling leaves gaps of up to about this many squared reaches, which are no holes.
const CHANCE_GAP: f64 = 8.0;
/// A point stands for the surface half a spacing around it, and a reach is about two spacings.
const MARGIN: f64 = 0.25;
/// Without inner vertices a patch has about one triangle per border edge; with more than this it
/// is sampled, and its border is no longer exact.
const SAMPLED: usize = 2;

#[derive(Default)]
pub(super) struct Border {
    /// These may touch and cross. Inside is where they wind a non-zero number of times.
    pub rings: Vec<Vec<Point>>,
    /// How far a ring strays from the true border.
    pub tolerance: f64,
    /// How far a ring lies inside the true border on average.
    pub margin: f64,
    /// Smaller holes and islands are accidents.
    pub least_area: f64,
}

pub(super) fn of_triangles(
    triangles: &[[u32; 3]],
    neighbours: &[[u32; 3]],
    labels: &[i32],
    members: &[u32],
    flatten: impl Fn(u32) -> Point,
) -> Border {
    let mut edges = Vec::new();
    for triangle in members.iter().map(|&triangle| triangle as usize) {
        let corners = triangles[triangle];
        for (side, across) in neighbours[triangle].into_iter().enumerate() {
            if across == NONE || labels[across as usize] != labels[triangle] {
                edges.push((corners[side], corners[(side + 1) % 3]));
            }
        }
    }
    let is_sampled = members.len() > SAMPLED * edges.len();
    let step = quantile(
        edges.iter().map(|&(a, b)| distance(flatten(a), flatten(b))),
        0.5,
    );
    let rings = chain(edges, flatten);
    if !is_sampled {
        return Border {
            rings,
            ..Border::default()
        };
    }
    let zigzag = quantile(rings.iter().flat_map(|ring| zigzags(ring)), 0.95);
    Border {
        rings,
        tolerance: (2.0 * zigzag).min(1.2 * step),
        margin: 0.0,
        least_area: 2.0 * step * step,
    }
}

/// The height of each corner that turns against the one before it. Lines and arcs have none.
fn zigzags(ring: &[Point]) -> impl Iterator<Item = f64> {
    ring.windows(4).map(|run| {
        let (before, here) = (turn(run[0], run[1], run[2]), turn(run[1], run[2], run[3]));
        let height = here.abs().min(before.abs()) / distance(run[1], run[3]);
        if before * here < 0.0 { height } else { 0.0 }
    })
}

#[derive(Clone, Copy)]
struct Sample {
    position: Point,
    reach: f64,
}

impl HasPosition for Sample {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        spade::mitigate_underflow(self.position.into())
    }
}

pub(super) fn of_points(sites: &Sites, members: &[u32], flatten: impl Fn(u32) -> Point) -> Border {
    let sample = |&site: &u32| {
        let at = |site: u32| sites.positions()[site as usize];
        let links = sites.adjacency().neighbours(site).iter();
        let reach = links
            .map(|&other| (at(other) - at(site)).norm())
            .fold(0.0, f64::max);
        Sample {
            position: flatten(site),
            reach,
        }
    };
    let samples: Vec<Sample> = members.iter().map(sample).collect();
    let usual = quantile(samples.iter().map(|sample| sample.reach), 0.5);
    let Ok(delaunay) = DelaunayTriangulation::<Sample>::bulk_load(samples) else {
        return Border::default();
    };
    let mut is_surface = vec![false; delaunay.num_all_faces()];
    for face in delaunay.inner_faces() {
        let corners = face.vertices();
        let [a, b, c] = corners.each_ref().map(|corner| corner.data());
        let sides = [(a, b), (b, c), (c, a)].map(|(a, b)| distance(a.position, b.position));
        // The least of the three, since one link to a stray point makes a reach long.
        let reach = a.reach.min(b.reach).min(c.reach).max(usual);
        is_surface[face.index()] = sides.iter().all(|&side| side <= LONGEST_SIDE * reach);
    }
    let edges = (delaunay.directed_edges())
        .filter(|edge| is_surface[edge.face().index()] && !is_surface[edge.rev().face().index()])
        .map(|edge| (edge.from().index() as u32, edge.to().index() as u32));
    let samples: Vec<Sample> = delaunay.vertices().map(|vertex| *vertex.data()).collect();
    let edges: Vec<(u32, u32)> = edges.collect();
    let reach = quantile(edges.iter().map(|edge| samples[edge.0 as usize].reach), 0.5);
    Border {
        rings: chain(edges, |vertex| samples[vertex as usize].position),
        tolerance: reach,
        margin: MARGIN * reach,
        least_area: CHANCE_GAP * reach * reach,
    }
}

/// Joins directed edges end to start.
fn chain(mut edges: Vec<(u32, u32)>, place: impl Fn(u32) -> Point) -> Vec<Vec<Point>> {
    edges.sort_unstable();
    // At the first edge out of each vertex: how many of its edges have been followed.
    let mut followed = vec![0; edges.len()];
    let mut follow = |from: u32| {
        let first = edges.partition_point(|edge| edge.0 < from);
        let edge = edges
            .get(first + *followed.get(first)?)
            .filter(|edge| edge.0 == from)?;
        followed[first] += 1;
        Some(edge.1)
    };
    let mut rings = Vec::new();
    for &(start, _) in &edges {
        let (mut ring, mut vertex) = (Vec::new(), start);
        while let Some(next) = follow(vertex) {
            ring.push(place(vertex));
            vertex = next;
        }
        if ring.len() >= 3 {
            rings.push(ring);
        }
    }
    rings
}

/// Zero if there are no values.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
