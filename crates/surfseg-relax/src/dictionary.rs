//! The dictionary of labellings that a neighbourhood may have, and the support that it gives.

use std::array::from_fn;

use crate::Class;

/// The probability of each class.
pub(crate) type Beliefs = [f32; 8];

/// Every labelling of a triangle and its three neighbours that the adjacency rules allow: the
/// triangle's class first.
pub fn dictionary() -> impl Iterator<Item = [Class; 4]> {
    let labellings =
        (0..8 * 8 * 8 * 8).map(|code: usize| from_fn(|place| Class::ALL[code >> (3 * place) & 7]));
    labellings
        .filter(|entry: &[Class; 4]| entry[1..].iter().all(|&other| entry[0].may_touch(other)))
}

/// The weight of each pair of classes. An entry's prior is the product of those of its centre with
/// each neighbour, so the sum over the dictionary factorises, for any number of neighbours.
pub(crate) struct Compatibility([Beliefs; 8]);

impl Compatibility {
    /// Weighs each neighbour of another class by `unlike`; 1 makes all entries equally likely.
    pub fn new(unlike: f32) -> Self {
        let mut weights = [[0.0; 8]; 8];
        for [centre, neighbour, ..] in dictionary() {
            weights[neighbour as usize][centre as usize] =
                if centre == neighbour { 1.0 } else { unlike };
        }
        Self(weights)
    }

    /// The paper's update (4) with support (5), in which the centre counts once.
    pub fn update(&self, own: Beliefs, neighbours: impl Iterator<Item = Beliefs>) -> Beliefs {
        neighbours.fold(own, |own, neighbour| {
            let mut support = [0.0; 8];
            for (weights, belief) in self.0.iter().zip(neighbour) {
                support = from_fn(|class| support[class] + weights[class] * belief);
            }
            let product: Beliefs = from_fn(|class| own[class] * support[class]);
            // Two certainties that contradict each other leave nothing to normalise.
            if product.iter().sum::<f32>().is_normal() {
                normalised(product)
            } else {
                own
            }
        })
    }
}

pub(crate) fn normalised(beliefs: Beliefs) -> Beliefs {
    let share = 1.0 / beliefs.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    beliefs.map(|belief| belief * share)
}

/// The first of the likeliest classes.
pub(crate) fn likeliest(beliefs: &Beliefs) -> Class {
    Class::ALL[(1..8).fold(0, |best, class| {
        if beliefs[class] > beliefs[best] {
            class
        } else {
            best
        }
    })]
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn the_dictionary_has_886_entries_and_151_without_planes() {
        assert_eq!(dictionary().count(), 886);
        assert_eq!(
            dictionary()
                .filter(|entry| !entry.contains(&Class::Plane))
                .count(),
            151
        );
    }

    /// The paper's figure 1.
    #[test]
    fn a_dome_has_only_domes_ridges_and_planes_around_it() {
        let allowed = [Class::Dome, Class::Ridge, Class::Plane];
        let entries: Vec<_> = dictionary()
            .filter(|entry| entry[0] == Class::Dome)
            .collect();
        assert_eq!(entries.len(), 27);
        assert!(
            entries
                .as_flattened()
                .iter()
                .all(|class| allowed.contains(class))
        );
    }

    #[test]
    fn the_factorised_update_equals_the_sum_over_the_dictionary() {
        let mut rng = Pcg64::seed_from_u64(1);
        for unlike in [1.0, 0.5, 0.1].repeat(20) {
            let drawn: [Beliefs; 4] =
                from_fn(|_| normalised(from_fn(|_| rng.random::<f32>().powi(4))));
            let mut sums = [0.0; 8];
            for entry in dictionary() {
                let prior = |&class: &Class| if class == entry[0] { 1.0 } else { unlike };
                let factors = entry
                    .iter()
                    .zip(&drawn)
                    .map(|(class, beliefs)| prior(class) * beliefs[*class as usize]);
                sums[entry[0] as usize] += factors.product::<f32>();
            }
            let updated = Compatibility::new(unlike).update(drawn[0], drawn[1..].iter().copied());
            for (found, wanted) in updated.into_iter().zip(normalised(sums)) {
                assert!((found - wanted).abs() < 1e-5, "{found} for {wanted}");
            }
        }
    }

    #[test]
    fn certainties_that_contradict_each_other_stay() {
        let sure = |sure: Class| from_fn(|class| f32::from(class == sure as usize));
        let updated =
            Compatibility::new(1.0).update(sure(Class::Dome), [sure(Class::Cup)].into_iter());
        assert_eq!(updated, sure(Class::Dome));
    }
}
