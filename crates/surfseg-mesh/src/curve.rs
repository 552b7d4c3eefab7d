//! Orders points along a Morton curve, and welds those that coincide.
//!
//! Points that share a cell of the lattice are sorted again on a lattice over their own bounds. So
//! a far outlier costs one more pass and no resolution, and what never comes apart is one point.

use std::hint::black_box;
use std::ops::Range;

use rayon::prelude::*;

use crate::Lists;
use crate::bounds::Bounds;
use crate::parallel::{Dealt, JOB, Scatter, split_mut};

/// An entry is a Morton key above a row.
pub(crate) const ROW_BITS: u32 = 28;
const KEY_BITS: u32 = u64::BITS - ROW_BITS;

/// The points span this many lattice cells. The share is irrational, so that no mid-plane or sample
/// grid lies on the cells' walls, where noise and rounding would pick the side.
const SPAN: f64 = (1 << (KEY_BITS / 3)) as f64 * std::f64::consts::E / 3.0;

/// Coordinates from this size on are missing: scanners write the largest `f32` for "no return".
/// Points closer than its inverse are one. Between the two, no product of lengths leaves `f64`.
const HUGE: f64 = 1e38;

/// How many halvings of space it takes to part a point from the one before it.
pub(crate) type Depth = i16;
const WELDED: Depth = Depth::MAX;

pub(crate) struct Order {
    pub row_of_site: Vec<u32>,
    pub site_of_row: Vec<u32>,
    /// One per site. They describe the binary tree of cells.
    pub depths: Vec<Depth>,
    /// Rows that share the site of an earlier row.
    pub repeated: usize,
}

#[inline]
pub(crate) fn is_valid(point: &[f64; 3]) -> bool {
    point.iter().all(|x| x.abs() < HUGE)
}

/// Makes a site of each distinct valid point among the `wanted` rows.
pub(crate) fn order(points: &[[f64; 3]], wanted: impl Fn(usize) -> bool + Sync) -> Order {
    let entry = |(row, point)| {
        if is_valid(point) && wanted(row) {
            row as u64
        } else {
            u64::MAX
        }
    };
    let mut entries: Vec<u64> = points
        .par_iter()
        .with_min_len(JOB)
        .enumerate()
        .map(entry)
        .collect();
    entries.retain(|&entry| entry != u64::MAX);
    let mut depths = vec![0; entries.len()];
    if !entries.is_empty() {
        sort_cell(points, &mut entries, &mut depths, 0);
    }
    weld(points.len(), &entries, &depths)
}

/// Where a cell of two or more sites, given by their depths, divides.
pub(crate) fn division(depths: &[Depth]) -> usize {
    // Whole chunks are searched with vector instructions.
    const CHUNK: usize = 64;
    let inner = &depths[1..];
    let least = inner.iter().fold(WELDED, |least, &depth| least.min(depth));
    let skipped = CHUNK
        * inner
            .chunks(CHUNK)
            .take_while(|chunk| !chunk.contains(&least))
            .count();
    1 + skipped
        + inner[skipped..]
            .iter()
            .take_while(|&&depth| depth != least)
            .count()
}

/// The largest cells that hold at most `most_sites`, in order.
pub(crate) fn cells(depths: &[Depth], sites: Range<u32>, most_sites: usize) -> Vec<Range<u32>> {
    let (mut cells, mut open) = (Vec::new(), vec![sites]);
    while let Some(cell) = open.pop() {
        if cell.len() > most_sites.max(1) {
            let middle =
                cell.start + division(&depths[cell.start as usize..cell.end as usize]) as u32;
            open.extend([middle..cell.end, cell.start..middle]);
        } else if !cell.is_empty() {
            cells.push(cell);
        }
    }
    cells
}

#[inline]
fn row(entry: u64) -> u32 {
    (entry & ((1 << ROW_BITS) - 1)) as u32
}

/// Sorts entries whose rows rise, and sets their depths but the first.
fn sort_cell(points: &[[f64; 3]], entries: &mut [u64], depths: &mut [Depth], depth: Depth) {
    let point = |entry: &u64| points[row(*entry) as usize];
    let around = |entries: &[u64]| Bounds::around(entries.iter().map(point));
    let small = entries.len() <= JOB;
    let bounds = if small {
        around(entries)
    } else {
        entries
            .par_chunks(JOB)
            .map(around)
            .reduce(|| Bounds::EMPTY, Bounds::union)
    };
    if bounds.longest_side() < 1.0 / HUGE {
        depths[1..].fill(WELDED);
        return;
    }
    let scale = SPAN / bounds.longest_side();
    let keyed = |entry: &u64| {
        let point = point(entry);
        let bits = |axis: usize| spread(((point[axis] - bounds.low[axis]) * scale) as u16) << axis;
        (bits(0) | bits(1) | bits(2)) << ROW_BITS | u64::from(row(*entry))
    };
    if small {
        entries.iter_mut().for_each(|entry| *entry = keyed(entry));
        entries.sort_unstable();
    } else {
        sort_large(entries, keyed);
    }
    part_runs(points, entries, depths, depth);
}

