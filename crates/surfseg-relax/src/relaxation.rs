//! Probabilistic relaxation of some elements, among others that keep their classes.

use std::array::from_fn;

use rayon::prelude::*;

use crate::Class;
use crate::dictionary::{Beliefs, Compatibility, likeliest};
use crate::elements::Elements;

/// The elements that one job takes.
const RUN: usize = 2048;

/// The elements whose class is in doubt, and their neighbours.
pub(crate) struct Doubts {
    /// In rising order.
    pub elements: Vec<u32>,
    /// For each run of elements, where each one's neighbours end, and all of those.
    runs: Vec<(Vec<u32>, Vec<Neighbour>)>,
}

#[derive(Clone, Copy)]
struct Neighbour {
    element: u32,
    /// Among the elements in doubt, if it is one.
    place: Option<u32>,
}

impl Doubts {
    /// Takes the elements whose flag is set.
    pub fn new(all: &Elements, flags: &[bool]) -> Self {
        let elements: Vec<u32> = (0..flags.len() as u32)
            .into_par_iter()
            .filter(|&element| flags[element as usize])
            .collect();
        let run = |run: &[u32]| {
            let (mut ends, mut list) = (Vec::new(), Vec::new());
            for &element in run {
                all.neighbours(element, &mut list);
                ends.push(list.len() as u32);
            }
            let place = |element: u32| {
                flags[element as usize]
                    .then(|| elements.partition_point(|&other| other < element) as u32)
            };
            (
                ends,
                list.into_iter()
                    .map(|element| Neighbour {
                        element,
                        place: place(element),
                    })
                    .collect(),
            )
        };
        Self {
            runs: elements.par_chunks(RUN).map(run).collect(),
            elements,
        }
    }

    #[inline]
    fn neighbours(&self, place: usize) -> &[Neighbour] {
        let ((ends, list), at) = (&self.runs[place / RUN], place % RUN);
        let start = at.checked_sub(1).map_or(0, |before| ends[before]);
        &list[start as usize..ends[at] as usize]
    }

    /// The neighbours that the element in a place may not touch.
    fn clashes(&self, place: usize, classes: &[Option<Class>]) -> impl Iterator<Item = &Neighbour> {
        let own = classes[self.elements[place] as usize];
        let clashes = move |other: &&Neighbour| {
            let pair = own.zip(classes[other.element as usize]);
            pair.is_some_and(|(own, other)| own != other && !own.may_touch(other))
        };
        self.neighbours(place).iter().filter(clashes)
    }

    pub fn has_clash(&self, place: usize, classes: &[Option<Class>]) -> bool {
        self.clashes(place, classes).next().is_some()
    }

    /// The forbidden pairs that have an element in doubt.
    pub fn forbidden_pairs(&self, classes: &[Option<Class>]) -> usize {
        let count = |place: usize| {
            let is_first_seen =
                |other: &&Neighbour| other.place.is_none_or(|other| other as usize > place);
            self.clashes(place, classes).filter(is_first_seen).count()
        };
        (0..self.elements.len()).into_par_iter().map(count).sum()
    }

    /// Updates the `beliefs` of the elements in doubt, and gives each its likeliest class.
    pub fn relax(
        &self,
        mut beliefs: Vec<Beliefs>,
        compatibility: &Compatibility,
        iterations: usize,
        classes: &mut [Option<Class>],
    ) {
        let mut next = Vec::new();
        for _ in 0..iterations {
            let of_neighbour = |other: &Neighbour| match other.place {
                Some(place) => Some(beliefs[place as usize]),
                None => classes[other.element as usize]
                    .map(|sure| from_fn(|class| f32::from(class == sure as usize))),
            };
            let update = |(place, &own)| {
                compatibility.update(own, self.neighbours(place).iter().filter_map(of_neighbour))
            };
            beliefs
                .par_iter()
                .enumerate()
                .map(update)
                .collect_into_vec(&mut next);
            std::mem::swap(&mut beliefs, &mut next);
        }
        let likeliest: Vec<Class> = beliefs.par_iter().map(likeliest).collect();
        for (&element, class) in self.elements.iter().zip(likeliest) {
            classes[element as usize] = Some(class);
        }
    }

    /// Takes back each change from `before` that left an element with no neighbour of its class.
    /// Where the true bands are thinner than an element, a speck is worse than the pair it parts.
    pub fn undo_specks(&self, before: &[Option<Class>], classes: &mut [Option<Class>]) {
        // Taking one change back can leave another alone.
        for _ in 0..2 {
            let speck = |(place, &element): (usize, &u32)| {
                let own = classes[element as usize];
                let is_unlike = |other: &Neighbour| {
                    other.element == element || classes[other.element as usize] != own
                };
                (own != before[element as usize] && self.neighbours(place).iter().all(is_unlike))
                    .then_some(element as usize)
            };
            let specks: Vec<usize> = self
                .elements
                .par_iter()
                .enumerate()
                .filter_map(speck)
                .collect();
            specks
                .into_iter()
                .for_each(|element| classes[element] = before[element]);
        }
    }
}
