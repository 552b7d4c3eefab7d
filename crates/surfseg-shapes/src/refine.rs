//! Geometric least squares by the method of Levenberg and Marquardt.

use std::ops::AddAssign;

use nalgebra::{SMatrix, SVector};
use ndarray::ArrayViewMut1;
use ndarray_linalg::krylov::{AppendResult, MGS, Orthogonalizer};

use crate::{
    Kind, Revolution, Sample,
    revolution::{Change, Freedoms},
};

/// Just enough to keep a system with an undetermined parameter solvable.
pub(crate) const LEAST_DAMPING: f64 = 1e-11;

/// A step that gains less than this share of one sample's variance moves the parameters by under a
/// tenth of their standard errors.
const NEGLIGIBLE_GAIN: f64 = 0.01;

/// The sums of a linear least-squares problem in `N` unknowns.
pub(crate) struct NormalEquations<const N: usize> {
    pub matrix: SMatrix<f64, N, N>,
    pub right: SVector<f64, N>,
    /// The residual with all unknowns at zero.
    pub residual: f64,
}

impl<const N: usize> NormalEquations<N> {
    /// From each equation's coefficients, right-hand side and weight.
    #[inline]
    pub fn sum(equations: impl Iterator<Item = (SVector<f64, N>, f64, f64)>) -> Self {
        let (mut columns, mut right, mut residual) = ([[0.0; N]; N], SVector::zeros(), 0.0);
        for (row, value, weight) in equations {
            let weighted = row * weight;
            for (j, column) in columns.iter_mut().enumerate() {
                for i in 0..j + 1 {
                    column[i] += weighted[i] * row[j];
                }
            }
            right += weighted * value;
            residual += weight * value * value;
        }
        let mut matrix = SMatrix::<f64, N, N>::from(columns);
        matrix.fill_lower_triangle_with_upper_triangle();
        Self {
            matrix,
            right,
            residual,
        }
    }
}

impl<const N: usize> AddAssign for NormalEquations<N> {
    fn add_assign(&mut self, other: Self) {
        self.matrix += other.matrix;
        self.right += other.right;
        self.residual += other.residual;
    }
}

/// The problem linearised about a surface, in its own degrees of freedom, each scaled to a unit
/// diagonal so that neither damping nor rounding depends on the unit of length.
pub(crate) struct Linearised {
    freedoms: Freedoms,
    scales: Change,
    /// Rows past the degrees of freedom are those of the identity.
    pub scaled: NormalEquations<7>,
}

impl Linearised {
    pub fn about(surface: &Revolution, samples: &[Sample]) -> Self {
        Self::from_equations(surface.kind, &in_all_parameters(surface, samples))
    }

    /// Restricts `full`, the equations in all seven parameters, to the degrees of freedom of `kind`.
    pub fn from_equations(kind: Kind, full: &NormalEquations<7>) -> Self {
        let freedoms = kind.definition().freedoms;
        let joint = |a: &[usize], b: &[usize]| -> f64 {
            a.iter()
                .map(|&i| b.iter().map(|&j| full.matrix[(i, j)]).sum::<f64>())
                .sum()
        };
        let mut scales = Change::zeros();
        let (mut matrix, mut right) = (SMatrix::identity(), Change::zeros());
        for (i, a) in freedoms.iter().enumerate() {
            let diagonal = joint(a, a);
            scales[i] = if diagonal > 0.0 {
                diagonal.sqrt().recip()
            } else {
                0.0
            };
            right[i] = a.iter().map(|&k| full.right[k]).sum::<f64>() * scales[i];
            for (j, b) in freedoms[..i].iter().enumerate() {
                matrix[(i, j)] = joint(a, b) * scales[i] * scales[j];
                matrix[(j, i)] = matrix[(i, j)];
            }
        }
        Self {
            freedoms,
            scales,
            scaled: NormalEquations {
                matrix,
                right,
                residual: full.residual,
            },
        }
    }

    /// The change of parameters that a solution of the scaled system stands for.
    pub fn change(&self, solution: &Change) -> Change {
        let mut change = Change::zeros();
        for (i, parameters) in self.freedoms.iter().enumerate() {
            parameters
                .iter()
                .for_each(|&k| change[k] = solution[i] * self.scales[i]);
        }
        change
    }