/// Moves each of twelve bits to three times its place.
#[inline]
fn spread(bits: u16) -> u64 {
    const SIX_BITS: [u16; 64] = {
        let (mut table, mut bits) = ([0; 64], 1);
        while bits < 64 {
            table[bits] = table[bits / 2] << 3 | (bits & 1) as u16;
            bits += 1;
        }
        table
    };
    let six = |bits: u16| u64::from(SIX_BITS[usize::from(bits) % 64]);
    six(bits) | six(bits >> 6) << 18
}

/// A key has three digits.
const DIGIT_BITS: u32 = KEY_BITS / 3;
const DIGITS: usize = 1 << DIGIT_BITS;

/// Entries with the same digit keep their order.
fn by_digit(entries: impl Iterator<Item = u64> + Clone, shift: u32) -> Vec<u64> {
    let digit = |entry: u64| (entry >> shift) as u32 % DIGITS as u32;
    Lists::group(DIGITS, entries.map(|entry| (digit(entry), entry))).items
}

/// Radix sort: by the first digit, then each bucket on its own.
fn sort_large(entries: &mut [u64], keyed: impl Fn(&u64) -> u64 + Sync) {
    let dealt = Dealt::new(
        entries.len(),
        DIGITS,
        |part, keys| keys.extend(entries[part].iter().map(&keyed)),
        |key| (key >> (u64::BITS - DIGIT_BITS)) as u32,
    );
    let sizes: Vec<_> = (0..DIGITS)
        .into_par_iter()
        .map(|bucket| dealt.size(bucket))
        .collect();
    let buckets = split_mut(entries, sizes.into_iter())
        .into_par_iter()
        .enumerate();
    // The surface crowds into a few buckets, so long jobs would leave threads idle.
    buckets
        .with_max_len(16)
        .filter(|(_, slots)| !slots.is_empty())
        .for_each(|(bucket, slots)| {
            let items = dealt.items(bucket);
            // A round of radix sort has a fixed cost for each of its digits.
            if slots.len() < DIGITS / 4 {
                items.enumerate().for_each(|(at, entry)| slots[at] = entry);
                slots.sort_unstable();
            } else {
                let by_last = by_digit(items, ROW_BITS);
                slots.copy_from_slice(&by_digit(by_last.iter().copied(), ROW_BITS + DIGIT_BITS));
            }
        });
}

/// Sets the depths between runs of equal keys, and sorts within each run.
fn part_runs(points: &[[f64; 3]], entries: &mut [u64], depths: &mut [Depth], depth: Depth) {
    let key = |entry: u64| entry >> ROW_BITS;
    let between = |a: u64, b: u64| depth + (a ^ b).leading_zeros() as Depth;
    if entries.len() > JOB {
        let middle = key(entries[entries.len() / 2]);
        let cut = match entries.partition_point(|&entry| key(entry) < middle) {
            0 => entries.partition_point(|&entry| key(entry) <= middle),
            cut => cut,
        };
        if cut < entries.len() {
            depths[cut] = between(entries[cut - 1], entries[cut]);
            let (entries, depths) = (entries.split_at_mut(cut), depths.split_at_mut(cut));
            rayon::join(
                || part_runs(points, entries.0, depths.0, depth),
                || part_runs(points, entries.1, depths.1, depth),
            );
            return;
        }
    }
    // Shuffled rows lie all over memory. Asked for together, their points arrive together.
    for pair in entries
        .windows(2)
        .filter(|pair| key(pair[0]) == key(pair[1]))
    {
        black_box([pair[0], pair[1]].map(|entry| points[row(entry) as usize][1]));
    }
    let mut start = 0;
    for end in 1..=entries.len() {
        match entries.get(end) {
            Some(&next) if key(next) == key(entries[start]) => continue,
            Some(&next) => depths[end] = between(entries[start], next),
            None => {}
        }
        if end - start > 1 {
            let deeper = depth + KEY_BITS as Depth;
            sort_cell(
                points,
                &mut entries[start..end],
                &mut depths[start..end],
                deeper,
            );
        }
        start = end;
    }
}

fn weld(rows: usize, entries: &[u64], entry_depths: &[Depth]) -> Order {
    let distinct = |depths: &[Depth]| depths.iter().filter(|&&depth| depth != WELDED).count();
    let counts: Vec<usize> = entry_depths.par_chunks(JOB).map(distinct).collect();
    let mut len = 0;
    let firsts: Vec<usize> = counts
        .iter()
        .map(|count| {
            len += count;
            len - count
        })
        .collect();
    let (mut row_of_site, mut depths, site_of_row) =
        (vec![0; len], vec![0; len], Scatter::new(rows));
    (
        entries.par_chunks(JOB),
        entry_depths.par_chunks(JOB),
        firsts,
        split_mut(&mut row_of_site, counts.iter().copied()),
        split_mut(&mut depths, counts.iter().copied()),
    )
        .into_par_iter()
        .for_each(|(entries, entry_depths, first, row_of_site, depths)| {
            let mut made = 0;
            for (&entry, &depth) in entries.iter().zip(entry_depths) {
                if depth != WELDED {
                    (row_of_site[made], depths[made]) = (row(entry), depth);
                    made += 1;
                }
                site_of_row.set(row(entry), (first + made - 1) as u32);
            }
        });
    Order {
        row_of_site,
        site_of_row: site_of_row.finish(),
        depths,
        repeated: entries.len() - len,
    }
}
