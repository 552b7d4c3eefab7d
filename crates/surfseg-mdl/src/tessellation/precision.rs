//! How far storage may have moved a vertex.

use surfseg_mesh::{Sites, Vector};

/// Modelling kernels and exporters work to about this share of a part's size, whatever they write.
const MODELLING_PRECISION: f64 = 1e-6;

/// Coordinates on a lattice coarser than this share of the size, or of an edge, were designed so or
/// sampled so, not rounded.
const COARSEST_PER_SIZE: f64 = 5e-4;
const COARSEST_PER_EDGE: f64 = 1e-2;

/// Corners on an intersection of two surfaces, or of a mesh that was reworked, may stray by up to this
/// share of the size.
const LOOSEST_PER_SIZE: f64 = 1e-3;

/// Distances within which a vertex counts as on a surface.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// What storage accounts for.
    pub exact: f64,
    pub loosest: f64,
}

/// Judged from some of the triangles.
pub(super) fn tolerance(sites: &Sites, triangles: &[u32]) -> Option<Tolerance> {
    let corners = |&triangle: &u32| {
        sites.triangles()[triangle as usize].map(|site| sites.positions()[site as usize])
    };
    let corners: Vec<[Vector; 3]> = triangles.iter().map(corners).collect();
    let positions = corners.as_flattened();
    let bounds = |(low, high): (Vector, Vector), position| (low.inf(position), high.sup(position));
    let (low, high) = positions
        .iter()
        .fold((*positions.first()?, positions[0]), bounds);
    let size = (high - low).norm();
    let edge = corners.iter().map(|[a, b, _]| (b - a).norm()).sum::<f64>() / corners.len() as f64;

    let stored = positions
        .iter()
        .flat_map(|position| <[f64; 3]>::from((position + sites.origin()).abs()));
    let stored: Vec<f64> = stored.collect();
    let largest = stored.iter().copied().fold(0.0, f64::max);
    // Adding the origin back rounds, so no test here is exact.
    let slack = 4.0 * f64::EPSILON * largest;
    let single = stored
        .iter()
        .all(|&x| (f64::from(x as f32) - x).abs() <= slack);
    let binary = if single {
        f64::from(f32::EPSILON) * largest
    } else {
        slack
    };
    let coarsest = (COARSEST_PER_SIZE * size).min(COARSEST_PER_EDGE * edge);
    let steps = [binary, decimal_step(&stored, largest, 0.5 * binary)];
    let rounding = steps
        .into_iter()
        .filter(|&step| step <= coarsest)
        .fold(slack, f64::max);
    // Rounding moves a point by up to 0.87 steps, and the fitted surface a little too.
    let exact = (1.2 * rounding).max(MODELLING_PRECISION * size);
    Some(Tolerance {
        exact,
        loosest: exact.max(LOOSEST_PER_SIZE * size),
    })
}

/// The step of the largest coordinate if all have few significant digits, or else zero. A fixed
/// number of decimals is a case of that.
fn decimal_step(stored: &[f64], largest: f64, slack: f64) -> f64 {
    let decade = |x: f64| 10f64.powi(x.log10().floor() as i32);
    let has_digits = |x: f64, share: f64| {
        let step = decade(x) * share;
        x <= slack || (x - (x / step).round() * step).abs() <= slack
    };
    let shares = (0..8).map(|digits| 10f64.powi(digits).recip());
    shares
        .take_while(|share| share * decade(largest) > 4.0 * slack)
        .find(|&share| stored.iter().all(|&x| has_digits(x, share)))
        .map_or(0.0, |share| share * decade(largest))
}
