//! Nearest neighbours over the cells of the curve, for a batch of consecutive sites at once.
//!
//! Each site of a batch is one lane of the vector unit. The batch walks the tree together, and each
//! lane keeps its nearest in order by minima and maxima alone, so no branch depends on a distance.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::ops::Range;

use rayon::prelude::*;
use wide::f64x4;

use crate::bounds::{Bounds, greater, lesser};
use crate::curve::{self, Depth, ROW_BITS};
use crate::parallel::JOB;
use crate::{NONE, Vector};

/// With fewer, the compiler unrolls the loops over lanes and then vectorises them only in part.
pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f64; LANES];

/// Lanes that fill one register. Their sites lie so close that they want much the same candidates.
const GROUP: usize = 4;
const GROUPS: usize = LANES / GROUP;
type Group = [f64; GROUP];

/// Smaller leaves cost more in walking the tree than they save in distances.
const LEAF_SITES: usize = 24;

/// Bounds the time of a batch that is equally far from very many sites, as at the centre of a
/// sphere. Its result then depends on the traversal order. A typical batch visits ten leaves.
const MAX_LEAF_COUNT: usize = 1 << 14;

/// A candidate is a squared distance whose lowest bits are replaced by the site. That leaves the
/// precision of an `f32`, and orders ties by index. Callers remove them with [`super::ties`].
const SITE_MASK: u64 = (1 << ROW_BITS) - 1;

pub(super) struct Tree<'a> {
    pub positions: &'a [Vector],
    /// A node's first child follows it.
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    bounds: Bounds,
    sites: Range<u32>,
    /// How far on the second child lies; 0 for a leaf.
    to_second: u32,
}

/// Sites that are best close together.
pub(super) struct Batch {
    sites: [u64; LANES],
    coordinates: [Lanes; 3],
}

/// The candidates of each lane, nearest first.
pub(super) struct Found<const K: usize>([Lanes; K]);

/// Restricts a search to some offsets from each lane's site.
pub(super) trait OffsetFilter {
    fn accepts_offset(&self, lane: usize, offset: [f64; 3]) -> bool;

    /// Returns false only if no offset is accepted in the box with this `center` and `half_size`,
    /// which is at `squared_gap` from the site.
    fn intersects_box(
        &self,
        lane: usize,
        center: [f64; 3],
        half_size: [f64; 3],
        squared_gap: f64,
    ) -> bool;
}

/// Accepts every offset.
pub(super) struct Unfiltered;

impl OffsetFilter for Unfiltered {
    #[inline(always)]
    fn accepts_offset(&self, _: usize, _: [f64; 3]) -> bool {
        true
    }

    #[inline(always)]
    fn intersects_box(&self, _: usize, _: [f64; 3], _: [f64; 3], _: f64) -> bool {
        true
    }
}

impl Batch {
    #[inline(always)]
    pub fn new(tree: &Tree, sites: [u64; LANES]) -> Self {
        let coordinates =
            from_fn(|axis| from_fn(|lane| tree.positions[sites[lane] as usize][axis]));
        Self { sites, coordinates }
    }

    /// Negative if some lane has the box within its limit, and the lower the nearer the box is.
    ///
    /// The bits of a positive float are about its logarithm, so their difference compares the ratio
    /// of distance to limit across lanes without a division.
    #[inline(always)]
    fn gap(&self, bounds: &Bounds, limits: &Lanes, filter: &impl OffsetFilter) -> i64 {
        let half_size: [f64; 3] = from_fn(|axis| (bounds.high[axis] - bounds.low[axis]) / 2.0);
        let mut least = i64::MAX;
        for (lane, &limit) in limits.iter().enumerate() {
            let gap = squared_gap(from_fn(|axis| self.coordinates[axis][lane]), bounds);
            let center =
                from_fn(|axis| bounds.low[axis] + half_size[axis] - self.coordinates[axis][lane]);
            let intersects = filter.intersects_box(lane, center, half_size, gap);
            let gap = select_unpredictable(intersects, gap, f64::INFINITY);
            least = least.min(gap.to_bits() as i64 - (limit.to_bits() & !SITE_MASK) as i64);
        }
        least
    }
}

