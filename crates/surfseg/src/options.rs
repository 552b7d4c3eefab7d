//! All that a user can choose about a result, and what each stage makes of it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use surfseg_features::hessian::{HessianParams, Scale};
use surfseg_features::normals::NormalParams;
use surfseg_march::{Metric, SampleParams};
use surfseg_mdl::paper::PaperParams;
use surfseg_mdl::{SegmentParams, Weights};
use surfseg_relax::RelaxParams;
use surfseg_shapes::Kind;

use crate::{Error, Part, Result};

/// Whose method to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Ours, with nothing to tune.
    Auto,
    /// Schindler and Förstner's for segments, Wilson and Hancock's for curvature.
    Paper,
}

/// The options of all stages. None is required. Lengths are in the input's units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// [`Method::Auto`], unless an option of the paper's method is set.
    pub method: Option<Method>,
    /// The shapes that segments may take; all by default.
    pub shapes: Option<Vec<Kind>>,
    /// Roughness below this length does not split a surface.
    pub tolerance: Option<f64>,
    /// The standard deviation of the noise, in place of the estimate.
    pub sigma: Option<f64>,
    /// Whether a change of colour splits a surface.
    pub color: bool,
    /// The paper's method: what the front measures.
    pub metric: Option<Metric>,
    /// The paper's method: 1 for plain normals, 2 or 3 for their median over as many rings.
    pub normal_order: Option<u8>,
    /// The paper's method: this many segments, in place of the search for their number.
    pub segments: Option<u32>,
    /// The radius over which curvature is measured, in place of one chosen per place.
    pub scale: Option<f64>,
    /// Rounds of relaxation of the curvature classes.
    pub iterations: Option<usize>,
    /// The weights of the default segmentation's energy, for experiments.
    pub weights: Weights,
}

const PAPER_ONLY: &[&str] = &["metric", "normal_order", "segments"];
const AUTO_ONLY: &[&str] = &["shapes", "tolerance", "color", "weights"];

/// Relaxation settles in about ten rounds, and each takes time.
const MOST_ITERATIONS: usize = 1000;

impl Options {
    /// The names that [`Self::set`] knows.
    pub const NAMES: [&str; 11] = [
        "method",
        "shapes",
        "tolerance",
        "sigma",
        "color",
        "metric",
        "normal_order",
        "segments",
        "scale",
        "iterations",
        "weights",
    ];

