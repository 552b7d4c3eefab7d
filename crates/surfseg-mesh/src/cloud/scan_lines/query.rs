//! Finds the nearest sites on the adjacent scan lines.

use std::array::from_fn;

use super::filter::{DirectionalQuery, LateralFilter};
use crate::cloud::ties::{include_ties, is_below, select_minimum, truncate_neighbors};
use crate::cloud::tree::{Batch, LANES, Tree};
use crate::{NONE, Vector};

/// Edges to each adjacent line. Both sides together leave half of the neighbours on the own line.
const NEIGHBORS_PER_SIDE: usize = 2;

/// One more than is retained, to detect a tie for the last rank.
const CANDIDATE_COUNT: usize = NEIGHBORS_PER_SIDE + 1;

/// The line on the other side may be this many times farther. Beyond that it is another surface.
const MAX_GAP_RATIO: f64 = 4.0;

/// The result of a query on one side of a scan line.
#[derive(Clone, Copy)]
pub(super) struct AdjacentLine {
    /// Padded with [`NONE`].
    pub sites: [u32; NEIGHBORS_PER_SIDE],
    /// To the nearest site.
    pub distance: f64,
    /// Of the nearest site.
    pub lateral_offset: Vector,
}

impl DirectionalQuery {
    /// Returns the component of the offset to `other` that is perpendicular to the line or strip.
    #[inline(always)]
    pub fn compute_lateral_offset(&self, positions: &[Vector], other: u32) -> Vector {
        let offset = positions[other as usize] - positions[self.site as usize];
        let axial = self.axis * offset.dot(&self.axis);
        if self.is_strip { axial } else { offset - axial }
    }

    /// Summarises `candidates`, which are in ascending distance.
    fn create_result(
        &self,
        positions: &[Vector],
        mut candidates: [u32; CANDIDATE_COUNT],
    ) -> Option<AdjacentLine> {
        let get_offset = |other: u32| positions[other as usize] - positions[self.site as usize];
        let valid = candidates.into_iter().filter(|&other| other != NONE);
        let nearest = select_minimum(valid, |other| {
            let lateral_offset = self.compute_lateral_offset(positions, other);
            [get_offset(other), lateral_offset].map(|offset| offset.norm_squared())
        })?;
        truncate_neighbors(positions, self.site, &mut candidates, NEIGHBORS_PER_SIDE);
        Some(AdjacentLine {
            sites: from_fn(|rank| candidates[rank]),
            distance: get_offset(nearest).norm(),
            lateral_offset: self.compute_lateral_offset(positions, nearest),
        })
    }
}

/// Returns, for each of `queries`, the nearer adjacent line and the one opposite to it.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn find_adjacent_lines(
    tree: &Tree<'_>,
    queries: &[DirectionalQuery; LANES],
) -> [[Option<AdjacentLine>; 2]; LANES] {
    let batch = Batch::new(tree, queries.map(|query| query.site.into()));
    let mut stack = Vec::new();
    let create_results = |sites: [[u32; LANES]; CANDIDATE_COUNT]| -> [_; LANES] {
        from_fn(|lane| queries[lane].create_result(tree.positions, sites.map(|rank| rank[lane])))
    };

    let filter = LateralFilter::new(queries);
    let limits = queries.map(|query| include_ties(query.search_radius.powi(2)));
    let result = tree.nearest::<CANDIDATE_COUNT>(&batch, limits, &filter, &mut stack);
    let nearer = create_results(from_fn(|rank| result.sites(rank)));

    // The first pass searches the opposite side. Where both sides are equally near, the search
    // above has mixed them, and the second pass repeats it on one side only.
    let mut lines = nearer.map(|line| [line, None]);
    for (side, sign) in [(1, -1.0), (0, 1.0)] {
        let references = lines.map(|[near, far]| {
            let is_tied = |near: &AdjacentLine| {
                far.is_some_and(|far| !is_below(near.distance.powi(2), far.distance.powi(2)))
            };
            near.filter(|near| side == 1 || is_tied(near))
        });
        if references.iter().all(Option::is_none) {
            break;
        }
        let side_filter = filter.restrict_to_side(references.map(|line| {
            line.map_or(Vector::zeros(), |line| {
                sign * line.lateral_offset.normalize()
            })
        }));
        let limits = references.map(|line| {
            line.map_or(0.0, |line| {
                include_ties((MAX_GAP_RATIO * line.distance).powi(2))
            })
        });
        let result = tree.nearest::<CANDIDATE_COUNT>(&batch, limits, &side_filter, &mut stack);
        let results = create_results(from_fn(|rank| result.sites(rank)));
        for (lines, result) in lines.iter_mut().zip(results) {
            lines[side] = result.or(lines[side]);
        }
    }
    lines
}
