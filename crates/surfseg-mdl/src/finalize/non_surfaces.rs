//! Finds the segments that are no surface: too few nodes, a line, a plane along the sensor's rays, or a
//! slice through points that fill a volume.

use rayon::prelude::*;
use surfseg_features::noise::NoiseModel;
use surfseg_features::statistics::select_median;
use surfseg_mesh::{NONE, Sites};

use crate::energy::Energy;
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::subsample::subsample;

/// Fewer nodes lie in some plane by chance too often.
pub const MIN_NODE_COUNT: usize = 8;
/// Among many outliers, up to twice as many do.
const MIN_CERTAIN_NODE_COUNT: usize = 2 * MIN_NODE_COUNT;
/// No sensor sees a surface at less than 2°, but mixed pixels and single scan lines lie along its rays.
const MIN_GRAZING_SINE: f64 = 0.035;
/// The deviation across a line, in spacings. Two rows of nodes have a half.
const MAX_LINE_SPACINGS: f64 = 0.1;
/// The fraction of its boundary that a rough or ambiguous segment must share with surfaces.
const MIN_SUPPORT_FRACTION: f64 = 0.85;
/// A node supports its neighbours if it is within this distance of its own surface.
const SUPPORT_TOLERANCE_SPACINGS: f64 = 0.5;
/// One surface gives at most this fraction: a narrow face lies between two, but a slice above one.
const MAX_SINGLE_SUPPORT_FRACTION: f64 = 0.5;
/// Centroids of foliage lie in a plane by chance more often than points do.
const MIN_COARSE_NODE_COUNT: usize = 20;
/// Neighbourhoods in a volume are about half a spacing thick.
const MIN_SLICE_THICKNESS_SPACINGS: f64 = 0.3;
/// The deviation across a slice, over its thickness. That of a face 20 noise deviations wide is 5.8.
const MAX_SLICE_WIDTH_RATIO: f64 = 5.5;
/// Hedges and the tops of trees reach this.
const MAX_ROUGH_WIDTH_RATIO: f64 = 9.0;
/// The nodes of a single row have two neighbours in it.
const MIN_INNER_DEGREE: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Surface,
    /// The top of a bush would look the same, but would border on unassigned nodes.
    Rough,
    /// A slice through a volume would look the same, and so does a narrow face between others.
    Ambiguous,
    NoSurface,
}

/// Unassigns the segments that are no surface. A rough or ambiguous one stays if surfaces surround it.
pub fn reject_non_surfaces(
    energy: &Energy,
    state: &mut SegmentationState,
    sites: &Sites,
    noise: &NoiseModel,
) {
    let regions = RegionGraph::of_state(energy, state);
    let labels = 0..regions.members.len() as u32;
    let classify = |label: u32| {
        classify_segment(
            energy,
            state,
            sites,
            noise,
            label,
            regions.members.get(label),
        )
    };
    let evidence: Vec<Evidence> = labels.clone().into_par_iter().map(classify).collect();
    let neighbours = regions.collect_neighbours();
    let measure_support = |label: u32, &(other, edge): &(u32, u32)| {
        // The outliers of a surface support nothing.
        let supporting =
            (regions.get_node_pairs(&regions.edges[edge as usize]).iter()).filter(|pair| {
                energy.is_on_shape(
                    pair[usize::from(other > label)],
                    state.get_shape(other),
                    SUPPORT_TOLERANCE_SPACINGS,
                )
            });
        let length: f64 = supporting
            .map(|&[a, b]| energy.get_boundary_cost(a, b))
            .sum();
        match evidence[label as usize] {
            Evidence::Ambiguous => {
                length.min(MAX_SINGLE_SUPPORT_FRACTION * regions.boundary_costs[label as usize])
            }
            _ => length,
        }
    };
    let mut is_kept: Vec<bool> = evidence
        .iter()
        .map(|&evidence| evidence != Evidence::NoSurface)
        .collect();
    // A rejection only lowers the support of others, so the order does not matter.
    let mut pending: Vec<u32> = labels.clone().collect();
    while let Some(label) = pending.pop() {
        if evidence[label as usize] == Evidence::Surface || !is_kept[label as usize] {
            continue;
        }
        // About what the boundary of a square of so many nodes costs.
        let min_perimeter = match evidence[label as usize] {
            Evidence::Ambiguous => {
                8.0 * energy.weights.boundary * f64::from(state.get_node_count(label)).sqrt()
            }
            _ => 0.0,
        };
        let edges = neighbours
            .get(label)
            .iter()
            .filter(|edge| is_kept[edge.0 as usize]);
        let support: f64 = edges.map(|edge| measure_support(label, edge)).sum();
        if support
            < MIN_SUPPORT_FRACTION * regions.boundary_costs[label as usize].max(min_perimeter)
        {
            is_kept[label as usize] = false;
            pending.extend(neighbours.get(label).iter().map(|edge| edge.0));
        }
    }
    let new_labels: Vec<u32> = labels
        .map(|label| if is_kept[label as usize] { label } else { NONE })
        .collect();
    state.rename_labels(&new_labels);
}

