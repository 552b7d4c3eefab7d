//! The conversion between labels of sites and labels of triangles. Negative labels mean none.

use rayon::prelude::*;

use crate::Sites;

/// A label that no corner has must fit this many times better than theirs, or noise would fray
/// the borders between surfaces that meet smoothly.
const CLEARLY_BETTER: f64 = 4.0;

/// Neighbours of a corner whose labels are tried. It bounds the work around the hub of a large fan.
const MOST_NEIGHBOURS: usize = 16;

impl Sites {
    /// One label per cleaned triangle, from one per site.
    ///
    /// A site on a crease has the label of either side, so votes cannot place the triangles that
    /// touch it. At a border, a triangle takes the label with the least `misfit(triangle, label)`,
    /// such as its corners' squared distances to that surface, and then the one that most corners
    /// have. Pass `|_, _| 0.0` for a plain vote. With two corners unlabelled, it has no label.
    pub fn triangle_labels(
        &self,
        site_labels: &[i32],
        misfit: impl Fn(u32, i32) -> f64 + Sync,
    ) -> Vec<i32> {
        let label_of = |&site: &u32| site_labels[site as usize];
        let nearby = |site: u32| {
            self.adjacency()
                .neighbours(site)
                .iter()
                .take(MOST_NEIGHBOURS)
                .map(label_of)
        };
        let at_border: Vec<bool> = (0..self.len() as u32)
            .into_par_iter()
            .map(|site| nearby(site).any(|label| label != label_of(&site)))
            .collect();
        let label = |candidates: &mut Vec<i32>, (triangle, corners): (usize, &[u32; 3])| {
            let own = corners.each_ref().map(label_of);
            if own == [own[0]; 3] && !corners.iter().any(|&site| at_border[site as usize]) {
                return own[0];
            }
            if own.iter().filter(|&&label| label < 0).count() > 1 {
                return -1;
            }
            // Where creases meet, all three corners may have gone to other surfaces.
            candidates.clear();
            candidates.extend(
                own.into_iter()
                    .chain(corners.iter().flat_map(|&site| nearby(site))),
            );
            candidates.retain(|&label| label >= 0);
            candidates.sort_unstable();
            candidates.dedup();
            let rank = |&label: &i32| {
                let votes = own.iter().filter(|&&other| other == label).count();
                let handicap = if votes == 0 { CLEARLY_BETTER } else { 1.0 };
                (
                    handicap * misfit(triangle as u32, label).abs(),
                    votes,
                    label,
                )
            };
            let best = candidates
                .iter()
                .map(rank)
                .min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
            best.map_or(-1, |best| best.2)
        };
        self.triangles()
            .par_iter()
            .enumerate()
            .map_init(Vec::new, label)
            .collect()
    }

    /// One label per site, from one per cleaned triangle: the label with most area around the site.
    pub fn site_labels(&self, triangle_labels: &[i32]) -> Vec<i32> {
        let around = self.triangles_around();
        let label = |votes: &mut Vec<(i32, u32)>, site: u32| {
            votes.clear();
            votes.extend(
                around
                    .get(site)
                    .iter()
                    .map(|&triangle| (triangle_labels[triangle as usize], triangle)),
            );
            votes.retain(|vote| vote.0 >= 0);
            if let Some(first) = votes.first()
                && votes.iter().all(|vote| vote.0 == first.0)
            {
                return first.0;
            }
            votes.sort_unstable();
            let area = |votes: &[(i32, u32)]| {
                votes
                    .iter()
                    .map(|vote| self.area_vector(vote.1).norm())
                    .sum::<f64>()
            };
            votes
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, area(same)))
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(-1, |best| best.0)
        };
        (0..self.len() as u32)
            .into_par_iter()
            .map_init(Vec::new, label)
            .collect()
    }
}
