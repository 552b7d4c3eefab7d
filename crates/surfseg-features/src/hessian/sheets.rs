//! Finds planes, cylinders and cones by their normals, up to their very borders.
//!
//! A fit of curvature is blurred across a tangent border. But the normals of a plane are one point
//! of the sphere, and those of a cylinder or cone lie on one circle, so such a sheet can be grown for
//! as long as they stay there. On a curved surface growth stops too, but with departures that fill
//! the whole tolerance, which those of noise do not.

use nalgebra::Vector3;
use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Vector};
use surfseg_shapes::Moments;

use super::bearings::{Bearing, Bearings};
use super::{Hessian, Setting};

/// A sheet starts where the curvatures that it denies are within this many standard errors of zero.
/// It is generous, since the blur of a border nearby biases them.
const SEED: f32 = 7.5;
/// A site joins a sheet if its misfit is below this: five standard deviations, for one angle.
const TOLERANCE: f32 = 25.0;
/// The same for a plane, whose misfit is the mean of two angles' and varies less.
const FLAT_TOLERANCE: f32 = 16.0;
/// Noise rarely gives a greater misfit, which is taken for the blur of a border.
const NOISY: f32 = 4.0;
/// The most that a sheet's mean misfit may be, each capped at [`NOISY`]. Noise gives up to 1, and a
/// curved surface from 1.3 to 3.
const MOST_MISFIT: f32 = 1.2;
/// A wide sheet may have more, since real surfaces are warped and normals beside creases are noisy.
/// Its width is its area over the length of its open border, in blur widths. This is the allowance
/// per width beyond [`NARROW`], where no site's curvatures agree with the sheet.
const ALLOWANCE: f32 = 0.1;
/// What the agreement of all sites adds to that for a plane, which no curved surface mimics well.
const FLAT_ALLOWANCE: f32 = 0.85;
/// The allowance grows up to this width.
const MOST_WIDTH: f32 = 4.5;
/// Below this, a cylinder may be a band along a level line of a curved surface's normals, so most of
/// its sites must have curvatures within [`AGREEMENT`] standard errors of its own.
const NARROW: f32 = 1.5;
const AGREEMENT: f32 = 4.0;
/// The least area of a sheet without its rim, in blur areas.
const LEAST_AREA: f32 = 2.0;
/// A cone must leave less than this share of the misfit of a cylinder.
const CONE_GAIN: f64 = 0.7;
/// Failed sheets may cross a site this often, which keeps the time linear.
const MOST_VISITS: u8 = 3;

/// Sets `Flat` and `Rolled`. Planes come first, since they would pass for cylinders.
pub(super) fn mark(adjacency: &Adjacency, bearings: &Bearings, fits: &mut [Hessian]) {
    for setting in [Setting::Flat, Setting::Rolled] {
        let state = |fit: &Hessian| {
            if fit.setting == Setting::Curved && fit.is_known() {
                State::Free
            } else {
                State::Taken
            }
        };

        let states = fits.par_iter().map(state).collect();
        let mut growth = Growth {
            adjacency,
            bearings,
            states,
            visits: vec![0; fits.len()],
            members: Vec::new(),
            refused: Vec::new(),
        };
        // Any sheet that is large enough to count holds some of these.
        let sites = (0..fits.len())
            .into_par_iter()
            .step_by(bearings.blur.max(1));
        let seeds: Vec<usize> = sites
            .filter(|&site| vanishes(&fits[site], setting, SEED))
            .collect();
        for seed in seeds {
            if growth.visits[seed] == 0 && growth.states[seed] == State::Free {
                let locus = Locus::at(&fits[seed], &bearings.at[seed], setting);
                for &member in growth.sheet(seed as u32, locus, |site| {
                    vanishes(&fits[site as usize], setting, AGREEMENT)
                }) {
                    fits[member as usize].setting = setting;
                }
            }
        }
    }
}

fn vanishes(fit: &Hessian, setting: Setting, errors: f32) -> bool {
    let vanishes = |k: usize| fit.curvatures[k].abs() < errors * fit.errors[k];
    vanishes(fit.minor()) && (setting == Setting::Rolled || vanishes(1 - fit.minor()))
}

/// Where the normals of a sheet lie.
#[derive(Clone, Copy)]
enum Locus {
    Point(Vector3<f32>),
    Circle { axis: Vector3<f32>, height: f32 },
}

impl Locus {
    fn at(fit: &Hessian, bearing: &Bearing, setting: Setting) -> Self {
        if setting == Setting::Flat {
            return Self::Point(bearing.normal);
        }
        let first = Vector3::from(fit.direction);
        let axis = if fit.minor() == 0 {
            first
        } else {
            first.cross(&Vector3::from(fit.normal))
        };
        Self::Circle { axis, height: 0.0 }
    }

    fn is_flat(&self) -> bool {
        matches!(self, Self::Point(_))
    }

    /// The squared departure in standard deviations, for each degree of freedom.
    #[inline]
    fn misfit(&self, bearing: &Bearing) -> f32 {
        let squared = match self {
            Self::Point(normal) => 0.5 * (bearing.normal - normal).norm_squared(),
            Self::Circle { axis, height } => {
                (bearing.normal.dot(axis) - height).powi(2) / (1.0 - height * height)
            }
        };
        squared * bearing.precision
    }

