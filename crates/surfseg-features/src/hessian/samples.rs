//! The normals that Hessians are fitted to, and the creases that a fit must not cross.

use nalgebra::Vector3;
use rayon::prelude::*;
use surfseg_mesh::{Adjacency, Sites, Vector};
use surfseg_shapes::Moments;

use super::{Setting, usual};
use crate::orientation::orient;

/// A crease scatters the normals around a site this many times more than is usual nearby.
const CREASE_CONTRAST: f32 = 3.0;
/// Half the least angle of a crease, in radians. A gentler fold is a narrow ridge.
const LEAST_CREASE_SCATTER: f32 = 0.13;
/// A spike scatters the normals at itself and its neighbours. A crease has more sites than that.
const LEAST_CREASE_SITES: usize = 16;
/// A vertex with an edge longer than this share of the mesh's diameter is coarse. If one of those is
/// sharp, they are the corners of a model's faces, and no samples of them.
const LONGEST_EDGE: f64 = 0.125;
/// With more than this share of coarse vertices, the others are corners too.
const MOST_COARSE: f64 = 0.05;
/// A vertex is sharp if a triangle turns this far from its normal. At a square edge it is 0.79.
const SHARP_RADIANS: f64 = 0.7;
/// Triangles this many times longer than a vertex's others span an unsampled wall. Their area swamps
/// its scatter, so there the shortest triangle tells whether it is on a crease.
const BRINK_REACH: f64 = 2.5;
/// The squared sum of two edges of an equilateral triangle of unit side. Slivers count as that large.
const USUAL_EXTENT: f64 = 3.0;
/// The run of sites over which the usual scatter is taken: wide enough to outvote its creases.
const RUN: usize = 4096;
/// Where a cloud's neighbourhoods are usually thicker than this for their width, many of their
/// planes would stand on edge, so they are widened.
const MOST_CLOUD_SCATTER: f32 = 0.3;
/// A single neighbourhood that is thicker than this is widened once more...
const EDGE_ON_SCATTER: f32 = 0.45;
/// ...if that thins it by this factor, as it does noise but not a crease.
const WIDER_GAIN: f32 = 0.8;
/// A widened neighbourhood that is thicker than this for its length fills a volume. No crease is.
const VOLUME_THICKNESS: f64 = 0.6;
/// Enough for noise of about twice the spacing.
const MOST_WIDENINGS: usize = 8;

/// The normal of the surface around one site.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// From the site to where the normal holds, which beside a border is well away from it.
    pub offset: Vector3<f32>,
    /// The normal times the area that it stands for.
    pub normal: Vector3<f32>,
    /// Zero if the site says nothing about the surface.
    pub area: f32,
    /// The root mean square angle by which the surface departs from the normal.
    scatter: f32,
    pub on_border: bool,
}

/// One sample per site, with lengths in units of about one spacing, so that `f32` holds their powers.
pub(super) struct Samples<'a> {
    pub positions: &'a [Vector],
    pub samples: Vec<Sample>,
    pub on_crease: Vec<bool>,
    /// The unit of length, in the input's units.
    pub unit: f64,
}

impl<'a> Samples<'a> {
    pub fn new(sites: &'a Sites, find_creases: bool) -> Self {
        let positions = sites.positions();
        let log_link = |site: usize| {
            let link =
                |&other: &u32| (positions[site] - positions[other as usize]).norm().log2() as f32;
            sites
                .adjacency()
                .neighbours(site as u32)
                .first()
                .map_or(f32::NAN, link)
        };
        let unit = usual(sites.len(), log_link).map_or(1.0, |log| f64::from(log).exp2());
        let samples = if sites.triangles().is_empty() {
            of_cloud(sites, unit)
        } else {
            of_mesh(sites, unit)
        };
        let on_crease = if find_creases {
            creases(sites.adjacency(), &samples)
        } else {
            vec![false; samples.len()]
        };
        Self {
            positions,
            samples,
            on_crease,
            unit,
        }
    }

