//! The sensor's position, and aggregation along its rays.

use std::collections::BTreeMap;

use nalgebra::Matrix3;
use surfseg_mesh::{Grid, NONE, Sites, Vector};

use crate::graph::SampleGraph;

/// Recovers the sensor's position from a pixel grid, about [`Sites::origin`].
///
/// Three consecutive pixels of a row or column lie in a plane through the sensor, whatever their
/// ranges. Returns `None` unless those planes meet in one point, as they do not in a height map.
pub fn recover_viewpoint(sites: &Sites, grid: Grid) -> Option<Vector> {
    /// Pixels per side that are examined.
    const SAMPLE_COUNT: usize = 96;
    /// The sine of the RMS angle between those planes and the rays, 0.2°.
    const MAX_SINE: f64 = 0.004;
    /// The rays must span at least about a degree.
    const MIN_EIGENVALUE_RATIO: f64 = 1e-5;
    let (width, height) = (grid.width as usize, grid.height as usize);
    let get_position = |row: usize| sites.positions().get(sites.site_of_row()[row] as usize);
    let create_plane = |row: usize, stride: usize| {
        let center = get_position(row)?;
        let (before, after) = (
            get_position(row - stride)? - center,
            get_position(row + stride)? - center,
        );
        // Nearly collinear pixels fix no plane, and get a short normal.
        Some((
            *center,
            before.cross(&after) / (before.norm() * after.norm()),
        ))
    };
    let sample_range =
        |count: usize| (1..count.saturating_sub(1)).step_by(count.div_ceil(SAMPLE_COUNT));
    let planes: Vec<(Vector, Vector)> = sample_range(height)
        .flat_map(|y| sample_range(width).map(move |x| y * width + x))
        .flat_map(|row| [create_plane(row, 1), create_plane(row, width)])
        .flatten()
        .filter(|(_, normal)| normal.norm_squared() > 1e-6)
        .collect();
    let matrix: Matrix3<f64> = planes.iter().map(|(_, n)| n * n.transpose()).sum();
    let right: Vector = planes.iter().map(|(point, n)| n * n.dot(point)).sum();
    (matrix.symmetric_eigenvalues().min() > MIN_EIGENVALUE_RATIO * matrix.trace()).then_some(())?;
    let viewpoint = matrix.cholesky()?.solve(&right);
    let sines = planes
        .iter()
        .map(|(point, n)| n.dot(&(point - viewpoint).normalize()));
    (sines.map(|sine| sine * sine).sum::<f64>() < MAX_SINE * MAX_SINE * matrix.trace())
        .then_some(viewpoint)
}

/// As [`SampleGraph::cluster_nodes`], but a node with a viewpoint clusters with the nodes on
/// neighbouring rays, so that the centroid averages out the noise in range.
pub fn cluster_along_rays(
    graph: &SampleGraph,
    is_included: &[bool],
    get_viewpoint: impl Fn(u32) -> Option<Vector>,
) -> Vec<u32> {
    /// Distances along the rays count for this fraction of those across them.
    const RANGE_COMPRESSION: f64 = 0.1;
    let mut stations = BTreeMap::<[u64; 3], (Vec<_>, Vec<_>)>::new();
    let mut is_left = is_included.to_vec();
    for node in (0..graph.len() as u32).filter(|&node| is_included[node as usize]) {
        if let Some(viewpoint) = get_viewpoint(node) {
            let ray = graph.position(node) - viewpoint;
            let (nodes, points) = stations
                .entry(viewpoint.map(f64::to_bits).into())
                .or_default();
            points.push((ray * ray.norm().powf(RANGE_COMPRESSION - 1.0)).into());
            nodes.push(node);
            is_left[node as usize] = false;
        }
    }
    let mut seeds = graph.cluster_nodes(&is_left);
    for (nodes, points) in stations.into_values() {
        let compressed = Sites::of_points(points, false);
        let site_seeds =
            SampleGraph::of_sites(&compressed).cluster_nodes(&vec![true; compressed.len()]);
        for (&node, &site) in nodes.iter().zip(compressed.site_of_row()) {
            if site != NONE {
                let seed_row = compressed.row_of_site()[site_seeds[site as usize] as usize];
                seeds[node as usize] = nodes[seed_row as usize];
            }
        }
    }
    seeds
}
