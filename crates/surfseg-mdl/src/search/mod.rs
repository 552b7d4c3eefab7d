//! The schedule of the default method.

#[cfg(test)]
mod tests;

use surfseg_features::graph::{SampleGraph, map_indices};
use surfseg_features::noise::{CellFit, NoiseField, NoiseModel};
use surfseg_march::Partition;
use surfseg_mesh::{Lists, NONE, Sites};
use surfseg_shapes::{Kind, Shape};

use crate::energy::{Attributes, CostCoefficients, Energy, Model};
use crate::moves::{self, Expansion, SeedKind};
use crate::region_graph::RegionGraph;
use crate::state::SegmentationState;
use crate::{SegmentParams, Segmentation, faces, finalize, tessellation};

/// The measured variance inflation about triples in an iteration, so this reaches its bound.
const NOISE_ITERATION_COUNT: usize = 3;
/// A shape cannot take what another took in the same round, so there are several. The number is fixed,
/// because a test for convergence would make each place depend on the whole scan.
const EXPANSION_ROUND_COUNT: usize = 3;

/// Every move of the search on patches.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Merge,
    Reassign,
    Remove,
    Expand(SeedKind),
    Blend,
}

/// Finds the surfaces of `sites`. `noise` and `supervoxels` are those of the same sites.
pub fn segment(
    sites: &Sites,
    noise: &NoiseModel,
    supervoxels: &Partition,
    params: &SegmentParams,
) -> Segmentation {
    let is_plain = params.sigma.is_none() && params.tolerance.is_none() && !params.color;
    if is_plain && let Some(exact) = tessellation::segment(sites, &params.shapes) {
        return exact;
    }
    let input = SearchInput::new(sites, noise, supervoxels, params);
    let mut search = Search::new(&input);
    search.minimize_energy();
    let Search {
        mut energy,
        mut state,
        curved_kinds,
        ..
    } = { search };

    let faces = faces::group_patches(
        &energy,
        &state,
        noise.node_noise(),
        &curved_kinds,
        &params.shapes,
    );
    finalize::create_segments(&energy, &mut state, sites, noise, &faces, &params.shapes);
    if let Some(node_of_site) = noise.node_of_site() {
        let site_graph = SampleGraph::of_sites(sites);
        (energy, state) = finalize::transfer_to_sites(
            &energy,
            &state,
            noise.node_noise(),
            site_graph,
            &input.site_attributes,
            node_of_site,
        );
    }
    let local_noise = map_indices(sites.len(), |site| {
        energy.get_coefficients(site).sigma as f32
    });
    let shapes: Vec<Shape> = state.models().iter().map(|model| model.shape).collect();
    // The search's tables go before the result's are made, which lowers the peak of memory.
    let labels = state.into_labels();
    drop(energy);
    drop(input);
    let segmentation = Segmentation::from_robust_fit(sites, &labels, &shapes, local_noise);
    Segmentation {
        noise: params.sigma.unwrap_or(segmentation.noise),
        ..segmentation
    }
}

/// What a search borrows.
struct SearchInput<'a> {
    sites: &'a Sites,
    noise: &'a NoiseModel,
    params: &'a SegmentParams,
    site_attributes: Attributes,
    /// `None` if every node is a site.
    node_attributes: Option<Attributes>,
    /// Per node, its supervoxel.
    cell_of_node: Vec<u32>,
    cell_count: usize,
}

impl<'a> SearchInput<'a> {
    fn new(
        sites: &'a Sites,
        noise: &'a NoiseModel,
        supervoxels: &Partition,
        params: &'a SegmentParams,
    ) -> Self {
        let node_count = noise.node_noise().len();
        let site_attributes = Attributes::of_sites(sites, params.color);
        let mut cell_of_node = supervoxels.labels.to_vec();
        for (&node, &cell) in noise
            .node_of_site()
            .unwrap_or_default()
            .iter()
            .zip(&supervoxels.labels)
        {
            cell_of_node[node as usize] = cell;
        }
        cell_of_node.truncate(node_count);
        // Supervoxels from an artifact need not follow the nodes, so some may have none.
        let mut cell_count = 0;
        let mut numbers = vec![NONE; supervoxels.seeds.len() + 1];
        for cell in &mut cell_of_node {
            let number = &mut numbers[supervoxels.seeds.len().min(*cell as usize)];
            if *number == NONE {
                *number = cell_count;
                cell_count += 1;
            }
            *cell = *number;
        }
        Self {
            sites,
            noise,
            params,
            node_attributes: noise
                .node_of_site()
                .map(|nodes| site_attributes.aggregate(nodes, node_count)),
            site_attributes,
            cell_of_node,
            cell_count: cell_count as usize,
        }
    }
}

struct Search<'a> {
    input: &'a SearchInput<'a>,
    noise_field: NoiseField,
    energy: Energy<'a>,
    state: SegmentationState<'a>,
    curved_kinds: Vec<Kind>,
}