    /// What each site is part of, as far as its sample shows; none if it has no sample.
    pub fn settings(&self) -> Vec<Option<Setting>> {
        let setting = |(sample, &on_crease): (&Sample, &bool)| {
            (sample.area > 0.0).then_some(if on_crease {
                Setting::Crease
            } else {
                Setting::Curved
            })
        };
        self.samples
            .par_iter()
            .zip(&self.on_crease)
            .map(setting)
            .collect()
    }
}

/// The sites whose normals scatter far more than is usual nearby, but for spikes of the noise.
fn creases(adjacency: &Adjacency, samples: &[Sample]) -> Vec<bool> {
    let mut scattered = vec![false; samples.len()];
    scattered
        .par_chunks_mut(RUN)
        .zip(samples.par_chunks(RUN))
        .for_each(|(flags, run)| {
            let usual = usual(run.len().div_ceil(8), |probe| run[8 * probe].scatter);
            let limit = (CREASE_CONTRAST * usual.unwrap_or(0.0)).max(LEAST_CREASE_SCATTER);
            flags
                .iter_mut()
                .zip(run)
                .for_each(|(flag, sample)| *flag = sample.scatter > limit);
        });
    let is_crease = |group: &mut Vec<u32>, site: u32| {
        group.clear();
        group.extend(scattered[site as usize].then_some(site));
        let mut done = 0;
        while done < group.len() && group.len() < LEAST_CREASE_SITES {
            for &other in adjacency
                .neighbours(group[done])
                .iter()
                .take(LEAST_CREASE_SITES)
            {
                if scattered[other as usize] && !group.contains(&other) {
                    group.push(other);
                }
            }
            done += 1;
        }
        group.len() >= LEAST_CREASE_SITES
    };
    (0..samples.len() as u32)
        .into_par_iter()
        .map_init(Vec::new, is_crease)
        .collect()
}

/// Area vectors are summed without normalising, so that the noise of the inner vertices of any
/// patch cancels exactly.
fn of_mesh(sites: &Sites, unit: f64) -> Vec<Sample> {
    let (positions, around) = (sites.positions(), sites.triangles_around());
    let shrink = 1.0 / unit;
    let radius = positions
        .par_iter()
        .map(Vector::norm_squared)
        .reduce(|| 0.0, f64::max)
        .sqrt();
    let longest = 2.0 * radius * shrink * LONGEST_EDGE;
    let sample = |site: usize| {
        let (mut reach, mut nearest) = (0f64, (f64::INFINITY, Vector::zeros()));
        let (mut normal, mut offset, mut total) =
            (Vector::zeros(), Vector::zeros(), f64::MIN_POSITIVE);
        let triangles = around.get(site as u32);
        let to = |corner: u32| (positions[corner as usize] - positions[site]) * shrink;
        for &triangle in triangles {
            let [a, b, c] = sites.triangles()[triangle as usize];
            let (a, b, c) = (to(a), to(b), to(c));
            let area_vector = (b - a).cross(&(c - a));
            let area = area_vector.norm();
            normal += area_vector;
            offset += (a + b + c) * area;
            total += area;
            let extent = (a + b + c).norm_squared();
            reach = reach.max(extent);
            if extent < nearest.0 {
                nearest = (extent, area_vector);
            }
        }
        // One corner is the site, so the corners' sum is about twice as long as an edge.
        let is_coarse = reach > 4.0 * longest * longest;
        let area = normal.norm();
        let is_brink = reach > BRINK_REACH.powi(2) * nearest.0.max(USUAL_EXTENT)
            && nearest.1.angle(&normal) > SHARP_RADIANS / 2.0;
        let sample = Sample {
            offset: (offset * (1.0 / (3.0 * total))).cast(),
            normal: (normal * (1.0 / 6.0)).cast(),
            area: area as f32 / 6.0,
            scatter: match is_brink {
                true => SHARP_RADIANS as f32,
                false => (2.0 * (1.0 - area / total) as f32).max(0.0).sqrt(),
            },
            on_border: triangles.len() != sites.adjacency().neighbours(site as u32).len(),
        };
        (sample, is_coarse)
    };
    let (mut samples, coarse): (Vec<_>, Vec<_>) =
        (0..sites.len()).into_par_iter().map(sample).unzip();
    let coarse: Vec<usize> = coarse
        .par_iter()
        .positions(|&is_coarse| is_coarse)
        .collect();
    let is_sharp = |&site: &usize| {
        let turn = |&triangle: &u32| {
            sites
                .area_vector(triangle)
                .angle(&samples[site].normal.cast())
        };
        around
            .get(site as u32)
            .iter()
            .map(turn)
            .any(|turn| turn > SHARP_RADIANS)
    };
    if coarse.iter().any(is_sharp) {
        let is_model = coarse.len() as f64 > MOST_COARSE * sites.len() as f64;
        for site in if is_model {
            (0..sites.len()).collect()
        } else {
            coarse
        } {
            (samples[site].normal, samples[site].area) = (Vector3::zeros(), 0.0);
        }
    }
    samples
}