impl<const K: usize> Found<K> {
    /// [`NONE`] where there were too few within reach.
    #[inline(always)]
    pub fn sites(&self, rank: usize) -> [u32; LANES] {
        let mut sites = [0; LANES];
        for (site, candidate) in sites.iter_mut().zip(&self.0[rank]) {
            let bits = unpack(*candidate).0;
            *site = if bits == SITE_MASK as u32 { NONE } else { bits };
        }
        sites
    }

    /// The squared reach where there were too few within it.
    #[inline(always)]
    pub fn squared_distances(&self, rank: usize) -> Lanes {
        from_fn(|lane| unpack(self.0[rank][lane]).1)
    }

    /// Lets the lanes of one group keep the nearest of these candidates.
    #[inline(always)]
    fn offer(&mut self, group: usize, candidates: &[Group]) {
        // A copy stays in registers.
        let mut ranks: [Group; K] = from_fn(|rank| self.0[rank].as_chunks().0[group]);
        for &(mut candidates) in candidates {
            for kept in &mut ranks {
                let nearer = from_fn(|lane| lesser(kept[lane], candidates[lane]));
                candidates = from_fn(|lane| greater(kept[lane], candidates[lane]));
                *kept = nearer;
            }
        }
        for (lanes, kept) in self.0.iter_mut().zip(ranks) {
            lanes.as_chunks_mut().0[group] = kept;
        }
    }
}

impl<'a> Tree<'a> {
    pub fn new(positions: &'a [Vector], depths: &[Depth]) -> Self {
        let jobs = curve::cells(depths, 0..depths.len() as u32, JOB).into_par_iter();
        let leaves: Vec<_> = jobs
            .flat_map_iter(|job| curve::cells(depths, job, LEAF_SITES))
            .collect();
        let depths: Vec<Depth> = leaves
            .iter()
            .map(|leaf| depths[leaf.start as usize])
            .collect();
        let count = (2 * leaves.len()).saturating_sub(1);
        let mut nodes: Vec<_> = rayon::iter::repeat_n(Node::default(), count)
            .with_min_len(JOB)
            .collect();
        if count > 0 {
            build(&mut nodes, &leaves, &depths, positions);
        }
        Self { positions, nodes }
    }

    /// Consecutive sites. Lanes past the last site repeat it.
    #[inline(always)]
    pub fn sites_from(&self, first: u32) -> [u64; LANES] {
        from_fn(|lane| (first as usize + lane).min(self.positions.len() - 1) as u64)
    }

    /// For each lane, the `K` nearest other sites within its squared `reach` that `filter`
    /// accepts. `open` is scratch space.
    #[inline(always)]
    pub fn nearest<const K: usize>(
        &self,
        batch: &Batch,
        reach: Lanes,
        filter: &impl OffsetFilter,
        open: &mut Vec<u32>,
    ) -> Found<K> {
        let mut found = Found([from_fn(|lane| candidate(reach[lane], SITE_MASK)); K]);
        self.open_towards(batch.sites[LANES / 2] as u32, open);
        let mut leaves = 0;
        let mut shortlist = [[0.0; GROUP]; LEAF_SITES];
        while leaves < MAX_LEAF_COUNT
            && let Some(node) = self.next_leaf(batch, &found.0[K - 1], filter, open)
        {
            leaves += 1;
            let leaf = &node.sites;
            let positions = &self.positions[leaf.start as usize..leaf.end as usize];
            for group in 0..GROUPS {
                let lanes = |values: &Lanes| -> Group { values.as_chunks().0[group] };
                let (limits, own) = (
                    lanes(&found.0[K - 1]),
                    batch.sites.as_chunks::<GROUP>().0[group],
                );
                let [x, y, z] = &batch.coordinates;
                let at = [lanes(x), lanes(y), lanes(z)];
                let gaps =
                    from_fn(|lane| squared_gap(from_fn(|axis| at[axis][lane]), &node.bounds));
                if !any_below(gaps, limits) {
                    continue;
                }
                let slots = &mut shortlist[..positions.len()];
                for ((slot, position), site) in
                    slots.iter_mut().zip(positions).zip(u64::from(leaf.start)..)
                {
                    let position: [f64; 3] = (*position).into();
                    for lane in 0..GROUP {
                        let offset = from_fn(|axis| position[axis] - at[axis][lane]);
                        let admitted = (site != own[lane])
                            & filter.accepts_offset(group * GROUP + lane, offset);
                        let candidate = candidate(squared_norm(offset), site);
                        slot[lane] = select_unpredictable(admitted, candidate, f64::INFINITY);
                    }
                }
                // Every candidate is copied, and one that no lane wants is overwritten. As part of
                // the loop above, this would keep the compiler from vectorising it.
                let mut count = 0;
                for index in 0..slots.len() {
                    let candidates = slots[index];
                    slots[count] = candidates;
                    count += usize::from(any_below(candidates, limits));
                }
                found.offer(group, &shortlist[..count]);
            }
        }
        found
    }

