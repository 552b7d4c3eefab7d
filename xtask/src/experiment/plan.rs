//! An experiment's file, checked in full before anything runs.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use surfseg::{Options, ReadOptions};
use surfseg_scenes::Recipe;
use toml::{Table, Value};

/// More is surely a slip, and would fill the disk with cache entries.
const MOST_SETTINGS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(default)]
    pub task: Task,
    /// Relative to the experiment's file.
    #[serde(default)]
    pub inputs: Vec<PathBuf>,
    #[serde(default)]
    pub scenes: Vec<Recipe>,
    /// Each scene is drawn once per seed; without any, once with its own.
    #[serde(default)]
    pub seeds: Vec<u64>,
    pub pictures: Option<bool>,
    #[serde(default)]
    read: Read,
    #[serde(default)]
    options: Table,
    #[serde(default)]
    grid: Table,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    #[default]
    Segment,
    Curvature,
}

/// [`ReadOptions`] as the command line spells them.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Read {
    classes: Option<String>,
    columns: Option<String>,
    intrinsics: Option<String>,
    depth_scale: Option<f64>,
    pixel_size: Option<f64>,
    viewpoint: Option<String>,
}

/// One point of the grid.
#[derive(Clone, Default)]
pub struct Setting {
    pub options: Options,
    /// One per [axis](Plan::axes).
    pub values: Vec<String>,
}

impl Plan {
    pub fn parse(text: &str) -> Result<Self> {
        let mut plan: Self = toml::from_str(text)?;
        flatten_weights(&mut plan.options);
        flatten_weights(&mut plan.grid);
        ensure!(
            !(plan.inputs.is_empty() && plan.scenes.is_empty()),
            "there is nothing to run; add `inputs` or `[[scenes]]`"
        );
        for Recipe {
            points,
            sigma,
            height,
            ..
        } in &plan.scenes
        {
            ensure!(
                (10..=100_000_000).contains(points),
                "a scene has 10 to 100 million points, not {points}"
            );
            ensure!(
                sigma.is_finite() && *sigma >= 0.0,
                "a scene's sigma cannot be {sigma}"
            );
            ensure!(
                height.is_finite() && *height > 0.0,
                "a scene's height cannot be {height}"
            );
        }
        Ok(plan)
    }

    /// The names of the options that vary.
    pub fn axes(&self) -> Vec<String> {
        self.grid.keys().cloned().collect()
    }

    /// Every combination of the grid's values, the last axis fastest.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        let mut base = Setting::default();
        for (name, value) in &self.options {
            set(&mut base.options, name, &spell(value)).context("in [options]")?;
        }
        let mut settings = vec![base];
        for (name, values) in &self.grid {
            let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
                bail!("in [grid]: {name} must be a list of values, such as [1, 2]");
            };
            ensure!(
                !self.options.contains_key(name),
                "{name} is in both [options] and [grid]"
            );
            ensure!(
                settings.len() * values.len() <= MOST_SETTINGS,
                "the grid has over {MOST_SETTINGS} settings"
            );
            let mut longer = Vec::new();
            for setting in &settings {
                for value in values.iter().map(spell) {
                    let mut setting = setting.clone();
                    set(&mut setting.options, name, &value).context("in [grid]")?;
                    setting.values.push(value);
                    longer.push(setting);
                }
            }
            settings = longer;
        }
        settings
            .iter()
            .try_for_each(|setting| setting.options.check())?;
        Ok(settings)
    }

    pub fn read_options(&self) -> Result<ReadOptions> {
        fn parse<T: FromStr<Err: Display>>(name: &str, text: &Option<String>) -> Result<Option<T>> {
            let parsed = text.as_deref().map(str::parse).transpose();
            parsed.map_err(|error| anyhow!("in [read]: {name}: {error}"))
        }
        Ok(ReadOptions {
            classes: parse("classes", &self.read.classes)?,
            columns: parse("columns", &self.read.columns)?,
            intrinsics: parse("intrinsics", &self.read.intrinsics)?,
            depth_scale: self.read.depth_scale,
            pixel_size: self.read.pixel_size,
            viewpoint: parse("viewpoint", &self.read.viewpoint)?,
            surface_only: true,
        })
    }
}

/// TOML reads the key `weights.boundary` as a nested table. Restores the dotted names.
fn flatten_weights(table: &mut Table) {
    if let Some(Value::Table(weights)) = table.get("weights").cloned() {
        table.remove("weights");
        table.extend(
            weights
                .into_iter()
                .map(|(name, value)| (format!("weights.{name}"), value)),
        );
    }
}

/// TOML has no null, so the word `default` leaves an option unset.
fn set(options: &mut Options, name: &str, value: &str) -> Result<()> {
    if value == "default"
        && (Options::NAMES.contains(&name) || options.clone().set(name, "0").is_ok())
    {
        return Ok(());
    }
    Ok(options.set(name, value)?)
}

pub fn spell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spell).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
