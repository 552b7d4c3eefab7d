//! The order in which a front settles its sites.

use std::{cmp::Reverse, collections::BinaryHeap};

/// A front of a million-site surface holds a few thousand sites within one step. This many
/// buckets per step leave a few dozen in each, and the ring spans 16 steps.
const BUCKETS_PER_STEP: f32 = 64.0;
const RING: usize = 1024;

/// Gives sites back by distance, then by index.
///
/// If the length of a typical step is known, the sites of the next few steps wait unsorted in a
/// ring of buckets. That keeps the heap small and does not change the order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Queue {
    heap: BinaryHeap<Reverse<u64>>,
    ring: Vec<Vec<Reverse<u64>>>,
    buckets_per_unit: f32,
    /// The ring holds only later buckets than this one.
    current: usize,
    in_ring: usize,
}

impl Queue {
    pub fn with_buckets(typical_step: f32) -> Self {
        let buckets_per_unit = (BUCKETS_PER_STEP / typical_step).min(f32::MAX);
        Self {
            ring: vec![Vec::new(); RING],
            buckets_per_unit,
            ..Self::default()
        }
    }

    #[inline]
    pub fn push(&mut self, site: u32, distance: f32) {
        let entry = Reverse(key(site, distance));
        let bucket = self.bucket(distance);
        if bucket > self.current && bucket - self.current < self.ring.len() {
            self.ring[bucket % RING].push(entry);
            self.in_ring += 1;
        } else {
            self.heap.push(entry);
        }
    }

    /// The nearest site, and the distance that it was pushed with.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, f32)> {
        while self.in_ring > 0
            && self
                .heap
                .peek()
                .is_none_or(|top| self.bucket(unpack(top.0).1) > self.current)
        {
            self.current += 1;
            let bucket = &mut self.ring[self.current % RING];
            self.in_ring -= bucket.len();
            self.heap.extend(bucket.drain(..));
        }
        let (site, distance) = unpack(self.heap.pop()?.0);
        if self.in_ring == 0 {
            self.current = self.bucket(distance);
        }
        Some((site, distance))
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    #[inline]
    fn bucket(&self, distance: f32) -> usize {
        (distance * self.buckets_per_unit) as u32 as usize
    }
}

/// An integer that sorts by distance, as `f32::total_cmp` does, and then by site.
#[inline]
pub(crate) fn key(site: u32, distance: f32) -> u64 {
    let bits = distance.to_bits();
    let rank = bits ^ (((bits as i32) >> 31) as u32 | 1 << 31);
    u64::from(rank) << 32 | u64::from(site)
}

#[inline]
fn unpack(key: u64) -> (u32, f32) {
    let rank = (key >> 32) as u32;
    (
        key as u32,
        f32::from_bits(rank ^ (((!rank as i32) >> 31) as u32 | 1 << 31)),
    )
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn buckets_of_any_width_keep_the_order() {
        for step in [0.0, 1e-3, 1.0, 1e3] {
            let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
            let (mut queue, mut waiting) = (Queue::with_buckets(step), Vec::new());
            let mut reached = -2.0;
            for site in 0..3000 {
                let distance = reached + rng.random_range(-0.1..3.0_f32).powi(3);
                queue.push(site, distance);
                waiting.push((site, distance));
                waiting.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
                while rng.random_bool(0.49) {
                    let nearest = waiting.pop();
                    assert_eq!(queue.pop(), nearest);
                    reached = nearest.map_or(reached, |entry| entry.1);
                }
            }
        }
    }
}
