//! Connects scan lines to the adjacent lines.
//!
//! Where a scanner samples far more densely along its lines than across, a site's nearest are all
//! on its own line. Such a site replaces its farthest neighbours with sites on the adjacent lines.
//!
//! Detection misses a line where it turns a corner, and sporadically in heavy noise. So connected
//! sites propagate their query to the sites around them.

mod ascent;
mod detection;
mod filter;
mod model;
mod neighborhood;
mod query;

use std::array::from_fn;

use rayon::prelude::*;

use super::nearest::KnnGraph;
use super::ties::{is_below, select_minimum, truncate_neighbors};
use super::tree::{LANES, Tree};
use super::{K_NEAREST, KnnIndices, convert_area};
use crate::{NONE, Vector};
use filter::{DirectionalQuery, MIN_STRIP_SINE};
use model::ScanLineModel;
use neighborhood::{Neighborhood, compute_radius};
use query::{AdjacentLine, find_adjacent_lines};

/// The search radius for the adjacent line, in ascent lengths: about 150 spacings, as between the
/// rings of a vehicle's lidar on the ground.
const SEARCH_RADIUS_FACTOR: f64 = 6.0;

/// The width of a line is measured from one of its sites, which may be in the middle or at an edge.
const WIDTH_MARGIN_FACTOR: f64 = 2.0;

/// At a corner the gap between lines changes, but by less than this factor.
const MAX_GAP_GROWTH: f64 = 2.0;

/// The neighbourhood radii on adjacent scan lines differ by less than this factor.
const MAX_RADIUS_RATIO: f64 = 4.0;

/// A corner disturbs the ascents within one ascent of it, and the votes around those.
const PROPAGATION_ROUND_COUNT: usize = 2 * ascent::MAX_STEP_COUNT;

/// A site with an adjacent line on at least one side.
struct Connection {
    site: u32,
    is_strip: bool,
    near: AdjacentLine,
    far: Option<AdjacentLine>,
    area: f32,
}

impl Connection {
    fn iterate_cross_line_neighbors(&self) -> impl Iterator<Item = u32> {
        let lines = std::iter::once(self.near).chain(self.far);
        lines
            .flat_map(|line| line.sites)
            .filter(|&site| site != NONE)
    }
}

/// The cloud before any cross-line edge is added.
#[derive(Clone, Copy)]
struct Cloud<'a> {
    tree: &'a Tree<'a>,
    knn: &'a KnnGraph,
}

/// Updates the neighbours and areas in `knn` of the sites on scan lines.
pub(super) fn connect_scan_lines(tree: &Tree, knn: &mut KnnGraph) {
    let cloud = Cloud { tree, knn };
    let mut connections = cloud.connect_detected_sites();
    let mut is_connected = vec![false; knn.neighbors.len()];
    let mut previous_count = 0;
    for round in 0..PROPAGATION_ROUND_COUNT {
        let parents = &connections[previous_count..];
        for parent in parents {
            is_connected[parent.site as usize] = true;
        }
        let children = cloud.propagate_queries(parents, &is_connected, round == 0);
        previous_count = connections.len();
        connections.extend(children);
    }
    let merged: Vec<_> = connections
        .par_iter()
        .map(|connection| cloud.merge_neighbors(connection))
        .collect();
    for (connection, neighbors) in connections.iter().zip(merged) {
        knn.neighbors[connection.site as usize] = neighbors;
        knn.areas[connection.site as usize] = connection.area;
    }
}

