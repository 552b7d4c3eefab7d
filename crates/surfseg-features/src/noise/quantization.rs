//! Finds quantisation along any direction.
//!
//! A depth camera or an integer height map turns a slope into parallel terraces that are each exactly
//! flat, so no neighbourhood shows the error. The gaps between the terraces give it.

use std::cell::LazyCell;
use std::ops::Deref;

use surfseg_mesh::{Components, Lists, Vector};
use surfseg_shapes::Plane;

use super::NodeNoise;
use crate::graph::{SampleGraph, diffuse, map_indices};
use crate::statistics::select_median;

/// The roughness of a terrace, in spacings, is below that of any real surface under a real sensor.
const MAX_TERRACE_ROUGHNESS: f32 = 0.03;
/// Fewer nodes do not fix a terrace's direction.
const MIN_TERRACE_NODE_COUNT: u32 = 12;
/// The sine of the largest angle between parallel terraces.
const MAX_TERRACE_SINE: f64 = 0.02;
/// So many equal steps with nothing between them are no longer taken for the object's own.
const MIN_STEP_COUNT: usize = 6;
/// Structured-light cameras reach ten spacings per step at the end of their range.
const MAX_STEP_SPACINGS: f64 = 16.0;

#[derive(Clone, Copy)]
struct Terrace<'a> {
    nodes: &'a [u32],
    plane: Plane,
    centroid: Vector,
    rms: f64,
    spacing: f64,
}

/// The heights of consecutive nodes with no gap between them.
struct Level {
    min: f64,
    max: f64,
}

impl Level {
    fn center(&self) -> f64 {
        self.min.midpoint(self.max)
    }
}

/// Returns the quantisation step at each node, zero where there is none, or `None` if that holds
/// everywhere.
pub fn find_steps(graph: &SampleGraph, noise: &[NodeNoise]) -> Option<Vec<f32>> {
    let is_flat = |node: u32| {
        let NodeNoise { sigma, spacing, .. } = noise[node as usize];
        sigma < MAX_TERRACE_ROUGHNESS * spacing
    };
    let flat_components = graph.adjacency.components(|a, b| {
        let is_coplanar = |node: u32| {
            let noise = &noise[node as usize];
            let height = noise.normal().dot(&(graph.position(a) - graph.position(b)));
            height.abs() < f64::from(4.0 * MAX_TERRACE_ROUGHNESS * noise.spacing)
        };
        is_flat(a) && is_flat(b) && is_coplanar(a) && is_coplanar(b)
    });
    let node_counts = flat_components.count_nodes();
    let is_large =
        |&(component, _): &(u32, u32)| node_counts[component as usize] >= MIN_TERRACE_NODE_COUNT;
    let members = Lists::group(
        flat_components.count,
        flat_components
            .labels
            .iter()
            .copied()
            .zip(0..)
            .filter(is_large),
    );
    let create_terrace = |component: u32| {
        let nodes = Some(members.get(component)).filter(|nodes| !nodes.is_empty())?;
        let moments = graph.compute_moments(nodes);
        let (plane, residual) = moments.plane_and_residual();
        let rms = (residual / moments.weight()).sqrt();
        let spacings = nodes
            .iter()
            .map(|&node| f64::from(noise[node as usize].spacing));
        let spacing = spacings.sum::<f64>() / moments.weight();
        (rms < f64::from(MAX_TERRACE_ROUGHNESS) * spacing).then(|| Terrace {
            nodes,
            plane,
            centroid: moments.centroid(),
            rms,
            spacing,
        })
    };
    let mut terraces: Vec<Terrace> = (0..members.len() as u32)
        .filter_map(create_terrace)
        .collect();
    terraces.sort_by_key(|terrace| std::cmp::Reverse(terrace.nodes.len()));

    let mut steps: Option<Vec<f32>> = None;
    let components = LazyCell::new(|| graph.adjacency.components(|_, _| true));
    while terraces.len() > MIN_STEP_COUNT {
        let normal = terraces[0].plane.normal;
        let is_parallel = |t: &mut Terrace| t.plane.normal.cross(&normal).norm() < MAX_TERRACE_SINE;
        let parallel: Vec<Terrace> = terraces.extract_if(.., is_parallel).collect();
        if parallel.len() <= MIN_STEP_COUNT {
            continue;
        }

        if let Some(found) = find_steps_along(graph, &components, &parallel) {
            let steps = steps.get_or_insert_with(|| vec![0.0; graph.len()]);
            for (step, found) in steps.iter_mut().zip(found) {
                *step = step.max(found);
            }
        }
    }
    steps
}

