//! Table 1 and figure 8 of Schindler and Förstner: how low a step can be found.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use surfseg::Options;
use surfseg_scenes::{Noise::White, Scene, stair};

use super::page::{Claim, Figure, table};
use super::trial::{Subject, paper};

const CENTIMETRES: [u32; 4] = [10, 5, 2, 1];
const MILLIMETRES: [u32; 4] = [1, 2, 5, 10];
const DRAWS: u64 = 5;
const RISER: usize = 1;

const SETUP: &str = "The STAIR: 5,000 vertices on 1 m by 1 m. The text gives the ends of both ranges and two cells; the
other heights and noises are our choice. The authors judged by eye. Here each segment is given to the
face on which most of its points lie, and then:

- ✓ the riser's segments and the true riser overlap by 75 % of their union or more, and the treads are apart;
- ○ the treads are apart: 95 % or more of each one's points lie in its own segments;
- × neither.

Each cell is the median of five draws of the noise, for the paper's method and then the default.
";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Lost,
    Partly,
    Kept,
}

impl Mark {
    fn of(truth: &[i32], labels: &[i32]) -> Self {
        let mut points_on_faces: BTreeMap<i32, [usize; 3]> = BTreeMap::new();
        for (&face, &label) in truth.iter().zip(labels) {
            points_on_faces.entry(label).or_default()[face as usize] += 1;
        }
        let (mut right, mut claimed, mut whole) = ([0; 3], [0; 3], [0; 3]);
        for (label, counts) in points_on_faces {
            (0..3).for_each(|face| whole[face] += counts[face]);
            if let Some(face) = (0..3)
                .max_by_key(|&face| counts[face])
                .filter(|_| label >= 0)
            {
                right[face] += counts[face];
                claimed[face] += counts.iter().sum::<usize>();
            }
        }
        let apart = [0, 2]
            .iter()
            .all(|&tread| 20 * right[tread] >= 19 * whole[tread]);
        let riser = right[RISER] > 0
            && 4 * right[RISER] >= 3 * (whole[RISER] + claimed[RISER] - right[RISER]);
        match (apart, riser) {
            (true, true) => Self::Kept,
            (true, false) => Self::Partly,
            (false, _) => Self::Lost,
        }
    }

    fn symbol(self) -> &'static str {
        ["×", "○", "✓"][self as usize]
    }
}

fn scene(centimetres: u32, millimetres: u32, seed: u64) -> Scene {
    stair(f64::from(centimetres) / 100.0, 5000).with_noise(
        White,
        f64::from(millimetres) / 1000.0,
        seed,
    )
}

/// For the paper's method and for the default.
fn marks(centimetres: u32, millimetres: u32) -> Result<[Mark; 2]> {
    let mut draws = [Vec::new(), Vec::new()];
    for seed in 1..=DRAWS {
        let scene = scene(centimetres, millimetres, seed);
        let (truth, subject) = (scene.truth.clone(), Subject::new("Stair", scene)?);
        for (marks, options) in draws.iter_mut().zip([paper(), Options::default()]) {
            marks.push(Mark::of(&truth, &subject.run(options)?.labels()?));
        }
    }
    Ok(draws.map(|mut marks| *marks.select_nth_unstable(DRAWS as usize / 2).1))
}

pub fn sensitivity() -> Result<Figure> {
    let row = |&height: &u32| {
        MILLIMETRES
            .iter()
            .map(|&noise| marks(height, noise))
            .collect()
    };
    let cells: Vec<Vec<[Mark; 2]>> = CENTIMETRES.par_iter().map(row).collect::<Result<_>>()?;
    let mut lines = vec![vec!["Height, noise".to_owned()]];
    lines[0].extend(MILLIMETRES.map(|noise| format!("{noise} mm")));
    for (height, row) in CENTIMETRES.iter().zip(&cells) {
        let symbols = row.iter().map(|marks| marks.map(Mark::symbol).join(" / "));
        lines.push(
            std::iter::once(format!("{height} cm"))
                .chain(symbols)
                .collect(),
        );
    }

    let mut rows = vec![Vec::new(), Vec::new()];
    for (height, noise) in CENTIMETRES.into_iter().zip(MILLIMETRES) {
        let subject = Subject::new("Stair", scene(height, noise, 1))?.seen_from(-60.0, 25.0);
        rows[0].push(
            subject
                .run(paper())?
                .scored_panel(format!("Paper: {height} cm, {noise} mm"))?,
        );
        rows[1].push(
            subject
                .run(Options::default())?
                .scored_panel(format!("Default: {height} cm, {noise} mm"))?,
        );
    }

    let cell = |says, [paper, default]: [Mark; 2], wanted: Mark| {
        let measured = format!(
            "{}; the default method {}",
            paper.symbol(),
            default.symbol()
        );
        Claim::new(says, measured, wanted.symbol(), paper == wanted)
    };
    let mark = |row: usize, column: usize| cells[row][column][0];
    let improves = |(i, j)| {
        usize::from(mark(i, j + 1) > mark(i, j)) + usize::from(mark(j + 1, i) > mark(j, i))
    };
    let exceptions: usize = (0..4)
        .flat_map(|i| (0..3).map(move |j| (i, j)))
        .map(improves)
        .sum();
    Ok(Figure {
        id: "sf8",
        title: "S&F table 1 and figure 8: the stair",
        setup: format!("{SETUP}\n{}", table(&lines)),
        rows,
        claims: vec![
            cell(
                "At 5 cm and 2 mm the riser is perfectly preserved",
                cells[1][1],
                Mark::Kept,
            ),
            cell(
                "At 1 cm and 10 mm the stair is not recognised",
                cells[3][3],
                Mark::Lost,
            ),
            Claim::new(
                "Results worsen as the height falls and the noise grows",
                format!("The harder cell does better in {exceptions} of the 24 neighbouring pairs"),
                "In at most two",
                exceptions <= 2,
            ),
        ],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_forgive_split_treads_but_not_crossed_edges() {
        let truth = [vec![0; 40], vec![1; 4], vec![2; 40]].concat();
        let cut_at = |cuts: &[i32]| {
            Vec::from_iter((0..84).map(|row| cuts.partition_point(|&cut| cut <= row) as i32))
        };
        assert_eq!(Mark::of(&truth, &cut_at(&[10, 40, 44, 60])), Mark::Kept);
        assert_eq!(Mark::of(&truth, &cut_at(&[40])), Mark::Partly);
        assert_eq!(Mark::of(&truth, &cut_at(&[20])), Mark::Lost);
        assert_eq!(Mark::of(&truth, &[-1; 84]), Mark::Lost);
    }
}
