//! Figures 2 and 7 of Schindler and Förstner: the cost, and the search that lowers it.

use anyhow::{Context, Result};
use surfseg::{Options, Trace, TraceStep};
use surfseg_scenes::{Noise::White, ellipsoid};

use super::page::{Claim, Figure, Panel};
use super::plots;
use super::trial::{DEFAULT, Subject, paper, sampled};

/// The incremental and the decremental steps. Both hold the step at the turn.
fn phases(trace: &Trace) -> (&[TraceStep], &[TraceStep]) {
    let turn = trace
        .steps
        .windows(2)
        .take_while(|pair| pair[0].segments < pair[1].segments)
        .count();
    (&trace.steps[..=turn], &trace.steps[turn..])
}

fn curve(steps: &[TraceStep], bits: impl Fn(&TraceStep) -> f64) -> Vec<(f64, f64)> {
    steps
        .iter()
        .map(|step| (f64::from(step.segments), bits(step) / 1000.0))
        .collect()
}

pub fn course_of_the_cost() -> Result<Figure> {
    let subject = Subject::new("Ellipsoid", ellipsoid(6000).with_noise(White, 0.01, 1))?;
    let trial = subject.run(paper())?;
    let (steps, _) = phases(trial.trace()?);
    let lowest = steps
        .iter()
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .context("an empty trace")?;
    let (first, last) = (steps[0], steps[steps.len() - 1]);
    let plot = plots::costs(
        &[
            ("Φ", curve(steps, |step| step.cost)),
            ("residuals", curve(steps, |step| step.residual_cost)),
            (
                "labels and planes",
                curve(steps, |step| step.cost - step.residual_cost),
            ),
        ],
        2.0 * lowest.cost / 1000.0,
    )?;
    Ok(Figure {
        id: "sf2",
        title: "S&F figure 2: the cost function",
        setup: "The paper draws a sketch. This is Φ, without its constant terms, as seeds are added to the ELLIPSOID with\n10 mm of noise.".into(),
        rows: vec![vec![Panel::new("Φ and its parts", plot)]],
        claims: vec![Claim::new(
            "Φ falls rapidly, reaches a minimum, and then rises gradually",
            format!(
                "Lowest at {} segments; {:.0} times as high at the first, and {:.2} times at the last",
                lowest.segments,
                first.cost / lowest.cost,
                last.cost / lowest.cost
            ),
            "Above twice the lowest at first, and above the lowest at last",
            first.cost > 2.0 * lowest.cost && last.cost > lowest.cost,
        )],
    })
}

pub fn up_and_down() -> Result<Figure> {
    const SIGMA: f64 = 0.01;
    let cube = Subject::cube(SIGMA, 1)?;
    let searched = cube.run(paper())?;
    let (up, down) = phases(searched.trace()?);
    let met = searched
        .trace()?
        .criteria_met
        .context("the criteria never held on the cube")?;
    let at = |segments| cube.run(sampled("normals", segments)?);
    let (six, enough, most) = (at(6)?, at(met)?, at(down[0].segments)?);
    let plot = plots::costs(
        &[
            ("incremental", curve(up, |step| step.cost)),
            ("decremental", curve(down, |step| step.cost)),
        ],
        4.0 * down[0].cost / 1000.0,
    )?;

    let (mut paper_sixes, mut default_sixes) = (0, 0);
    for seed in 1..=10 {
        let draw = Subject::cube(SIGMA, seed)?;
        paper_sixes += usize::from(draw.run(paper())?.segments()? == 6);
        default_sixes += usize::from(draw.run(Options::default())?.segments()? == 6);
    }
    let (early, purity) = (six.score()?.quality, most.score()?.purity);
    let &[.., kept, spoilt] = down else {
        anyhow::bail!("the search removed no segment of the cube")
    };
    let rise = spoilt.cost / kept.cost;
    Ok(Figure {
        id: "sf7",
        title: "S&F figure 7: the incremental and decremental search",
        setup: "The CUBE with 10 mm of noise, with normals of second order.".into(),
        rows: vec![
            vec![Panel::new("(a) Φ without its constant terms", plot)],
            vec![
                six.scored_panel("(b) Six seeds")?,
                enough.scored_panel("(c) Criteria met")?,
                most.scored_panel("(d) Three times as many")?,
            ],
            vec![
                searched.scored_panel("(e) Result")?,
                cube.run(Options::default())?.scored_panel(DEFAULT)?,
            ],
        ],
        claims: vec![
            Claim::new(
                "With 6 seeds the labelling is poor",
                format!("Quality {early:.2}"),
                "Quality below 0.9",
                early < 0.9,
            ),
            Claim::new(
                "Criteria (3) and (4) first hold at 21 segments",
                format!("At {met} segments"),
                "Within a factor of two",
                (11..=42).contains(&met),
            ),
            Claim::new(
                "At three times that number all edges are preserved",
                format!("Purity {purity:.2}"),
                "Purity of 0.99 or more",
                purity >= 0.99,
            ),
            Claim::new(
                "Removing one of the last 6 segments raises Φ by more than 10 %",
                format!(
                    "From {} segments, Φ rises by a factor of {rise:.0}",
                    kept.segments
                ),
                "As claimed",
                kept.segments == 6 && rise > 1.1,
            ),
            Claim::new(
                "The search ends with 6 segments",
                format!(
                    "In {paper_sixes} of ten draws of the noise; the default method in {default_sixes}"
                ),
                "In nine of ten",
                paper_sixes >= 9,
            ),
        ],
    })
}
