//! The project's chores, run as `cargo xtask NAME`. Results come from the `surfseg` crate alone.

mod bench;
mod ci;
mod compare;
mod experiment;
mod figures;
mod fixtures;
mod stage;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use surfseg::Cache;

/// Stages, experiments, figures, benchmarks and CI of surfseg.
#[derive(Parser)]
#[command(name = "xtask", bin_name = "cargo xtask")]
enum Task {
    /// Run one stage, as `surfseg stage` does, with the cache under target/
    Stage(stage::Arguments),
    /// Run an experiment: scans or scenes, times a grid of options, times seeds
    Run(experiment::Arguments),
    /// List or clear the cache under target/
    Cache {
        #[arg(value_parser = ["list", "clear"])]
        action: String,
    },
    /// Reproduce the figures of both papers, and write docs/figures.md
    Figures(figures::Arguments),
    /// Generate fixtures/ again
    Fixtures(fixtures::Arguments),
    /// Time each stage on generated scenes
    Bench(bench::Arguments),
    /// Compare with CGAL, PCL, Open3D, libigl and geometry-central (see docs/comparing.md)
    Compare(compare::Arguments),
    /// Check formatting, lints, tests, documentation, packages and generated files
    Ci,
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> anyhow::Result<ExitCode> {
    match task {
        Task::Stage(arguments) => return Ok(stage::run(arguments)),
        Task::Cache { action } => return stage::manage_cache(&action),
        Task::Run(arguments) => experiment::run(&arguments),
        Task::Figures(arguments) => figures::run(&arguments),
        Task::Fixtures(arguments) => fixtures::run(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Compare(arguments) => compare::run(&arguments),
        Task::Ci => ci::run(),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// The top folder of the workspace.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask lies in the workspace")
}

/// The cache that every task shares.
fn cache() -> Cache {
    Cache::new(root().join("target/cache"))
}
