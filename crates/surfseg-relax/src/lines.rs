//! Parabolic lines: where a principal curvature passes through zero.

use std::collections::{BTreeMap, VecDeque};

use rayon::prelude::*;
use surfseg_features::hessian::Hessians;
use surfseg_mesh::{NONE, Sites, Vector};

use crate::evidence::quantities;
use crate::{Class, CurvatureLabels};

/// A trail through a cloud with fewer points than this is a spur of a longer one.
const LEAST_TRAIL: usize = 4;

/// The parabolic lines as polylines in the frame of the sites. A closed one repeats its first corner.
///
/// Cylinders, planes and creases have none, and nor has a speck that relaxation removed.
pub fn parabolic_lines(
    sites: &Sites,
    hessians: &Hessians,
    labels: &CurvatureLabels,
) -> Vec<Vec<Vector>> {
    let lines = |(principal, class): (usize, Class)| {
        let value = |site: usize| match &hessians.fits[site] {
            fit if fit.is_on_crease() => 0.0,
            fit => quantities(fit)[principal],
        };
        let field = Field {
            sites,
            values: (0..sites.len()).into_par_iter().map(value).collect(),
        };
        match &labels.triangle_labels {
            Some(labels) => field.contours(|triangle| labels[triangle as usize] == class as i32),
            None => field.trails(|site| labels.labels[site as usize] == class as i32),
        }
    };
    [(1, Class::Ridge), (0, Class::Valley)]
        .into_iter()
        .flat_map(lines)
        .collect()
}

/// One principal curvature at each site; zero or NaN where no line passes.
struct Field<'a> {
    sites: &'a Sites,
    values: Vec<f32>,
}

impl Field<'_> {
    /// The zero on a link that runs from a positive site to a negative one.
    fn zero(&self, from: u32, to: u32) -> Option<Vector> {
        let [high, low] = [from, to].map(|site| f64::from(self.values[site as usize]));
        let [from, to] = [from, to].map(|site| &self.sites.positions()[site as usize]);
        (high > 0.0 && low < 0.0).then(|| from.lerp(to, high / (high - low)))
    }

    /// Follows the zeros from triangle to triangle, and keeps the lines that have a labelled one.
    fn contours(&self, is_labelled: impl Fn(u32) -> bool) -> Vec<Vec<Vector>> {
        // The triangles wind alike, so each line leaves one by the link on which it enters the next.
        let piece = |(triangle, &[a, b, c]): (usize, &[u32; 3])| {
            let mut edges = [(a, b), (b, c), (c, a)].into_iter();
            let entry = edges
                .clone()
                .find(|&(from, to)| self.zero(from, to).is_some())?;
            let (to, from) = edges.find(|&(to, from)| self.zero(from, to).is_some())?;
            Some((entry, ((from, to), triangle as u32)))
        };
        let mut pieces: BTreeMap<_, _> = self
            .sites
            .triangles()
            .par_iter()
            .enumerate()
            .filter_map(piece)
            .collect();
        let mut exits: Vec<_> = pieces.values().map(|piece| piece.0).collect();
        exits.sort_unstable();
        let (closed, open): (Vec<_>, Vec<_>) = pieces
            .keys()
            .partition(|&entry| exits.binary_search(entry).is_ok());
        let follow = |mut link: (u32, u32)| {
            let (mut line, mut is_kept) = (Vec::from_iter(self.zero(link.0, link.1)), false);
            while let Some((exit, triangle)) = pieces.remove(&link) {
                link = exit;
                line.extend(self.zero(link.0, link.1));
                is_kept |= is_labelled(triangle);
            }
            is_kept.then_some(line)
        };
        open.into_iter().chain(closed).filter_map(follow).collect()
    }

    /// The mean of the zeros on a point's links.
    fn zero_beside(&self, site: u32) -> Option<Vector> {
        let others = self.sites.adjacency().neighbours(site).iter();
        let zeros = others.filter_map(|&other| self.zero(site, other).or(self.zero(other, site)));
        let (sum, count) = zeros.fold((Vector::zeros(), 0.0), |(sum, count), zero| {
            (sum + zero, count + 1.0)
        });
        (count > 0.0).then(|| sum / count)
    }

    /// Spans the labelled points of a cloud with trees, and takes their longest branches first.
    fn trails(&self, is_labelled: impl Fn(u32) -> bool + Sync) -> Vec<Vec<Vector>> {
        let adjacency = self.sites.adjacency();
        let zero = |site: u32| is_labelled(site).then(|| self.zero_beside(site)).flatten();
        let mut zeros: Vec<_> = (0..self.sites.len() as u32)
            .into_par_iter()
            .map(zero)
            .collect();
        let (mut parents, mut order) = (vec![NONE; zeros.len()], Vec::new());
        for root in 0..zeros.len() as u32 {
            let mut open = VecDeque::from_iter(zeros[root as usize].map(|_| (root, root)));
            while let Some((site, parent)) = open.pop_front() {
                if zeros[site as usize].is_some() && parents[site as usize] == NONE {
                    parents[site as usize] = parent;
                    order.push(site);
                    open.extend(
                        adjacency
                            .neighbours(site)
                            .iter()
                            .map(|&other| (other, site)),
                    );
                }
            }
        }
        // A trail runs towards the root until it comes beside an earlier one, which it joins.
        let mut joints: Vec<Option<Vector>> = vec![None; zeros.len()];
        let trail = |&tip: &u32| {
            let (mut site, mut steps) = (tip, Vec::new());
            while let Some(zero) = zeros[site as usize].take() {
                steps.push((site, zero));
                site = parents[site as usize];
            }
            if steps.len() < LEAST_TRAIL {
                steps
                    .into_iter()
                    .for_each(|(site, zero)| zeros[site as usize] = Some(zero));
                return None;
            }
            let ends = [joints[tip as usize], joints[site as usize]];
            for &(site, zero) in &steps {
                adjacency.neighbours(site).iter().for_each(|&other| {
                    zeros[other as usize] = None;
                    joints[other as usize] = Some(zero);
                });
            }
            let corners = steps.into_iter().map(|step| step.1);
            Some(ends[0].into_iter().chain(corners).chain(ends[1]).collect())
        };
        order.iter().rev().filter_map(trail).collect()
    }
}
