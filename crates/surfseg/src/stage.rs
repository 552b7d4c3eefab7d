//! The stages, the results that they make, and what each result is made from.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::de::value::Error as UnknownName;
use serde::{Deserialize, Serialize};

use crate::Method;

/// A step of the pipeline whose result can be saved as an artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Reads the scan.
    Load,
    /// Fits normals, noise and curvatures.
    Features,
    /// Divides the surface among seeds.
    March,
    /// Finds the segments.
    Mdl,
    /// Finds the curvature classes.
    Relax,
}

/// What to report or save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The result of a stage.
    Stage(Stage),
    /// The distance along the surface from this input row.
    Geodesic(u32),
}

impl From<Stage> for Goal {
    fn from(stage: Stage) -> Self {
        Self::Stage(stage)
    }
}

/// One result: the unit that is computed, cached and saved. Each comes after its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// The [`Scan`](crate::Scan).
    Scan,
    /// The [`Sites`](crate::Sites). They are cached, but are part of no stage's artifact.
    Sites,
    /// The features of the default segmentation.
    Planes,
    /// The features of the paper's segmentation.
    Normals,
    /// The features of the curvature classes.
    Hessians,
    /// The [`Partition`](crate::Partition).
    Partition,
    /// The [`Segmentation`](crate::Segmentation).
    Segmentation,
    /// The [`CurvatureLabels`](crate::CurvatureLabels).
    Curvature,
}

impl Stage {
    /// What its artifact holds.
    pub(crate) fn parts(self, method: Method) -> Vec<Part> {
        match self {
            Self::Load => vec![Part::Scan],
            Self::Features => vec![Part::features_of(method), Part::Hessians],
            Self::March => vec![Part::Partition],
            Self::Mdl => vec![Part::Segmentation],
            Self::Relax => vec![Part::Curvature],
        }
    }
}

impl Part {
    pub(crate) const ALL: [Self; 8] = [
        Self::Scan,
        Self::Sites,
        Self::Planes,
        Self::Normals,
        Self::Hessians,
        Self::Partition,
        Self::Segmentation,
        Self::Curvature,
    ];

    /// The stage that makes it.
    pub fn stage(self) -> Stage {
        match self {
            Self::Scan | Self::Sites => Stage::Load,
            Self::Planes | Self::Normals | Self::Hessians => Stage::Features,
            Self::Partition => Stage::March,
            Self::Segmentation => Stage::Mdl,
            Self::Curvature => Stage::Relax,
        }
    }

    fn features_of(method: Method) -> Self {
        match method {
            Method::Auto => Self::Planes,
            Method::Paper => Self::Normals,
        }
    }

    /// The parts that it is computed from.
    pub(crate) fn inputs(self, method: Method) -> Vec<Self> {
        let features = Self::features_of(method);
        match self {
            Self::Scan => vec![],
            Self::Sites => vec![Self::Scan],
            Self::Planes | Self::Normals | Self::Hessians => vec![Self::Sites],
            Self::Partition => vec![Self::Sites, features],
            Self::Segmentation => vec![Self::Sites, features, Self::Partition],
            Self::Curvature => vec![Self::Sites, Self::Hessians],
        }
    }

    /// The options that its computation reads. An option missing here would let the cache go stale.
    pub(crate) fn options(self, method: Method) -> &'static [&'static str] {
        match (self, method) {
            (Self::Scan | Self::Sites, _) => &[],
            (Self::Planes, _) => &["method"],
            (Self::Normals, _) => &["method", "normal_order"],
            (Self::Hessians, _) => &["method", "scale"],
            (Self::Partition, Method::Auto) => &[],
            (Self::Partition, Method::Paper) => &["metric", "segments"],
            (Self::Segmentation, Method::Auto) => {
                &["shapes", "tolerance", "sigma", "color", "weights"]
            }
            (Self::Segmentation, Method::Paper) => &["sigma"],
            (Self::Curvature, _) => &["iterations"],
        }
    }
}

/// Spells the variants of each enum as serde does, in lower case.
macro_rules! spelled {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }

        impl FromStr for $name {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                Self::deserialize(text.trim().to_lowercase().into_deserializer())
            }
        }
    )*};
}

spelled!(Stage, Part, Method);
