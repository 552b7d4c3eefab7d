//! The plane through each site and its neighbours.

use std::array::from_fn;

use ndarray::Array1;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::{Sites, Vector};

use crate::graph::SampleGraph;

/// One plane per site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalPlanes {
    pub planes: Array1<LocalPlane>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalPlane {
    /// Of unit length, pointing to either side.
    pub normal: [f32; 3],
    /// Standard deviation of the points about the plane; infinite where they are too few to tell.
    pub roughness: f32,
}

impl LocalPlane {
    #[inline]
    pub fn normal(&self) -> Vector {
        Vector::from(self.normal.map(f64::from))
    }
}

/// With fewer points, too many neighbourhoods are flat by chance.
const FEWEST_POINTS: usize = 5;

/// Sites whose planes are solved together, one in each lane of the vector unit.
const LANES: usize = 16;

/// Fits a plane to each site's neighbourhood.
pub fn fit(sites: &Sites) -> LocalPlanes {
    fit_on_graph(&SampleGraph::of_sites(sites))
}

/// Fits a plane to each node's one-ring.
pub(crate) fn fit_on_graph(graph: &SampleGraph) -> LocalPlanes {
    let firsts = (0..graph.len() as u32).into_par_iter().step_by(LANES);
    let batches = firsts.with_min_len(64).map(|first| fit_batch(graph, first));
    let mut planes = batches.collect::<Vec<_>>().into_flattened();
    planes.truncate(graph.len());
    LocalPlanes {
        planes: planes.into(),
    }
}

/// The planes of the sites from `first` on. Lanes past the last site repeat it.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn fit_batch(graph: &SampleGraph, first: u32) -> [LocalPlane; LANES] {
    let site = |lane: usize| (first + lane as u32).min(graph.len() as u32 - 1);
    let (mut scatters, mut counts) = ([[0.0; LANES]; 6], [0.0; LANES]);
    for lane in 0..LANES {
        for (lanes, entry) in scatters.iter_mut().zip(scatter(graph, site(lane))) {
            lanes[lane] = entry;
        }
        counts[lane] = (graph.adjacency.neighbours(site(lane)).len() + 1) as f64;
    }
    let mut results = [[0.0; LANES]; 4];
    for lane in 0..LANES {
        let [xx, yy, zz, yz, zx, xy] = &scatters;
        let ([x, y, z], residual) = flat_solution(
            [xx[lane], yy[lane], zz[lane]],
            [yz[lane], zx[lane], xy[lane]],
        );
        (results[0][lane], results[1][lane], results[2][lane]) = (x, y, z);
        results[3][lane] = roughness(residual, counts[lane]);
    }
    let mut planes: [_; LANES] = from_fn(|lane| LocalPlane {
        normal: from_fn(|axis| results[axis][lane]),
        roughness: results[3][lane],
    });
    for (lane, plane) in planes.iter_mut().enumerate() {
        if plane.normal[0].is_nan() {
            *plane = careful_fit(graph, site(lane));
        }
    }
    planes
}

/// The scatter of a site and its neighbours: xx, yy, zz, yz, zx, xy.
#[inline(always)]
fn scatter(graph: &SampleGraph, site: u32) -> [f64; 6] {
    let products = |[x, y, z]: [f64; 3]| [x * x, y * y, z * z, y * z, z * x, x * y];
    let (positions, around) = (graph.positions, graph.adjacency.neighbours(site));
    let (centre, mut sum, mut sums) = (positions[site as usize], Vector::zeros(), [0.0; 6]);
    for &other in around {
        let offset = positions[other as usize] - centre;
        let terms = products(offset.into());
        sum += offset;
        sums = from_fn(|entry| sums[entry] + terms[entry]);
    }
    let (of_sum, share) = (products(sum.into()), ((around.len() + 1) as f64).recip());
    from_fn(|entry| sums[entry] - of_sum[entry] * share)
}

#[inline(always)]
fn roughness(residual: f64, count: f64) -> f32 {
    if count < FEWEST_POINTS as f64 {
        f32::INFINITY
    } else {
        (residual / (count - 3.0)).sqrt() as f32
    }
}

