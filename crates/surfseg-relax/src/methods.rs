//! The paper's labelling and the default, which differ in what they doubt and first believe.

use rayon::prelude::*;

use crate::Class;
use crate::dictionary::{Compatibility, normalised};
use crate::elements::Elements;
use crate::evidence::{Signs, beliefs};
use crate::relaxation::Doubts;

/// No measured curvature is exactly zero, and update (4) never revives a class, so the paper's
/// lines need a small probability to grow from. Planes get none: as they may touch anything, they
/// would take the lines' place.
const LINE_FLOOR: f32 = 1e-4;
/// The same for every curved class, where the default finds a forbidden pair.
const CLASH_FLOOR: f32 = 1e-3;
/// The prior weight of a neighbour of another class, which lets weak specks dissolve.
const UNLIKE: f32 = 0.5;
/// The weight of the class that the signs give, beside probabilities that sum to 1. Without it,
/// noise tears the lines.
const OWN: f32 = 1.0;

/// A class per element, and the number of forbidden pairs before and after relaxation.
pub(crate) type Labelling = (Vec<Option<Class>>, [usize; 2]);

/// Relaxes every element, from the curvatures at its middle.
pub(crate) fn paper(elements: &Elements, iterations: usize) -> Labelling {
    let first = |element: u32| {
        let class = Signs::of(elements.middle(element)).class();
        (class, class.is_some())
    };
    let (mut classes, known): (Vec<_>, Vec<_>) = (0..elements.len() as u32)
        .into_par_iter()
        .map(first)
        .unzip();
    let doubts = Doubts::new(elements, &known);
    let before = doubts.forbidden_pairs(&classes);
    let initial = |&element: &u32| {
        let mut beliefs = beliefs([elements.middle(element)], elements.errors(element));
        for line in [Class::Ridge, Class::SaddlePoint, Class::Valley] {
            beliefs[line as usize] += LINE_FLOOR;
        }
        normalised(beliefs)
    };
    let beliefs = doubts.elements.par_iter().map(initial).collect();
    doubts.relax(beliefs, &Compatibility::new(1.0), iterations, &mut classes);
    let after = doubts.forbidden_pairs(&classes);
    (classes, [before, after])
}

/// Starts from the signs that hold throughout each element, and relaxes those where a sign changes.
pub(crate) fn auto(elements: &Elements, iterations: usize) -> Labelling {
    let first = |element: u32| {
        let (signs, changes) = elements.signs(element);
        (signs.class(), changes && signs != Signs::ANY)
    };
    let (first, changes): (Vec<_>, Vec<_>) = (0..elements.len() as u32)
        .into_par_iter()
        .map(first)
        .unzip();
    let doubts = Doubts::new(elements, &changes);
    let initial = |(place, &element): (usize, &u32)| {
        let mut beliefs = elements.beliefs(element);
        first[element as usize].inspect(|&own| beliefs[own as usize] += OWN);
        if doubts.has_clash(place, &first) {
            Class::CHAIN
                .iter()
                .for_each(|&class| beliefs[class as usize] += CLASH_FLOOR);
        }
        normalised(beliefs)
    };
    let mut classes = first.clone();
    if iterations > 0 {
        let beliefs = doubts
            .elements
            .par_iter()
            .enumerate()
            .map(initial)
            .collect();
        doubts.relax(
            beliefs,
            &Compatibility::new(UNLIKE),
            iterations,
            &mut classes,
        );
        doubts.undo_specks(&first, &mut classes);
    }
    let pairs = [&first, &classes].map(|classes| doubts.forbidden_pairs(classes));
    (classes, pairs)
}
