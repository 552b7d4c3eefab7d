//! The working scale of each place, and the first estimate of its noise.

use surfseg_mesh::{Grid, Sites, Vector};

use super::nodes::{Aggregation, Connectivity, Nodes, Surroundings};
use super::{near_copies, quantization, thickness, viewpoint};
use crate::graph::{SampleGraph, map_indices};
use crate::planes::{self, LocalPlanes};

/// Each level merges about six nodes, so four reach a noise of more than ten spacings.
const MAX_LEVEL_COUNT: usize = 4;

/// Fewer nodes would merge into fewer than any segment has. They are corners and clutter, which the search
/// deals with.
const MIN_REGION_NODE_COUNT: usize = 48;
/// With a larger quantisation step, in spacings, nearest neighbours do not reach the next terrace.
const MAX_STEP_SPACINGS: f32 = 1.2;

/// The nodes that a search works on, and the noise of each.
///
/// A node is a site, except where sites are near copies of each other, or closer together than their
/// noise or quantisation step. There it is the centroid of as many as it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseModel {
    /// `None` if every node is a site.
    nodes: Option<Nodes>,
    node_noise: Vec<NodeNoise>,
    viewpoint: Viewpoint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Viewpoint {
    /// That of each site, if it has one.
    Stated,
    /// From a pixel grid. Files of grids state the origin even if the points were moved since.
    Recovered(Option<Vector>),
}

/// What a node's neighbourhood shows. Lengths are in the input's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeNoise {
    /// Of unit length and either sign.
    pub normal: [f32; 3],
    /// The deviation of the neighbourhood from its plane. Creases and curvature raise it.
    pub sigma: f32,
    /// The deviation of the sites around from any one plane, even if they lie on several surfaces.
    pub thickness: f32,
    /// The distance between neighbouring nodes.
    pub spacing: f32,
    /// The quantisation step, or zero.
    pub step: f32,
    /// Whether the nodes around fill a volume even at the coarsest scale, as in foliage.
    pub is_volume: bool,
    /// Whether the node averages distinct samples, not merely copies of one.
    pub is_coarse: bool,
}

impl NodeNoise {
    #[inline]
    pub fn normal(&self) -> Vector {
        Vector::from(self.normal.map(f64::from))
    }
}

impl NoiseModel {
    /// `planes` are those of `sites`. `grid` is that of their surface.
    pub fn estimate(sites: &Sites, planes: &LocalPlanes, grid: Option<Grid>) -> Self {
        let grid = grid.filter(|grid| grid.width.min(grid.height) > 1);
        let connectivity = match grid.is_some() || !sites.triangles().is_empty() {
            true => Connectivity::Stated,
            false => Connectivity::NearestNeighbours,
        };
        let site_graph = SampleGraph::of_sites(sites);
        let mut model = Self {
            nodes: None,
            node_noise: measure_rings(&site_graph, planes),
            viewpoint: grid.map_or(Viewpoint::Stated, |grid| {
                Viewpoint::Recovered(viewpoint::recover_viewpoint(sites, grid))
            }),
        };
        if connectivity == Connectivity::NearestNeighbours
            && let Some(representatives) = near_copies::find_near_copies(&site_graph)
        {
            model.aggregate(sites, &representatives, connectivity, false);
        }
        let graph = model.nodes.as_ref().map_or(site_graph, Nodes::graph);
        if let Some(steps) = quantization::find_steps(&graph, &model.node_noise) {
            for (noise, step) in model.node_noise.iter_mut().zip(steps) {
                noise.step = step;
            }
        }
        thickness::measure_thickness(&graph, connectivity, &mut model.node_noise);
        for _ in 0..MAX_LEVEL_COUNT {
            let mut is_too_fine: Vec<bool> = (model.node_noise.iter())
                .map(|noise| noise.is_volume || noise.step > MAX_STEP_SPACINGS * noise.spacing)
                .collect();
            (model.graph(sites)).clear_small_regions(&mut is_too_fine, MIN_REGION_NODE_COUNT);
            for (noise, &is_too_fine) in model.node_noise.iter_mut().zip(&is_too_fine) {
                noise.is_volume &= is_too_fine || noise.is_coarse;
            }
            if !is_too_fine.contains(&true) {
                break;
            }
            let graph = model.graph(sites);
            let representatives = match connectivity {
                Connectivity::Stated => graph.cluster_nodes(&is_too_fine),
                Connectivity::NearestNeighbours => {
                    viewpoint::cluster_along_rays(&graph, &is_too_fine, |node| {
                        model.get_viewpoint(sites, node)
                    })
                }
            };
            model.aggregate(sites, &representatives, connectivity, true);
        }
        model
    }