impl Cloud<'_> {
    fn connect_detected_sites(self) -> Vec<Connection> {
        let create_query = |&(site, model): &(u32, ScanLineModel)| {
            let search_radius = SEARCH_RADIUS_FACTOR * model.length;
            if model.is_strip {
                return self.create_strip_query(site, model.axis, search_radius);
            }
            DirectionalQuery {
                site,
                axis: model.axis,
                is_strip: false,
                min_lateral_offset: WIDTH_MARGIN_FACTOR * model.width,
                search_radius,
            }
        };
        let models = detection::detect_scan_lines(self.tree.positions, self.knn);
        self.run_queries(&models, create_query, |&(site, model), near, far| {
            let near_gap = near.lateral_offset.norm();
            let far_gap = far.map(|line| line.lateral_offset.norm());
            Some(convert_area(if model.is_strip {
                // A narrow face, such as a canopy, seldom has others both above and below.
                if self.has_outlier(site, near) || self.has_outlier(site, far?) {
                    return None;
                }
                f64::from(self.knn.areas[site as usize]) / model.width * near_gap.midpoint(far_gap?)
            } else {
                self.estimate_line_spacing(site) * near_gap.midpoint(far_gap.unwrap_or(near_gap))
            }))
        })
    }

    /// Connects the neighbours of `parents`, each by the query of its nearest parent. The outermost
    /// strip has a line on one side only, and is reached if `follows_cross_line_edges`.
    fn propagate_queries(
        self,
        parents: &[Connection],
        is_connected: &[bool],
        follows_cross_line_edges: bool,
    ) -> Vec<Connection> {
        let mut candidates: Vec<(DirectionalQuery, &Connection)> = parents
            .par_iter()
            .flat_map_iter(|parent| {
                let cross_line_neighbors = parent
                    .iterate_cross_line_neighbors()
                    .filter(move |_| follows_cross_line_edges && parent.is_strip);
                let neighbors = self.knn.get_neighbors(parent.site).iter().copied();
                neighbors
                    .chain(cross_line_neighbors)
                    .filter(|&site| !is_connected[site as usize])
                    .filter_map(move |site| Some((self.derive_query(parent, site)?, parent)))
            })
            .collect();
        candidates.par_sort_by_key(|(query, _)| query.site);
        let children: Vec<_> = candidates
            .par_chunk_by(|a, b| a.0.site == b.0.site)
            .filter_map(|candidates| {
                select_minimum(candidates.iter(), |(query, parent)| {
                    let distance = self.compute_distance(query.site, parent.site);
                    [distance, query.search_radius, parent.area.into()]
                })
            })
            .collect();
        self.run_queries(&children, |child| child.0, |child, _, _| Some(child.1.area))
    }

    /// Returns a connection for each of `items` that has an adjacent line and an area.
    fn run_queries<T: Sync>(
        self,
        items: &[T],
        create_query: impl Fn(&T) -> DirectionalQuery + Sync,
        estimate_area: impl Fn(&T, AdjacentLine, Option<AdjacentLine>) -> Option<f32> + Sync,
    ) -> Vec<Connection> {
        let estimate_area = &estimate_area;
        let batches = items.par_chunks(LANES);
        batches
            .flat_map_iter(|items| {
                let queries = from_fn(|lane| create_query(&items[lane.min(items.len() - 1)]));
                let results = queries
                    .into_iter()
                    .zip(find_adjacent_lines(self.tree, &queries));
                results
                    .zip(items)
                    .filter_map(move |((query, [near, far]), item)| {
                        Some(Connection {
                            site: query.site,
                            is_strip: query.is_strip,
                            near: near?,
                            far,
                            area: estimate_area(item, near?, far)?,
                        })
                    })
            })
            .collect()
    }

    /// Returns a query from `site` for the adjacent line of `parent`, unless the neighbours of
    /// `site` already extend in that direction.
    fn derive_query(self, parent: &Connection, site: u32) -> Option<DirectionalQuery> {
        let positions = self.tree.positions;
        let AdjacentLine {
            distance,
            lateral_offset,
            ..
        } = parent.near;
        let direction = lateral_offset.normalize();
        let plane = Neighborhood::new(positions, self.knn, site).fit_plane();
        let normal = plane.unwrap_or(direction);
        let query = self.create_strip_query(site, normal, MAX_GAP_GROWTH * distance);
        let is_in_strip = |&other: &u32| {
            let lateral_offset = query.compute_lateral_offset(positions, other);
            is_below(lateral_offset.norm(), query.min_lateral_offset)
        };
        let is_transverse = is_below(MIN_STRIP_SINE, direction.dot(&normal).abs());
        (is_transverse && self.knn.get_neighbors(site).iter().all(is_in_strip)).then_some(query)
    }

    fn create_strip_query(self, site: u32, normal: Vector, search_radius: f64) -> DirectionalQuery {
        DirectionalQuery {
            site,
            axis: normal,
            is_strip: true,
            // On an evenly sampled surface, some neighbour exceeds this offset in every direction.
            min_lateral_offset: compute_radius(self.tree.positions, self.knn, site) / 2.0,
            search_radius,
        }
    }

    /// Returns the cross-line neighbours of `connection`, and as many of the nearest as fit.
    fn merge_neighbors(self, connection: &Connection) -> KnnIndices {
        let (mut merged, mut count) = ([NONE; K_NEAREST], 0);
        for site in connection.iterate_cross_line_neighbors() {
            if !merged.contains(&site) {
                merged[count] = site;
                count += 1;
            }
        }
        let mut nearest = [NONE; K_NEAREST];
        let neighbors = self.knn.get_neighbors(connection.site).iter();
        let remaining = neighbors.filter(|site| !merged.contains(site));
        for (slot, &site) in nearest.iter_mut().zip(remaining) {
            *slot = site;
        }
        let capacity = K_NEAREST - count;
        truncate_neighbors(self.tree.positions, connection.site, &mut nearest, capacity);
        merged[count..].copy_from_slice(&nearest[..capacity]);
        merged
    }

    /// Returns true if a site of `line` is too isolated to be on a scan line like that of `site`.
    fn has_outlier(self, site: u32, line: AdjacentLine) -> bool {
        let get_radius = |site| compute_radius(self.tree.positions, self.knn, site);
        let max_radius = MAX_RADIUS_RATIO * get_radius(site);
        let is_outlier = |other| other != NONE && is_below(max_radius, get_radius(other));
        line.sites.into_iter().any(is_outlier)
    }

    /// On a line, the two farthest of n neighbours are each about n / 2 spacings from `site`.
    fn estimate_line_spacing(self, site: u32) -> f64 {
        let neighbors = self.knn.get_neighbors(site);
        let farthest = neighbors.iter().rev().take(2);
        let span: f64 = farthest
            .map(|&other| self.compute_distance(site, other))
            .sum();
        span / neighbors.len() as f64
    }

    fn compute_distance(self, from: u32, to: u32) -> f64 {
        (self.tree.positions[to as usize] - self.tree.positions[from as usize]).norm()
    }
}
