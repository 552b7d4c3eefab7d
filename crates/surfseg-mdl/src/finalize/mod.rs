//! The steps from the search's result to the reported segments. They are not moves of the energy.

mod connectivity;
mod creases;
mod free_form_patches;
mod non_surfaces;
mod outliers;
mod sites;
mod thin_segments;

use rayon::prelude::*;
use surfseg_features::noise::{NodeNoise, NoiseModel};
use surfseg_mesh::{Lists, NONE, Sites};
use surfseg_shapes::Kind;

use crate::energy::{Energy, Model};
use crate::faces::Faces;
use crate::state::SegmentationState;

pub use sites::transfer_to_sites;

/// Turns the patches of `state` into segments of the kinds in `shapes`.
pub fn create_segments(
    energy: &Energy,
    state: &mut SegmentationState,
    sites: &Sites,
    noise: &NoiseModel,
    faces: &Faces,
    shapes: &[Kind],
) {
    let node_noise = noise.node_noise();
    // Patches follow the data more closely than nominal shapes, so they place the boundaries.
    creases::snap_boundaries_to_creases(energy, state, |_| true);
    outliers::unassign_outliers(energy, state);

    let face_count = faces.shapes.len() as u32;
    let mut models: Vec<Model> = (faces.shapes.iter())
        .map(|&shape| Model::new(shape, Default::default()))
        .collect();
    // A curved shape that was not asked for is free-form, if that was.
    let get_area = |face: u32| match faces.area_of_face[face as usize] {
        NONE if shapes.contains(&Kind::FreeForm) => {
            let kind = faces.shapes[face as usize].kind();
            (kind != Kind::Plane && !shapes.contains(&kind)).then_some(face)
        }
        area => Some(area).filter(|&area| area != NONE),
    };
    let get_label = |&face: &u32| {
        if face == NONE {
            NONE
        } else {
            get_area(face).unwrap_or(face)
        }
    };
    let new_labels: Vec<u32> = faces.face_of_patch.iter().map(get_label).collect();
    for (&label, patch) in new_labels.iter().zip(state.models()) {
        if label != NONE {
            models[label as usize].color = patch.color;
        }
    }
    state.replace_models(&new_labels, models);
    let is_area: Vec<bool> = (0..face_count)
        .map(|face| get_area(face) == Some(face))
        .collect();
    if is_area.contains(&true) {
        replace_areas_by_patches(energy, state, node_noise, &is_area);
    }
    let is_mesh = !sites.triangles().is_empty();
    connectivity::Connectivity { energy, is_mesh }.connect_or_split(state);
    thin_segments::merge_thin_segments(energy, state);
    non_surfaces::reject_non_surfaces(energy, state, sites, noise);
    outliers::fill_gaps(energy, state);
    let select = |(model, label): (&Model, u32)| {
        if shapes.contains(&model.shape.kind()) {
            label
        } else {
            NONE
        }
    };
    let new_labels: Vec<u32> = state.models().iter().zip(0..).map(select).collect();
    state.rename_labels(&new_labels);
}

fn replace_areas_by_patches(
    energy: &Energy,
    state: &mut SegmentationState,
    node_noise: &[NodeNoise],
    is_area: &[bool],
) {
    let is_in_area = |node: u32| is_area.get(state.get_label(node) as usize) == Some(&true);
    let is_same = |a: u32, b: u32| state.get_label(a) == state.get_label(b) && is_in_area(a);
    let components = energy.graph.adjacency.components(is_same);
    let members = Lists::of_labels(components.count, &components.labels);
    let patches: Vec<_> = (0..components.count as u32)
        .into_par_iter()
        .map(|component| members.get(component))
        .filter(|nodes| is_in_area(nodes[0]))
        .flat_map_iter(|nodes| {
            free_form_patches::cut_into_patches(energy, node_noise, nodes.to_vec())
        })
        .collect();
    let mut models = state.models().to_vec();
    let keep = |(&is_area, label): (&bool, u32)| if is_area { NONE } else { label };
    let new_labels: Vec<u32> = is_area.iter().zip(0..).map(keep).collect();
    models.extend(
        patches
            .iter()
            .map(|(shape, nodes)| Model::new(*shape, energy.compute_mean_color(nodes))),
    );
    state.replace_models(&new_labels, models);
    for ((_, nodes), label) in patches.iter().zip(is_area.len() as u32..) {
        state.overwrite_labels(nodes.iter().map(|&node| (node, label)));
    }
}