    /// Stacks the branches beside the path to a site's leaf, and on top that leaf.
    #[inline(always)]
    fn open_towards(&self, site: u32, open: &mut Vec<u32>) {
        open.clear();
        let mut at = 0;
        while let to_second @ 1.. = self.nodes[at as usize].to_second {
            let (first, second) = (at + 1, at + to_second);
            let in_first = site < self.nodes[first as usize].sites.end;
            open.push(if in_first { second } else { first });
            at = if in_first { first } else { second };
        }
        open.push(at);
    }

    /// Goes depth first, nearer child first, to a leaf that some lane has within its limit.
    #[inline(always)]
    fn next_leaf(
        &self,
        batch: &Batch,
        limits: &Lanes,
        filter: &impl OffsetFilter,
        open: &mut Vec<u32>,
    ) -> Option<&Node> {
        loop {
            let mut at = open.pop()?;
            let mut gap = batch.gap(&self.nodes[at as usize].bounds, limits, filter);
            while gap < 0 {
                let node = &self.nodes[at as usize];
                if node.to_second == 0 {
                    return Some(node);
                }
                let (first, second) = (at + 1, at + node.to_second);
                let first = (
                    first,
                    batch.gap(&self.nodes[first as usize].bounds, limits, filter),
                );
                let second = (
                    second,
                    batch.gap(&self.nodes[second as usize].bounds, limits, filter),
                );
                let (near, far) = if first.1 <= second.1 {
                    (first, second)
                } else {
                    (second, first)
                };
                if far.1 < 0 {
                    open.push(far.0);
                }
                (at, gap) = near;
            }
        }
    }
}

/// Fills `nodes` with the tree over `leaves`, whose depths are given.
fn build(nodes: &mut [Node], leaves: &[Range<u32>], depths: &[Depth], positions: &[Vector]) {
    let sites = leaves[0].start..leaves[leaves.len() - 1].end;
    if leaves.len() == 1 {
        let points = positions[sites.start as usize..sites.end as usize].iter();
        let bounds = Bounds::around(points.map(|&position| position.into()));
        nodes[0] = Node {
            bounds,
            sites,
            to_second: 0,
        };
        return;
    }
    let middle = curve::division(depths);
    let (first, second) = nodes[1..].split_at_mut(2 * middle - 1);
    let mut build_first = || build(first, &leaves[..middle], &depths[..middle], positions);
    let mut build_second = || build(second, &leaves[middle..], &depths[middle..], positions);
    if sites.len() > JOB {
        rayon::join(build_first, build_second);
    } else {
        build_first();
        build_second();
    }
    let bounds = first[0].bounds.union(second[0].bounds);
    nodes[0] = Node {
        bounds,
        sites,
        to_second: 2 * middle as u32,
    };
}

#[inline(always)]
fn squared_gap(point: [f64; 3], bounds: &Bounds) -> f64 {
    let nearest = |axis: usize| lesser(greater(point[axis], bounds.low[axis]), bounds.high[axis]);
    squared_norm(from_fn(|axis| point[axis] - nearest(axis)))
}

/// Reads the signs of the differences, which the compiler does not find by itself.
#[inline(always)]
fn any_below(values: Group, limits: Group) -> bool {
    let differences: Group = from_fn(|lane| values[lane] - limits[lane]);
    f64x4::from(differences).to_bitmask() != 0
}

#[inline(always)]
fn candidate(squared_distance: f64, site: u64) -> f64 {
    f64::from_bits(squared_distance.to_bits() & !SITE_MASK | site)
}

/// The site and the squared distance of a [`candidate`].
#[inline(always)]
fn unpack(candidate: f64) -> (u32, f64) {
    let bits = candidate.to_bits();
    ((bits & SITE_MASK) as u32, f64::from_bits(bits & !SITE_MASK))
}

#[inline(always)]
pub(super) fn squared_norm([x, y, z]: [f64; 3]) -> f64 {
    x * x + y * y + z * z
}
