//! Many short lists in one array.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::parallel::split_mut;

/// Lists stored end to end, with a table of offsets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lists<T = u32> {
    pub(crate) offsets: Vec<u32>,
    pub(crate) items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            offsets: vec![0],
            items: Vec::new(),
        }
    }
}

impl Lists {
    /// The places of each label below `len`, in rising order. Quicker than [`Self::group`] where
    /// labels come in long runs.
    pub fn of_labels(len: usize, labels: &[u32]) -> Self {
        let mut end = 0;
        let runs = labels.chunk_by(|a, b| a == b).map(|run| {
            end += run.len() as u32;
            (run[0], [end - run.len() as u32, end])
        });
        let runs: Vec<_> = runs.filter(|&(label, _)| (label as usize) < len).collect();
        let runs = Lists::group(len, runs.iter().copied());
        let (mut offsets, mut items) = (vec![0], Vec::with_capacity(labels.len()));
        for label in 0..len as u32 {
            runs.get(label)
                .iter()
                .for_each(|&[start, end]| items.extend(start..end));
            offsets.push(items.len() as u32);
        }
        Self { offsets, items }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Collects `(list, item)` pairs into `len` lists, keeping their order.
    pub fn group(len: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut offsets = vec![0u32; len + 2];
        let counts = &mut offsets[2..];
        pairs
            .clone()
            .for_each(|(list, _)| counts[list as usize] += 1);
        let mut total = 0;
        for count in counts {
            total += *count;
            *count = total;
        }
        let mut items = vec![T::default(); total as usize];
        let (next, slots) = (&mut offsets[1..], &mut items[..]);
        pairs.for_each(|(list, item)| {
            let at = next[list as usize];
            next[list as usize] = at + 1;
            slots[at as usize] = item;
        });
        offsets.pop();
        Self { offsets, items }
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[T] {
        let list = list as usize;
        &self.items[self.offsets[list] as usize..self.offsets[list + 1] as usize]
    }

    pub(crate) fn with_capacity(lists: usize, items: usize) -> Self {
        let mut offsets = Vec::with_capacity(lists + 1);
        offsets.push(0);
        Self {
            offsets,
            items: Vec::with_capacity(items),
        }
    }

    /// Makes a list of the items added since the last one.
    #[inline]
    pub(crate) fn close_list(&mut self) {
        self.offsets.push(self.items.len() as u32);
    }

    /// A short list is copied at a fixed size and then cut, which spares a branch on its length.
    #[inline(always)]
    pub(crate) fn append_to(&self, list: u32, out: &mut Vec<T>) {
        let (items, start) = (self.get(list), self.offsets[list as usize] as usize);
        let end = out.len() + items.len();
        match self.items[start..].first_chunk::<8>() {
            Some(window) if items.len() <= window.len() => out.extend_from_slice(window),
            _ => out.extend_from_slice(items),
        }
        out.truncate(end);
    }

    pub(crate) fn for_each_mut(&mut self, mut visit: impl FnMut(&mut [T])) {
        for ends in self.offsets.windows(2) {
            visit(&mut self.items[ends[0] as usize..ends[1] as usize]);
        }
    }
}

impl Lists {
    pub(crate) fn concat(parts: Vec<Self>) -> Self {
        let mut total = 0;
        let start = |part: &Self| {
            total += part.items.len() as u32;
            total - part.items.len() as u32
        };
        let starts: Vec<u32> = parts.iter().map(start).collect();
        let mut offsets = vec![0; 1 + parts.iter().map(Self::len).sum::<usize>()];
        let mut items = vec![0; total as usize];
        let ends = split_mut(&mut offsets[1..], parts.iter().map(Self::len));
        let slots = split_mut(&mut items, parts.iter().map(|part| part.items.len()));
        (parts, starts, ends, slots)
            .into_par_iter()
            .for_each(|(part, start, ends, slots)| {
                slots.copy_from_slice(&part.items);
                ends.iter_mut()
                    .zip(&part.offsets[1..])
                    .for_each(|(end, own)| *end = start + own);
            });
        Self { offsets, items }
    }
}
