//! Which side of each segment is outside.

use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::{Measurement, Shape};

use super::{Members, Segment};

/// Enough to outvote folded triangles and stray normals, and few enough to cost nothing.
const MOST_VOTES: u32 = 64;

/// For each label, a sum that is positive if its shape's positive side is outside, and zero if
/// nothing tells. Winding counts first, then the file's normals, then the viewpoint.
pub(super) fn votes(sites: &Sites, labels: &[u32], shapes: &[Shape], kind: Members) -> Vec<f64> {
    let mut tallies = vec![(0, 0.0); shapes.len()];
    let mut vote = |label: u32, site: u32, outward: &dyn Fn() -> Vector| {
        if let Some((count @ 0..MOST_VOTES, sum)) = tallies.get_mut(label as usize) {
            *count += 1;
            *sum += shapes[label as usize]
                .normal(&sites.positions()[site as usize])
                .dot(&outward());
        }
    };
    for (corners, triangle) in sites.triangles().iter().zip(0..) {
        for &site in corners {
            let label = match kind {
                Members::Sites => labels[site as usize],
                Members::Triangles => labels[triangle as usize],
            };
            vote(label, site, &|| sites.area_vector(triangle));
        }
    }
    if sites.triangles().is_empty() {
        for (&label, site) in labels.iter().zip(0..) {
            vote(label, site, &|| {
                outward_in_cloud(sites, site).unwrap_or_default()
            });
        }
    }
    tallies.into_iter().map(|(_, sum)| sum).collect()
}

fn outward_in_cloud(sites: &Sites, site: u32) -> Option<Vector> {
    let unit = |vector: Vector| Some(vector.normalize()).filter(|unit| unit.sum().is_finite());
    let stored = sites
        .file_normals()
        .and_then(|normals| unit(normals[site as usize].map(f64::from).into()));
    stored.or_else(|| unit(sites.viewpoint(site)? - sites.positions()[site as usize]))
}

pub(super) fn orient(segment: &mut Segment, vote: f64) {
    segment.oriented = vote.abs() > 0.0;
    let wrong_way = match segment.shape {
        _ if segment.oriented => vote < 0.0,
        Shape::Revolution(surface) => surface.is_hole(),
        flat => flat.normal(&segment.centroid).z < 0.0,
    };
    if wrong_way {
        let measurement = Measurement {
            shape: segment.shape,
            parameters: segment.parameters,
            covariance: segment.covariance,
        };
        Measurement {
            shape: segment.shape,
            parameters: segment.parameters,
            covariance: segment.covariance,
        } = measurement.flipped();
    }
    segment.parameters.hole = segment.parameters.hole.filter(|_| segment.oriented);
}
