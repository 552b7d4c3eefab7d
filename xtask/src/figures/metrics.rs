//! Figures 1 and 3 to 6 of Schindler and Förstner: the metrics, at a given number of segments.

use anyhow::{Context, Result};
use surfseg::Options;
use surfseg_march::{SampleParams, Seeds, sample};
use surfseg_scenes::{Noise::White, Scene, body, colored_cube, house};

use super::page::{Claim, Figure};
use super::trial::{DEFAULT, Subject, sampled};

/// The claim that a metric keeps edges which the Euclidean one crosses.
fn keeps_edges(says: &'static str, euclidean: f64, adaptive: f64) -> Claim {
    let measured =
        format!("Purity {adaptive:.2} with normals, {euclidean:.2} with Euclidean distance");
    Claim::new(
        says,
        measured,
        "Half as many points astray, or fewer",
        1.0 - adaptive <= (1.0 - euclidean) / 2.0,
    )
}

pub fn uniform_and_adaptive(bunny: Option<&Subject>) -> Result<Figure> {
    let stand_in = Subject::new(
        "a generated free-form body",
        body(20_000).with_noise(White, 0.001, 1),
    )?;
    let stand_in = stand_in.seen_from(25.0, 15.0);
    let free_form = bunny.unwrap_or(&stand_in);
    let (uniform, adaptive) = (
        free_form.run(sampled("euclidean", 200)?)?,
        free_form.run(sampled("normals", 200)?)?,
    );
    let house = Subject::new("House", house(20_000).with_noise(White, 0.01, 1))?;
    let (blind, keen) = (
        house.run(sampled("euclidean", 60)?)?,
        house.run(sampled("normals", 60)?)?,
    );
    let contrasts = (adaptive.contrast()?, uniform.contrast()?);
    Ok(Figure {
        id: "sf1",
        title: "S&F figure 1: uniform and adaptive segmentation",
        setup: format!(
            "The BUNNY is {}. The HOUSE is a generated one, 12 m long, with 1 cm of noise.",
            free_form.name
        ),
        rows: vec![
            vec![
                uniform.contrast_panel("(a) Euclidean")?,
                adaptive.contrast_panel("(b) Robust normals")?,
                free_form.run(Options::default())?.contrast_panel(DEFAULT)?,
            ],
            vec![
                blind.scored_panel("(c) Euclidean")?,
                keen.scored_panel("(d) Robust normals")?,
                house.run(Options::default())?.scored_panel(DEFAULT)?,
            ],
        ],
        claims: vec![
            Claim::new(
                "The adaptive segmentation has more detail at legs and ears, and less at the back",
                format!(
                    "Contrast {:.2} with normals, {:.2} with Euclidean distance",
                    contrasts.0, contrasts.1
                ),
                "At least 1.25 times the Euclidean contrast",
                contrasts.0 >= 1.25 * contrasts.1,
            ),
            keeps_edges(
                "On a building it preserves the edges",
                blind.score()?.purity,
                keen.score()?.purity,
            ),
        ],
    })
}

fn with_order(order: u8) -> Result<Options> {
    Ok(Options {
        normal_order: Some(order),
        ..sampled("normals", 30)?
    })
}

pub fn euclidean_and_normals() -> Result<Figure> {
    let cube = Subject::cube(0.005, 1)?;
    let (euclidean, normals) = (
        cube.run(sampled("euclidean", 30)?)?,
        cube.run(with_order(1)?)?,
    );
    Ok(Figure {
        id: "sf3",
        title: "S&F figure 3: Euclidean distance and curvature",
        setup:
            "The CUBE: 6,000 vertices, edges of 1 m, 5 mm of noise. The normals are of first order."
                .into(),
        rows: vec![vec![
            euclidean.scored_panel("(a) Euclidean")?,
            normals.scored_panel("(b) Normals")?,
            cube.run(Options::default())?.scored_panel(DEFAULT)?,
        ]],
        claims: vec![keeps_edges(
            "A metric of curvature is crucial to keep straight edges",
            euclidean.score()?.purity,
            normals.score()?.purity,
        )],
    })
}