    /// Returns the graph of the nodes. `sites` are those that the model was estimated from.
    pub fn graph<'a>(&'a self, sites: &'a Sites) -> SampleGraph<'a> {
        (self.nodes.as_ref()).map_or(SampleGraph::of_sites(sites), Nodes::graph)
    }

    /// Returns the node of each site, or `None` if every node is the site of the same index.
    pub fn node_of_site(&self) -> Option<&[u32]> {
        self.nodes.as_ref().map(|nodes| &nodes.node_of_site[..])
    }

    /// Returns the position of the sensor that saw `node`, about [`Sites::origin`], if it is known.
    pub fn get_viewpoint(&self, sites: &Sites, node: u32) -> Option<Vector> {
        let site = sites.site_of_row()[self.graph(sites).rows[node as usize] as usize];
        match self.viewpoint {
            Viewpoint::Stated => sites.viewpoint(site),
            Viewpoint::Recovered(position) => position,
        }
    }

    pub fn node_noise(&self) -> &[NodeNoise] {
        &self.node_noise
    }

    /// Merges the nodes with the same representative, and measures them again. The others keep their
    /// estimates. `is_coarse` says that the merged nodes are distinct samples.
    fn aggregate(
        &mut self,
        sites: &Sites,
        representatives: &[u32],
        connectivity: Connectivity,
        is_coarse: bool,
    ) {
        let Aggregation {
            nodes,
            children,
            merged,
            surroundings,
        } = Aggregation::new(
            &self.graph(sites),
            self.nodes.as_ref(),
            representatives,
            connectivity,
            !is_coarse,
        );
        let graph = surroundings
            .as_ref()
            .map_or(nodes.graph(), Surroundings::graph);
        let mut measured = measure_rings(&graph, &planes::fit_on_graph(&graph));
        if is_coarse {
            thickness::measure_thickness(&graph, connectivity, &mut measured);
        }
        let mut node_noise = map_indices(children.len(), |node| {
            self.node_noise[children.get(node)[0] as usize]
        });
        for (row, &node) in merged.iter().enumerate() {
            let index = surroundings
                .as_ref()
                .map_or(node, |around| around.cloud.site_of_row()[row]);
            let steps = children
                .get(node)
                .iter()
                .map(|&child| self.node_noise[child as usize].step);
            let mut noise = NodeNoise {
                step: steps.fold(0.0, f32::max),
                is_coarse,
                ..measured[index as usize]
            };
            // Sites that filled a volume lie up to half a spacing from their centroid every way.
            if is_coarse && noise.step == 0.0 && connectivity == Connectivity::NearestNeighbours {
                noise.thickness = noise.thickness.max(0.5 * noise.spacing);
            }
            node_noise[node as usize] = noise;
        }
        (self.nodes, self.node_noise) = (Some(nodes), node_noise);
    }
}

fn measure_rings(graph: &SampleGraph, planes: &LocalPlanes) -> Vec<NodeNoise> {
    /// A node counts as at most this many times its smallest neighbour: the long triangles down a
    /// wall say nothing of how finely the roof above it is sampled.
    const MAX_AREA_RATIO: f32 = 3.0;
    map_indices(graph.len(), |node| {
        let areas = graph.neighbours(node).iter();
        let areas = areas.map(|&other| MAX_AREA_RATIO * graph.areas[other as usize]);
        let area = (areas.filter(|&area| area > 0.0)).fold(graph.areas[node as usize], f32::min);
        // A ring without area, as along a row of pixels, must not pass for infinitely fine.
        let spacing = if area > 0.0 {
            area.sqrt()
        } else {
            compute_mean_edge_length(graph, node)
        };
        let plane = &planes.planes[node as usize];
        NodeNoise {
            normal: plane.normal,
            sigma: plane.roughness.min(spacing),
            thickness: plane.roughness.min(spacing),
            spacing,
            step: 0.0,
            is_volume: false,
            is_coarse: false,
        }
    })
}

/// Returns a small positive length for a node without neighbours.
fn compute_mean_edge_length(graph: &SampleGraph, node: u32) -> f32 {
    let lengths = (graph.neighbours(node).iter())
        .map(|&other| (graph.position(other) - graph.position(node)).norm());
    ((lengths.sum::<f64>() / graph.neighbours(node).len() as f64) as f32)
        .max(f32::MIN_POSITIVE.sqrt())
}
