//! The list of shapes, and all that sets one apart from the others.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    HeightField, Sample, Shape, Vector,
    parameters::{self, Describe},
    revolution::{DRAFT, Freedoms, MERIDIAN, OFFSET, PARALLEL, SPIN, TILT_X, TILT_Y},
    shape::moments_of,
    start,
};

/// Ordered from the simplest to the most flexible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Plane,
    Sphere,
    Cylinder,
    Cone,
    Torus,
    /// A cubic height field.
    FreeForm,
}

/// What the general fit needs to know of a kind.
pub(crate) struct Definition {
    name: &'static str,
    /// The ways in which it may move as a [`Revolution`](crate::Revolution); none if it is not one.
    pub freedoms: Freedoms,
    start: fn(&[Sample]) -> Option<Shape>,
    pub describe: Option<Describe>,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Plane,
        Self::Sphere,
        Self::Cylinder,
        Self::Cone,
        Self::Torus,
        Self::FreeForm,
    ];

    pub(crate) fn definition(self) -> Definition {
        match self {
            Self::Plane => Definition {
                name: "plane",
                freedoms: &[&[OFFSET], &[TILT_X], &[TILT_Y]],
                start: |samples| Some(Shape::Plane(moments_of(samples).plane())),
                describe: Some(parameters::plane),
            },
            Self::Sphere => Definition {
                name: "sphere",
                freedoms: &[&[OFFSET], &[TILT_X], &[TILT_Y], &[MERIDIAN, PARALLEL]],
                start: |samples| start::sphere(samples).map(Shape::Revolution),
                describe: Some(parameters::sphere),
            },
            Self::Cylinder => Definition {
                name: "cylinder",
                freedoms: &[&[OFFSET], &[TILT_X], &[TILT_Y], &[SPIN], &[PARALLEL]],
                start: |samples| start::cylinder(samples).map(Shape::Revolution),
                describe: Some(parameters::cylinder),
            },
            Self::Cone => Definition {
                name: "cone",
                freedoms: &[
                    &[OFFSET],
                    &[TILT_X],
                    &[TILT_Y],
                    &[SPIN],
                    &[PARALLEL],
                    &[DRAFT],
                ],
                start: |samples| start::cone(samples).map(Shape::Revolution),
                describe: Some(parameters::cone),
            },
            Self::Torus => Definition {
                name: "torus",
                freedoms: &[
                    &[OFFSET],
                    &[TILT_X],
                    &[TILT_Y],
                    &[SPIN],
                    &[PARALLEL],
                    &[DRAFT],
                    &[MERIDIAN],
                ],
                start: |samples| start::torus(samples).map(Shape::Revolution),
                describe: Some(parameters::torus),
            },
            Self::FreeForm => Definition {
                name: "freeform",
                freedoms: &[],
                start: |samples| HeightField::fit(samples).map(Shape::FreeForm),
                describe: None,
            },
        }
    }

    /// In lower case, as tables and options spell it.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// The degrees of freedom of the surface.
    pub fn parameter_count(self) -> usize {
        match self.definition().freedoms.len() {
            0 => HeightField::TERMS,
            count => count,
        }
    }

    /// A closed-form fit, final for a plane or a free-form patch and otherwise to be
    /// [refined](Shape::refine). `None` if the samples are too few or degenerate.
    pub fn start(self, samples: &[Sample]) -> Option<Shape> {
        (samples.len() >= self.parameter_count()).then(|| (self.definition().start)(samples))?
    }

    /// A start from a guess at the axis, a point and a direction, which a narrow ring or a short
    /// piece of one does not give away by itself. `None` for a kind without an axis.
    pub fn start_about(self, samples: &[Sample], axis: (Vector, Vector)) -> Option<Shape> {
        (samples.len() >= self.parameter_count())
            .then(|| start::about_axis(self, samples, axis).map(Shape::Revolution))?
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name that is no [`Kind`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown shape {0:?}; the shapes are {names}", names = Kind::ALL.map(Kind::name).join(", "))]
pub struct UnknownKind(String);

impl FromStr for Kind {
    type Err = UnknownKind;

    /// Ignores letter case, spaces, hyphens and underscores.
    fn from_str(text: &str) -> Result<Self, UnknownKind> {
        let name = text.replace([' ', '-', '_'], "");
        let found = Self::ALL
            .into_iter()
            .find(|kind| name.eq_ignore_ascii_case(kind.name()));
        found.ok_or_else(|| UnknownKind(text.to_owned()))
    }
}
