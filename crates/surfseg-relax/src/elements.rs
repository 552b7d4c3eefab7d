//! The things that get a class: the triangles of a mesh, or the points of a cloud.

use std::array::from_fn;

use rayon::prelude::*;
use surfseg_features::hessian::{Hessian, Hessians};
use surfseg_mesh::Sites;

use crate::Class;
use crate::dictionary::Beliefs;
use crate::evidence::{Signs, beliefs, quantities};

pub(crate) struct Elements<'a> {
    sites: &'a Sites,
    hessians: &'a Hessians,
    /// For each site, its own signs, and whether it is on a crease.
    corners: Vec<(Signs, bool)>,
}

impl<'a> Elements<'a> {
    pub fn new(sites: &'a Sites, hessians: &'a Hessians) -> Self {
        let corner = |site: usize| {
            let fit = &hessians.fits[site];
            (Signs::of(quantities(fit)), fit.is_on_crease())
        };
        let corners = (0..sites.len()).into_par_iter().map(corner).collect();
        Self {
            sites,
            hessians,
            corners,
        }
    }

    pub fn len(&self) -> usize {
        match self.sites.triangles().len() {
            0 => self.sites.len(),
            triangles => triangles,
        }
    }

    fn on_crease(&self, site: u32) -> bool {
        self.corners[site as usize].1
    }

    /// A vertex's class as a point, which keeps lines continuous, as far as the `classes` of its
    /// triangles bear it out. A crease is a line of vertices, which no triangle can show.
    pub fn class_of_vertex(&self, site: u32, classes: &[Option<Class>]) -> Option<Class> {
        if self.on_crease(site) {
            return self.corners[site as usize].0.class();
        }
        let around = self.sites.triangles_around().get(site).iter();
        let around = around.map(|&triangle| classes[triangle as usize]);
        let first = around.clone().next()?;
        if around.clone().all(|class| class == first) {
            return first;
        }
        let own = self.signs_of_point(site).0.class();
        let votes = |&class: &Class| around.clone().filter(|&other| other == Some(class)).count();
        own.filter(|own| votes(own) > 0)
            .or_else(|| Class::ALL.into_iter().max_by_key(votes))
    }

    /// Lists an element's neighbours, but none across a crease, where any classes may meet. A
    /// triangle at a border stands in for its missing neighbour.
    pub fn neighbours(&self, element: u32, list: &mut Vec<u32>) {
        let Some(&[a, b, c]) = self.sites.triangles().get(element as usize) else {
            return list.extend(self.linked(element));
        };
        for (from, to) in [(a, b), (b, c), (c, a)] {
            // Searching the shorter list keeps a vertex with thousands of triangles cheap.
            let around = |site| self.sites.triangles_around().get(site);
            let (near, far) = if around(from).len() < around(to).len() {
                (from, to)
            } else {
                (to, from)
            };
            let shares_edge = |&other: &u32| {
                other != element && self.sites.triangles()[other as usize].contains(&far)
            };
            let is_crease = self.on_crease(from) && self.on_crease(to);
            let across = around(near).iter().copied().find(shares_edge);
            list.push(across.filter(|_| !is_crease).unwrap_or(element));
        }
    }

    fn linked(&self, point: u32) -> impl Iterator<Item = u32> {
        let others = self.sites.adjacency().neighbours(point).iter().copied();
        others.filter(move |&other| self.on_crease(other) == self.on_crease(point))
    }

    #[inline]
    fn voices(&self, element: u32) -> [u32; 3] {
        match self.sites.triangles().get(element as usize) {
            Some(&corners) => voices(corners, |site| self.on_crease(site)),
            None => [element; 3],
        }
    }

    fn values(&self, site: u32) -> [f32; 3] {
        quantities(&self.hessians.fits[site as usize])
    }

    /// A point reaches half way to each neighbour.
    fn reach(&self, point: u32) -> impl Iterator<Item = [f32; 3]> {
        let own = self.values(point);
        let halfway = move |other: [f32; 3]| from_fn(|q| 0.5 * (own[q] + other[q]));
        self.linked(point)
            .map(move |other| halfway(self.values(other)))
            .chain([own])
    }

    /// The signs that hold throughout an element, and whether they differ between its ends.
    #[inline]
    pub fn signs(&self, element: u32) -> (Signs, bool) {
        if self.sites.triangles().is_empty() {
            return self.signs_of_point(element);
        }
        let [a, b, c] = self
            .voices(element)
            .map(|site| self.corners[site as usize].0);
        // One corner alone does not speak for a triangle.
        if [a, b, c]
            .into_iter()
            .filter(|&signs| signs == Signs::ANY)
            .count()
            > 1
        {
            return (Signs::ANY, false);
        }
        (a & b & c, a != b || b != c)
    }

    fn signs_of_point(&self, point: u32) -> (Signs, bool) {
        let signs = |site: u32| self.corners[site as usize].0;
        if self.linked(point).all(|other| signs(other) == signs(point)) {
            return (signs(point), false);
        }
        (
            self.reach(point)
                .fold(Signs::ANY, |all, values| all & Signs::of(values)),
            true,
        )
    }

    /// From the range of the curvatures over an element.
    pub fn beliefs(&self, element: u32) -> Beliefs {
        if self.sites.triangles().is_empty() {
            beliefs(self.reach(element), self.errors(element))
        } else {
            beliefs(
                self.voices(element).map(|site| self.values(site)),
                self.errors(element),
            )
        }
    }

    /// The values at an element's middle alone, as the paper has them.
    pub fn middle(&self, element: u32) -> [f32; 3] {
        self.mean(element, quantities)
    }

    /// The standard errors of k1, k2 and H.
    pub fn errors(&self, element: u32) -> [f32; 3] {
        self.mean(element, |fit| {
            [fit.errors[0], fit.errors[1], fit.mean_error()]
        })
    }

    fn mean(&self, element: u32, value: impl Fn(&Hessian) -> [f32; 3]) -> [f32; 3] {
        let (mut sum, mut count) = ([0.0; 3], 0.0);
        for site in self.voices(element) {
            let fit = &self.hessians.fits[site as usize];
            if fit.is_known() {
                sum.iter_mut()
                    .zip(value(fit))
                    .for_each(|(sum, value)| *sum += value);
                count += 1.0;
            }
        }
        sum.map(|total| total / count)
    }
}

/// The sites that speak for a triangle. A crease does not speak for a triangle beside it.
#[inline]
pub(crate) fn voices([a, b, c]: [u32; 3], on_crease: impl Fn(u32) -> bool) -> [u32; 3] {
    let off_crease = [a, b, c].into_iter().find(|&site| !on_crease(site));
    let voice = |site| off_crease.filter(|_| on_crease(site)).unwrap_or(site);
    [voice(a), voice(b), voice(c)]
}