fn classify_segment(
    energy: &Energy,
    state: &SegmentationState,
    sites: &Sites,
    noise: &NoiseModel,
    label: u32,
    members: &[u32],
) -> Evidence {
    if members.len() < MIN_NODE_COUNT {
        return Evidence::NoSurface;
    }
    let (graph, shape) = (&energy.graph, state.get_shape(label));
    let sample = subsample(graph, members, 256);
    let compute_median = |value: &dyn Fn(u32) -> f64| {
        select_median(&mut sample.iter().map(|&n| value(n)).collect::<Vec<_>>())
    };
    let width = (graph.compute_moments(&sample).eigenvalues()[1] / sample.len() as f64).sqrt();
    let spacing = compute_median(&|node| energy.get_coefficients(node).spacing);
    let sigma = compute_median(&|node| energy.get_coefficients(node).sigma);
    let grazing_sine = compute_median(&|node| {
        let position = graph.position(node);
        let ray = (noise.get_viewpoint(sites, node))
            .and_then(|viewpoint| (position - viewpoint).try_normalize(0.0));
        ray.map_or(1.0, |ray| ray.dot(&shape.normal(position)).abs())
    });
    let is_coarse =
        compute_median(&|node| noise.node_noise()[node as usize].is_coarse.into()) > 0.0;
    if is_coarse && members.len() < MIN_COARSE_NODE_COUNT
        || width < sigma.max(MAX_LINE_SPACINGS * spacing)
        || grazing_sine < MIN_GRAZING_SINE
    {
        return Evidence::NoSurface;
    }
    // Any slice through a volume is as thick as its neighbourhoods, but only a surface is much wider.
    let thickness = compute_median(&|node| {
        let noise = &noise.node_noise()[node as usize];
        let quantization_free = if noise.step > 0.0 {
            0.0
        } else {
            energy.get_coefficients(node).sigma
        };
        f64::from(noise.sigma.max(noise.thickness)).max(quantization_free)
    });
    let is_thick = thickness > MIN_SLICE_THICKNESS_SPACINGS * spacing;
    // A mesh states that its vertices lie on a surface.
    let width_ratio = if is_thick && sites.triangles().is_empty() {
        width / thickness
    } else {
        f64::INFINITY
    };
    let inner_degree = compute_median(&|node| {
        graph
            .neighbours(node)
            .iter()
            .filter(|&&other| state.get_label(other) == label)
            .count() as f64
    });
    if width_ratio < MAX_SLICE_WIDTH_RATIO
        || inner_degree < MIN_INNER_DEGREE
        || members.len() < MIN_CERTAIN_NODE_COUNT
    {
        Evidence::Ambiguous
    } else if width_ratio < MAX_ROUGH_WIDTH_RATIO {
        Evidence::Rough
    } else {
        Evidence::Surface
    }
}