impl<'a> Search<'a> {
    /// Starts from a plane per supervoxel, merged under the first estimate of the noise.
    fn new(input: &'a SearchInput<'a>) -> Self {
        let SearchInput {
            sites,
            noise,
            params,
            ..
        } = input;
        let (graph, node_noise) = (noise.graph(sites), noise.node_noise());
        let attributes = input
            .node_attributes
            .as_ref()
            .unwrap_or(&input.site_attributes);
        let mut energy = Energy::new(
            graph,
            &params.weights,
            attributes,
            input.cell_of_node.as_slice().into(),
            Vec::new(),
        );
        let members = Lists::of_labels(input.cell_count, &input.cell_of_node);
        let models = map_indices(input.cell_count, |cell| {
            let nodes = members.get(cell);
            let moments = graph.compute_moments(nodes);
            let plane = match moments.spans_plane() {
                true => moments.plane(),
                false => {
                    let node = nodes
                        .iter()
                        .min_by_key(|&&node| graph.compute_random_key(node));
                    let node = *node.expect("every supervoxel has a node");
                    moments.fit_plane_near(&node_noise[node as usize].normal())
                }
            };
            Model::new(Shape::Plane(plane), energy.compute_mean_color(nodes))
        });
        let mut state = SegmentationState::new(graph.adjacency, input.cell_of_node.clone(), models);
        let cells = RegionGraph::new(&energy, &state, false);
        let cell_edges = cells.edges.iter().map(|edge| edge.ends.into());
        let noise_field = NoiseField::new(&graph, node_noise, members, cell_edges, params.sigma);
        energy.coefficients = compute_coefficients(&noise_field, params);
        moves::merge_planes(&energy, &mut state, cells);
        Self {
            input,
            noise_field,
            energy,
            state,
            curved_kinds: params.get_curved_kinds(),
        }
    }

    fn minimize_energy(&mut self) {
        // Correlated noise shows only in patches that span its ripples, and these form only once it shows.
        for _ in 0..NOISE_ITERATION_COUNT {
            self.update_noise();
            self.apply(Move::Merge);
        }
        for round in 0..=EXPANSION_ROUND_COUNT {
            // The first round only clears away the supervoxels that lie across creases.
            if round > 0 {
                self.state.start_round();
                if round < EXPANSION_ROUND_COUNT {
                    self.update_noise();
                    self.apply(Move::Expand(SeedKind::Misfits));
                }
                self.apply(Move::Expand(SeedKind::Patches));
            }
            self.apply(Move::Reassign);
            // Later a patch may be in pieces on purpose, as a chamfer that thins to nothing between them.
            if round <= 1 {
                self.state.split_connected_components();
            }
            self.apply(Move::Remove);
            self.apply(Move::Merge);
        }
        self.apply(Move::Blend);
    }

    fn apply(&mut self, kind: Move) {
        let Self {
            energy,
            state,
            curved_kinds,
            ..
        } = self;
        let previous_total = cfg!(debug_assertions).then(|| state.compute_total(energy));
        match kind {
            Move::Merge => {
                moves::merge_planes(energy, state, RegionGraph::new(energy, state, false))
            }
            Move::Reassign => moves::reassign_nodes(energy, state, |_| true),
            Move::Remove => moves::remove_patches(energy, state),
            Move::Expand(SeedKind::Patches) if curved_kinds.is_empty() => {}
            Move::Expand(seed_kind) => {
                let expansion = Expansion {
                    node_noise: self.input.noise.node_noise(),
                    cell_members: self.noise_field.members(),
                    curved_kinds,
                };
                expansion.expand(energy, state, seed_kind);
            }
            Move::Blend => moves::add_blends(energy, state, curved_kinds),
        }
        if let Some(previous) = previous_total {
            let total = state.compute_total(energy);
            debug_assert!(
                total <= previous * (1.0 + 1e-6) + 1e-3,
                "{kind:?} raised the energy from {previous} to {total}"
            );
        }
    }

    /// Measures the noise again from the patches' residuals, which changes the energy.
    fn update_noise(&mut self) {
        let Self {
            noise_field,
            energy,
            state,
            ..
        } = self;
        let fits = map_indices(self.input.cell_count, |cell| {
            let id = find_majority_label(state, noise_field.members().get(cell));
            CellFit {
                id,
                node_count: state.get_node_count(id),
            }
        });
        noise_field.update(&fits, |node, label| {
            let model = state
                .get_model(label)
                .filter(|_| state.get_label(node) == label)?;
            Some(model.shape.distance(energy.graph.position(node)) * energy.get_precision(node))
        });
        energy.coefficients = compute_coefficients(noise_field, self.input.params);
    }
}

fn compute_coefficients(noise_field: &NoiseField, params: &SegmentParams) -> Vec<CostCoefficients> {
    let (cells, tolerance) = (noise_field.cells(), params.tolerance.unwrap_or(0.0));
    map_indices(cells.len(), |cell| {
        CostCoefficients::new(&cells[cell as usize], tolerance, &params.weights)
    })
}

/// Returns the label of more than half of `nodes`, or [`NONE`].
fn find_majority_label(state: &SegmentationState, nodes: &[u32]) -> u32 {
    let labels = nodes.iter().map(|&node| state.get_label(node));
    // Boyer and Moore's vote leaves the only candidate.
    let vote = |(candidate, lead), label| match (lead, label == candidate) {
        (0, _) => (label, 1),
        (_, true) => (candidate, lead + 1),
        _ => (candidate, lead - 1),
    };
    let (candidate, _) = labels.clone().fold((NONE, 0), vote);
    match 2 * labels.filter(|&label| label == candidate).count() > nodes.len() {
        true => candidate,
        false => NONE,
    }
}
