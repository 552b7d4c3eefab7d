//! Times each stage on generated surfaces.

mod inputs;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use surfseg::{
    Goal, Method, Needs, Options, Output, Pipeline, ReadOptions, SaveOptions, Stage, Surface,
};
use surfseg_io::INPUT_EXTENSIONS;

use inputs::Input;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "town,town-cloud,part-cloud,wave"
    )]
    scenes: Vec<Input>,
    /// Times the awkward scenes instead: `shuffled` and those after it.
    #[arg(long, conflicts_with = "scenes")]
    awkward: bool,
    /// Sizes, such as 2000,10k,1M.
    #[arg(long, value_delimiter = ',', default_value = "1M", value_parser = parse_size)]
    points: Vec<usize>,
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "segment,curvature,geodesic"
    )]
    jobs: Vec<Job>,
    /// Extensions in which to write each result, and to read it back if it is a scan.
    #[arg(long, value_delimiter = ',')]
    formats: Vec<String>,
    /// The fastest is shown.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// All cores by default.
    #[arg(long)]
    threads: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Segment,
    Curvature,
    Geodesic,
    /// Segments by the method of Schindler and Förstner.
    Paper,
    /// Finds curvature classes by the method of Wilson and Hancock.
    PaperCurvature,
}

/// The name of the files that `--formats` writes.
const RESULT: &str = "result";

/// Named steps, in order.
type Times = Vec<(String, Duration)>;

pub fn run(arguments: &Arguments) -> Result<()> {
    for format in &arguments.formats {
        Output::of(&Path::new(RESULT).with_extension(format))?;
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.threads.unwrap_or(0))
        .build()?;
    let mut scenes = arguments.scenes.clone();
    if arguments.awkward {
        scenes = Input::value_variants().to_vec();
        scenes.retain(|scene| scene.is_awkward());
    }
    println!("{} threads", pool.current_num_threads());
    println!(
        "{:15}{:>9}  {:16}{:>9}{:>9}  ms by step",
        "scene", "points", "job", "ms", "ns/point"
    );
    for scene in scenes {
        for &points in &arguments.points {
            let surface = scene.build(points);
            for &job in &arguments.jobs {
                let label = format!(
                    "{:15}{:9}  {:16}",
                    name(scene),
                    surface.points.len(),
                    name(job)
                );
                match pool.install(|| fastest(&surface, job, arguments)) {
                    Ok(times) => println!("{label}{}", figures(&times, surface.points.len())),
                    // A job or a format that does not suit one scene should not end the table.
                    Err(error) => println!("{label}{error}"),
                }
            }
        }
    }
    Ok(())
}

fn fastest(surface: &Surface, job: Job, arguments: &Arguments) -> Result<Times> {
    let repeats = (0..arguments.repeats).map(|_| time(surface, job, &arguments.formats));
    let repeats = repeats.collect::<Result<Vec<_>>>()?;
    repeats.into_iter().min_by_key(total).context("no repeats")
}

fn time(surface: &Surface, job: Job, formats: &[String]) -> Result<Times> {
    let (goal, method) = match job {
        Job::Segment => (Stage::Mdl.into(), None),
        Job::Curvature => (Stage::Relax.into(), None),
        Job::Geodesic => (Goal::Geodesic(surface.points.len() as u32 / 2), None),
        Job::Paper => (Stage::Mdl.into(), Some(Method::Paper)),
        Job::PaperCurvature => (Stage::Relax.into(), Some(Method::Paper)),
    };
    let pipeline = Pipeline::new(
        surface.clone(),
        Options {
            method,
            ..Options::default()
        },
    )?;
    pipeline.report(goal, Needs::default())?;
    let steps = pipeline.history().into_iter();
    let mut times: Times = steps
        .map(|done| (done.step.to_string(), done.time))
        .collect();

    let folder = tempfile::tempdir()?;
    for format in formats {
        let path = folder.path().join(RESULT).with_extension(format);
        let start = Instant::now();
        pipeline.save(goal, &[&path], &SaveOptions::default())?;
        times.push((format!("write-{format}"), start.elapsed()));
        // These are read as points, but written as labels, a table of regions and a picture.
        let is_scan = !["npy", "csv", "png"].contains(&format.as_str());
        if is_scan && INPUT_EXTENSIONS.contains(&format.as_str()) {
            let start = Instant::now();
            surfseg_io::read(&path, &ReadOptions::default())?;
            times.push((format!("read-{format}"), start.elapsed()));
        }
    }
    Ok(times)
}

fn total(times: &Times) -> Duration {
    times.iter().map(|step| step.1).sum()
}

fn figures(times: &Times, points: usize) -> String {
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let steps: Vec<_> = times
        .iter()
        .map(|(step, time)| format!("{step} {:.1}", ms(*time)))
        .collect();
    let total = ms(total(times));
    format!(
        "{total:9.1}{:9.0}  {}",
        total * 1e6 / points as f64,
        steps.join(", ")
    )
}

fn name(choice: impl ValueEnum) -> String {
    choice
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

fn parse_size(text: &str) -> Result<usize> {
    const LEAST: usize = 1000;
    let number: f64 = text
        .to_lowercase()
        .replace('k', "e3")
        .replace('m', "e6")
        .parse()?;
    let size = number as usize;
    ensure!(
        (LEAST..=Surface::MOST_POINTS).contains(&size),
        "give {LEAST} to {} points",
        Surface::MOST_POINTS
    );
    Ok(size)
}
