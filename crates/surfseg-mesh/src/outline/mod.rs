//! Outlines of planar segments.
//!
//! A segment's triangles are laid flat, their border is followed, and the rings are simplified. A
//! mesh brings its triangles; those of a cloud are the short ones of a Delaunay triangulation.

mod border;
mod rings;
mod sides;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::report::{PlanarRegion, Polygon};
use crate::{Lists, Sites, Vector};

/// A place in a segment's plane.
type Point = [f64; 2];

impl Sites {
    /// Fills the outline of each plane with valid, simplified polygons, the largest first.
    ///
    /// `labels` has one entry per cleaned triangle of a mesh, or per site of a cloud, and a plane
    /// is made of those that equal its `id`. Corners lie in the plane, in the input's frame. A
    /// segment without area gets no polygon.
    pub fn outline(&self, labels: &[i32], planes: &mut [PlanarRegion]) {
        let count = planes
            .iter()
            .map(|plane| plane.id as usize + 1)
            .max()
            .unwrap_or(0);
        let pairs = labels
            .iter()
            .zip(0..)
            .map(|(&label, member)| (label as u32, member));
        let members = Lists::group(count, pairs.filter(|&(label, _)| (label as usize) < count));
        // Filling this cache from inside the parallel loop could make a thread wait for itself.
        let neighbours = self.triangle_neighbours();
        planes.par_iter_mut().for_each(|plane| {
            let (right, up) = axes(plane.normal.into());
            let centroid = Vector::from(plane.centroid);
            let flatten = |site: u32| {
                let offset = self.positions()[site as usize] - (centroid - self.origin());
                [offset.dot(&right), offset.dot(&up)]
            };
            let members = members.get(plane.id);
            let border = if self.triangles().is_empty() {
                border::of_points(self, members, flatten)
            } else {
                border::of_triangles(self.triangles(), neighbours, labels, members, flatten)
            };
            let lift = |ring: &Vec<Point>| -> Vec<[f64; 3]> {
                ring.iter()
                    .map(|&[x, y]| (centroid + (right * x + up * y)).into())
                    .collect()
            };
            plane.outline = (rings::polygons(&border).iter())
                .map(|rings| Polygon {
                    outer: lift(&rings[0]),
                    holes: rings[1..].iter().map(lift).collect(),
                })
                .collect();
        });
    }
}

/// Two directions that make a right-handed frame with the normal.
fn axes(normal: Vector) -> (Vector, Vector) {
    let right = Vector::ith(normal.iamin(), 1.0).cross(&normal).normalize();
    (right, normal.cross(&right))
}
