//! Scenes without creases.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::Vector3;

use crate::{
    IGNORED, Scene, cube,
    meshing::{cells_for, grid_points, grid_triangles},
};

/// The unit square at z = 0.
pub fn plane(points: usize) -> Scene {
    let mut scene = height_field(points, 1.0, |_, _| 0.0);
    scene.truth.fill(0);
    scene.curvatures = Some(vec![[0.0; 2]; scene.truth.len()]);
    scene
}

/// The unit sphere about the origin.
pub fn sphere(points: usize) -> Scene {
    let mut scene = star_shaped(points, |direction| direction);
    scene.truth.fill(0);
    scene.curvatures = Some(vec![[1.0; 2]; scene.truth.len()]);
    scene
}

/// The ELLIPSOID: 4 by 3 by 2 about the origin, flattest on the z axis. The paper's has 6,000 points.
pub fn ellipsoid(points: usize) -> Scene {
    star_shaped(points, |direction| {
        direction.component_mul(&Vector3::new(2.0, 1.5, 1.0))
    })
}

/// A free-form animal about 3 long, with a broad back, a head, ears, feet and a tail.
pub fn body(points: usize) -> Scene {
    // Direction, height and angular width of each bulge.
    const BULGES: [([f64; 3], f64, f64); 8] = [
        ([1.0, 0.0, 0.5], 0.55, 0.36),
        ([0.55, 0.26, 1.0], 0.85, 0.14),
        ([0.55, -0.26, 1.0], 0.85, 0.14),
        ([0.7, 0.6, -0.8], 0.45, 0.2),
        ([0.7, -0.6, -0.8], 0.45, 0.2),
        ([-0.6, 0.7, -0.7], 0.45, 0.26),
        ([-0.6, -0.7, -0.7], 0.45, 0.26),
        ([-1.0, 0.0, 0.1], 0.3, 0.16),
    ];
    star_shaped(points, |direction| {
        let bulge = |&(towards, height, width): &([f64; 3], f64, f64)| {
            height
                * ((direction.dot(&Vector3::from(towards).normalize()) - 1.0) / (width * width))
                    .exp()
        };
        let radius = 1.0 + BULGES.iter().map(bulge).sum::<f64>();
        radius * direction.component_mul(&Vector3::new(1.15, 0.85, 0.85))
    })
}

/// The damped cosine of Wilson and Hancock: rings about a central dome 60 high, on a square
/// 384 wide. At 9,409 points the spacing is 4.
pub fn damped_cosine(points: usize) -> Scene {
    const SIDE: f64 = 384.0;
    const HEIGHT: f64 = 60.0;
    const FREQUENCY: f64 = TAU / 200.0;
    const DAMPING: f64 = 1.0 / (170.0 * 170.0);
    let radius = |x: f64, y: f64| (x - SIDE / 2.0).hypot(y - SIDE / 2.0);
    let envelope = |r: f64| HEIGHT * (-0.5 * DAMPING * r * r).exp();
    let mut scene = height_field(points, SIDE, |x, y| {
        let r = radius(x, y);
        envelope(r) * (FREQUENCY * r).cos()
    });
    let curvatures = |point: &[f64; 3]| {
        // The limit at the centre is reached from just beside it.
        let r = radius(point[0], point[1]).max(1e-6);
        let ((sin, cos), decay) = ((FREQUENCY * r).sin_cos(), DAMPING * r);
        let slope = -envelope(r) * (decay * cos + FREQUENCY * sin);
        let bend = envelope(r)
            * ((decay * decay - DAMPING - FREQUENCY * FREQUENCY) * cos
                + 2.0 * decay * FREQUENCY * sin);
        let stretch = slope.hypot(1.0);
        let (radial, around) = (-bend / stretch.powi(3), -slope / (r * stretch));
        [radial.max(around), radial.min(around)]
    };
    scene.curvatures = Some(scene.surface.points.iter().map(curvatures).collect());
    scene
}

fn height_field(points: usize, side: f64, height: impl Fn(f64, f64) -> f64) -> Scene {
    let count = cells_for(points, 1.0).max(2);
    let at = |index: usize| side * index as f64 / (count - 1) as f64;
    let points = grid_points(count, count).map(|(i, j)| [at(i), at(j), height(at(i), at(j))]);
    Scene::new(
        points.collect(),
        grid_triangles(count, count),
        vec![IGNORED; count * count],
    )
}

/// Blows a cube up to nearly even directions, and moves each point to `place(direction)`.
fn star_shaped(points: usize, place: impl Fn(Vector3<f64>) -> Vector3<f64>) -> Scene {
    let mut scene = cube(points);
    for point in &mut scene.surface.points {
        let direction = Vector3::from(point.map(|x| ((x - 0.5) * FRAC_PI_2).tan()));
        *point = place(direction.normalize()).into();
    }
    scene.truth.fill(IGNORED);
    scene
}
