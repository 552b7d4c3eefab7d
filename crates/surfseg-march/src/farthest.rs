//! Finding the farthest site without a pass over all of them.

use std::collections::BTreeSet;

use crate::queue::key;

/// Neighbours in index are neighbours in space, so a march spoils few blocks of this size.
const BLOCK: usize = 64;

/// The farthest candidate of each block of sites, kept in order.
pub(crate) struct Farthest {
    candidates: Vec<bool>,
    /// Per block, its entry in `ranking`; `None` while it is in `spoilt` or has no candidate.
    entries: Vec<Option<u64>>,
    ranking: BTreeSet<u64>,
    spoilt: Vec<usize>,
}

impl Farthest {
    pub fn among(candidates: Vec<bool>) -> Self {
        let blocks = candidates.len().div_ceil(BLOCK);
        Self {
            candidates,
            entries: vec![None; blocks],
            ranking: BTreeSet::new(),
            spoilt: (0..blocks).collect(),
        }
    }

    /// Takes note that the distance of `site` has changed.
    #[inline]
    pub fn spoil(&mut self, site: u32) {
        let block = site as usize / BLOCK;
        if let Some(entry) = self.entries[block].take() {
            self.ranking.remove(&entry);
            self.spoilt.push(block);
        }
    }

    /// The farthest candidate that is not a seed; the higher index among equals.
    pub fn find(&mut self, distances: &[f32]) -> Option<u32> {
        for block in self.spoilt.drain(..) {
            let sites = block * BLOCK..distances.len().min((block + 1) * BLOCK);
            let candidates = sites.filter(|&site| self.candidates[site]);
            self.entries[block] = candidates
                .map(|site| key(site as u32, distances[site]))
                .max();
            self.ranking.extend(self.entries[block]);
        }
        self.ranking
            .last()
            .map(|&entry| entry as u32)
            .filter(|&site| distances[site as usize] > 0.0)
    }
}
