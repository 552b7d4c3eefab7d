//! `cargo xtask fixtures`: generates the scans that the tests and the README use.

use std::fs;

use anyhow::{Result, ensure};
use surfseg::report::Report;
use surfseg::{Method, Options, Per, Pipeline, SaveOptions, Scan, Stage, Surface, artifact};
use surfseg_scenes::{Name, Recipe};

#[derive(clap::Args)]
pub struct Arguments {
    /// Write nothing, and fail if a fixture differs from its recipe
    #[arg(long, conflicts_with = "artifacts")]
    check: bool,
    /// Also write the artifacts of the current format version. Those of a released one must stay
    #[arg(long)]
    artifacts: bool,
}

/// File name, scene, points, noise, and whether it is a cloud.
const SCANS: [(&str, Name, usize, f64, bool); 8] = [
    ("house.ply", Name::House, 9000, 0.015, false),
    ("cube.ply", Name::Cube, 2400, 0.003, false),
    ("stair.ply", Name::Stair, 2400, 0.001, false),
    ("ellipsoid.ply", Name::Ellipsoid, 2400, 0.002, false),
    ("colored-cube.ply", Name::ColoredCube, 2400, 0.002, false),
    ("part.ply", Name::Part, 6000, 0.02, false),
    ("damped-cosine.ply", Name::DampedCosine, 2401, 0.0, false),
    ("town-cloud.ply", Name::Town, 16_000, 0.02, true),
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let folder = crate::root().join("fixtures");
    fs::create_dir_all(&folder)?;
    for (file, name, points, sigma, cloud) in SCANS {
        let surface = generate(Recipe {
            name,
            points,
            sigma,
            cloud,
            ..Recipe::default()
        });
        let path = folder.join(file);
        if arguments.check {
            let stored = surfseg_io::read(&path, &Default::default())?.surface;
            ensure!(
                alike(&stored, &surface),
                "fixtures/{file} is out of date; run `cargo xtask fixtures`"
            );
        } else {
            surfseg_io::write(&path, &Scan::from(surface), &Report::default(), Per::Point)?;
            println!("wrote fixtures/{file}");
        }
    }
    if arguments.artifacts {
        write_artifacts()?;
    }
    Ok(())
}

/// Rounded to single precision, as scanners store points, which also hides the last bit of a
/// platform's sines.
fn generate(recipe: Recipe) -> Surface {
    let mut surface = recipe.build().surface;
    for coordinate in surface.points.as_flattened_mut() {
        *coordinate = f64::from(*coordinate as f32);
    }
    surface
}

/// Equal, but for a rounding that fell the other way.
fn alike(a: &Surface, b: &Surface) -> bool {
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * a.abs().max(1.0);
    (a.points.len(), &a.triangles, &a.colors) == (b.points.len(), &b.triangles, &b.colors)
        && (a.points.as_flattened().iter().zip(b.points.as_flattened())).all(near)
}

/// One file of each kind of part. The scene has curved segments, so that their layout is held too.
fn write_artifacts() -> Result<()> {
    let folder = format!("fixtures/artifacts/v{}", artifact::VERSION);
    fs::create_dir_all(crate::root().join(&folder))?;
    let surface = generate(Recipe {
        name: Name::Part,
        points: 500,
        sigma: 0.01,
        ..Recipe::default()
    });
    let auto = Pipeline::new(surface, Options::default())?.with_title("part");
    let paper = auto.vary(Options {
        method: Some(Method::Paper),
        ..Options::default()
    })?;
    let of_auto = [
        Stage::Load,
        Stage::Features,
        Stage::March,
        Stage::Mdl,
        Stage::Relax,
    ];
    let of_auto = of_auto.map(|stage| (&auto, stage, ""));
    let of_paper = [Stage::Features, Stage::Mdl].map(|stage| (&paper, stage, "-paper"));
    for (pipeline, stage, suffix) in of_auto.into_iter().chain(of_paper) {
        let file = format!("{folder}/{stage}{suffix}.{}", artifact::EXTENSION);
        pipeline.save(stage, &[crate::root().join(&file)], &SaveOptions::default())?;
        println!("wrote {file}");
    }
    Ok(())
}
