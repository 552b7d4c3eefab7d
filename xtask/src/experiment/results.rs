//! The table of an experiment's runs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use surfseg::{Done, Part, Step};

/// One scan under one setting.
pub struct Run {
    /// The input's name, then the value on each axis of the grid. Runs that share it differ by seed.
    pub case: Vec<String>,
    pub seed: Option<u64>,
    /// One per measure; `None` without truth.
    pub measures: Vec<Option<f64>>,
    pub history: Vec<Done>,
    pub picture: Option<String>,
}

pub struct Results {
    pub axes: Vec<String>,
    pub measures: &'static [&'static str],
    pub runs: Vec<Run>,
}

impl Results {
    /// A row per run. It holds no times, so that a rerun gives the same bytes.
    pub fn write_csv(&self, path: &Path) -> Result<()> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(self.headings("seed").chain(["picture"]))?;
        for run in &self.runs {
            let seed = run.seed.map(|seed| seed.to_string());
            let measures = run
                .measures
                .iter()
                .map(|measure| measure.map(|x| x.to_string()));
            let cells = [seed]
                .into_iter()
                .chain(measures)
                .chain([run.picture.clone()]);
            table.write_record(
                run.case
                    .iter()
                    .cloned()
                    .chain(cells.map(Option::unwrap_or_default)),
            )?;
        }
        let bytes = table.into_inner()?;
        Ok(surfseg_io::write_atomically(path, |out| {
            std::io::Write::write_all(out, &bytes)
        })?)
    }

    /// A row per case, with the mean over its seeds, in aligned columns.
    pub fn means(&self) -> String {
        let mut cases: Vec<Vec<&Run>> = Vec::new();
        let mut places = BTreeMap::new();
        for run in &self.runs {
            let place = *places.entry(&run.case).or_insert(cases.len());
            cases.resize(cases.len().max(place + 1), Vec::new());
            cases[place].push(run);
        }
        let row = |runs: &Vec<&Run>| {
            let mean = |measure: usize| {
                let sum: Option<f64> = runs.iter().map(|run| run.measures[measure]).sum();
                let rounded = sum.map(|sum| (1000.0 * sum / runs.len() as f64).round() / 1000.0);
                rounded.map_or("-".to_owned(), |mean| mean.to_string())
            };
            let cells = runs[0].case.iter().cloned().chain([runs.len().to_string()]);
            cells.chain((0..self.measures.len()).map(mean)).collect()
        };
        let mut rows: Vec<Vec<String>> = vec![self.headings("runs").map(str::to_owned).collect()];
        rows.extend(cases.iter().map(row));
        aligned(&rows)
    }

    /// How often each part was computed, and how often it came from the cache.
    pub fn work(&self) -> BTreeMap<Part, [usize; 2]> {
        let mut counts = BTreeMap::<_, [usize; 2]>::new();
        for done in self.runs.iter().flat_map(|run| &run.history) {
            if let Step::Part(part) = done.step {
                counts.entry(part).or_default()[usize::from(done.reused)] += 1;
            }
        }
        counts
    }

    fn headings(&self, after_case: &'static str) -> impl Iterator<Item = &str> {
        let case = ["input"]
            .into_iter()
            .chain(self.axes.iter().map(String::as_str));
        case.chain([after_case])
            .chain(self.measures.iter().copied())
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
