//! Decides which faces are mere pieces of a free-form area.
//!
//! A free-form area pays a fixed cost and a cost per node, and saves the
//! continuous boundaries inside it. It saves no crease, and little of the boundary of a face that is
//! much wider than its neighbours.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use surfseg_features::noise::NodeNoise;
use surfseg_features::statistics::select_median;
use surfseg_mesh::{Lists, NONE};
use surfseg_shapes::{Kind, Shape};

use crate::boundary::BoundaryGeometry;
use crate::energy::Energy;
use crate::region_graph::RegionGraph;
use crate::subsample::subsample;

/// Two planes that meet at more than 33° have a crease between them.
const MAX_PLANE_SINE: f64 = 0.55;
/// A face with fewer nodes shows too little for its creases to be trusted, as at the tip of an ear. Half of
/// such a boundary is saved.
const MIN_CREASED_NODE_COUNT: f64 = 64.0;
/// Ripples of a sensor put nodes this many times as far from their surface as from their neighbours' plane.
const RIPPLE_MISFIT: f64 = 3.0;
/// A face that fits far worse counts as up to this many towards the cost of an area.
const MAX_MISFIT_WEIGHT: f64 = 4.0;
/// An area takes a group of faces that is attached to it, and this many times smaller.
const MIN_ISLAND_RATIO: f64 = 4.0;
/// It leaves a group whose creases are longer than its smooth boundaries divided by this, such as a plinth.
const CREASE_WEIGHT: f64 = 0.3;

/// A boundary between patches of two faces.
#[derive(Clone, Copy)]
struct FaceEdge {
    ends: [u32; 2],
    length: f64,
    is_smooth: bool,
}

/// Returns, per face, one face of its area, or [`NONE`].
pub fn find_areas(
    energy: &Energy,
    node_noise: &[NodeNoise],
    regions: &RegionGraph,
    geometries: &[BoundaryGeometry],
    face_of_patch: &[u32],
    shapes: &[Shape],
) -> Vec<u32> {
    let (weights, patches) = (
        energy.weights,
        Lists::of_labels(shapes.len(), face_of_patch),
    );
    let measure = |face: u32| {
        let members = patches
            .get(face)
            .iter()
            .flat_map(|&patch| regions.members.get(patch));
        let members: Vec<u32> = members.copied().collect();
        (
            members.len() as f64,
            compute_misfit(energy, node_noise, &shapes[face as usize], &members),
        )
    };
    let (node_counts, misfits): (Vec<f64>, Vec<f64>) = (0..shapes.len() as u32)
        .into_par_iter()
        .map(measure)
        .unzip();
    let is_plane = |face: u32| shapes[face as usize].kind() == Kind::Plane;
    let edges: Vec<FaceEdge> = (regions.edges.iter().zip(geometries))
        .map(|(edge, geometry)| {
            let ends = edge.ends.map(|end| face_of_patch[end as usize]);
            let is_crease = geometry.sine > MAX_PLANE_SINE && ends.into_iter().all(is_plane);
            FaceEdge {
                ends,
                length: edge.cost,
                is_smooth: geometry.is_continuous() && !is_crease,
            }
        })
        .filter(|edge| edge.ends[0] != edge.ends[1])
        .collect();
    let compute_cost = |(node_count, face)| {
        weights.free_form
            * node_count
            * if is_plane(face) {
                1.0
            } else {
                weights.curved_free_form
            }
    };
    let mut areas = select_faces(
        &edges,
        &node_counts,
        node_counts.iter().zip(0..).map(compute_cost),
    );
    let face_weights = misfits
        .iter()
        .map(|misfit| (misfit / RIPPLE_MISFIT).clamp(1.0, MAX_MISFIT_WEIGHT));
    let face_counts = sum_by_group(&areas, face_weights);
    for area in areas
        .iter_mut()
        .filter(|area| face_counts[**area as usize] < weights.free_form_area)
    {
        *area = NONE;
    }
    absorb_islands(&mut areas, &edges, &node_counts);
    areas
}

