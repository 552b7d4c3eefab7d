//! Fast marching farthest-point sampling: algorithm 1 of Schindler and Förstner.

use serde::{Deserialize, Serialize};
use surfseg_features::normals::Normals;
use surfseg_mesh::{Adjacency, NONE, Sites};

use crate::{
    Change, Front, MarchError, Metric, Partition,
    farthest::Farthest,
    metric::{Steps, typical_step},
};

/// The sites of one place, for [`Seeds::FlatterNearby`]: a patch several times as wide as the
/// band that an edge spoils.
const NEARBY: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SampleParams {
    pub metric: Metric,
    pub seeds: Seeds,
    /// How many seeds to place. Each connected part gets at least one; `None` asks for no more.
    pub segments: Option<u32>,
}

/// Where a seed may lie. One on an edge is far from all its neighbours and wins nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Seeds {
    /// In the flatter half of each place.
    #[default]
    FlatterNearby,
    /// In the flatter half of the whole surface, as the paper words it. Strongly curved regions
    /// then get no seeds, although the paper wants its detail there.
    FlatterOverall,
    Anywhere,
}

/// Divides the sites among seeds, each placed as far as can be from those before it.
///
/// The first seed of a connected part is its flattest site, where the paper draws one at random.
/// Every cell is connected. There are fewer than asked if every allowed site has become a seed.
///
/// # Errors
/// Fails if the metric is invalid or needs colours that are missing, or if the normals are those
/// of another surface.
pub fn sample(
    sites: &Sites,
    normals: &Normals,
    params: &SampleParams,
) -> Result<Partition, MarchError> {
    let mut sampler = Sampler::new(sites, normals, params, Front::new(sites.len()), Vec::new())?;
    let parts = sites.adjacency().components(|_, _| true);
    let mut flattest = vec![NONE; parts.count];
    for (site, &part) in parts.labels.iter().enumerate() {
        let held = &mut flattest[part as usize];
        if *held == NONE || normals.curvature[site] < normals.curvature[*held as usize] {
            *held = site as u32;
        }
    }
    flattest.into_iter().for_each(|site| sampler.add(site));
    while sampler.seeds.len() < params.segments.unwrap_or(0) as usize
        && let Some(site) = sampler.farthest()
    {
        sampler.add(site);
    }
    Ok(sampler.into_partition())
}

/// A Voronoi diagram whose seeds come and go, each at the cost of the sites that change.
pub struct Sampler<'a> {
    adjacency: &'a Adjacency,
    steps: Steps<'a>,
    front: Front,
    /// By label; [`NONE`] once removed.
    seeds: Vec<u32>,
    farthest: Farthest,
}

impl<'a> Sampler<'a> {
    /// Continues from what [`sample`] returned for the same arguments.
    ///
    /// # Errors
    /// Fails as [`sample`] does, or if the partition is that of another surface.
    pub fn resume(
        sites: &'a Sites,
        normals: &'a Normals,
        params: &SampleParams,
        partition: &Partition,
    ) -> Result<Self, MarchError> {
        let Partition {
            seeds,
            labels,
            distances,
        } = partition;
        let fits = labels.len() == sites.len()
            && distances.len() == sites.len()
            && labels.iter().all(|&label| (label as usize) < seeds.len())
            && (0..)
                .zip(seeds)
                .all(|(label, &seed)| labels.get(seed as usize) == Some(&label));
        if !fits {
            return Err(MarchError::OtherSurface);
        }
        Self::new(
            sites,
            normals,
            params,
            Front::from_partition(partition),
            seeds.clone(),
        )
    }

