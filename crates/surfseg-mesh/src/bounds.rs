//! Boxes along the axes.

#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub low: [f64; 3],
    pub high: [f64; 3],
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: [f64::INFINITY; 3],
        high: [f64::NEG_INFINITY; 3],
    };

    #[inline]
    pub fn around(points: impl Iterator<Item = [f64; 3]>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| {
            bounds.union(Self {
                low: point,
                high: point,
            })
        })
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| lesser(self.low[axis], other.low[axis])),
            high: std::array::from_fn(|axis| greater(self.high[axis], other.high[axis])),
        }
    }

    pub fn longest_side(&self) -> f64 {
        (0..3)
            .map(|axis| self.high[axis] - self.low[axis])
            .fold(0.0, greater)
    }
}

/// One instruction, where `f64::min` takes three for the sake of NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
