//! The one propagator: a resumable front that records what it changes.

use surfseg_mesh::{Adjacency, NONE};

use crate::{Partition, queue::Queue};

/// A label and a distance per site, and the sites from which they are still to spread.
///
/// Every operation costs only the sites that it touches, so one front serves any number of
/// small marches: [`seed`](Self::seed), [`propagate`](Self::propagate), read the
/// [`changes`](Self::changes), then [`commit`](Self::commit) or [`undo`](Self::undo) them.
#[derive(Clone, Debug)]
pub struct Front {
    labels: Vec<u32>,
    distances: Vec<f32>,
    /// At least `opened` where the site is in `changes`; equal to `march` where it is settled.
    stamps: Vec<u32>,
    opened: u32,
    march: u32,
    changes: Vec<Change>,
    queue: Queue,
}

/// A site that was touched, with what it held before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub site: u32,
    pub old_label: u32,
    pub old_distance: f32,
}

impl Front {
    /// A front over `len` sites, all unlabelled ([`NONE`]) and infinitely far away.
    pub fn new(len: usize) -> Self {
        Self::holding(vec![NONE; len], vec![f32::INFINITY; len])
    }

    /// Continues from a finished march.
    pub fn from_partition(partition: &Partition) -> Self {
        Self::holding(partition.labels.to_vec(), partition.distances.to_vec())
    }

    /// Speeds up marches over many thousands of sites whose steps add about `length` to the
    /// distance. Results do not depend on it.
    pub fn with_typical_step(mut self, length: f32) -> Self {
        self.queue = Queue::with_buckets(length);
        self
    }

    fn holding(labels: Vec<u32>, distances: Vec<f32>) -> Self {
        Self {
            stamps: vec![0; labels.len()],
            labels,
            distances,
            opened: 1,
            march: 2,
            changes: Vec::new(),
            queue: Queue::default(),
        }
    }

    /// Ends the march. `seeds[label]` is the site from which that label grew.
    pub fn into_partition(self, seeds: Vec<u32>) -> Partition {
        Partition {
            seeds,
            labels: self.labels.into(),
            distances: self.distances.into(),
        }
    }

    #[inline]
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    #[inline]
    pub fn distances(&self) -> &[f32] {
        &self.distances
    }

    /// Each site touched since the last commit or undo, once, in the order first touched.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Gives `site` this label and distance, whatever it held, and puts it on the front.
    #[inline]
    pub fn seed(&mut self, site: u32, label: u32, distance: f32) {
        self.set(site, label, distance);
        self.queue.push(site, distance);
    }

    /// Seeds `site` if that brings it closer than it is. NaN never does.
    #[inline]
    pub fn offer(&mut self, site: u32, label: u32, distance: f32) {
        if distance < self.distances[site as usize] {
            self.seed(site, label, distance);
        }
    }

    /// Puts `site` back on the front with the label and distance that it holds.
    pub fn resume(&mut self, site: u32) {
        self.seed(
            site,
            self.labels[site as usize],
            self.distances[site as usize],
        );
    }

    /// Makes `site` unlabelled and infinitely far away.
    pub fn clear(&mut self, site: u32) {
        self.set(site, NONE, f32::INFINITY);
    }

    /// Marches along edges until the front is empty.
    ///
    /// `step(label, from, to, distance_at_from)` is the distance at which `label` would reach
    /// `to`, or `None` to bar the step. The nearest site of the front is settled first, the lower
    /// index among equals, and stays as it is for the rest of this call. So a step need not add
    /// to the distance: any priority will do.
    #[inline]
    pub fn propagate(
        &mut self,
        adjacency: &Adjacency,
        mut step: impl FnMut(u32, u32, u32, f32) -> Option<f32>,
    ) {
        self.advance(|front, from| {
            let (label, distance) = (front.labels[from as usize], front.distances[from as usize]);
            for &to in adjacency.neighbours(from) {
                if !front.is_settled(to)
                    && let Some(reached) = step(label, from, to, distance)
                {
                    front.offer(to, label, reached);
                }
            }
        });
    }

    /// Settles the sites of the front in order. `spread` makes each one's offers to unsettled sites.
    #[inline]
    pub(crate) fn advance(&mut self, mut spread: impl FnMut(&mut Self, u32)) {
        while let Some((site, queued)) = self.queue.pop() {
            if queued == self.distances[site as usize] && !self.is_settled(site) {
                self.stamps[site as usize] = self.march;
                spread(self, site);
            }
        }
        self.march += 1;
    }

    #[inline]
    pub(crate) fn is_settled(&self, site: u32) -> bool {
        self.stamps[site as usize] == self.march
    }

    /// Keeps the changes and forgets them, along with any seeds not yet propagated.
    pub fn commit(&mut self) {
        self.changes.clear();
        self.queue.clear();
        if self.march > u32::MAX / 2 {
            self.stamps.fill(0);
            self.march = 0;
        }
        self.opened = self.march + 1;
        self.march += 2;
    }

    /// Returns to the last commit: on a front never committed, to no labels at all.
    pub fn undo(&mut self) {
        for change in &self.changes {
            self.labels[change.site as usize] = change.old_label;
            self.distances[change.site as usize] = change.old_distance;
        }
        self.commit();
    }

    #[inline]
    fn set(&mut self, site: u32, label: u32, distance: f32) {
        let index = site as usize;
        if self.stamps[index] < self.opened {
            self.stamps[index] = self.opened;
            let (old_label, old_distance) = (self.labels[index], self.distances[index]);
            self.changes.push(Change {
                site,
                old_label,
                old_distance,
            });
        }
        self.labels[index] = label;
        self.distances[index] = distance;
    }
}
