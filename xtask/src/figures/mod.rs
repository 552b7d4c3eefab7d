//! `cargo xtask figures`: the figures of both papers, each claim beside what we measure.

mod check;
mod curvature;
mod metrics;
mod page;
mod plots;
mod scans;
mod search;
mod stair;
mod trial;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use surfseg_io::write_atomically;

use page::Figure;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write nothing, and fail if the page is out of date by more than its stated tolerances
    #[arg(long)]
    check: bool,
    /// A free-form scan for figure 1, such as the Stanford bunny
    #[arg(long, value_name = "FILE")]
    bunny: Option<PathBuf>,
    /// A scan of a building for figure 9; may be repeated
    #[arg(long, value_name = "FILE")]
    scan: Vec<PathBuf>,
    /// Where figures.md and figures/ go [default: docs, or target/figures with --bunny or --scan]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let generated_only = arguments.bunny.is_none() && arguments.scan.is_empty();
    let usual = crate::root().join(if generated_only {
        "docs"
    } else {
        "target/figures"
    });
    let folder = arguments.out.as_ref().unwrap_or(&usual);
    let figures = figures(arguments)?;
    let (page, path) = (page::markdown(&figures), folder.join("figures.md"));
    let mut pictures = figures.iter().flat_map(Figure::pictures);
    if arguments.check {
        let stored =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let complete = pictures.try_for_each(|(file, _)| {
            ensure!(folder.join(&file).is_file(), "{file} is missing");
            Ok(())
        });
        return complete
            .and_then(|()| check::compare(&stored, &page))
            .with_context(|| {
                format!(
                    "{} is out of date; run `cargo xtask figures`",
                    path.display()
                )
            });
    }
    fs::create_dir_all(folder.join("figures"))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    pictures.try_for_each(|(file, bytes)| write(&folder.join(file), bytes))?;
    write(&path, page.as_bytes())?;
    println!("wrote {}", path.display());
    Ok(())
}

fn figures(arguments: &Arguments) -> Result<Vec<Figure>> {
    let bunny = arguments
        .bunny
        .as_deref()
        .map(trial::Subject::open)
        .transpose()?;
    let scans = arguments
        .scan
        .iter()
        .map(|path| trial::Subject::open(path))
        .collect::<Result<Vec<_>>>()?;
    let makers: [&(dyn Fn() -> Result<Figure> + Sync); 12] = [
        &|| metrics::uniform_and_adaptive(bunny.as_ref()),
        &search::course_of_the_cost,
        &metrics::euclidean_and_normals,
        &metrics::ellipsoid,
        &metrics::normal_orders,
        &metrics::colors,
        &search::up_and_down,
        &stair::sensitivity,
        &|| scans::buildings(&scans),
        &curvature::dictionary,
        &curvature::clean_cosine,
        &curvature::noisy_cosines,
    ];
    makers.par_iter().map(|make| make()).collect()
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(write_atomically(path, |out| out.write_all(bytes))?)
}
