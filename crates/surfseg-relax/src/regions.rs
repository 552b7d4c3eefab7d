//! The connected regions of one class.

use rayon::prelude::*;
use surfseg_features::hessian::{Hessian, Hessians};
use surfseg_mesh::{Adjacency, NONE, Sites, Vector};

use crate::{Class, CurvatureLabels, UNKNOWN};

/// Triangles of one class that hang together by their edges, or points by their links.
#[derive(Clone, Debug)]
pub struct Region {
    pub class: Class,
    /// The number of its triangles or points.
    pub elements: usize,
    pub area: f64,
    /// In the frame of the sites.
    pub centroid: Vector,
    /// The means by area of k1, k2, K, the shape index and the scale.
    pub means: [f64; 5],
    /// The regions that it touches, in rising order.
    pub neighbours: Vec<u32>,
}

/// The result of [`regions`]. Each label is a place in `regions`, or [`UNKNOWN`].
#[derive(Clone, Debug)]
pub struct Regions {
    /// The largest first.
    pub regions: Vec<Region>,
    /// One per site. A vertex is in a region of its own class, or else in none, as on a crease.
    pub labels: Vec<i32>,
    /// One per cleaned triangle; none for a cloud.
    pub triangle_labels: Option<Vec<i32>>,
}

/// Splits a labelling into its connected regions, and measures them.
pub fn regions(sites: &Sites, hessians: &Hessians, labels: &CurvatureLabels) -> Regions {
    let Some(classes) = &labels.triangle_labels else {
        let point = |site: usize| (f64::from(sites.areas()[site]), [site as u32; 3]);
        let (regions, labels) = split(
            sites,
            hessians,
            sites.adjacency(),
            |site| labels.labels[site],
            point,
        );
        return Regions {
            regions,
            labels,
            triangle_labels: None,
        };
    };
    let across = sites.triangle_neighbours().iter().zip(0..);
    let pairs = across.flat_map(|(others, own)| others.map(|other| (own, other)));
    let adjacency = Adjacency::from_pairs(
        classes.len(),
        pairs.filter(|&(own, other)| own < other && other != NONE),
    );
    let triangle = |index: usize| {
        (
            sites.area_vector(index as u32).norm(),
            sites.triangles()[index],
        )
    };
    let (regions, of_triangles) = split(
        sites,
        hessians,
        &adjacency,
        |index| classes[index],
        triangle,
    );
    let of_site = |site: usize| {
        let mut around = sites.triangles_around().get(site as u32).iter();
        let alike = around.find(|&&triangle| classes[triangle as usize] == labels.labels[site]);
        alike.map_or(UNKNOWN, |&triangle| of_triangles[triangle as usize])
    };
    Regions {
        regions,
        labels: (0..sites.len()).into_par_iter().map(of_site).collect(),
        triangle_labels: Some(of_triangles),
    }
}

/// The regions, and that of each element. `element` gives an area and three corners.
fn split(
    sites: &Sites,
    hessians: &Hessians,
    adjacency: &Adjacency,
    label: impl Fn(usize) -> i32 + Sync,
    element: impl Fn(usize) -> (f64, [u32; 3]) + Sync,
) -> (Vec<Region>, Vec<i32>) {
    let parts = adjacency.components(|a, b| label(a as usize) == label(b as usize));
    let members = surfseg_mesh::Lists::group(parts.count, parts.labels.iter().copied().zip(0u32..));
    let measured = |part: u32| {
        let members = members.get(part);
        let class = Class::of_label(label(members[0] as usize))?;
        let mut region = measure(
            sites,
            hessians,
            class,
            members.iter().map(|&member| element(member as usize)),
        );
        let around = members
            .iter()
            .flat_map(|&member| adjacency.neighbours(member));
        let others = around.map(|&other| parts.labels[other as usize]);
        region
            .neighbours
            .extend(others.filter(|&other| other != part));
        Some((part, region))
    };
    let mut found: Vec<_> = (0..parts.count as u32)
        .into_par_iter()
        .filter_map(measured)
        .collect();
    found.sort_by(|a, b| b.1.area.total_cmp(&a.1.area));

    let mut ids = vec![UNKNOWN; parts.count];
    found
        .iter()
        .zip(0..)
        .for_each(|(&(part, _), id)| ids[part as usize] = id);
    let renumbered = |(_, mut region): (u32, Region)| {
        let known = region
            .neighbours
            .iter()
            .filter_map(|&part| u32::try_from(ids[part as usize]).ok());
        region.neighbours = known.collect();
        region.neighbours.sort_unstable();
        region.neighbours.dedup();
        region
    };
    let labels = parts
        .labels
        .par_iter()
        .map(|&part| ids[part as usize])
        .collect();
    (found.into_par_iter().map(renumbered).collect(), labels)
}

fn measure(
    sites: &Sites,
    hessians: &Hessians,
    class: Class,
    elements: impl Iterator<Item = (f64, [u32; 3])>,
) -> Region {
    let (mut count, mut area, mut centroid) = (0, 0.0, Vector::zeros());
    let (mut sums, mut fitted_area) = ([0.0; 5], 0.0);
    for (own_area, corners) in elements {
        (count, area) = (count + 1, area + own_area);
        centroid += corners
            .iter()
            .map(|&site| sites.positions()[site as usize])
            .sum::<Vector>()
            * (own_area / 3.0);
        let fits =
            crate::elements::voices(corners, |site| hessians.fits[site as usize].is_on_crease());
        for fit in fits
            .map(|site| &hessians.fits[site as usize])
            .into_iter()
            .filter(|fit| fit.is_known())
        {
            sums.iter_mut()
                .zip(described(fit))
                .for_each(|(sum, value)| *sum += own_area * f64::from(value));
            fitted_area += own_area;
        }
    }
    Region {
        class,
        elements: count,
        area,
        centroid: centroid / area,
        means: sums.map(|sum| sum / fitted_area),
        neighbours: Vec::new(),
    }
}

fn described(fit: &Hessian) -> [f32; 5] {
    [
        fit.curvatures[0],
        fit.curvatures[1],
        fit.gaussian(),
        fit.shape_index(),
        fit.scale,
    ]
}