    /// Sets an option from text, as the command line spells its value. `weights` takes a JSON
    /// object, and `weights.NAME` one number.
    ///
    /// # Errors
    /// Names the option if it is unknown, or if the value does not parse.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
            let refuse = |why| Error::Usage(format!("{text:?} is no value for {name}: {why}"));
            text.trim().parse().map_err(refuse)
        }
        match name {
            "method" => self.method = Some(parse(name, value)?),
            "shapes" => {
                let kinds = value.split(',').map(|kind| parse(name, kind));
                self.shapes = Some(kinds.collect::<Result<_>>()?);
            }
            "tolerance" => self.tolerance = Some(parse(name, value)?),
            "sigma" => self.sigma = Some(parse(name, value)?),
            "color" => self.color = parse(name, &value.to_lowercase())?,
            "metric" => self.metric = Some(parse(name, value)?),
            "normal_order" => self.normal_order = Some(parse(name, value)?),
            "segments" => self.segments = Some(parse(name, value)?),
            "scale" => self.scale = Some(parse(name, value)?),
            "iterations" => self.iterations = Some(parse(name, value)?),
            "weights" => self.weights = parse_weights(parse(name, value)?)?,
            _ if let Some(field) = name.strip_prefix("weights.") => {
                let mut weights = serde_json::json!(self.weights);
                weights[field] = parse::<f64>(name, value)?.into();
                self.weights = parse_weights(weights)?;
            }
            _ => {
                let names = Self::NAMES.join(", ");
                return Err(Error::Usage(format!(
                    "unknown option {name:?}; the options are {names}"
                )));
            }
        }
        Ok(())
    }

    /// An option as [`Self::set`] takes it, if it is set.
    pub fn get(&self, name: &str) -> Option<String> {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        match name {
            "method" => text(self.method),
            "shapes" => (self.shapes.is_some()).then(|| {
                let names: Vec<_> = self.kinds().into_iter().map(Kind::name).collect();
                names.join(",")
            }),
            "tolerance" => text(self.tolerance),
            "sigma" => text(self.sigma),
            "color" => text(self.color.then_some(true)),
            "metric" => text(self.metric),
            "normal_order" => text(self.normal_order),
            "segments" => text(self.segments),
            "scale" => text(self.scale),
            "iterations" => text(self.iterations),
            "weights" => (self.weights != Weights::default())
                .then(|| serde_json::json!(self.weights).to_string()),
            _ => None,
        }
    }

    /// The method in force.
    pub fn method(&self) -> Method {
        let implied = self.first_set(PAPER_ONLY).map(|_| Method::Paper);
        self.method.or(implied).unwrap_or(Method::Auto)
    }

    /// # Errors
    /// Names the first option that is out of range, or that the method in force does not take.
    pub fn check(&self) -> Result<()> {
        let refuse = |name, why: &str| Err(Error::Usage(format!("{} {why}", Self::flag(name))));
        let lengths = [
            ("tolerance", self.tolerance),
            ("sigma", self.sigma),
            ("scale", self.scale),
        ];
        for (name, length) in lengths {
            if let Some(length) = length.filter(|length| !(length.is_finite() && *length > 0.0)) {
                return refuse(name, &format!("must be a length above zero, not {length}"));
            }
        }
        if self.kinds().is_empty() {
            return refuse("shapes", "must name at least one shape");
        }
        if self
            .normal_order
            .is_some_and(|order| !(1..=3).contains(&order))
        {
            return refuse("normal_order", "must be 1, 2 or 3");
        }
        if self.segments == Some(0) {
            return refuse("segments", "must be at least 1");
        }
        if self.iterations > Some(MOST_ITERATIONS) {
            return refuse("iterations", &format!("must be at most {MOST_ITERATIONS}"));
        }
        let (foreign, other) = match self.method() {
            Method::Auto => (PAPER_ONLY, Method::Paper),
            Method::Paper => (AUTO_ONLY, Method::Auto),
        };
        self.first_set(foreign).map_or(Ok(()), |name| {
            let method = self.method();
            refuse(
                name,
                &format!("belongs to --method {other}, but this run follows --method {method}"),
            )
        })
    }

    fn first_set(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.get(name).is_some())
    }

    pub(crate) fn flag(name: &str) -> String {
        format!("--{}", name.replace('_', "-"))
    }

    /// The options that shape `part` or its inputs. Defaults are spelled out, so that naming one
    /// gives the same artifact as leaving it out.
    pub(crate) fn recorded(&self, part: Part) -> BTreeMap<String, String> {
        let method = self.method();
        let spelled_out = Self {
            method: Some(method),
            shapes: Some(self.kinds()),
            metric: Some(self.sample_params().metric),
            normal_order: Some(self.normal_params().order),
            iterations: Some(self.relax_params().iterations),
            ..self.clone()
        };
        let own = part.options(method).iter();
        let own = own.filter_map(|&name| Some((name.to_owned(), spelled_out.get(name)?)));
        let inherited = part
            .inputs(method)
            .into_iter()
            .flat_map(|input| self.recorded(input));
        own.chain(inherited).collect()
    }

    /// In one order and without repeats, however they were listed.
    fn kinds(&self) -> Vec<Kind> {
        let allowed = |kind: &Kind| {
            self.shapes
                .as_ref()
                .is_none_or(|shapes| shapes.contains(kind))
        };
        Kind::ALL.into_iter().filter(allowed).collect()
    }

    pub(crate) fn normal_params(&self) -> NormalParams {
        (self.normal_order).map_or_else(NormalParams::default, |order| NormalParams { order })
    }

    pub(crate) fn hessian_params(&self) -> HessianParams {
        let scale = match (self.scale, self.method()) {
            (Some(radius), _) => Scale::Fixed(radius),
            (None, Method::Auto) => Scale::Auto,
            (None, Method::Paper) => Scale::Neighbours,
        };
        HessianParams { scale }
    }

    pub(crate) fn sample_params(&self) -> SampleParams {
        SampleParams {
            metric: self.metric.unwrap_or_default(),
            segments: self.segments,
            ..SampleParams::default()
        }
    }

    pub(crate) fn paper_params(&self) -> PaperParams {
        PaperParams {
            sampling: self.sample_params(),
            sigma: self.sigma,
            ..PaperParams::default()
        }
    }

    pub(crate) fn segment_params(&self) -> SegmentParams {
        SegmentParams {
            shapes: self.kinds(),
            tolerance: self.tolerance,
            sigma: self.sigma,
            color: self.color,
            weights: self.weights.clone(),
        }
    }

    pub(crate) fn relax_params(&self) -> RelaxParams {
        RelaxParams {
            method: match self.method() {
                Method::Auto => surfseg_relax::Method::Auto,
                Method::Paper => surfseg_relax::Method::Paper,
            },
            iterations: (self.iterations).unwrap_or(RelaxParams::default().iterations),
        }
    }
}

fn parse_weights(value: serde_json::Value) -> Result<Weights> {
    let mut fields = value.as_object().into_iter().flatten();
    if let Some((name, weight)) =
        fields.find(|(_, weight)| !weight.as_f64().is_some_and(|x| x >= 0.0))
    {
        return Err(Error::Usage(format!(
            "weights.{name} must be a finite number of at least 0, not {weight}"
        )));
    }
    serde_json::from_value(value).map_err(|error| Error::Usage(format!("invalid weights: {error}")))
}
