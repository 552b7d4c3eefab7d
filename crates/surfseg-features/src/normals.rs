//! Normals and local curvature, after section 4.1 of Schindler and Förstner.

pub(crate) mod rings;

use nalgebra::Vector3;
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::Moments;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NormalParams {
    /// 1 averages the triangles around a vertex; in a cloud it fits a plane to the neighbours.
    /// 2 and 3 take the coordinate-wise median of those normals over as many rings of neighbours.
    pub order: u8,
}

impl Default for NormalParams {
    fn default() -> Self {
        Self { order: 2 }
    }
}

/// A normal and a curvature per site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Normals {
    /// One row of unit length per site; zero where the triangles around it have no area.
    pub vectors: Array2<f32>,
    /// The mean [`difference`](Self::difference) to the neighbours: about radians per link.
    pub curvature: Array1<f32>,
    /// Whether signs mean anything. They follow a mesh's winding and are arbitrary in a cloud.
    pub oriented: bool,
}

impl Normals {
    #[inline]
    pub fn at(&self, site: u32) -> Vector3<f32> {
        Vector3::from_fn(|axis, _| self.vectors[(site as usize, axis)])
    }

    /// The Euclidean distance of two sites' normals; if unoriented, with the nearer signs.
    #[inline]
    pub fn difference(&self, a: u32, b: u32) -> f32 {
        let (a, b) = (self.at(a), self.at(b));
        (a - if self.oriented { b } else { facing(b, &a) }).norm()
    }
}

/// Estimates the normal and the local curvature of every site.
pub fn estimate(sites: &Sites, params: &NormalParams) -> Normals {
    let oriented = !sites.triangles().is_empty();
    let mut vectors = if oriented {
        averaged(sites)
    } else {
        fitted(sites)
    };
    if params.order > 1 {
        vectors = medians(sites, &vectors, params.order, oriented);
    }
    let vectors = Array2::from_shape_fn((sites.len(), 3), |(site, axis)| vectors[site][axis]);
    let mut normals = Normals {
        vectors,
        oriented,
        ..Normals::default()
    };
    let curvature = |site| {
        let neighbours = sites.adjacency().neighbours(site);
        let sum: f32 = neighbours
            .iter()
            .map(|&next| normals.difference(site, next))
            .sum();
        sum / neighbours.len().max(1) as f32
    };
    normals.curvature = every(sites).map(curvature).collect::<Vec<_>>().into();
    normals
}

fn every(sites: &Sites) -> impl IndexedParallelIterator<Item = u32> {
    (0..sites.len() as u32).into_par_iter()
}

/// Triangles count by their area, so that the wild normal of a sliver does no harm.
fn averaged(sites: &Sites) -> Vec<Vector3<f32>> {
    let around = sites.triangles_around();
    let normal = |site| {
        let sum: Vector = around
            .get(site)
            .iter()
            .map(|&triangle| sites.area_vector(triangle))
            .sum();
        sum.try_normalize(0.0).unwrap_or_default().cast()
    };
    every(sites).map(normal).collect()
}

fn fitted(sites: &Sites) -> Vec<Vector3<f32>> {
    let normal = |site| {
        let near = std::iter::once(&site).chain(sites.adjacency().neighbours(site));
        Moments::of(near.map(|&near| (sites.positions()[near as usize], 1.0)))
            .plane()
            .normal
            .cast()
    };
    every(sites).map(normal).collect()
}

fn medians(sites: &Sites, plain: &[Vector3<f32>], order: u8, oriented: bool) -> Vec<Vector3<f32>> {
    let robust = |(near, columns): &mut (Vec<u32>, [Vec<f32>; 3]), site: u32| {
        rings::gather(sites.adjacency(), site, order, near);
        let own = plain[site as usize];
        columns.iter_mut().for_each(Vec::clear);
        for normal in near.iter().map(|&near| plain[near as usize]) {
            let normal = if oriented {
                normal
            } else {
                facing(normal, &own)
            };
            (0..3).for_each(|axis| columns[axis].push(normal[axis]));
        }
        // Where three faces meet, each coordinate's majority may be zero.
        Vector3::from_fn(|axis, _| median(&mut columns[axis]))
            .try_normalize(1e-6)
            .unwrap_or(own)
    };
    every(sites).map_init(Default::default, robust).collect()
}

/// Of an even count, the mean of the middle two, so that negating the values negates the result.
fn median(values: &mut [f32]) -> f32 {
    let count = values.len();
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f32::total_cmp);
    if count % 2 == 1 {
        upper
    } else {
        upper.midpoint(below.iter().copied().fold(f32::MIN, f32::max))
    }
}

#[inline]
fn facing(normal: Vector3<f32>, side: &Vector3<f32>) -> Vector3<f32> {
    normal * 1f32.copysign(normal.dot(side))
}

#[cfg(test)]
mod tests {
    use surfseg_scenes::{Noise, Scene, cube, sphere};

    use super::*;

    fn normals_of(scene: &Scene, order: u8) -> (Sites, Normals) {
        let sites = Sites::new(&scene.surface).unwrap();
        let normals = estimate(&sites, &NormalParams { order });
        (sites, normals)
    }

    #[test]
    fn a_sphere_has_radial_normals_as_mesh_and_as_cloud() {
        for scene in [sphere(2000), sphere(2000).into_cloud()] {
            for order in 1..=3 {
                let (sites, normals) = normals_of(&scene, order);
                for (site, position) in (0..).zip(sites.positions()) {
                    let cosine = normals.at(site).cast().dot(&(position + sites.origin()));
                    assert!(
                        if normals.oriented {
                            cosine
                        } else {
                            cosine.abs()
                        } > 0.99,
                        "{cosine}"
                    );
                }
            }
        }
    }

    #[test]
    fn each_order_quietens_the_noise() {
        let scene = cube(6000).with_noise(Noise::White, 0.01, 1);
        let [first, second, third] =
            [1, 2, 3].map(|order| normals_of(&scene, order).1.curvature.sum());
        assert!(
            second < 0.6 * first && third < second,
            "{first} {second} {third}"
        );
    }

    #[test]
    fn the_median_keeps_edges_sharp() {
        let (_, normals) = normals_of(&cube(600), 2);
        let along_an_axis = (0..602)
            .filter(|&site| normals.at(site).amax() > 0.9999)
            .count();
        let flat = normals
            .curvature
            .iter()
            .filter(|&&curvature| curvature < 1e-4)
            .count();
        insta::assert_snapshot!(format!("{along_an_axis} along an axis, {flat} flat"), @"490 along an axis, 294 flat");
    }
}
