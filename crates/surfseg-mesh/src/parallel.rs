//! Grouping and scattering on all cores, with the same result at any thread count.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use crate::{Lists, NONE};

/// Items in one job: enough to hide the cost of sharing it out, few enough to stay in cache.
pub(crate) const JOB: usize = 1 << 14;

/// Bounds the table of parts by buckets, which would otherwise grow with the square of the input.
const MOST_PARTS: usize = 1024;

/// Cuts the keys `0..len` into buckets of equal width.
#[derive(Clone, Copy)]
pub(crate) struct Buckets {
    len: usize,
    shift: u32,
}

impl Buckets {
    /// Wide enough that few triangles or links span two.
    pub fn of_sites(len: usize) -> Self {
        Self {
            len,
            shift: len
                .div_ceil(MOST_PARTS)
                .max(JOB / 4)
                .next_power_of_two()
                .ilog2(),
        }
    }

    pub fn count(self) -> usize {
        self.len.div_ceil(self.width())
    }

    pub fn width(self) -> usize {
        1 << self.shift
    }

    #[inline]
    pub fn of(self, key: u32) -> u32 {
        key >> self.shift
    }

    pub fn keys(self, bucket: usize) -> Range<u32> {
        (bucket << self.shift) as u32..self.len.min((bucket + 1) << self.shift) as u32
    }
}

/// Items dealt into buckets, so that each bucket can be worked on alone and in cache.
pub(crate) struct Dealt<T>(Vec<Lists<T>>);

impl<T: Copy + Default + Send + Sync> Dealt<T> {
    /// Calls `produce` on parts of `0..inputs`, and deals the items that it pushes.
    pub fn new(
        inputs: usize,
        buckets: usize,
        produce: impl Fn(Range<usize>, &mut Vec<T>) + Sync,
        bucket_of: impl Fn(&T) -> u32 + Sync,
    ) -> Self {
        let step = inputs.div_ceil(MOST_PARTS).max(JOB);
        let deal = |items: &mut Vec<T>, part: usize| {
            items.clear();
            produce(part * step..inputs.min((part + 1) * step), items);
            Lists::group(buckets, items.iter().map(|item| (bucket_of(item), *item)))
        };
        Self(
            (0..inputs.div_ceil(step))
                .into_par_iter()
                .map_init(Vec::new, deal)
                .collect(),
        )
    }

    pub fn size(&self, bucket: usize) -> usize {
        self.0
            .iter()
            .map(|part| part.get(bucket as u32).len())
            .sum()
    }

    /// In the order in which they were produced.
    pub fn items(&self, bucket: usize) -> impl Iterator<Item = T> + Clone {
        self.0
            .iter()
            .flat_map(move |part| part.get(bucket as u32))
            .copied()
    }
}

/// A table of indices that jobs fill in any order, each slot once. It starts as [`NONE`].
pub(crate) struct Scatter(Vec<AtomicU32>);

impl Scatter {
    pub fn new(len: usize) -> Self {
        Self(
            (0..len)
                .into_par_iter()
                .with_min_len(JOB)
                .map(|_| AtomicU32::new(NONE))
                .collect(),
        )
    }

    #[inline]
    pub fn set(&self, slot: u32, value: u32) {
        self.0[slot as usize].store(value, Ordering::Relaxed);
    }

    pub fn finish(self) -> Vec<u32> {
        self.0.into_iter().map(AtomicU32::into_inner).collect()
    }
}

/// Draws a slice into the cache. Memory streams several times as fast as it answers the scattered
/// reads that follow.
pub(crate) fn warm<T: Copy>(items: &[T]) {
    const CACHE_LINE: usize = 64;
    for item in items.iter().step_by(CACHE_LINE / size_of::<T>()) {
        std::hint::black_box(*item);
    }
}

/// Cuts a slice into consecutive pieces of the given lengths.
pub(crate) fn split_mut<T>(mut rest: &mut [T], lens: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lens.map_while(|len| rest.split_off_mut(..len)).collect()
}

/// `values[index]` for each index, and `fill` for [`NONE`].
pub(crate) fn gather<T: Copy + Send + Sync>(values: &[T], indices: &[u32], fill: T) -> Vec<T> {
    let value = |&index: &u32| {
        if index == NONE {
            fill
        } else {
            values[index as usize]
        }
    };
    indices.par_iter().with_min_len(JOB).map(value).collect()
}
