//! Scenes of flat faces, in metres.

use nalgebra::Vector3;

use crate::{
    Scene,
    meshing::{
        cells_for, columns, connected_pieces, grid_points, grid_triangles, numbered, point_truth,
    },
};

/// The CUBE: the unit cube. The paper's has 6,000 points.
pub fn cube(points: usize) -> Scene {
    let cells = cells_for(points, 6.0) as i32;
    let (lattice, triangles) = columns(cells, |_, _| cells);
    polyhedron(
        lattice
            .iter()
            .map(|at| at.map(|i| f64::from(i) / f64::from(cells)))
            .collect(),
        triangles,
    )
}

/// The COLORED CUBE: each of the 26 small cubes of a Rubik's cube has its own colour.
///
/// `truth` holds the 6 sides, [`Scene::color_truth`] the 26 patches and
/// [`Scene::painted_truth`] their 54 faces.
pub fn colored_cube(points: usize) -> Scene {
    let mut scene = cube(points);
    let channel = |coordinate: f64| [30, 130, 230][((3.0 * coordinate) as usize).min(2)];
    scene.surface.colors = Some(
        scene
            .surface
            .points
            .iter()
            .map(|point| point.map(channel))
            .collect(),
    );
    scene
}

/// The STAIR: 1 by 1 with one step, sampled evenly along its profile. The paper's has 5,000 points.
///
/// Segment 1 is the riser. One lower than the spacing may have no point of its own.
pub fn stair(height: f64, points: usize) -> Scene {
    let columns = cells_for(points, 1.0 + height).max(2);
    let rows = (points / columns).max(2);
    let (points, truth) = grid_points(rows, columns)
        .map(|(row, column)| {
            let along = (1.0 + height) * row as f64 / (rows - 1) as f64;
            let rise = (along - 0.5).min(height).max(0.0);
            let segment = i32::from(along >= 0.5) + i32::from(along >= 0.5 + height);
            (
                [along - rise, column as f64 / (columns - 1) as f64, rise],
                segment,
            )
        })
        .unzip();
    Scene::new(points, grid_triangles(rows, columns), truth)
}

/// A closed house, 12 long, with a gabled roof, a chimney and a lean-to.
pub fn house(points: usize) -> Scene {
    const SURFACE_AREA: f64 = 530.0;
    let unit = cells_for(points, SURFACE_AREA) as i32;
    let (lattice, triangles) = columns(12 * unit, |x, y| {
        unit * match (x / unit, y / unit) {
            (8..10, 5..7) => 9,
            (_, 4..) => 6,
            (2..8, 1..) => 3,
            _ => 0,
        }
    });
    // Only heights are bent, so walls stay flat. Each block's top becomes its roof.
    let bend = |at: &[i32; 3]| {
        let [x, y, z] = at.map(|i| f64::from(i) / f64::from(unit));
        let roof = 7.5 - 0.7 * (y - 8.0).abs();
        let height = if y < 4.0 {
            z * (1.0 + 0.3 * y) * (4.7 / 6.0) / 2.2
        } else if z <= 6.0 {
            z * roof / 6.0
        } else {
            roof + (z - 6.0) / 3.0 * (8.5 - roof)
        };
        [x, y, height]
    };
    polyhedron(lattice.iter().map(bend).collect(), triangles)
}

/// Takes each connected run of triangles with one normal for a segment.
fn polyhedron(points: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Scene {
    let directions = numbered(triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|row| Vector3::from(points[row as usize]));
        let normal: [f64; 3] = (b - a).cross(&(c - a)).normalize().into();
        Some(normal.map(|component| (100.0 * component).round() as i32))
    }));
    let truth = connected_pieces(
        &triangles,
        &point_truth(points.len(), &triangles, &directions),
    );
    Scene::new(points, triangles, truth)
}
