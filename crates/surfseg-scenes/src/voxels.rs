//! The isosurface of a binary volume.

use std::collections::BTreeMap;

use nalgebra::Vector3;
use surfseg_mesh::Vector;

use crate::Scene;

/// Returns the mesh that marching cubes makes of the unit voxels within `radius` of the origin.
/// Every vertex is within half a voxel of the sphere.
pub fn mesh_voxel_ball(radius: f64) -> Scene {
    let is_inside = |voxel: Vector3<i32>| voxel.cast::<f64>().norm() < radius;
    let range = -(radius as i32) - 1..=radius as i32;
    let mut points: Vec<Vector> = Vec::new();
    // The vertices on the edges of each cube of eight voxels, by the cube's lowest voxel.
    let mut polygons = BTreeMap::<[i32; 3], Vec<u32>>::new();
    for x in range.clone() {
        for y in range.clone() {
            for (z, axis) in range.clone().flat_map(|z| [(z, 0), (z, 1), (z, 2)]) {
                let voxel = Vector3::new(x, y, z);
                let [along, u, v] = [0, 1, 2].map(|offset| Vector3::ith((axis + offset) % 3, 1));
                if is_inside(voxel) != is_inside(voxel + along) {
                    for cube in [voxel, voxel - u, voxel - v, voxel - u - v] {
                        let polygon = polygons.entry(cube.into()).or_default();
                        polygon.push(points.len() as u32);
                    }
                    points.push((voxel * 2 + along).cast() / 2.0);
                }
            }
        }
    }
    let mut scene: Scene = points.iter().map(|&point| (point, 0)).collect();
    for mut polygon in polygons.into_values() {
        let get_point = |row: u32| points[row as usize];
        let center = polygon.iter().copied().map(get_point).sum::<Vector>() / polygon.len() as f64;
        let v = center.cross(&(get_point(polygon[0]) - center));
        let u = v.cross(&center.normalize());
        let compute_angle = |row: u32| get_point(row).dot(&v).atan2(get_point(row).dot(&u));
        polygon.sort_by(|&a, &b| compute_angle(a).total_cmp(&compute_angle(b)));
        let fan = polygon[1..]
            .array_windows()
            .map(|&[b, c]| [polygon[0], b, c]);
        scene.surface.triangles.extend(fan);
    }
    scene
}
