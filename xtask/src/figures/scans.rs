//! Figure 9 of Schindler and Förstner: scans of buildings.

use anyhow::{Context, Result};
use surfseg::Options;
use surfseg_scenes::{Noise, Scene, house, town};

use super::page::{Claim, Figure, Panel};
use super::trial::{DEFAULT, Subject, paper};

/// A house whose walls are darker below a line at 2 m, scored against both edges and paint.
fn painted_house() -> Result<Scene> {
    let mut scene = house(20_000);
    let paint = |point: &[f64; 3]| {
        if point[2] < 2.0 {
            [110, 90, 80]
        } else {
            [230, 220, 190]
        }
    };
    scene.surface.colors = Some(scene.surface.points.iter().map(paint).collect());
    scene.truth = scene.painted_truth().context("the house has no colours")?;
    Ok(scene.with_noise(Noise::Correlated, 0.02, 1))
}

fn with_color() -> Result<Options> {
    Ok(Options {
        metric: Some("normals,color".parse()?),
        ..paper()
    })
}

pub fn buildings(scans: &[Subject]) -> Result<Figure> {
    let stand_ins = [
        Subject::new("HOUSE", house(20_000).with_noise(Noise::White, 0.002, 1))?,
        Subject::new("CITY", town(36_864, 1).with_noise(Noise::White, 0.03, 1))?
            .seen_from(-32.0, 50.0),
        Subject::new(
            "BUILDING",
            house(20_000).with_noise(Noise::Correlated, 0.02, 1),
        )?,
        Subject::new("BUILDING with colour", painted_house()?)?,
    ];
    let (mut rows, mut scores) = (vec![Vec::new(), Vec::new()], Vec::new());
    for subject in &stand_ins {
        let color = subject.has_colors();
        let trial = subject.run(if color { with_color()? } else { paper() })?;
        rows[0].push(trial.scored_panel(format!("Paper: {}", subject.name))?);
        let default = subject.run(Options {
            color,
            ..Options::default()
        })?;
        rows[1].push(default.scored_panel(format!("Default: {}", subject.name))?);
        scores.push((trial.score()?, trial.segments()?));
    }
    rows.extend(scans.iter().map(real_scan).collect::<Result<Vec<_>>>()?);

    let edges = |says, index: usize| {
        // Rounded down, so that a near miss does not read as a pass.
        let purity = (scores[index].0.purity * 1000.0).floor() / 1000.0;
        Claim::new(
            says,
            format!("Purity {purity:.3}"),
            "Purity of 0.98 or more",
            purity >= 0.98,
        )
    };
    let few_pieces = |says, index: usize| {
        let (faces, segments) = (scores[index].0.expected, scores[index].1);
        Claim::new(
            says,
            format!("{segments} segments for {faces} faces"),
            "One to five segments a face",
            (faces..=5 * faces).contains(&segments),
        )
    };
    Ok(Figure {
        id: "sf9",
        title: "S&F figure 9: scans of buildings",
        setup: "Generated scenes stand in for the paper's scans: a house with 2 mm of noise for the laser-scanned HOUSE, an\naerial scan of a town, whose walls have no points, for CITY, and a house with 2 cm of correlated noise\nfor the photogrammetric BUILDING. HILL, COTTAGE and BRICKS have no stand-in.\nScans given with `--scan` follow, and have no truth to be scored against.".into(),
        rows,
        claims: vec![
            edges("HOUSE: all edges are accurately preserved", 0),
            few_pieces("HOUSE: planar areas are slightly over-segmented", 0),
            edges("CITY: edges are preserved", 1),
            few_pieces("CITY: the search prevents strong over-segmentation", 1),
            edges("BUILDING: edges are preserved where the noise is not as assumed", 2),
            edges("BUILDING with colour: edges of colour are preserved as well", 3),
        ],
    })
}

fn real_scan(scan: &Subject) -> Result<Vec<Panel>> {
    let mut panels = vec![scan.run(paper())?.panel(format!("Paper: {}", scan.name))?];
    if scan.has_colors() {
        panels.push(scan.run(with_color()?)?.panel("With colour")?);
    }
    panels.push(scan.run(Options::default())?.panel(DEFAULT)?);
    Ok(panels)
}
