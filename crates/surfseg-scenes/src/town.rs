//! An aerial scan of a town, in metres.

use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{
    Scene,
    meshing::{cells_for, connected_pieces, grid_points, grid_triangles},
};

const SPACING: f64 = 0.25;
const PLOT: f64 = 24.0;

/// Flat, shed, gabled and hipped roofs with chimneys on tilted ground: a house per 9,216 points.
///
/// The walls get no samples, as from the air; long triangles span them.
pub fn town(points: usize, seed: u64) -> Scene {
    let mut rng = Pcg64::seed_from_u64(seed);
    let size = cells_for(points, 1.0).max(2);
    let plots = (size as f64 * SPACING / PLOT) as usize + 1;
    let houses: Vec<House> = (0..plots * plots)
        .map(|_| House::random(&mut rng))
        .collect();
    let (points, planes): (Vec<_>, Vec<_>) = grid_points(size, size)
        .map(|(i, j)| {
            let [x, y] = [i, j].map(|index| (index as f64 + rng.random_range(-0.3..0.3)) * SPACING);
            let [column, row] = [x, y].map(|along| (along / PLOT) as usize);
            let house = column * plots + row;
            let roof = houses[house].roof(
                x - (column as f64 + 0.5) * PLOT,
                y - (row as f64 + 0.5) * PLOT,
            );
            let (height, plane) =
                roof.map_or((0.0, 0), |(height, face)| (height, 1 + 5 * house + face));
            ([x, y, 0.02 * x + 0.01 * y + height], plane as i32)
        })
        .unzip();
    let triangles = grid_triangles(size, size);
    let truth = connected_pieces(&triangles, &planes);
    Scene::new(points, triangles, truth)
}

struct House {
    turn: (f64, f64),
    half_length: f64,
    half_width: f64,
    eaves: f64,
    slope: f64,
    faces: usize,
    chimney_centre: [f64; 2],
    chimney_half_side: f64,
}

impl House {
    fn random(rng: &mut Pcg64) -> Self {
        let style = rng.random_range(0..4_u32) as usize;
        Self {
            turn: rng.random_range(0.0..PI).sin_cos(),
            half_length: rng.random_range(4.0..8.0),
            half_width: rng.random_range(2.5..6.0),
            eaves: rng.random_range(3.0..12.0),
            slope: if style == 0 {
                0.0
            } else {
                rng.random_range(0.15..1.0)
            },
            faces: [1, 1, 2, 4][style],
            chimney_centre: [rng.random_range(-2.5..2.5), rng.random_range(-1.2..1.2)],
            chimney_half_side: rng.random_range(0.6..1.2),
        }
    }

    /// The height and the face (4 is the chimney) at an offset from the house's centre.
    fn roof(&self, dx: f64, dy: f64) -> Option<(f64, usize)> {
        let (sin, cos) = self.turn;
        let (u, v) = (dx * cos + dy * sin, dy * cos - dx * sin);
        let insets = [
            self.half_width - v,
            self.half_width + v,
            self.half_length - u,
            self.half_length + u,
        ];
        if insets.iter().any(|&inset| inset <= 0.0) {
            return None;
        }
        let [cu, cv] = self.chimney_centre;
        if (u - cu).abs().max((v - cv).abs()) < self.chimney_half_side {
            return Some((self.eaves + 2.0 * self.slope * self.half_width + 1.0, 4));
        }
        let face = (0..self.faces).min_by(|&a, &b| insets[a].total_cmp(&insets[b]))?;
        Some((self.eaves + self.slope * insets[face], face))
    }
}