/// Selects the faces that save more as free form than their `costs`, and returns a representative of each
/// one's connected group. Any other face is a group by itself.
fn select_faces(
    edges: &[FaceEdge],
    node_counts: &[f64],
    costs: impl Iterator<Item = f64>,
) -> Vec<u32> {
    let mut perimeters = vec![0.0; node_counts.len()];
    for edge in edges {
        edge.ends
            .iter()
            .for_each(|&end| perimeters[end as usize] += edge.length);
    }
    let get_width = |face: u32| node_counts[face as usize] / perimeters[face as usize];
    let is_small = |face: u32| node_counts[face as usize] < MIN_CREASED_NODE_COUNT;
    let saved_edges = edges
        .iter()
        .filter(|edge| edge.is_smooth || edge.ends.into_iter().any(is_small));
    let savings = saved_edges.flat_map(
        |&FaceEdge {
             ends: [a, b],
             length,
             is_smooth,
         }| {
            let saving =
                length * get_width(a).min(get_width(b)) * if is_smooth { 1.0 } else { 0.5 };
            [(a, (b, saving)), (b, (a, saving))]
        },
    );
    let savings = Lists::group(node_counts.len(), savings);

    // Start with every face free-form, and release those that cost more than they save. A release only
    // lowers the others' savings, so the order does not matter.
    let faces = 0..node_counts.len() as u32;
    let mut gains: Vec<f64> = (faces.clone().zip(costs))
        .map(|(face, cost)| savings.get(face).iter().map(|edge| edge.1).sum::<f64>() - cost)
        .collect();
    let mut released: Vec<u32> = faces
        .clone()
        .filter(|&face| gains[face as usize] < 0.0)
        .collect();
    while let Some(face) = released.pop() {
        for &(other, saving) in savings.get(face) {
            let gain = &mut gains[other as usize];
            if (0.0..saving).contains(gain) {
                released.push(other);
            }
            *gain -= saving;
        }
    }
    let is_selected = |face: u32| gains[face as usize] >= 0.0;
    let mut groups = UnionFind::new(node_counts.len());
    for face in faces.filter(|&face| is_selected(face)) {
        for &(other, _) in savings.get(face).iter().filter(|edge| is_selected(edge.0)) {
            groups.union(face, other);
        }
    }
    groups.into_labeling()
}

/// Gives each small connected group of the other faces to the largest area that it meets smoothly.
fn absorb_islands(areas: &mut [u32], edges: &[FaceEdge], node_counts: &[f64]) {
    let mut islands = UnionFind::new(areas.len());
    for edge in edges
        .iter()
        .filter(|edge| edge.ends.iter().all(|&end| areas[end as usize] == NONE))
    {
        islands.union(edge.ends[0], edge.ends[1]);
    }
    let islands = islands.into_labeling();
    let [area_sizes, island_sizes] =
        [&*areas, &islands].map(|groups| sum_by_group(groups, node_counts.iter().copied()));
    let mut parents = vec![NONE; areas.len()];
    // Per island, the length of its smooth boundaries less the weighted length of its creases.
    let mut smooth_excesses = vec![0.0; areas.len()];
    let get_size = |area: u32| area_sizes.get(area as usize).copied().unwrap_or(0.0);
    for &FaceEdge {
        ends: [a, b],
        length,
        is_smooth,
    } in edges
    {
        for (own, other) in [(a as usize, b as usize), (b as usize, a as usize)] {
            if areas[own] != NONE {
                continue;
            }
            let island = islands[own] as usize;
            smooth_excesses[island] += if is_smooth {
                length
            } else {
                -CREASE_WEIGHT * length
            };
            if is_smooth && get_size(areas[other]) > get_size(parents[island]) {
                parents[island] = areas[other];
            }
        }
    }
    for (area, &island) in areas.iter_mut().zip(&islands) {
        let island = island as usize;
        if smooth_excesses[island] > 0.0
            && MIN_ISLAND_RATIO * island_sizes[island] < get_size(parents[island])
        {
            *area = parents[island];
        }
    }
}

/// Returns the sum of `values` per group. Groups are below their own number, or [`NONE`].
fn sum_by_group(groups: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; groups.len()];
    for (&group, value) in groups.iter().zip(values).filter(|entry| *entry.0 != NONE) {
        sums[group as usize] += value;
    }
    sums
}

/// Returns the deviation of `members` from `shape` over their deviation from their own neighbours.
fn compute_misfit(
    energy: &Energy,
    node_noise: &[NodeNoise],
    shape: &Shape,
    members: &[u32],
) -> f64 {
    /// The median absolute value of a standard normal variable.
    const MEDIAN_DEVIATIONS: f64 = 0.6745;
    let sample = subsample(&energy.graph, members, 128);
    let (mut distances, mut sigmas): (Vec<f64>, Vec<f32>) = (sample.iter())
        .map(|&node| {
            let noise = &node_noise[node as usize];
            (
                shape.distance(energy.graph.position(node)).abs(),
                noise.sigma.max(0.005 * noise.spacing).max(0.3 * noise.step),
            )
        })
        .unzip();
    select_median(&mut distances) / MEDIAN_DEVIATIONS / f64::from(select_median(&mut sigmas))
}