pub fn ellipsoid() -> Result<Figure> {
    const SEGMENTS: u32 = 200;
    let subject = Subject::new(
        "Ellipsoid",
        surfseg_scenes::ellipsoid(6000).with_noise(White, 0.001, 1),
    )?;
    let adaptive = subject.run(sampled("normals", SEGMENTS)?)?;
    let overall = SampleParams {
        seeds: Seeds::FlatterOverall,
        segments: Some(SEGMENTS),
        ..Default::default()
    };
    let overall = sample(
        adaptive.pipeline.sites()?,
        &adaptive.pipeline.paper_features()?.normals,
        &overall,
    )?;
    let larger = |says, contrast: f64| {
        Claim::new(
            says,
            format!("Contrast {contrast:.2}"),
            "Contrast of 1.25 or more",
            contrast >= 1.25,
        )
    };
    Ok(Figure {
        id: "sf4",
        title: "S&F figure 4: the ellipsoid",
        setup: "The ELLIPSOID: 6,000 vertices, 4 m by 3 m by 2 m, 1 mm of noise. Our seeds lie in the flatter half of each\nplace. The second claim tries the paper's wording, the flatter half of the whole surface.".into(),
        rows: vec![vec![
            subject.run(sampled("euclidean", SEGMENTS)?)?.contrast_panel("Euclidean")?,
            adaptive.contrast_panel("Robust normals")?,
            subject.run(Options::default())?.contrast_panel(DEFAULT)?,
        ]],
        claims: vec![
            larger("Segments are clearly larger at the flat poles than at the equator", adaptive.contrast()?),
            larger(
                "Segments are larger at the poles also with seeds in the flatter half of the whole surface",
                subject.contrast(overall.labels.iter().map(|&label| label as i32))?,
            ),
        ],
    })
}

pub fn normal_orders() -> Result<Figure> {
    let cube = Subject::cube(0.01, 1)?;
    let (first, second, third) = (
        cube.run(with_order(1)?)?,
        cube.run(with_order(2)?)?,
        cube.run(with_order(3)?)?,
    );
    let purities = [
        first.score()?.purity,
        second.score()?.purity,
        third.score()?.purity,
    ];
    Ok(Figure {
        id: "sf5",
        title: "S&F figure 5: robust normals",
        setup: "The CUBE with 10 mm of noise.".into(),
        rows: vec![vec![
            first.scored_panel("(a) First order")?,
            second.scored_panel("(b) Second order")?,
            third.scored_panel("(c) Third order")?,
            cube.run(Options::default())?.scored_panel(DEFAULT)?,
        ]],
        claims: vec![Claim::new(
            "Normals of second or third order preserve all edges",
            format!(
                "Purity {:.2} and {:.2}, against {:.2} at first order",
                purities[1], purities[2], purities[0]
            ),
            "Purity of 0.99 or more",
            purities[1].min(purities[2]) >= 0.99,
        )],
    })
}

pub fn colors() -> Result<Figure> {
    let scene = colored_cube(6000).with_noise(White, 0.005, 1);
    let against = |truth: Option<Vec<i32>>| {
        Subject::new(
            "Colored cube",
            Scene {
                truth: truth.context("the cube has no colours")?,
                ..scene.clone()
            },
        )
    };
    let (patches, faces) = (
        against(scene.color_truth())?,
        against(scene.painted_truth())?,
    );
    let (by_color, by_both) = (
        patches.run(sampled("color", 26)?)?,
        faces.run(sampled("color,normals", 54)?)?,
    );
    let found = |says, quality: f64| {
        Claim::new(
            says,
            format!("Quality {quality:.2}"),
            "Quality of 0.95 or more",
            quality >= 0.95,
        )
    };
    Ok(Figure {
        id: "sf6",
        title: "S&F figure 6: colour",
        setup: "The COLORED CUBE with 5 mm of noise, taken to be a Rubik's cube. (a) is scored against its 26 patches of\ncolour, and the others against the 54 faces of those.".into(),
        rows: vec![vec![
            by_color.scored_panel("(a) Colour")?,
            by_both.scored_panel("(b) Colour and robust normals")?,
            faces.run(Options { color: true, ..Options::default() })?.scored_panel("Default method with `--color`")?,
        ]],
        claims: vec![
            found("Colour alone gives the 26 patches", by_color.score()?.quality),
            found("With robust normals, the cube's edges are preserved as well", by_both.score()?.quality),
        ],
    })
}
