//! A surface with its truth, and the ways to spoil it.

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};
use surfseg_mesh::Surface;

use crate::{
    IGNORED,
    meshing::{edges, numbered},
};

/// A generated scan and what is known about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub surface: Surface,
    /// The true segment of each point; [`IGNORED`] on the border of two, or where there is none.
    pub truth: Vec<i32>,
    /// The principal curvatures at each point, larger first, positive where convex; if known.
    pub curvatures: Option<Vec<[f64; 2]>>,
}

/// A kind of Gaussian sensor error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    /// Independent in every coordinate.
    #[default]
    White,
    /// Ripples a few samples wide, as multi-view stereo leaves. It spreads over the triangles,
    /// so add it before making a cloud.
    Correlated,
    /// Independent, in z alone, as in a range image.
    Height,
}

impl Scene {
    pub(crate) fn new(points: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>, truth: Vec<i32>) -> Self {
        Self {
            surface: Surface {
                points,
                triangles,
                ..Surface::default()
            },
            truth,
            curvatures: None,
        }
    }

    /// Adds errors of standard deviation `sigma` per coordinate, in the scene's units.
    pub fn with_noise(mut self, noise: Noise, sigma: f64, seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut draw = || Vector3::<f64>::from_fn(|_, _| rng.sample(StandardNormal));
        let mut errors: Vec<_> = self.surface.points.iter().map(|_| draw()).collect();
        match noise {
            Noise::White => {}
            Noise::Height => errors
                .iter_mut()
                .for_each(|error| *error = Vector3::z() * error.z),
            Noise::Correlated => {
                errors = ripples(errors, &self.surface.triangles);
                // Nine tenths of the variance are ripples, the rest is white.
                errors
                    .iter_mut()
                    .for_each(|error| *error = 0.95 * *error + 0.31 * draw());
            }
        }
        for (point, error) in self.surface.points.iter_mut().zip(errors) {
            *point = (Vector3::from(*point) + sigma * error).into();
        }
        self
    }

    /// The same points without their triangles.
    pub fn into_cloud(mut self) -> Self {
        self.surface.triangles.clear();
        self
    }

    /// The median edge length; 0 for a cloud.
    pub fn spacing(&self) -> f64 {
        let at = |row: usize| Vector3::from(self.surface.points[row]);
        let mut lengths: Vec<f64> = edges(&self.surface.triangles)
            .map(|(a, b)| (at(a) - at(b)).norm())
            .collect();
        match lengths.len() {
            0 => 0.0,
            count => *lengths.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        }
    }

    /// The truth by colour alone: one segment per distinct colour.
    pub fn color_truth(&self) -> Option<Vec<i32>> {
        Some(numbered(self.surface.colors.as_ref()?.iter().map(Some)))
    }

    /// The truth by colour and geometry together.
    pub fn painted_truth(&self) -> Option<Vec<i32>> {
        let pairs = self.surface.colors.as_ref()?.iter().zip(&self.truth);
        Some(numbered(
            pairs.map(|pair| (*pair.1 != IGNORED).then_some(pair)),
        ))
    }

    /// The true curvature class of each point: 0 dome, 1 ridge, 2 saddle ridge, 3 plane,
    /// 4 saddle point, 5 cup, 6 valley, 7 saddle valley.
    pub fn point_classes(&self) -> Option<Vec<i32>> {
        Some(
            self.curvatures
                .as_ref()?
                .iter()
                .map(|&at| class(&[at]))
                .collect(),
        )
    }

    /// The true curvature class of each triangle. A curvature that changes sign among the corners
    /// counts as zero, so parabolic lines are strips one triangle wide.
    pub fn triangle_classes(&self) -> Option<Vec<i32>> {
        let curvatures = self.curvatures.as_ref()?;
        let corners = |triangle: &[u32; 3]| triangle.map(|row| curvatures[row as usize]);
        Some(
            self.surface
                .triangles
                .iter()
                .map(|triangle| class(&corners(triangle)))
                .collect(),
        )
    }
}

fn class(corners: &[[f64; 2]]) -> i32 {
    let sign = |of: fn(&[f64; 2]) -> f64| {
        let all = |side: f64| corners.iter().all(|corner| side * of(corner) > 0.0);
        i32::from(all(1.0)) - i32::from(all(-1.0))
    };
    match (sign(|k| k[0]), sign(|k| k[1]), sign(|k| k[0] + k[1])) {
        (_, 1, _) => 0,
        (-1, _, _) => 5,
        (0, 0, _) => 3,
        (_, 0, _) => 1,
        (0, _, _) => 6,
        (_, _, 1) => 2,
        (_, _, -1) => 7,
        _ => 4,
    }
}

/// Smooths white errors over the mesh, and scales them back to unit variance.
fn ripples(mut errors: Vec<Vector3<f64>>, triangles: &[[u32; 3]]) -> Vec<Vector3<f64>> {
    const PASSES: usize = 6;
    for _ in 0..PASSES {
        let mut sums: Vec<_> = errors.iter().map(|&error| (error, 1.0)).collect();
        for (from, to) in edges(triangles) {
            sums[to] = (sums[to].0 + errors[from], sums[to].1 + 1.0);
        }
        errors = sums.into_iter().map(|(sum, count)| sum / count).collect();
    }
    let variance =
        errors.iter().map(Vector3::norm_squared).sum::<f64>() / (3 * errors.len()) as f64;
    errors
        .into_iter()
        .map(|error| error / variance.sqrt())
        .collect()
}
