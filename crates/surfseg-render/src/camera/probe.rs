//! A small sample of a surface, enough to choose a view.

use nalgebra::Matrix3;
use rayon::prelude::*;
use surfseg_mesh::Surface;

use super::{Vector, is_finite};

const SAMPLES: usize = 4096;
/// This share of the sample at each end of an axis may be stray points.
const STRAYS: f64 = 0.01;
/// What lies further out than this share of the rest's extent is a stray point.
const FENCE: f64 = 0.2;

pub(super) struct Probe {
    /// Spread evenly over a mesh's area or a cloud's rows; never empty.
    pub points: Vec<Vector>,
    /// The mean of a mesh's unit normals: zero if it is closed, of length one if it is flat.
    pub facing: Option<Vector>,
    pub centre: Vector,
    pub radius: f64,
}

impl Probe {
    pub fn new(surface: &Surface) -> Self {
        let (mut points, facing) =
            sample_mesh(surface).unwrap_or_else(|| (sample_rows(surface), None));
        if points.is_empty() {
            points.push(Vector::zeros());
        }
        let mut probe = Self {
            points,
            facing,
            centre: Vector::zeros(),
            radius: 1.0,
        };
        let bounds = probe.bounds(surface, |point| *point);
        if probe.points.iter().any(|point| holds(&bounds, point)) {
            probe.points.retain(|point| holds(&bounds, point));
        }
        probe.centre = (bounds[0] + bounds[1]) / 2.0;
        let radius = (bounds[1] - bounds[0]).norm() / 2.0;
        probe.radius = if radius.is_normal() { radius } else { 1.0 };
        probe
    }

    /// The box around the mapped points of the surface, stray points aside.
    pub fn bounds(&self, surface: &Surface, map: impl Fn(&Vector) -> Vector + Sync) -> [Vector; 2] {
        let mapped: Vec<Vector> = self.points.iter().map(&map).filter(is_finite).collect();
        let core = [STRAYS, 1.0 - STRAYS].map(|share| {
            Vector::from_fn(|axis, _| quantile(mapped.iter().map(|p| p[axis]), share))
        });
        let margin = Vector::repeat((core[1] - core[0]).max() * FENCE);
        let fence = [core[0] - margin, core[1] + margin];
        (surface.points.par_iter())
            .map(|&point| map(&point.into()))
            .filter(|point| holds(&fence, point))
            .map(|point| [point, point])
            .reduce(|| core, |a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])])
    }

    pub fn mean(&self) -> Vector {
        self.points.iter().sum::<Vector>() / self.points.len() as f64
    }

    /// The covariance of the sample, in units of the radius.
    pub fn spread(&self) -> Matrix3<f64> {
        let mean = self.mean();
        let offsets = self.points.iter().map(|point| (point - mean) / self.radius);
        offsets
            .map(|offset| offset * offset.transpose())
            .sum::<Matrix3<f64>>()
            / self.points.len() as f64
    }
}

/// Zero if there are no values.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

fn holds([low, high]: &[Vector; 2], point: &Vector) -> bool {
    low <= point && point <= high
}

/// The `index`th term of a sequence that fills the unit interval evenly and has no period.
fn scattered(index: usize, step: f64) -> f64 {
    (index as f64 * step).fract()
}

fn sample_rows(surface: &Surface) -> Vec<Vector> {
    let valid = || {
        surface
            .points
            .iter()
            .map(|&point| Vector::from(point))
            .filter(is_finite)
    };
    let kept = SAMPLES as f64 / valid().count() as f64;
    let chosen = valid()
        .enumerate()
        .filter(|(row, _)| scattered(*row, 0.618_033_988_75) < kept);
    chosen.map(|(_, point)| point).collect()
}

fn sample_mesh(surface: &Surface) -> Option<(Vec<Vector>, Option<Vector>)> {
    let triangles = || {
        surface.triangles.iter().filter_map(|corners| {
            let [a, b, c] = corners.map(|row| surface.points.get(row as usize));
            let [a, b, c] = [*a?, *b?, *c?].map(Vector::from);
            let normal = (b - a).cross(&(c - a));
            is_finite(&normal).then_some(([a, b, c], normal))
        })
    };
    // A few huge triangles to a stray vertex must not outweigh a dense mesh.
    let stride = surface.triangles.len() / SAMPLES + 1;
    let most = quantile(
        triangles().step_by(stride).map(|(_, normal)| normal.norm()),
        0.999,
    );
    let weight = |normal: &Vector| normal.norm().min(most);
    let total: f64 = triangles().map(|(_, normal)| weight(&normal)).sum();
    if !total.is_normal() {
        return None;
    }
    let (mut points, mut facing, mut passed) = (Vec::new(), Vector::zeros(), 0.0);
    for ([a, b, c], normal) in triangles() {
        passed += weight(&normal) / total * SAMPLES as f64;
        while points.len() as f64 + 0.5 < passed {
            let [u, v] = [0.754_877_666, 0.569_840_291].map(|step| scattered(points.len(), step));
            let [u, v] = if u + v > 1.0 {
                [1.0 - u, 1.0 - v]
            } else {
                [u, v]
            };
            points.push(a + (b - a) * u + (c - a) * v);
        }
        facing += normal.cap_magnitude(most) / total;
    }
    Some((points, Some(facing)))
}