    fn refitted(self, normals: &Moments) -> Self {
        if self.is_flat() {
            return Self::Point(normals.centroid().normalize().cast());
        }
        // A heavy point at the origin forces a great circle, which a short arc fixes better.
        let through_origin = *normals + Moments::of([(Vector::zeros(), 1e3 * normals.weight())]);
        let (cylinder, cylinder_misfit) = through_origin.plane_and_residual();
        let (cone, cone_misfit) = normals.plane_and_residual();
        let is_cone = cone_misfit < CONE_GAIN * cylinder_misfit * (1.0 - cone.offset * cone.offset);
        let circle = if is_cone { cone } else { cylinder };
        Self::Circle {
            axis: circle.normal.cast(),
            height: circle.offset as f32,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    /// By the sheet that is growing, as a member or not.
    Met,
    Taken,
}

struct Growth<'a> {
    adjacency: &'a Adjacency,
    bearings: &'a Bearings,
    states: Vec<State>,
    visits: Vec<u8>,
    members: Vec<u32>,
    refused: Vec<u32>,
}

impl Growth<'_> {
    /// The sites of the sheet around a seed; none if it is no sheet.
    fn sheet(&mut self, seed: u32, locus: Locus, agrees: impl Fn(u32) -> bool) -> &[u32] {
        let locus = self.grow(seed, locus);
        let bearings = self.bearings;
        let misfit = |site: u32| locus.misfit(&bearings.at[site as usize]);
        self.members
            .iter()
            .for_each(|&site| self.visits[site as usize] += 1);
        self.refused
            .iter()
            .for_each(|&site| self.states[site as usize] = State::Free);
        if let Some(usual) = self.accepted_misfit(locus, agrees) {
            self.fill_holes();
            // A warped sheet would fray under the limit for an exact one.
            self.peel(|site| misfit(site) > NOISY * usual.max(1.0).powi(2));
        } else {
            self.members
                .drain(..)
                .for_each(|site| self.states[site as usize] = State::Free);
        }
        &self.members
    }

    /// The mean misfit of the members, if they are a sheet.
    fn accepted_misfit(&self, locus: Locus, agrees: impl Fn(u32) -> bool) -> Option<f32> {
        let misfit = |site: u32| locus.misfit(&self.bearings.at[site as usize]);
        let (mut total, mut inner, mut rim) = (0.0, 0u32, 0u32);
        for &site in &self.members {
            let mut others = self.adjacency.neighbours(site).iter();
            if others.any(|&other| self.states[other as usize] == State::Free) {
                rim += 1;
            } else {
                (total, inner) = (total + f64::from(misfit(site).min(NOISY)), inner + 1);
            }
        }
        let blur = self.bearings.blur as f32;
        let width = self.members.len() as f32 / (rim as f32 * blur.sqrt());
        if (inner as f32) < LEAST_AREA * blur {
            return None;
        }
        let agreeing = self.members.iter().filter(|&&site| agrees(site)).count() as f32
            / self.members.len() as f32;
        let allowance = ALLOWANCE + f32::from(locus.is_flat()) * agreeing * FLAT_ALLOWANCE;
        let most_misfit = MOST_MISFIT + allowance * (width.clamp(NARROW, MOST_WIDTH) - NARROW);
        let mean = (total / f64::from(inner)) as f32;
        (mean < most_misfit && (locus.is_flat() || width > NARROW || agreeing > 0.5))
            .then_some(mean)
    }

    /// Grows breadth first. Each time the sheet has doubled or has stopped, its locus is fitted
    /// anew and the refused sites are asked again.
    fn grow(&mut self, seed: u32, mut locus: Locus) -> Locus {
        self.members.clear();
        self.refused.clear();
        self.members.push(seed);
        self.states[seed as usize] = State::Met;
        let limit = if locus.is_flat() {
            FLAT_TOLERANCE
        } else {
            TOLERANCE
        };
        let bearings = &self.bearings.at;
        let (mut normals, mut done, mut fitted) = (Moments::default(), 0, 8);
        loop {
            while done < self.members.len() && done < 2 * fitted {
                let site = self.members[done];
                normals.add(&bearings[site as usize].normal.cast(), 1.0);
                for &other in self.adjacency.neighbours(site) {
                    let at = other as usize;
                    if self.states[at] == State::Free && self.visits[at] < MOST_VISITS {
                        self.states[at] = State::Met;
                        let joins = locus.misfit(&bearings[at]) < limit;
                        let list = if joins {
                            &mut self.members
                        } else {
                            &mut self.refused
                        };
                        list.push(other);
                    }
                }
                done += 1;
            }
            if done == self.members.len() && done <= fitted + fitted / 16 {
                return locus;
            }
            (locus, fitted) = (locus.refitted(&normals), done);
            let joins = |site: &mut u32| locus.misfit(&bearings[*site as usize]) < limit;
            self.members.extend(self.refused.extract_if(.., joins));
        }
    }

    /// Takes in the refused sites that have no free site behind them: spikes of the noise.
    fn fill_holes(&mut self) {
        self.refused
            .iter()
            .for_each(|&site| self.states[site as usize] = State::Met);
        let (adjacency, states) = (self.adjacency, &self.states);
        let is_hole = |site: &mut u32| {
            adjacency
                .neighbours(*site)
                .iter()
                .all(|&other| states[other as usize] == State::Met)
        };
        self.members.extend(self.refused.extract_if(.., is_hole));
        self.refused
            .iter()
            .for_each(|&site| self.states[site as usize] = State::Free);
    }

    /// A sheet overshoots a tangent border, so it gives up the sites of high misfit that hang
    /// together with a refused one, and takes the rest.
    fn peel(&mut self, is_off: impl Fn(u32) -> bool) {
        while let Some(site) = self.refused.pop() {
            for &other in self.adjacency.neighbours(site) {
                if self.states[other as usize] == State::Met && is_off(other) {
                    self.states[other as usize] = State::Free;
                    self.refused.push(other);
                }
            }
        }
        self.members
            .retain(|&site| self.states[site as usize] == State::Met);
        self.members
            .iter()
            .for_each(|&site| self.states[site as usize] = State::Taken);
    }
}
