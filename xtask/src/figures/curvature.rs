//! Figures 1 to 3 of Wilson and Hancock: the dictionary, and the labelling of a damped cosine.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use petgraph::unionfind::UnionFind;
use surfseg::Class::{self, Cup, Dome, Plane, Ridge, Valley};
use surfseg::report::Values;
use surfseg::{Needs, Options, Per, Stage};
use surfseg_scenes::{Noise, damped_cosine};

use super::page::{Claim, Figure, Panel, Picture};
use super::plots;
use super::trial::{DEFAULT, Subject, WIDTH, paper};

pub fn dictionary() -> Result<Figure> {
    let around =
        |centre: Class| surfseg_relax::dictionary().filter(move |entry| entry[0] == centre);
    let look = |class| match class {
        Dome => ('D', [250, 190, 150]),
        Ridge => ('R', [130, 205, 130]),
        _ => ('P', [225; 3]),
    };
    let drawn = around(Dome).filter(|entry| entry[1..].is_sorted_by_key(|&class| class as u8));
    let drawn: Vec<_> = drawn.map(|entry| entry.map(look)).collect();
    let neighbours: BTreeSet<&str> = around(Dome).flatten().map(Class::name).collect();
    let mirror = |class| match class {
        Dome => Cup,
        Ridge => Valley,
        other => other,
    };
    let mirrored = around(Dome)
        .filter(|entry| around(Cup).any(|cup| cup == entry.map(mirror)))
        .count();
    Ok(Figure {
        id: "wh1",
        title: "W&H figure 1: the dictionary of the dome",
        setup: format!(
            "The dictionary is generated from the rules of adjacency and has {} entries. These are the dome's, whatever\nthe order of the neighbours: D dome, R ridge, P plane. The paper leaves the plane out of its labels; here it\nmay touch anything.",
            surfseg_relax::dictionary().count()
        ),
        rows: vec![vec![Panel::new(
            "A dome and its three neighbours",
            plots::neighbourhoods(&drawn)?,
        )]],
        claims: vec![
            Claim::new(
                "A dome touches only domes and ridges",
                format!("It touches: {}", Vec::from_iter(neighbours).join(", ")),
                "No other curved class",
                around(Dome)
                    .flatten()
                    .all(|class| matches!(class, Dome | Ridge | Plane)),
            ),
            Claim::new(
                "The cup's entries are the dome's, with cups for domes and valleys for ridges",
                format!(
                    "{mirrored} of the cup's {} entries are",
                    around(Cup).count()
                ),
                "All",
                mirrored == around(Cup).count() && mirrored == around(Dome).count(),
            ),
        ],
    })
}

pub fn clean_cosine() -> Result<Figure> {
    let cosine = Cosine::new(0.0)?;
    let [initial, relaxed, default] = cosine.labellings()?;
    let truth = cosine.measure(cosine.truth.clone());
    Ok(Figure {
        id: "wh2",
        title: "W&H figure 2: the damped cosine",
        setup: "A damped cosine, 60 high on a grid of 97 by 97 points 4 apart; the paper gives no size. Parabolic lines are\nthe ridges and valleys. Accuracy is the share of triangles with the true class, among those that no true\nzero of a curvature crosses. Forbidden pairs share an edge against the dictionary. The lines' pieces hang\ntogether at least through vertices, and a thin triangle has a neighbour of another class.".into(),
        rows: vec![
            vec![
                cosine.panel("(a) Initial", &initial)?,
                cosine.panel("(b) After six iterations", &relaxed)?,
                cosine.panel(DEFAULT, &default)?,
                cosine.panel("Truth", &truth)?,
            ],
            vec![Panel::new("The colours of the classes", cosine.draw(&truth, 2 * WIDTH, true)?)],
        ],
        claims: vec![
            Claim::new(
                "The initial labelling has no parabolic lines",
                format!("{} triangles on lines, where the truth has {}", initial.on_lines, truth.on_lines),
                "Under a tenth of the truth's",
                10 * initial.on_lines < truth.on_lines,
            ),
            Claim::new(
                "After six iterations the lines are thin",
                format!("A share of {:.2} of their triangles is thin", relaxed.thin),
                "0.95 or more",
                relaxed.thin >= 0.95,
            ),
            Claim::new(
                "After six iterations the lines are continuous",
                format!("{} pieces, where the truth has {}", relaxed.pieces, truth.pieces),
                "At most 1.5 times the truth's",
                relaxed.pieces > 0 && 2 * relaxed.pieces <= 3 * truth.pieces,
            ),
            Claim::new(
                "The lines separate elliptic from hyperbolic regions",
                format!("Forbidden pairs fall from {} to {}, where the truth has {}", initial.forbidden, relaxed.forbidden, truth.forbidden),
                "At most the truth's, whose lines are in places thinner than a triangle",
                relaxed.forbidden <= truth.forbidden,
            ),
        ],
    })
}

