//! The sums over samples that a least-squares fit of normals to positions needs.

use nalgebra::Vector3;
use surfseg_mesh::Vector;

use super::samples::Sample;
use super::tensor::ENTRIES;

const AREA: usize = 0;
const BORDER: usize = 1;
const POSITION: usize = 2;
const NORMAL: usize = 5;
const SQUARES: usize = 8;
const PRODUCTS: usize = 14;

/// Sums about the scan's origin, which any two places can add.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums([f64; 20]);

/// Sums about a point nearby, which are quicker to gather: the rows x, y, z and 1 times the columns
/// area times x, y, z and 1, the normal, and the border flag.
#[derive(Clone, Copy, Default)]
pub(super) struct NearSums([[f32; 8]; 4]);

/// Area-weighted means. Tensors are given by their [`ENTRIES`].
pub(super) struct Means {
    pub area: f32,
    /// The number of samples at a border or beside a crease, per area.
    pub border: f32,
    pub normal: Vector3<f32>,
    /// The covariance of positions.
    pub spread: [f32; 6],
    /// The covariance of normals with positions, plus its transpose.
    pub turning: [f32; 6],
}

impl NearSums {
    /// Adds a share of a sample whose site is at `site`.
    #[inline(always)]
    pub fn add(&mut self, share: f32, sample: &Sample, site: Vector3<f32>, on_border: bool) {
        let (x, n, a) = (site + sample.offset, sample.normal, sample.area);
        let columns = [
            a * x.x,
            a * x.y,
            a * x.z,
            a,
            n.x,
            n.y,
            n.z,
            f32::from(on_border),
        ];
        for (row, factor) in self
            .0
            .iter_mut()
            .zip([share * x.x, share * x.y, share * x.z, share])
        {
            for column in 0..8 {
                row[column] += factor * columns[column];
            }
        }
    }

    /// The sums, if the point nearby is at `at`.
    #[inline(always)]
    pub fn placed(&self, at: &Vector) -> Sums {
        let near = |row: usize, column: usize| f64::from(self.0[row][column]);
        let mut sums = [0.0; 20];
        (sums[AREA], sums[BORDER]) = (near(3, 3), near(3, 7));
        for i in 0..3 {
            sums[POSITION + i] = near(3, i) + at[i] * sums[AREA];
            sums[NORMAL + i] = near(3, 4 + i);
        }
        for (entry, (i, j)) in ENTRIES.into_iter().enumerate() {
            sums[SQUARES + entry] = near(i, j) + at[i] * sums[POSITION + j] + at[j] * near(3, i);
            let product = |i: usize, j: usize| near(j, 4 + i) + sums[NORMAL + i] * at[j];
            sums[PRODUCTS + entry] = product(i, j) + product(j, i);
        }
        Sums(sums)
    }
}

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, share: f64, other: &Self) {
        for channel in 0..20 {
            self.0[channel] += share * other.0[channel];
        }
    }

    #[inline(always)]
    pub fn means(&self) -> Means {
        let share = 1.0 / self.0[AREA];
        let mean = |channel: usize| self.0[channel] * share;
        let (x, n) = (|i| mean(POSITION + i), |i| mean(NORMAL + i));
        let (mut spread, mut turning) = ([0.0; 6], [0.0; 6]);
        for (entry, (i, j)) in ENTRIES.into_iter().enumerate() {
            spread[entry] = (mean(SQUARES + entry) - x(i) * x(j)) as f32;
            turning[entry] = (mean(PRODUCTS + entry) - n(i) * x(j) - n(j) * x(i)) as f32;
        }
        Means {
            area: self.0[AREA] as f32,
            border: mean(BORDER) as f32,
            normal: Vector3::new(n(0) as f32, n(1) as f32, n(2) as f32),
            spread,
            turning,
        }
    }
}
