//! Groups of sites, each represented by its centroid, with a neighbour graph of their own.

use surfseg_mesh::{Adjacency, Lists, NONE, Sites, Vector};

use crate::graph::{SampleGraph, map_indices};

/// Rings of unchanged nodes among which merged nodes search for neighbours.
const HALO_RING_COUNT: usize = 2;

/// Where the edges between nodes come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connectivity {
    /// A mesh or a pixel grid states them.
    Stated,
    /// They are found again among the centroids.
    NearestNeighbours,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Nodes {
    positions: Vec<Vector>,
    areas: Vec<f32>,
    adjacency: Adjacency,
    site_counts: Vec<u32>,
    pub node_of_site: Vec<u32>,
    /// Per node, its first input row.
    rows: Vec<u32>,
}

/// The result of one merge of nodes.
pub struct Aggregation {
    pub nodes: Nodes,
    /// Per new node, the previous nodes in it.
    pub children: Lists,
    /// The new nodes that had a representative.
    pub merged: Vec<u32>,
    /// `None` with stated edges.
    pub surroundings: Option<Surroundings>,
}

/// The merged nodes and those around them.
pub struct Surroundings {
    /// Its first rows are the merged nodes.
    pub cloud: Sites,
    /// Per site of `cloud`, its first row in the scan.
    rows: Vec<u32>,
}

impl Surroundings {
    pub fn graph(&self) -> SampleGraph<'_> {
        SampleGraph {
            rows: &self.rows,
            ..SampleGraph::of_sites(&self.cloud)
        }
    }
}

impl Aggregation {
    /// Merges the nodes of `graph` that have the same representative, and keeps those whose
    /// representative is [`NONE`]. `previous` holds `graph`, unless that is of the sites. Scan lines
    /// remain after merging copies, but not after merging a volume.
    pub fn new(
        graph: &SampleGraph,
        previous: Option<&Nodes>,
        representatives: &[u32],
        connectivity: Connectivity,
        may_have_scan_lines: bool,
    ) -> Self {
        let mut parents = vec![NONE; graph.len()];
        let mut node_count = 0;
        for (node, &representative) in representatives.iter().enumerate() {
            let key = if representative == NONE {
                node
            } else {
                representative as usize
            };
            if parents[key] == NONE {
                parents[key] = node_count;
                node_count += 1;
            }
            parents[node] = parents[key];
        }
        let children = Lists::group(node_count as usize, parents.iter().copied().zip(0..));
        let get_children = |node: u32| children.get(node).iter().map(|&child| child as usize);
        let is_merged = |node: u32| representatives[children.get(node)[0] as usize] != NONE;
        let get_site_count = |child: usize| previous.map_or(1, |nodes| nodes.site_counts[child]);
        let site_counts: Vec<u32> = map_indices(children.len(), |node| {
            get_children(node).map(get_site_count).sum()
        });
        let positions = map_indices(children.len(), |node| {
            let compute_part = |child: usize| {
                graph.positions[child]
                    * (f64::from(get_site_count(child)) / f64::from(site_counts[node as usize]))
            };
            get_children(node).map(compute_part).sum::<Vector>()
        });
        let mut areas: Vec<f32> = map_indices(children.len(), |node| {
            get_children(node).map(|c| graph.areas[c]).sum()
        });
        let get_contracted = |node: u32| {
            let neighbours = get_children(node).flat_map(|child| graph.neighbours(child as u32));
            neighbours.map(|&other| parents[other as usize])
        };
        let merged: Vec<u32> = (0..node_count).filter(|&node| is_merged(node)).collect();

        let rows = map_indices(children.len(), |node| {
            get_children(node)
                .map(|child| graph.rows[child])
                .fold(NONE, u32::min)
        });
        let mut surroundings = None;
        let adjacency = if connectivity == Connectivity::Stated {
            Adjacency::from_lists(children.len(), |node, buffer| {
                buffer.extend(get_contracted(node))
            })
        } else {
            let (subset, row_of_node) = dilate_subset(&merged, children.len(), get_contracted);
            let points = subset
                .iter()
                .map(|&node| positions[node as usize].into())
                .collect();
            let cloud = Sites::of_points(points, may_have_scan_lines);
            let get_row = |&row: &u32| rows[subset[row as usize] as usize];
            let rows = cloud.row_of_site().iter().map(get_row).collect();
            let cloud = &surroundings.insert(Surroundings { cloud, rows }).cloud;
            for (&node, &site) in merged.iter().zip(cloud.site_of_row()) {
                areas[node as usize] = cloud.areas()[site as usize];
            }
            Adjacency::from_lists(children.len(), |node, buffer| {
                if !is_merged(node) {
                    buffer.extend(get_contracted(node).filter(|&other| !is_merged(other)));
                }
                // Of nodes that coincide, only the first has a site of its own.
                let row = row_of_node[node as usize];
                let site = cloud.site_of_row().get(row as usize);
                if let Some(&site) = site.filter(|&&site| cloud.row_of_site()[site as usize] == row)
                {
                    let found = cloud.adjacency().neighbours(site).iter();
                    let found =
                        found.map(|&other| subset[cloud.row_of_site()[other as usize] as usize]);
                    buffer.extend(found.filter(|&other| is_merged(node) || is_merged(other)));
                }
            })
        };
        let node_of_site = match previous {
            Some(nodes) => nodes
                .node_of_site
                .iter()
                .map(|&child| parents[child as usize])
                .collect(),
            None => parents,
        };
        Self {
            nodes: Nodes {
                positions,
                areas,
                adjacency,
                site_counts,
                node_of_site,
                rows,
            },
            children,
            merged,
            surroundings,
        }
    }
}

/// Returns `nodes` followed by the rings around them, and each node's index there or [`NONE`].
fn dilate_subset<I: Iterator<Item = u32>>(
    nodes: &[u32],
    node_count: usize,
    get_neighbours: impl Fn(u32) -> I,
) -> (Vec<u32>, Vec<u32>) {
    let (mut subset, mut indices) = (nodes.to_vec(), vec![NONE; node_count]);
    for (&node, index) in nodes.iter().zip(0..) {
        indices[node as usize] = index;
    }
    let mut ring = 0..subset.len();
    for _ in 0..HALO_RING_COUNT {
        for index in ring.clone() {
            for other in get_neighbours(subset[index]) {
                if indices[other as usize] == NONE {
                    indices[other as usize] = subset.len() as u32;
                    subset.push(other);
                }
            }
        }
        ring = ring.end..subset.len();
    }
    (subset, indices)
}

impl Nodes {
    pub fn graph(&self) -> SampleGraph<'_> {
        SampleGraph {
            positions: &self.positions,
            areas: &self.areas,
            adjacency: &self.adjacency,
            rows: &self.rows,
        }
    }
}