    fn new(
        sites: &'a Sites,
        normals: &'a Normals,
        params: &SampleParams,
        front: Front,
        seeds: Vec<u32>,
    ) -> Result<Self, MarchError> {
        let steps = Steps::new(sites, normals, &params.metric)?;
        let curvature = normals.curvature.to_vec();
        let candidates = match params.seeds {
            Seeds::FlatterNearby => curvature.chunks(NEARBY).flat_map(flatter_half).collect(),
            Seeds::FlatterOverall => flatter_half(&curvature),
            Seeds::Anywhere => vec![true; sites.len()],
        };
        let front = front.with_typical_step(typical_step(sites, |from, to| steps.length(from, to)));
        Ok(Self {
            adjacency: sites.adjacency(),
            steps,
            front,
            seeds,
            farthest: Farthest::among(candidates),
        })
    }

    /// The label of each site. Labels count the seeds ever added, and are not used again.
    pub fn labels(&self) -> &[u32] {
        self.front.labels()
    }

    /// The sites that the last addition or removal changed.
    pub fn changes(&self) -> &[Change] {
        self.front.changes()
    }

    /// The allowed site that is farthest from every seed, unless all are seeds.
    pub fn farthest(&mut self) -> Option<u32> {
        self.farthest.find(self.front.distances())
    }

    /// Makes a seed of a site that is none.
    pub fn add(&mut self, seed: u32) {
        let (adjacency, steps, label) = (self.adjacency, self.steps, self.seeds.len() as u32);
        self.seeds.push(seed);
        self.front.commit();
        self.front.seed(seed, label, 0.0);
        self.front.advance(|front, from| {
            let distance = front.distances()[from as usize];
            for &to in adjacency.neighbours(from) {
                let held = front.distances()[to as usize];
                if held < distance || front.is_settled(to) {
                    continue;
                }
                // The new seed wins ties. Rounding could otherwise leave a site with its old seed
                // while the way there goes to the new one, and cells would come apart.
                let reached = distance + steps.length(from, to);
                if reached <= held {
                    front.seed(to, label, reached);
                }
            }
        });
        self.spoil_changes();
    }

    /// Hands the cell of a present label to its neighbours and returns its seed. A cell without
    /// neighbours stays, and gives `None`.
    pub fn remove(&mut self, label: u32) -> Option<u32> {
        let (adjacency, steps, seed) = (self.adjacency, self.steps, self.seeds[label as usize]);
        let front = &mut self.front;
        front.commit();
        front.clear(seed);
        let (mut open, mut border) = (vec![seed], Vec::new());
        while let Some(site) = open.pop() {
            for &next in adjacency.neighbours(site) {
                match front.labels()[next as usize] {
                    NONE => {}
                    other if other != label => border.push((next, site)),
                    _ => {
                        front.clear(next);
                        open.push(next);
                    }
                }
            }
        }
        if border.is_empty() {
            front.undo();
            return None;
        }
        for (from, to) in border {
            let (label, distance) = (
                front.labels()[from as usize],
                front.distances()[from as usize],
            );
            front.offer(to, label, distance + steps.length(from, to));
        }
        front.propagate(adjacency, |_, from, to, distance| {
            Some(distance + steps.length(from, to))
        });
        self.seeds[label as usize] = NONE;
        self.spoil_changes();
        Some(seed)
    }

    /// Numbers the remaining seeds from 0, in the order in which they were added.
    pub fn into_partition(self) -> Partition {
        let (mut seeds, mut numbers) = (Vec::new(), Vec::new());
        for seed in self.seeds {
            numbers.push(seeds.len() as u32);
            seeds.extend((seed != NONE).then_some(seed));
        }
        let mut partition = self.front.into_partition(seeds);
        partition
            .labels
            .mapv_inplace(|label| numbers[label as usize]);
        partition
    }

    fn spoil_changes(&mut self) {
        self.front
            .changes()
            .iter()
            .for_each(|change| self.farthest.spoil(change.site));
    }
}

fn flatter_half(curvature: &[f32]) -> Vec<bool> {
    let mut sorted = curvature.to_vec();
    if !sorted.is_empty() {
        sorted.select_nth_unstable_by(curvature.len() / 2, f32::total_cmp);
    }
    curvature
        .iter()
        .map(|&value| value <= sorted[curvature.len() / 2])
        .collect()
}
