//! Noise-free tessellations of CAD models, where the triangles are the samples and only their
//! corners lie on the true surface.
//!
//! Coplanar triangles join into facets. Curved shapes then grow over the facets whose corners they
//! pass through, wherever that takes fewer numbers than a plane per facet. What is left is planes
//! or, where it is smooth, free-form.

mod curved;
mod facets;
mod fit;
mod free_form;
mod growth;
mod merge;
mod precision;
mod recognition;

#[cfg(test)]
mod tests;

use rayon::prelude::*;
use surfseg_mesh::{NONE, Sites};
use surfseg_shapes::{Kind, Shape};

use crate::Segmentation;
use facets::Facets;

/// The step limit of the final fit of a surface of revolution to all of its corners.
const FINAL_STEP_COUNT: usize = 8;

/// Facets with the shape that describes them.
#[derive(Clone)]
struct Region {
    shape: Shape,
    facets: Vec<u32>,
}

/// Segments a tessellation into the given kinds of shape, with a label per triangle.
///
/// Returns `None` for anything else, such as a cloud or a scanned mesh. That is nearly always
/// decided from a few hundred triangles.
pub fn segment(sites: &Sites, shapes: &[Kind]) -> Option<Segmentation> {
    let recognition::Recognised { tolerance, dense } = recognition::recognise(sites)?;
    let facets = Facets::new(sites, tolerance);
    let sheets = facets.sheets();
    let describe = |sheet: u32| {
        let sheet = sheets.get(sheet);
        let regions = merge::merge(&facets, curved::find(&facets, sheet, shapes), shapes);
        free_form::dissolve(&facets, sheet, regions, shapes)
    };
    let regions: Vec<Region> = (0..sheets.len() as u32)
        .into_par_iter()
        .flat_map_iter(describe)
        .collect();

    let mut region_of = vec![NONE; facets.len()];
    for (region, label) in regions
        .iter()
        .zip(0..)
        .filter(|(region, _)| shapes.contains(&region.shape.kind()))
    {
        region
            .facets
            .iter()
            .for_each(|&facet| region_of[facet as usize] = label);
    }
    let labels: Vec<u32> = facets
        .of_triangle
        .iter()
        .map(|&facet| region_of[facet as usize])
        .collect();
    // The search fits a surface of revolution to a subsample of its corners.
    let refine_shape = |region: &Region| match region.shape {
        Shape::Revolution(_) => {
            let corners = facets.samples(&region.facets, facets.len().max(sites.len()));
            region.shape.refine(&corners, FINAL_STEP_COUNT).shape
        }
        shape => shape,
    };
    let fitted: Vec<Shape> = regions.par_iter().map(refine_shape).collect();
    let segmentation = Segmentation::of_triangles(sites, &labels, &fitted, 0.0);
    (!dense || is_clean(&segmentation)).then_some(segmentation)
}

/// Whether exact shapes explain a dense mesh, with few crumbs. If not, its vertices are better
/// taken as noisy samples.
fn is_clean(segmentation: &Segmentation) -> bool {
    let segments = &segmentation.segments;
    let free_form = segments
        .iter()
        .filter(|segment| segment.shape.kind() == Kind::FreeForm);
    let unexplained: usize = free_form.map(|segment| segment.points as usize).sum();
    // Triangles that span a step in a scan are planes too, of three or four corners.
    let crumbs = segments.iter().filter(|segment| segment.points < 8).count();
    10 * unexplained <= segmentation.labels.len() && 4 * crumbs <= segments.len()
}
