//! What the curvatures of one triangle or point say about its class.
//!
//! K is the product of the principal curvatures, so their signs and that of H give the class. Unlike
//! K's, their errors stay Gaussian near a plane.

use std::array::from_fn;
use std::ops::BitAnd;

use surfseg_features::hessian::{Hessian, Setting};

use crate::Class;
use crate::dictionary::{Beliefs, normalised};

/// A crease that bends along its length by less than this share of its bend across is a ridge or a
/// valley, and otherwise a corner.
const CREASE_BEND: f32 = 0.4;
/// A curvature that turns the normal by less than this many radians over a fit is rounding error.
const LEAST_TURN: f32 = 1e-5;

/// The values of k1, k2 and H, with those that are known to vanish set to zero.
#[inline]
pub(crate) fn quantities(fit: &Hessian) -> [f32; 3] {
    let (mut k, minor) = (fit.curvatures, fit.minor());
    let is_rounding = |k: f32| k.abs() * fit.scale < LEAST_TURN;
    if fit.setting == Setting::Flat || is_rounding(k[1 - minor]) {
        return [0.0; 3];
    }
    let is_straight =
        fit.setting == Setting::Crease && k[minor].abs() < CREASE_BEND * k[1 - minor].abs();
    if fit.setting == Setting::Rolled || is_straight || is_rounding(k[minor]) {
        k[minor] = 0.0;
    }
    [k[0], k[1], 0.5 * (k[0] + k[1])]
}

/// A bit for each of k1, k2 and H that is positive throughout, and another for each that is negative.
///
/// A quantity that vanishes or changes sign on an element is zero there, which makes parabolic
/// lines one element wide and continuous.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signs(u8);

impl Signs {
    /// Where nothing is known. Joined to other signs, it leaves them as they are.
    pub const ANY: Self = Self(0b11_11_11);

    #[inline]
    pub fn of(values: [f32; 3]) -> Self {
        let bits =
            |q: usize| (u8::from(values[q] > 0.0) | u8::from(values[q] < 0.0) << 1) << (2 * q);
        if values[0].is_nan() {
            Self::ANY
        } else {
            Self(bits(0) | bits(1) | bits(2))
        }
    }

    #[inline]
    pub fn class(self) -> Option<Class> {
        let sign = |q: u8| [0, 1, -1, 0][usize::from(self.0 >> (2 * q) & 3)];
        (self != Self::ANY).then(|| class_of([sign(0), sign(1), sign(2)]))
    }
}

impl BitAnd for Signs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// The paper's table 1, by the signs of k1, k2 and H.
#[inline]
fn class_of(signs: [i8; 3]) -> Class {
    match signs {
        [_, 1, _] => Class::Dome,
        [-1, _, _] => Class::Cup,
        [0, 0, _] => Class::Plane,
        [_, 0, _] => Class::Ridge,
        [0, _, _] => Class::Valley,
        [_, _, 1] => Class::SaddleRidge,
        [_, _, -1] => Class::SaddleValley,
        _ => Class::SaddlePoint,
    }
}

/// The probability of each class, where k1, k2 and H take these values and have these errors.
pub(crate) fn beliefs(values: impl IntoIterator<Item = [f32; 3]>, errors: [f32; 3]) -> Beliefs {
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    for value in values {
        for q in 0..3 {
            (low[q], high[q]) = (low[q].min(value[q]), high[q].max(value[q]));
        }
    }
    let chances: [_; 3] = from_fn(|q| sign_chances(low[q], high[q], errors[q]));
    let mut beliefs = [0.0; 8];
    for (first, &chance) in (-1..).zip(&chances[0]) {
        // k2 is never above k1.
        for (second, &second_chance) in (-1..=first).zip(&chances[1]) {
            for (mean, &mean_chance) in (-1..).zip(&chances[2]) {
                beliefs[class_of([first, second, mean]) as usize] +=
                    chance * second_chance * mean_chance;
            }
        }
    }
    normalised(beliefs)
}

/// The chances that a range of values with one common error is negative, holds zero, or is positive.
fn sign_chances(low: f32, high: f32, error: f32) -> [f32; 3] {
    if low == 0.0 || high == 0.0 {
        return [0.0, 1.0, 0.0];
    }
    let above_zero = |value: f32| match value / error {
        // Beyond this, `f32` cannot tell the greater chance from 1.
        score if score.abs() > 5.5 => f32::from(score > 0.0),
        score => 0.5 * libm::erfcf(-score * std::f32::consts::FRAC_1_SQRT_2),
    };
    let (negative, positive) = (above_zero(-high), above_zero(low));
    let zero = if low < high {
        (1.0 - negative - positive).max(0.0)
    } else {
        0.0
    };
    [negative, zero, positive]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dictionary::likeliest;

    fn values([k1, k2]: [f32; 2]) -> [f32; 3] {
        [k1, k2, 0.5 * (k1 + k2)]
    }

    #[test]
    fn signs_and_probabilities_follow_the_papers_table() {
        let curvatures = [
            [2, 1],
            [1, 0],
            [2, -1],
            [0, 0],
            [1, -1],
            [-1, -2],
            [0, -1],
            [1, -2],
        ];
        for (class, curvatures) in Class::ALL.into_iter().zip(curvatures) {
            let values = values(curvatures.map(|k: i8| k.into()));
            assert_eq!(Signs::of(values).class(), Some(class));
            let beliefs = beliefs([values], [0.5; 3]);
            assert_eq!(likeliest(&beliefs), class);
            assert!((beliefs.iter().sum::<f32>() - 1.0).abs() < 1e-6);
        }
    }

    #[test]
    fn a_curvature_one_standard_error_above_zero_is_positive_five_times_in_six() {
        let beliefs = beliefs([values([100.0, 1.0])], [1.0; 3]);
        assert!((beliefs[Class::Dome as usize] - 0.8413).abs() < 1e-4);
        assert!((beliefs[Class::SaddleRidge as usize] - 0.1587).abs() < 1e-4);
    }

    #[test]
    fn a_change_of_sign_within_an_element_is_a_zero() {
        let ends = [[100.0, 1.0], [100.0, -1.0]].map(values);
        assert_eq!(
            (Signs::of(ends[0]) & Signs::of(ends[1])).class(),
            Some(Class::Ridge)
        );
        assert!((beliefs(ends, [1.0; 3])[Class::Ridge as usize] - 0.6827).abs() < 1e-4);
    }
}