/// Returns the step at each node if the `terraces`, which are parallel, lie on a regular lattice.
fn find_steps_along(
    graph: &SampleGraph,
    components: &impl Deref<Target = Components>,
    terraces: &[Terrace],
) -> Option<Vec<f32>> {
    // The error of a terrace's normal falls with the square of its width.
    let weighted_normal = |terrace: &Terrace| {
        let sign = terrace.plane.normal.dot(&terraces[0].plane.normal).signum();
        terrace.plane.normal * sign * (terrace.nodes.len() as f64).powi(2)
    };
    let normal = terraces
        .iter()
        .map(weighted_normal)
        .sum::<Vector>()
        .normalize();

    let mut tolerances: Vec<f64> = (terraces.iter())
        .map(|terrace| 3.0 * terrace.rms + 1e-3 * terrace.spacing)
        .collect();
    let tolerance = select_median(&mut tolerances);

    let mut terrace_heights: Vec<(f64, f64)> = (terraces.iter())
        .map(|terrace| (normal.dot(&terrace.centroid), terrace.spacing))
        .collect();
    terrace_heights.sort_by(|a, b| a.0.total_cmp(&b.0));
    terrace_heights.dedup_by(|next, kept| next.0 - kept.0 < tolerance);
    let get_gap = |pair: &[(f64, f64)]| pair[1].0 - pair[0].0;
    let is_regular = |triple: &&[(f64, f64)]| {
        let (lower, upper) = (get_gap(triple), get_gap(&triple[1..]));
        (upper - lower).abs() < 0.1 * lower && lower < MAX_STEP_SPACINGS * triple[1].1
    };
    let regular: Vec<_> = terrace_heights.windows(3).filter(is_regular).collect();
    if regular.len() < MIN_STEP_COUNT - 1 {
        return None;
    }

    // A parallel face beyond the lattice, as of a distant object, must not affect the direction.
    let lattice = regular[0][0].0 - tolerance..regular[regular.len() - 1][2].0 + tolerance;
    let is_on_lattice = |terrace: &&Terrace| lattice.contains(&normal.dot(&terrace.centroid));
    let on_lattice: Vec<Terrace> = terraces.iter().filter(is_on_lattice).copied().collect();
    if on_lattice.len() < terraces.len() {
        return find_steps_along(graph, components, &on_lattice);
    }

    // Only the connected components that hold terraces count, so that a distant object cannot fill
    // the gaps. The side faces of a real staircase do fill them.
    let mut has_terrace = vec![false; components.count];
    for terrace in terraces {
        has_terrace[components.labels[terrace.nodes[0] as usize] as usize] = true;
    }
    let mut heights: Vec<f64> = (graph.positions.iter().zip(&components.labels))
        .filter(|&(_, &component)| has_terrace[component as usize])
        .map(|(position, _)| normal.dot(position))
        .collect();
    rayon::slice::ParallelSliceMut::par_sort_unstable_by(&mut heights[..], f64::total_cmp);
    let levels: Vec<Level> = (heights.chunk_by(|a, b| b - a < tolerance))
        .filter(|run| run.len() > 2)
        .map(|run| Level {
            min: run[0],
            max: run[run.len() - 1],
        })
        .collect();
    let find_level = |height: f64| levels.partition_point(|level| level.max + tolerance < height);
    let has_empty_gaps = |triple: &&&[(f64, f64)]| {
        let indices = [0, 1, 2].map(|index| find_level(triple[index].0));
        indices[0] + 1 == indices[1] && indices[1] + 1 == indices[2]
    };
    if regular.iter().filter(has_empty_gaps).count() < MIN_STEP_COUNT - 1 {
        return None;
    }

    let compute_step = |index: usize| {
        // The median of the nearest gaps, since some levels happen to be empty.
        let window = &levels[index.saturating_sub(3)..levels.len().min(index + 4)];
        let mut gaps: Vec<f64> = window
            .windows(2)
            .map(|w| w[1].center() - w[0].center())
            .collect();
        let step = select_median(&mut gaps);
        let level = &levels[index];
        let is_adjacent =
            |other: &Level| (0.5..3.0).contains(&((other.center() - level.center()).abs() / step));
        let is_discrete = 2.0 * (level.max - level.min) < step && window.iter().any(is_adjacent);
        if is_discrete { step as f32 } else { 0.0 }
    };
    let level_steps: Vec<f32> = (0..levels.len()).map(compute_step).collect();
    let steps = map_indices(graph.len(), |node| {
        let height = normal.dot(graph.position(node));
        let index = find_level(height);
        let is_on_level = levels
            .get(index)
            .is_some_and(|l| height > l.min - tolerance);
        let step = if is_on_level { level_steps[index] } else { 0.0 };
        nalgebra::Vector2::new(step, f32::from(step > 0.0))
    });
    // Any surface crosses the levels, but only a quantised one lies on them throughout.
    let pooled = diffuse(graph.adjacency, steps, 2);
    let select_step = |sum: &nalgebra::Vector2<f32>| if sum.y > 0.7 { sum.x / sum.y } else { 0.0 };
    Some(pooled.iter().map(select_step).collect())
}