#[cold]
fn careful_fit(graph: &SampleGraph, site: u32) -> LocalPlane {
    let moments = graph.compute_ring_moments(site);
    let (plane, residual) = moments.plane_and_residual();
    LocalPlane {
        normal: plane.normal.cast().into(),
        roughness: roughness(residual, moments.weight()),
    }
}

/// The normal and the residual for a scatter's diagonal and its other entries, with no branch. The
/// normal is NaN unless the least eigenvalue stands well apart, as it does not on a line or a ball.
#[inline(always)]
fn flat_solution([xx, yy, zz]: [f64; 3], [yz, zx, xy]: [f64; 3]) -> ([f32; 3], f64) {
    /// The least product of the gaps to the other eigenvalues, in units of the trace. Rounding then
    /// leaves at most 1e-12 of the trace in the residual.
    const LEAST_GAPS: f64 = 1e-4;
    let trace = xx + yy + zz;
    let unit = trace.recip();
    let (xx, yy, zz) = (xx * unit, yy * unit, zz * unit);
    let (yz, zx, xy) = (yz * unit, zx * unit, xy * unit);
    let adjugate = |shift: f64| {
        let (xx, yy, zz) = (xx - shift, yy - shift, zz - shift);
        let diagonal = [yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy];
        (
            diagonal,
            [zx * xy - xx * yz, xy * yz - yy * zx, yz * zx - zz * xy],
        )
    };
    let ([a, b, c], [_, e, f]) = adjugate(0.0);
    let (minors, determinant) = (a + b + c, xx * a + xy * f + zx * e);
    // Halley's iteration climbs to the first root of the characteristic polynomial.
    let (mut root, mut step) = (0.0, 0.0);
    for _ in 0..4 {
        let value = determinant - root * (minors - root * (1.0 - root));
        let fall = minors - root * (2.0 - 3.0 * root);
        step = value * fall / (fall * fall - value * (1.0 - 3.0 * root));
        root += step;
    }
    // Every column of this adjugate is a multiple of the normal, and the longest is the surest.
    let ([a, b, c], [d, e, f]) = adjugate(root);
    let (x, y, z) = if a > b { (a, f, e) } else { (f, b, d) };
    let (x, y, z) = if (c >= a) & (c >= b) {
        (e, d, c)
    } else {
        (x, y, z)
    };
    let gaps = a + b + c;
    let is_sure = (gaps > LEAST_GAPS) & (step.abs() < 1e-2 * gaps);
    let (x, y, z) = (x as f32, y as f32, z as f32);
    let length = (x * x + y * y + z * z).sqrt();
    let scale = if is_sure { length.recip() } else { f32::NAN };
    let residual = if root > 0.0 { root * trace } else { 0.0 };
    ([x * scale, y * scale, z * scale], residual)
}

#[cfg(test)]
mod tests {
    use surfseg_scenes::{Noise::White, body, cube};

    use super::*;

    #[test]
    fn the_lanes_agree_with_the_careful_fit_from_exact_planes_to_balls() {
        for scene in [cube(2000), body(2000), body(2000).into_cloud()] {
            for (noise, scale) in [(0.0, 1.0), (1e-4, 1e-15), (0.2, 1e15), (3.0, 1.0)] {
                let spacing = scene.spacing();
                let mut surface = scene.clone().with_noise(White, noise * spacing, 1).surface;
                let coordinates = surface.points.as_flattened_mut();
                coordinates.iter_mut().for_each(|x| *x *= scale);
                let sites = Sites::new(&surface).unwrap();
                for (site, quick) in (0..).zip(&fit(&sites).planes) {
                    let careful = careful_fit(&SampleGraph::of_sites(&sites), site);
                    let gap = f64::from(quick.roughness - careful.roughness).abs();
                    assert!(quick.roughness == careful.roughness || gap < 1e-5 * spacing * scale);
                    assert!(quick.normal().cross(&careful.normal()).norm() < 1e-4);
                    assert!((quick.normal().norm() - 1.0).abs() < 1e-6);
                }
            }
        }
    }
}
