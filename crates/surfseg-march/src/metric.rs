//! The metrics F of Schindler and Förstner, section 4.1.

use std::{fmt, str::FromStr};

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use surfseg_features::normals::Normals;
use surfseg_mesh::{Sites, Vector};

use crate::MarchError;

/// Colours this many levels apart weigh as much as a crease of 60°. A camera's noise of a few
/// levels is then as small as the noise of robust normals.
const COLOR_UNIT: f32 = 64.0;

/// The least weight of length, as a share of the others. It only settles ties: on a perfect plane
/// of one colour all other distances are zero, and a new seed could win nothing.
const LEAST_EUCLIDEAN: f32 = 1e-3;

/// The weights of the terms whose sum is the length of a step between neighbours.
///
/// It is written as a list, such as `normals` or `normals,color=2`; a weight left out is 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Metric {
    /// Of the distance between the points, in radii of the surface.
    pub euclidean: f32,
    /// Of the distance between their unit normals.
    pub normals: f32,
    /// Of the distance between their colours, in units of 64 levels of sRGB.
    pub color: f32,
}

impl Default for Metric {
    fn default() -> Self {
        Self {
            euclidean: 0.0,
            normals: 1.0,
            color: 0.0,
        }
    }
}

impl FromStr for Metric {
    type Err = MarchError;

    fn from_str(text: &str) -> Result<Self, MarchError> {
        let unknown = || MarchError::UnknownMetric(text.to_owned());
        let mut metric = Self {
            euclidean: 0.0,
            normals: 0.0,
            color: 0.0,
        };
        for term in text.to_lowercase().split([',', '+']) {
            let (name, weight) = term.split_once('=').unwrap_or((term, "1"));
            let field = match name.trim() {
                "euclidean" => &mut metric.euclidean,
                "normals" | "normal" => &mut metric.normals,
                "color" | "colour" => &mut metric.color,
                _ => return Err(unknown()),
            };
            let weight = weight.trim().parse().ok();
            *field = weight
                .filter(|&weight: &f32| weight > 0.0 && weight.is_finite())
                .ok_or_else(unknown)?;
        }
        Ok(metric)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = [
            ("euclidean", self.euclidean),
            ("normals", self.normals),
            ("color", self.color),
        ];
        let written: Vec<String> = (terms.into_iter().filter(|term| term.1 != 0.0))
            .map(|(name, weight)| {
                if weight == 1.0 {
                    name.to_owned()
                } else {
                    format!("{name}={weight}")
                }
            })
            .collect();
        formatter.write_str(&written.join(","))
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> Self {
        metric.to_string()
    }
}

impl TryFrom<String> for Metric {
    type Error = MarchError;

    fn try_from(text: String) -> Result<Self, MarchError> {
        text.parse()
    }
}

/// A metric on one surface.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    positions: &'a [Vector],
    normals: &'a Normals,
    colors: &'a [[u8; 3]],
    per_length: f64,
    per_normal: f32,
    per_level: f32,
}

impl<'a> Steps<'a> {
    pub fn new(
        sites: &'a Sites,
        normals: &'a Normals,
        metric: &Metric,
    ) -> Result<Self, MarchError> {
        let weights = [metric.euclidean, metric.normals, metric.color];
        if !weights
            .iter()
            .all(|&weight| weight >= 0.0 && weight.is_finite())
            || weights == [0.0; 3]
        {
            return Err(MarchError::UnknownMetric(metric.to_string()));
        }
        if normals.vectors.dim() != (sites.len(), 3) || normals.curvature.len() != sites.len() {
            return Err(MarchError::OtherSurface);
        }
        // Only the ratios matter, and this keeps every sum of steps finite.
        let largest = weights.into_iter().fold(0.0, f32::max);
        let [euclidean, per_normal, color] = weights.map(|weight| weight / largest);
        let positions = sites.positions();
        let centre = positions.iter().sum::<Vector>() / positions.len() as f64;
        let radius = positions
            .iter()
            .map(|at| (at - centre).norm_squared())
            .fold(0.0, f64::max)
            .sqrt();
        Ok(Self {
            positions,
            normals,
            colors: if color > 0.0 {
                sites.colors().ok_or(MarchError::NoColors)?
            } else {
                &[]
            },
            per_length: f64::from(euclidean.max(LEAST_EUCLIDEAN)) / radius,
            per_normal,
            per_level: color / COLOR_UNIT,
        })
    }

    /// Always above zero, so that no seed is reached by another.
    #[inline]
    pub fn length(&self, from: u32, to: u32) -> f32 {
        let (a, b) = (from as usize, to as usize);
        let mut length = (self.per_length * (self.positions[a] - self.positions[b]).norm()) as f32;
        if self.per_normal > 0.0 {
            length += self.per_normal * self.normals.difference(from, to);
        }
        if self.per_level > 0.0 {
            let color = |site: usize| Vector3::from(self.colors[site].map(f32::from));
            length += self.per_level * (color(a) - color(b)).norm();
        }
        length.max(f32::MIN_POSITIVE)
    }
}

/// The mean of `length` over a few thousand links, spread evenly over the surface.
pub(crate) fn typical_step(sites: &Sites, length: impl Fn(u32, u32) -> f32) -> f32 {
    let probes = (0..sites.len() as u32).step_by(sites.len() / 512 + 1);
    let links = probes.flat_map(|from| {
        sites
            .adjacency()
            .neighbours(from)
            .iter()
            .map(move |&to| (from, to))
    });
    let (sum, count) = links.fold((0.0, 0.0), |(sum, count), (from, to)| {
        (sum + length(from, to), count + 1.0)
    });
    sum / f32::max(count, 1.0)
}
