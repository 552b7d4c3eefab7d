//! `surfseg info`: what a scan or an artifact holds.

use std::path::Path;

use serde_json::{Value, json};
use surfseg::artifact::{self, Artifact};
use surfseg::{Options, Part, Pipeline, ReadOptions, Result, Surface};

use crate::print::{self, Facts};

pub fn run(input: &Path, read: &ReadOptions, json: bool) -> Result<()> {
    let facts = if artifact::is_artifact(input) {
        of_artifact(input, read)?
    } else {
        of_surface(&surfseg_io::read(input, read)?.surface)
    };
    print::facts(input, facts, json);
    Ok(())
}

fn of_surface(surface: &Surface) -> Facts {
    let valid = || (surface.points.iter()).filter(|point| point.iter().all(|x| x.is_finite()));
    let corner = |pick: fn(f64, f64) -> f64| {
        valid()
            .copied()
            .reduce(|a, b| [0, 1, 2].map(|axis| pick(a[axis], b[axis])))
    };
    let points = valid().count();
    object(json!({
        "points": points,
        "triangles": surface.triangles.len(),
        "missing_points": surface.points.len() - points,
        "min": corner(f64::min),
        "max": corner(f64::max),
        "colors": surface.colors.is_some(),
        "normals": surface.normals.is_some(),
        "stations": surface.stations.len(),
        "grid": surface.grid.map(|grid| [grid.width, grid.height]),
    }))
}

fn of_artifact(path: &Path, read: &ReadOptions) -> Result<Facts> {
    let artifact = Artifact::open(path)?;
    artifact.verify()?;
    let header = artifact.header();
    let parts = header.parts.iter().map(|held| {
        let facts = json!({
            "bytes": held.bytes,
            "id": held.id,
            "options": held.options,
            "inputs": held.inputs,
        });
        (held.part.to_string(), facts)
    });
    let mut facts = object(json!({
        "stage": header.stage,
        "format_version": artifact.version(),
        "made_from": header.title,
        "surface": header.surface,
        "parts": parts.collect::<Facts>(),
    }));
    if header.parts.iter().any(|held| held.part == Part::Scan) {
        let pipeline = Pipeline::open(&[path], read, Options::default())?;
        facts.extend(of_surface(pipeline.surface()));
    }
    Ok(facts)
}

fn object(value: Value) -> Facts {
    value.as_object().cloned().unwrap_or_default()
}
