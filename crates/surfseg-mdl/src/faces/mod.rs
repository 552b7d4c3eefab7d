//! The second level of the energy: groups patches into faces.
//!
//! With enough nodes any sag or ovality is significant, so patches follow it. A face has a nominal
//! shape, and pays for the distance of its patches from that:
//!
//! ```text
//! sum over faces of (form cost + node count * (parameter cost + entropy weight * ln(1 / node count)))
//! ```
//!
//! Every term is proportional to the node count, so the faces do not change with the density. No face
//! crosses a step or a crease that the data show.

mod face;
mod free_form;

use nalgebra::Vector2;
use rayon::prelude::*;
use surfseg_features::noise::NodeNoise;
use surfseg_mesh::{Lists, NONE};
use surfseg_shapes::{Kind, Shape};

use crate::boundary::BoundaryGeometry;
use crate::contraction::{contract_greedily, number_roots};
use crate::energy::Energy;
use crate::region_graph::{RegionEdge, RegionGraph};
use crate::state::SegmentationState;
use face::Face;

/// The factor on the form error of segments across a gap, where no boundary shows that there is no step.
const GAP_TOLERANCE_FACTOR: f64 = 0.3;
/// Patches that meet at more than 22° are two faces, whatever their size.
const MAX_SMOOTH_SINE: f64 = 0.38;
/// No face sags by more than 7°, so such an angle is a crease if the noise does not explain it.
const MAX_SAG_SINE: f64 = 0.12;

pub struct Faces {
    pub face_of_patch: Vec<u32>,
    pub shapes: Vec<Shape>,
    /// Per face, the free-form area that replaces it, or [`NONE`].
    pub area_of_face: Vec<u32>,
}

pub fn group_patches(
    energy: &Energy,
    state: &SegmentationState,
    node_noise: &[NodeNoise],
    curved_kinds: &[Kind],
    allowed_kinds: &[Kind],
) -> Faces {
    let regions = RegionGraph::of_state(energy, state);
    let mut faces = create_faces(energy, state, &regions.members, 1.0);
    faces
        .par_iter_mut()
        .for_each(|face| face.simplify(energy, curved_kinds));
    let geometries = BoundaryGeometry::measure_all(energy, state, &regions);
    let classify = |(edge, geometry): (&RegionEdge, &BoundaryGeometry)| {
        let is_abrupt = is_abrupt(energy, geometry, edge.ends.map(|end| &faces[end as usize]));
        (edge.ends, Vector2::ith(usize::from(is_abrupt), edge.cost))
    };
    let edges = regions
        .edges
        .iter()
        .zip(&geometries)
        .map(classify)
        .collect();

    let roots = merge_faces(energy, &mut faces, edges);
    let (face_of_patch, roots) = number_roots(&roots, |root| faces[root as usize].node_count > 0.0);
    let get_shape = |&root: &u32| {
        let mut face = faces[root as usize].clone();
        if face.node_count > f64::from(state.get_node_count(root)) {
            face.simplify(energy, curved_kinds);
        }
        face.shape
    };
    let shapes: Vec<Shape> = roots.par_iter().map(get_shape).collect();
    let area_of_face = match allowed_kinds.contains(&Kind::FreeForm) {
        true => free_form::find_areas(
            energy,
            node_noise,
            &regions,
            &geometries,
            &face_of_patch,
            &shapes,
        ),
        false => vec![NONE; shapes.len()],
    };
    Faces {
        face_of_patch,
        shapes,
        area_of_face,
    }
}

/// Merges the `pairs` of segments, which are not adjacent, that lie on one surface within the noise.
/// Returns the new label of each segment, and the shape of each new label.
pub fn merge_across_gaps(
    energy: &Energy,
    state: &SegmentationState,
    pairs: impl Iterator<Item = [u32; 2]>,
) -> (Vec<u32>, Vec<Shape>) {
    let mut faces = create_faces(
        energy,
        state,
        &state.collect_members(),
        GAP_TOLERANCE_FACTOR,
    );
    let roots = merge_faces(
        energy,
        &mut faces,
        pairs.map(|ends| (ends, Vector2::x())).collect(),
    );
    let (new_labels, roots) = number_roots(&roots, |root| faces[root as usize].node_count > 0.0);
    (
        new_labels,
        roots
            .iter()
            .map(|&root| faces[root as usize].shape)
            .collect(),
    )
}

/// Returns one face per patch.
fn create_faces(
    energy: &Energy,
    state: &SegmentationState,
    members: &Lists,
    tolerance_factor: f64,
) -> Vec<Face> {
    let models = state.models().par_iter().enumerate();
    models
        .map(|(label, model)| {
            Face::of_patch(energy, model, members.get(label as u32), tolerance_factor)
        })
        .collect()
}

/// Merges faces while that lowers the energy, and returns the face that holds each. An edge has the
/// lengths of its smooth and of its abrupt parts.
fn merge_faces(
    energy: &Energy,
    faces: &mut [Face],
    edges: Vec<([u32; 2], Vector2<f64>)>,
) -> Vec<u32> {
    let evaluate = |a: &Face, b: &Face, lengths: &Vector2<f64>| {
        let [smooth_length, abrupt_length] = (*lengths).into();
        (smooth_length > abrupt_length).then_some(())?;
        let compute_entropy = |count: f64| -count * (count / (a.node_count + b.node_count)).ln();
        let saving = energy.weights.face_entropy
            * (compute_entropy(a.node_count) + compute_entropy(b.node_count));
        let separate_cost = a.compute_cost(energy) + b.compute_cost(energy);
        let (fit, cost) = a.fit_union(b, energy, separate_cost + saving);
        Some(((cost - separate_cost) / saving, fit))
    };
    contract_greedily(faces, edges, evaluate, Face::absorb)
}

/// Returns true if two patches meet in a step, a crease or a change of colour.
fn is_abrupt(energy: &Energy, geometry: &BoundaryGeometry, patches: [&Face; 2]) -> bool {
    let BoundaryGeometry {
        sine,
        step,
        sigma,
        spacing,
    } = *geometry;
    let width = patches[0].patch_width.min(patches[1].patch_width);
    let color_cost =
        energy.attributes.color_weight * (patches[0].color - patches[1].color).norm_squared();
    let weights = energy.weights;
    step - 0.5 * sine * spacing > weights.max_step * sigma
        || sine * width > weights.max_crease * sigma.max(weights.min_form_sigma * spacing)
        || sine > MAX_SAG_SINE && sine * width > weights.max_steep_crease * sigma
        || sine > MAX_SMOOTH_SINE
        || color_cost > 1.0
}