pub fn noisy_cosines() -> Result<Figure> {
    let mut figure = Figure {
        id: "wh3",
        title: "W&H figure 3: noisy damped cosines",
        setup: "The same surface with Gaussian noise in its heights. How hard the paper's σ is depends on the size of its\nsurface, which it does not give.".into(),
        ..Figure::default()
    };
    for (sigma, says) in [
        (0.5, "The surface can be labelled at σ = 0.5"),
        (1.0, "The surface can be labelled at σ = 1.0"),
    ] {
        let cosine = Cosine::new(sigma)?;
        let [initial, relaxed, default] = cosine.labellings()?;
        figure.rows.push(vec![
            cosine.panel(&format!("Initial, σ = {sigma:.1}"), &initial)?,
            cosine.panel("After six iterations", &relaxed)?,
            cosine.panel(DEFAULT, &default)?,
        ]);
        let measured = format!(
            "Accuracy {:.2}; the default method {:.2}",
            relaxed.accuracy, default.accuracy
        );
        figure.claims.push(Claim::new(
            says,
            measured,
            "Accuracy of 0.9 or more",
            relaxed.accuracy >= 0.9,
        ));
    }
    Ok(figure)
}

struct Cosine {
    subject: Subject,
    triangles: Vec<[u32; 3]>,
    /// The triangles that share an edge.
    pairs: Vec<[usize; 2]>,
    truth: Vec<i32>,
}

/// A class per triangle, and what the page says of it.
struct Labelling {
    labels: Vec<i32>,
    accuracy: f64,
    forbidden: usize,
    on_lines: usize,
    pieces: usize,
    thin: f64,
}

impl Cosine {
    fn new(sigma: f64) -> Result<Self> {
        let scene = damped_cosine(97 * 97).with_noise(Noise::Height, sigma, 1);
        let truth = scene
            .triangle_classes()
            .context("the cosine has no curvatures")?;
        let triangles = scene.surface.triangles.clone();
        let (mut first_at_edge, mut pairs) = (BTreeMap::new(), Vec::new());
        for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let other = first_at_edge.insert((from.min(to), from.max(to)), triangle);
                pairs.extend(other.map(|other| [other, triangle]));
            }
        }
        Ok(Self {
            subject: Subject::new("Damped cosine", scene)?.seen_from(-20.0, 55.0),
            triangles,
            pairs,
            truth,
        })
    }

    /// The paper's before and after relaxation, and the default method's.
    fn labellings(&self) -> Result<[Labelling; 3]> {
        let label = |options| {
            anyhow::Ok(
                self.measure(
                    self.subject
                        .run(options)?
                        .pipeline
                        .labels(Stage::Relax, Per::Face)?
                        .to_vec(),
                ),
            )
        };
        let after = |iterations| {
            label(Options {
                iterations: Some(iterations),
                ..paper()
            })
        };
        Ok([after(0)?, after(6)?, label(Options::default())?])
    }

    fn measure(&self, labels: Vec<i32>) -> Labelling {
        let class = |triangle: usize| Class::of_label(labels[triangle]);
        let on_line = |&triangle: &usize| matches!(class(triangle), Some(Ridge | Valley));
        let lines: Vec<usize> = (0..labels.len()).filter(on_line).collect();
        let mut joined = UnionFind::new(3 * self.triangles.len());
        for [a, b, c] in lines.iter().map(|&triangle| self.triangles[triangle]) {
            joined.union(a, b);
            joined.union(a, c);
        }
        let pieces: BTreeSet<u32> = lines
            .iter()
            .map(|&triangle| joined.find(self.triangles[triangle][0]))
            .collect();
        let borders = self.pairs.iter().filter(|&&[a, b]| labels[a] != labels[b]);
        let thin: BTreeSet<usize> = borders.clone().flatten().copied().filter(on_line).collect();
        let forbidden =
            borders.filter(|&&[a, b]| class(a).zip(class(b)).is_some_and(|(a, b)| !a.may_touch(b)));
        let is_clear = |truth: i32| {
            ![Ridge, Valley, Class::SaddlePoint, Plane]
                .iter()
                .any(|&zero| zero as i32 == truth)
        };
        let clear = self
            .truth
            .iter()
            .zip(&labels)
            .filter(|(truth, _)| is_clear(**truth));
        Labelling {
            accuracy: clear
                .clone()
                .filter(|(truth, label)| truth == label)
                .count() as f64
                / clear.count() as f64,
            forbidden: forbidden.count(),
            on_lines: lines.len(),
            pieces: pieces.len(),
            thin: thin.len() as f64 / lines.len().max(1) as f64,
            labels,
        }
    }

    /// Any labelling, the truth too, in the colours of the product's own pictures.
    fn draw(&self, labelling: &Labelling, width: u32, legend: bool) -> Result<Picture> {
        let trial = self.subject.run(Options {
            iterations: Some(0),
            ..paper()
        })?;
        let mut report = trial.pipeline.report(
            Stage::Relax,
            Needs {
                colors: true,
                ..Needs::default()
            },
        )?;
        report.columns[0].faces = Some(Values::I32(labelling.labels.clone()));
        Ok(self.subject.draw(&report, width, legend))
    }

    fn panel(&self, title: &str, labelling: &Labelling) -> Result<Panel> {
        Ok(Panel::new(title, self.draw(labelling, WIDTH, false)?)
            .with_decimal("Accuracy", labelling.accuracy)
            .with("Forbidden pairs", labelling.forbidden)
            .with("Pieces of line", labelling.pieces))
    }
}
