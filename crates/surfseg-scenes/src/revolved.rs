//! Surfaces of revolution about the z axis.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::{Scene, meshing::point_truth};

/// The shape of each true segment of [`part`].
pub const PART_SHAPES: [&str; 9] = [
    "plane", "cylinder", "plane", "torus", "cylinder", "cone", "cylinder", "plane", "sphere",
];

/// A turned part in millimetres: a flange of radius 30, a fillet of 6, a shaft of 14, a taper to
/// 11, a shoulder and a ball end of radius 6. Its segments are listed in [`PART_SHAPES`].
pub fn part(points: usize) -> Scene {
    let profile = [
        Piece::Line([0.0, 0.0], [30.0, 0.0]),
        Piece::Line([30.0, 0.0], [30.0, 8.0]),
        Piece::Line([30.0, 8.0], [20.0, 8.0]),
        Piece::Arc {
            centre: [20.0, 14.0],
            radius: 6.0,
            start: -FRAC_PI_2,
            sweep: -FRAC_PI_2,
        },
        Piece::Line([14.0, 14.0], [14.0, 30.0]),
        Piece::Line([14.0, 30.0], [11.0, 38.0]),
        Piece::Line([11.0, 38.0], [11.0, 48.0]),
        Piece::Line([11.0, 48.0], [6.0, 48.0]),
        Piece::Arc {
            centre: [0.0, 48.0],
            radius: 6.0,
            start: 0.0,
            sweep: FRAC_PI_2,
        },
    ];
    revolve(&profile, false, points)
}

/// A torus about the origin with radii 1 and 0.6, so that its mean curvature changes sign.
pub fn torus(points: usize) -> Scene {
    const TUBE: f64 = 0.6;
    let mut scene = revolve(
        &[Piece::Arc {
            centre: [1.0, 0.0],
            radius: TUBE,
            start: PI,
            sweep: TAU,
        }],
        true,
        points,
    );
    let curvatures = |point: &[f64; 3]| [1.0 / TUBE, (1.0 - 1.0 / point[0].hypot(point[1])) / TUBE];
    scene.curvatures = Some(scene.surface.points.iter().map(curvatures).collect());
    scene
}

/// A stretch of the profile, in (radius, z), with the solid on its left.
enum Piece {
    Line([f64; 2], [f64; 2]),
    Arc {
        centre: [f64; 2],
        radius: f64,
        start: f64,
        sweep: f64,
    },
}

impl Piece {
    fn at(&self, share: f64) -> [f64; 2] {
        match *self {
            Self::Line(a, b) => [0, 1].map(|i| a[i] + share * (b[i] - a[i])),
            Self::Arc {
                centre,
                radius,
                start,
                sweep,
            } => {
                let (sin, cos) = (start + share * sweep).sin_cos();
                [centre[0] + radius * cos, centre[1] + radius * sin]
            }
        }
    }

    fn length(&self) -> f64 {
        match *self {
            Self::Line(a, b) => (b[0] - a[0]).hypot(b[1] - a[1]),
            Self::Arc { radius, sweep, .. } => radius * sweep.abs(),
        }
    }

    /// Roughly, by the radius at the quarter points.
    fn area(&self) -> f64 {
        PI * (self.at(0.25)[0] + self.at(0.75)[0]) * self.length()
    }
}

/// Rings of evenly spaced points, zipped together. Each piece is a segment.
fn revolve(profile: &[Piece], closed: bool, count: usize) -> Scene {
    let spacing = (profile.iter().map(Piece::area).sum::<f64>() / count.max(100) as f64).sqrt();
    let (mut points, mut triangles, mut segments) = (Vec::new(), Vec::new(), Vec::new());
    let mut ring = |[radius, z]: [f64; 2]| {
        let (first, count) = (
            points.len() as u32,
            ((TAU * radius / spacing).round() as u32).max(1),
        );
        let turns = (0..count).map(|i| (TAU * f64::from(i) / f64::from(count)).sin_cos());
        points.extend(turns.map(|(sin, cos)| [radius * cos, radius * sin, z]));
        (first, count)
    };
    let first = ring(profile[0].at(0.0));
    let mut lower = first;
    for (segment, piece) in profile.iter().enumerate() {
        let steps = ((piece.length() / spacing).round() as u32).max(1);
        for step in 1..=steps {
            let wraps = closed && step == steps && segment + 1 == profile.len();
            let upper = if wraps {
                first
            } else {
                ring(piece.at(f64::from(step) / f64::from(steps)))
            };
            zip(lower, upper, &mut triangles);
            lower = upper;
        }
        segments.resize(triangles.len(), segment as i32);
    }
    let truth = point_truth(points.len(), &triangles, &segments);
    Scene::new(points, triangles, truth)
}

/// Joins two rings, each given as (first point, count), always advancing the one that lags.
fn zip((lower, m): (u32, u32), (upper, n): (u32, u32), triangles: &mut Vec<[u32; 3]>) {
    let (mut i, mut j) = (0, 0);
    while i < m || j < n {
        let (a, b) = (lower + i % m, upper + j % n);
        let next = if u64::from(2 * i + 1) * u64::from(n) <= u64::from(2 * j + 1) * u64::from(m) {
            i += 1;
            lower + i % m
        } else {
            j += 1;
            upper + j % n
        };
        if next != a && next != b {
            triangles.push([a, next, b]);
        }
    }
}