/// The plane through each point and its neighbours, and through theirs if the noise calls for it.
fn of_cloud(sites: &Sites, unit: f64) -> Vec<Sample> {
    let ring = |site: usize| {
        let others = sites.adjacency().neighbours(site as u32).iter();
        [site]
            .into_iter()
            .chain(others.map(|&other| other as usize))
    };
    let shrink = 1.0 / unit;
    let position = |site: usize| sites.positions()[site] * shrink;
    let around = |site: usize, wide: &[Moments]| match wide.get(site) {
        Some(&own) => ring(site).skip(1).fold(own, |sum, other| sum + wide[other]),
        None => Moments::of(ring(site).map(|other| (position(other), 1.0))),
    };
    let scatter = |[least, middle, _]: [f64; 3]| (least / middle).sqrt() as f32;
    let mut wide: Vec<Moments> = Vec::new();
    for _ in 0..MOST_WIDENINGS {
        let found = usual(sites.len(), |site| {
            scatter(around(site, &wide).eigenvalues())
        });
        if found.is_none_or(|scatter| scatter < MOST_CLOUD_SCATTER) {
            break;
        }
        wide = (0..sites.len())
            .into_par_iter()
            .map(|site| around(site, &wide))
            .collect();
    }

    let sample = |site: usize| {
        let mut moments = around(site, &wide);
        let mut spreads = moments.eigenvalues();
        let mut is_volume = false;
        if scatter(spreads) > EDGE_ON_SCATTER {
            let wider = ring(site)
                .skip(1)
                .fold(moments, |sum, other| sum + around(other, &wide));
            let wider_spreads = wider.eigenvalues();
            is_volume = wider_spreads[0] > VOLUME_THICKNESS.powi(2) * wider_spreads[2];
            if scatter(wider_spreads) < WIDER_GAIN * scatter(spreads) {
                (moments, spreads) = (wider, wider_spreads);
            }
        }
        let spans_a_plane = !is_volume && spreads[1] > 1e-6 * spreads[2];
        let area = (f64::from(sites.areas()[site]) * shrink * shrink) as f32;
        let sample = Sample {
            offset: (moments.centroid() - position(site)).cast(),
            normal: Vector3::zeros(),
            area: if spans_a_plane { area } else { 0.0 },
            scatter: scatter(spreads),
            on_border: false,
        };
        (sample, moments.plane().normal.cast())
    };
    let (mut samples, mut normals): (Vec<_>, Vec<_>) =
        (0..sites.len()).into_par_iter().map(sample).unzip();
    orient(sites, &mut normals);
    let pairs = samples.par_iter_mut().zip(normals);
    pairs.for_each(|(sample, normal)| sample.normal = normal * sample.area);
    samples
}
