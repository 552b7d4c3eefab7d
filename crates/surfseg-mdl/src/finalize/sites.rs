//! Carries labels from nodes to their sites, which have the last word on boundaries.

use nalgebra::Vector2;
use surfseg_features::graph::{SampleGraph, diffuse, map_indices};
use surfseg_features::noise::NodeNoise;

use super::creases::snap_boundaries_to_creases;
use crate::energy::{Attributes, CostCoefficients, Energy};
use crate::moves::reassign_nodes;
use crate::state::SegmentationState;

/// Returns the energy and the state on the sites, given those on the nodes.
pub fn transfer_to_sites<'a>(
    energy: &Energy<'a>,
    state: &SegmentationState,
    node_noise: &[NodeNoise],
    site_graph: SampleGraph<'a>,
    site_attributes: &'a Attributes,
    node_of_site: &'a [u32],
) -> (Energy<'a>, SegmentationState<'a>) {
    let is_coarse = |site: u32| node_noise[node_of_site[site as usize] as usize].is_coarse;
    let labels = map_indices(site_graph.len(), |site| {
        state.get_label(node_of_site[site as usize])
    });
    let (mut coefficients, mut cell_of_node) =
        (energy.coefficients.clone(), energy.cell_of_node.to_vec());
    let has_coarse_nodes = node_noise.iter().any(|noise| noise.is_coarse);
    if has_coarse_nodes {
        let mut sums = vec![Vector2::<f32>::zeros(); energy.graph.len()];
        for site in (0..site_graph.len() as u32).filter(|&site| is_coarse(site)) {
            if let Some(model) = state.get_model(labels[site as usize]) {
                let distance = model.shape.distance(site_graph.position(site)).abs();
                sums[node_of_site[site as usize] as usize] += Vector2::new(distance as f32, 1.0);
            }
        }
        // The sites of a coarse node scatter more than it does, so it gets coefficients of its own.
        let nodes = cell_of_node
            .iter_mut()
            .zip(diffuse(energy.graph.adjacency, sums, 4))
            .zip(node_noise);
        for ((cell, sum), _) in nodes.filter(|entry| entry.1.is_coarse) {
            let previous = coefficients[*cell as usize];
            // The deviation of a normal variable over its mean absolute value.
            let sigma = (1.25 * f64::from(sum.x / sum.y)).max(previous.sigma);
            let effective_sigma = sigma.max(previous.effective_sigma);
            *cell = coefficients.len() as u32;
            coefficients.push(CostCoefficients {
                sigma,
                effective_sigma,
                weight: 0.5 / (effective_sigma * effective_sigma),
                ..previous
            });
        }
    }
    let cell_of_site = map_indices(site_graph.len(), |site| {
        cell_of_node[node_of_site[site as usize] as usize]
    });
    let energy = Energy::new(
        site_graph,
        energy.weights,
        site_attributes,
        cell_of_site.into(),
        coefficients,
    );
    let mut state = SegmentationState::new(site_graph.adjacency, labels, state.models().to_vec());
    if has_coarse_nodes {
        reassign_nodes(&energy, &mut state, is_coarse);
        snap_boundaries_to_creases(&energy, &mut state, is_coarse);
    }
    (energy, state)
}
