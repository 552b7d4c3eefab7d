//! Figures as data, and the page that shows them.

use super::check::TOLERANCES;

#[derive(Default)]
pub struct Figure {
    /// Starts the names of its pictures.
    pub id: &'static str,
    pub title: &'static str,
    /// What was run, and how it is judged.
    pub setup: String,
    /// Rows of panels.
    pub rows: Vec<Vec<Panel>>,
    pub claims: Vec<Claim>,
}

pub struct Panel {
    pub title: String,
    pub picture: Picture,
    /// Named values, shown below the picture. The panels of a row have the same names.
    pub values: Vec<(&'static str, String)>,
}

pub enum Picture {
    Png(Vec<u8>),
    Svg(String),
}

pub struct Claim {
    says: &'static str,
    measured: String,
    test: &'static str,
    holds: bool,
}

impl Claim {
    /// What the paper `says`, what we `measured`, the `test` that this must pass, and its outcome.
    pub fn new(says: &'static str, measured: String, test: &'static str, holds: bool) -> Self {
        Self {
            says,
            measured,
            test,
            holds,
        }
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, picture: Picture) -> Self {
        Self {
            title: title.into(),
            picture,
            values: Vec::new(),
        }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    pub fn with_decimal(self, name: &'static str, value: f64) -> Self {
        self.with(name, format!("{value:.2}"))
    }
}

impl Figure {
    /// The path from the page and the bytes of each picture.
    pub fn pictures(&self) -> impl Iterator<Item = (String, &[u8])> {
        self.rows.iter().flatten().zip(1..).map(|(panel, number)| {
            let (extension, bytes) = match &panel.picture {
                Picture::Png(bytes) => ("png", bytes.as_slice()),
                Picture::Svg(text) => ("svg", text.as_bytes()),
            };
            (format!("figures/{}-{number}.{extension}", self.id), bytes)
        })
    }

    fn markdown(&self) -> String {
        let mut blocks = vec![
            format!("## {}\n", self.title),
            format!("{}\n", self.setup.trim_end()),
        ];
        let mut pictures = self.pictures();
        for panels in &self.rows {
            let row = |name: &str, cells: Vec<String>| [vec![name.to_owned()], cells].concat();
            let image = |(panel, (file, _)): (&Panel, _)| format!("![{}]({file})", panel.title);
            let mut rows = vec![
                row("", panels.iter().map(|panel| panel.title.clone()).collect()),
                row("", panels.iter().zip(&mut pictures).map(image).collect()),
            ];
            for (index, (name, _)) in panels[0].values.iter().enumerate() {
                rows.push(row(
                    name,
                    panels
                        .iter()
                        .map(|panel| panel.values[index].1.clone())
                        .collect(),
                ));
            }
            if panels[0].values.is_empty() {
                rows.iter_mut().for_each(|row| drop(row.remove(0)));
            }
            blocks.push(table(&rows));
        }
        let mut rows = vec![
            ["The paper", "We measure", "Test", "Reproduces"]
                .map(String::from)
                .to_vec(),
        ];
        rows.extend(self.claims.iter().map(|claim| {
            let verdict = if claim.holds { "yes" } else { "**no**" };
            [claim.says, &claim.measured, claim.test, verdict]
                .map(String::from)
                .to_vec()
        }));
        blocks.push(table(&rows));
        blocks.join("\n")
    }
}

/// The first row is the heading.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> = rows
        .iter()
        .map(|row| format!("| {} |\n", row.join(" | ")))
        .collect();
    lines.insert(1, format!("|{}\n", "---|".repeat(rows[0].len())));
    lines.concat()
}

/// A user's text, such as a file name, kept from being read as markup.
pub fn literal(text: &str) -> String {
    let plain = |letter: char| letter.is_alphanumeric() || " .-".contains(letter);
    text.chars()
        .map(|letter| {
            if plain(letter) {
                letter.into()
            } else {
                format!("&#{};", u32::from(letter))
            }
        })
        .collect()
}

pub fn markdown(figures: &[Figure]) -> String {
    let claims = || {
        figures
            .iter()
            .flat_map(|figure| figure.claims.iter().map(move |claim| (figure, claim)))
    };
    let failure = |(figure, claim): (&Figure, &Claim)| {
        format!(
            "- {}: {}\n",
            figure.title.split(':').next().unwrap_or_default(),
            claim.says
        )
    };
    let failures: Vec<String> = claims()
        .filter(|(_, claim)| !claim.holds)
        .map(failure)
        .collect();
    let (total, reproduced) = (claims().count(), claims().count() - failures.len());
    let exceptions = if failures.is_empty() {
        String::new()
    } else {
        format!(" These do not:\n\n{}", failures.concat().trim_end())
    };
    let sections: Vec<String> = figures.iter().map(Figure::markdown).collect();
    let sections = sections.join("\n");
    format!(
        "# The papers' figures

This page repeats the experiments of two papers and sets each claim beside what we measure, with
the default method alongside:

- **S&F**: F. Schindler and W. Förstner, *Fast Marching for Robust Surface Segmentation*.
  [paper-method.md](paper-method.md) says where we depart from it.
- **W&H**: R. Wilson and E. Hancock, *Refining Surface Curvature with Relaxation Labeling*.

Of {total} claims, {reproduced} reproduce.{exceptions}

We worked from the papers' text and captions, and do not have their scans. Generated scenes stand in
for those, and where the text gives no setting, the choice is ours. So are the tests.

```sh
cargo xtask figures                                    # writes this page, from fixed seeds
cargo xtask figures --bunny bunny.ply --scan house.ply # with real scans, to target/figures
cargo xtask figures --check                            # what CI runs
```

The check fails if {TOLERANCES}.

| Measure | Meaning |
|---|---|
| Purity | The share of points in a segment that lies mostly on their own true face. At 1 no edge is crossed, however finely the faces are divided. |
| Quality | Panoptic quality against the true faces. At 1 every face is exactly one segment. |
| Contrast | The typical area of a segment at the flattest quarter of the points, over that at the most curved quarter. |

{sections}"
    )
}
