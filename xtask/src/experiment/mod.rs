//! `cargo xtask run`: scans and scenes, times a grid of options, times seeds, through the cache.

mod plan;
mod results;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use surfseg::{Cache, Options, Per, Pipeline, SaveOptions, Stage};
use surfseg_scenes::{Recipe, Scene, score};

use plan::{Plan, Setting, Task};
use results::{Results, Run};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  cargo xtask run xtask/experiments/tolerance.toml")]
pub struct Arguments {
    #[arg(value_name = "EXPERIMENT.toml")]
    experiment: PathBuf,
    /// Where the table and pictures go [default: target/experiments/EXPERIMENT]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where stage results are kept [default: target/cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.experiment;
    let default_out = crate::root()
        .join("target/experiments")
        .join(path.file_stem().unwrap_or_default());
    let out = arguments.out.clone().unwrap_or(default_out);
    let cache = arguments
        .cache
        .as_ref()
        .map_or_else(crate::cache, Cache::new);
    let results = conduct(path, &out, cache).with_context(|| path.display().to_string())?;
    println!("{}", results.means());
    for (part, [computed, reused]) in results.work() {
        println!("{part}: {computed} computed, {reused} reused");
    }
    println!("wrote {}", out.join("results.csv").display());
    Ok(())
}

fn conduct(path: &Path, out: &Path, cache: Cache) -> Result<Results> {
    let plan = Plan::parse(&fs::read_to_string(path)?)?;
    let (settings, read) = (plan.settings()?, plan.read_options()?);
    let located = |input: &Path| path.with_file_name("").join(input);
    for input in &plan.inputs {
        (located(input).metadata()).with_context(|| format!("input {}", input.display()))?;
    }
    fs::create_dir_all(out).with_context(|| out.display().to_string())?;
    let pictures = plan.pictures.unwrap_or(true);
    let mut sweep = Sweep {
        task: plan.task,
        settings,
        cache,
        out,
        runs: Vec::new(),
    };
    for input in &plan.inputs {
        let scan = Pipeline::open(&[located(input)], &read, Options::default())?;
        sweep.over(scan, &input.to_string_lossy(), None, pictures)?;
    }
    for recipe in &plan.scenes {
        let seeds = if plan.seeds.is_empty() {
            &[recipe.seed]
        } else {
            &plan.seeds[..]
        };
        for &seed in seeds {
            let scene = Recipe {
                seed,
                ..recipe.clone()
            }
            .build();
            let name = scene_name(recipe)?;
            let scan = Pipeline::new(scene.surface.clone(), Options::default())?.with_title(&name);
            sweep.over(
                scan,
                &name,
                Some((&scene, seed)),
                pictures && seed == seeds[0],
            )?;
        }
    }
    let results = Results {
        axes: plan.axes(),
        measures: plan.task.measures(),
        runs: sweep.runs,
    };
    results.write_csv(&out.join("results.csv"))?;
    Ok(results)
}

struct Sweep<'a> {
    task: Task,
    settings: Vec<Setting>,
    cache: Cache,
    out: &'a Path,
    runs: Vec<Run>,
}

impl Sweep<'_> {
    /// Runs one scan under every setting.
    fn over(
        &mut self,
        scan: Pipeline,
        name: &str,
        drawn: Option<(&Scene, u64)>,
        pictures: bool,
    ) -> Result<()> {
        let scan = scan.with_cache(self.cache.clone());
        scan.sites()?;
        for Setting { options, values } in &self.settings {
            let pipeline = scan.vary(options.clone())?;
            let measures = self
                .task
                .measure(&pipeline, drawn.map(|(scene, _)| scene))?;
            // Numbered as the table's rows, since options and paths make poor file names.
            let picture = pictures.then(|| format!("{:03}.png", self.runs.len() + 1));
            if let Some(picture) = &picture {
                pipeline.save(
                    self.task.stage(),
                    &[self.out.join(picture)],
                    &SaveOptions::default(),
                )?;
            }
            pipeline
                .remarks()
                .iter()
                .for_each(|remark| eprintln!("note: {remark}"));
            self.runs.push(Run {
                case: [&[name.to_owned()], &values[..]].concat(),
                seed: drawn.map(|(_, seed)| seed),
                measures,
                history: pipeline.history(),
                picture,
            });
        }
        Ok(())
    }
}

impl Task {
    fn stage(self) -> Stage {
        match self {
            Self::Segment => Stage::Mdl,
            Self::Curvature => Stage::Relax,
        }
    }

    fn measures(self) -> &'static [&'static str] {
        match self {
            Self::Segment => &["unassigned", "found", "expected", "quality", "purity"],
            Self::Curvature => &["unknown", "forbidden_pairs", "accuracy"],
        }
    }

    fn measure(self, pipeline: &Pipeline, scene: Option<&Scene>) -> Result<Vec<Option<f64>>> {
        let labels = pipeline.labels(self.stage(), Per::Point)?.to_vec();
        let share = |count: usize| count as f64 / labels.len().max(1) as f64;
        let unlabelled = Some(share(labels.iter().filter(|&&label| label < 0).count()));
        Ok(match self {
            Self::Segment => {
                let score = scene.map(|scene| score(&truth(scene, pipeline.options()), &labels));
                vec![
                    unlabelled,
                    Some(pipeline.segmentation()?.segments.len() as f64),
                    score.map(|score| score.expected as f64),
                    score.map(|score| score.quality),
                    score.map(|score| score.purity),
                ]
            }
            Self::Curvature => {
                let right =
                    |truth: Vec<i32>| truth.iter().zip(&labels).filter(|(a, b)| a == b).count();
                let [_, forbidden] = pipeline.curvature()?.forbidden_pairs;
                let accuracy = scene.and_then(Scene::point_classes).map(right).map(share);
                vec![unlabelled, Some(forbidden as f64), accuracy]
            }
        })
    }
}

/// The segments that these options ask for: by shape, by colour, or by both.
fn truth(scene: &Scene, options: &Options) -> Vec<i32> {
    let by_color = match options.metric.filter(|metric| metric.color > 0.0) {
        Some(metric) if metric.normals == 0.0 => scene.color_truth(),
        Some(_) => scene.painted_truth(),
        None => scene.painted_truth().filter(|_| options.color),
    };
    by_color.unwrap_or_else(|| scene.truth.clone())
}

/// The generator's name, and whatever else of the recipe is not the default.
fn scene_name(recipe: &Recipe) -> Result<String> {
    let (own, default) = (
        toml::Table::try_from(recipe)?,
        toml::Table::try_from(Recipe::default())?,
    );
    let changed = own
        .iter()
        .filter(|&(key, value)| key != "name" && default[key] != *value);
    let words = changed.map(|(key, value)| format!(" {key}={}", plan::spell(value)));
    Ok(plan::spell(&own["name"]) + &words.collect::<String>())
}