    /// Returns independent parameter changes of one standard error each, one per degree of
    /// freedom, given the standard deviation `sigma` of a sample of unit weight.
    pub fn compute_error_vectors(&self, sigma: f64) -> Vec<Change> {
        let information = self.scaled.matrix + SMatrix::identity() * LEAST_DAMPING;
        let root = information.cholesky().map(|factors| factors.l());
        let compute_error_vector = |freedom| {
            let scaled =
                root.and_then(|root| root.tr_solve_lower_triangular(&Change::ith(freedom, sigma)));
            self.change(&scaled.unwrap_or(Change::repeat(f64::NAN)))
        };
        (0..self.freedoms.len()).map(compute_error_vector).collect()
    }

    /// Solves the damped system by a QR decomposition.
    pub fn solve(&self, damping: f64) -> Option<Change> {
        let size = self.freedoms.len();
        let mut basis = MGS::new(size, 0.01 * LEAST_DAMPING);
        let mut triangle = SMatrix::<f64, 7, 7>::identity();
        for j in 0..size {
            let mut column = self.scaled.matrix.column(j).into_owned();
            column[j] += damping;
            let mut column = ArrayViewMut1::from(&mut column.as_mut_slice()[..size]);
            let AppendResult::Added(entries) = basis.div_append(&mut column) else {
                return None;
            };
            entries
                .iter()
                .enumerate()
                .for_each(|(i, &entry)| triangle[(i, j)] = entry);
        }
        let mut right = self.scaled.right;
        let rotated = basis.decompose(&mut ArrayViewMut1::from(&mut right.as_mut_slice()[..size]));
        triangle.solve_upper_triangular(&Change::from_fn(
            |i, _| if i < size { rotated[i] } else { 0.0 },
        ))
    }
}

/// The equations of a surface's samples. A batch is linearised before it is summed, so that the
/// roots and quotients of its samples overlap.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(crate) fn in_all_parameters(surface: &Revolution, samples: &[Sample]) -> NormalEquations<7> {
    const BATCH: usize = 16;
    // The right-hand side is the eighth column, which makes a row two whole vectors.
    let mut sums = [[0.0; 8]; 8];
    let mut rows = [[0.0; 8]; BATCH];
    for batch in samples.chunks(BATCH) {
        for (row, sample) in rows.iter_mut().zip(batch) {
            let (distance, _, derivatives) = surface.linearised(&sample.position);
            row[..7].copy_from_slice(derivatives.as_slice());
            row[7] = -distance;
        }
        for (row, sample) in rows.iter().zip(batch) {
            for (j, column) in sums.iter_mut().enumerate() {
                let weighted = row[j] * sample.weight;
                for i in 0..if j < 4 { 4 } else { 8 } {
                    column[i] += weighted * row[i];
                }
            }
        }
    }
    NormalEquations {
        matrix: SMatrix::from_fn(|i, j| sums[i.max(j)][i.min(j)]),
        right: SVector::from_fn(|i, _| sums[7][i]),
        residual: sums[7][7],
    }
}

/// The refined surface and its residual.
pub(crate) fn levenberg_marquardt(
    mut surface: Revolution,
    samples: &[Sample],
    most_steps: usize,
) -> (Revolution, f64) {
    let mut system = Linearised::about(&surface, samples);
    let mut damping = 1e-6;
    for _ in 0..most_steps {
        let Some(solution) = system.solve(damping) else {
            break;
        };
        let negligible = NEGLIGIBLE_GAIN * system.scaled.residual / samples.len() as f64;
        if solution.dot(&system.scaled.right) <= negligible || damping > 1e3 {
            break;
        }
        let trial = surface.changed(&system.change(&solution));
        let trial_system = Linearised::about(&trial, samples);
        if trial_system.scaled.residual < system.scaled.residual {
            (surface, system) = (trial, trial_system);
            damping = (damping * 0.1).max(LEAST_DAMPING);
        } else {
            damping = (damping * 10.0).max(1e-4);
        }
    }
    (surface, system.scaled.residual)
}
