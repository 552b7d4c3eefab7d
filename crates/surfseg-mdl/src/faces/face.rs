//! A group of patches under one nominal shape, and its cost.

use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Moments, Sample, Shape};

use crate::energy::{Energy, Model};
use crate::subsample::subsample;

/// Samples per patch. They lie exactly on its shape, so few are enough.
const SAMPLE_COUNT: usize = 48;

#[derive(Clone)]
pub struct Face {
    pub shape: Shape,
    pub node_count: f64,
    /// Points of the patches' shapes, weighted in nats per squared form error.
    samples: Vec<Sample>,
    moments: Moments,
    /// Of the samples' distances from `shape`.
    form_cost: f64,
    /// The mean width of the patches, weighted by their nodes.
    pub patch_width: f64,
    pub color: Vector,
}

/// A nominal shape and the form cost that it leaves.
pub type FaceFit = (Shape, f64);

impl Face {
    /// `tolerance_factor` scales the form error that the patch may have.
    pub fn of_patch(
        energy: &Energy,
        model: &Model,
        members: &[u32],
        tolerance_factor: f64,
    ) -> Self {
        let (shape, weights) = (model.shape, energy.weights);
        let nodes = subsample(&energy.graph, members, SAMPLE_COUNT);
        let (node_count, sample_count) = (members.len() as f64, nodes.len().max(1) as f64);
        let patch_width =
            (12.0 * energy.graph.compute_moments(&nodes).eigenvalues()[1] / sample_count).sqrt();
        let form_error =
            weights.form_error_per_width * patch_width.min(shape.get_max_curvature().recip());

        let project = |&node: &u32| {
            let position = energy.graph.position(node);
            let normal = shape.normal(position);
            let coefficients = energy.get_coefficients(node);
            let noise = match shape.kind() {
                Kind::Plane => {
                    weights.form_error_per_sigma
                        * coefficients
                            .effective_sigma
                            .max(weights.min_form_sigma * coefficients.spacing)
                }
                _ => weights.curved_form_error_per_sigma * coefficients.effective_sigma,
            };
            Sample {
                position: position - normal * shape.distance(position),
                normal,
                weight: 0.5 * node_count
                    / sample_count
                    / tolerance_factor.powi(2)
                    / (form_error.powi(2) + noise.powi(2)),
            }
        };
        let samples: Vec<Sample> = nodes.iter().map(project).collect();
        Self {
            shape,
            node_count,
            moments: Moments::of(samples.iter().map(|s| (s.position, s.weight))),
            samples,
            form_cost: 0.0,
            patch_width,
            color: model.color,
        }
    }

    /// Returns the cost of the form error and of the nominal shape.
    pub fn compute_cost(&self, energy: &Energy) -> f64 {
        compute_cost(energy, &(self.shape, self.form_cost), self.node_count)
    }

    /// Takes the simplest kind, among planes and `curved_kinds`, whose form error pays for it.
    pub fn simplify(&mut self, energy: &Energy, curved_kinds: &[Kind]) {
        let mut candidates = vec![fit_plane(&self.moments), (self.shape, self.form_cost)];
        let prefix = &self.samples[..self.samples.len().min(2 * SAMPLE_COUNT)];
        for &kind in curved_kinds {
            if count_parameters(kind) < count_parameters(self.shape.kind()) {
                let about_axis = self
                    .shape
                    .axis()
                    .and_then(|axis| kind.start_about(prefix, axis));
                let starts = kind.start(prefix).into_iter().chain(about_axis);
                candidates.extend(starts.map(|start| fit_curved(energy, &start, &self.samples)));
            }
        }
        (self.shape, self.form_cost) = select_best(energy, candidates, self.node_count).0;
    }

    /// Returns the best nominal shape for both faces, and its cost. Curved shapes are tried only if
    /// they could cost less than `max_cost`.
    pub fn fit_union(&self, other: &Self, energy: &Energy, max_cost: f64) -> (FaceFit, f64) {
        /// Refitting to a face much smaller than the shape's own lowers its cost by less than this factor.
        const MAX_REFIT_FACTOR: f64 = 4.0;
        let node_count = self.node_count + other.node_count;
        let mut candidates = vec![fit_plane(&(self.moments + other.moments))];
        for (own, added) in [(self, other), (other, self)] {
            let budget = max_cost - compute_cost(energy, &(own.shape, own.form_cost), node_count);
            if own.shape.kind() == Kind::Plane
                || budget < 0.0
                || 4.0 * own.node_count < added.node_count
            {
                continue;
            }
            let leverage = 1.0 + 50.0 * added.node_count / own.node_count;
            if own.shape.residual(&added.samples) < MAX_REFIT_FACTOR * leverage * budget {
                candidates.push(fit_curved(
                    energy,
                    &own.shape,
                    &[&own.samples[..], &added.samples].concat(),
                ));
            }
        }
        select_best(energy, candidates, node_count)
    }

    /// Moves the patches of `other` into this face, which then has `fit`.
    pub fn absorb(&mut self, other: &mut Self, fit: FaceFit) {
        if other.node_count > self.node_count {
            std::mem::swap(self, other);
        }
        self.node_count += other.node_count;
        let fraction = other.node_count / self.node_count;
        self.patch_width += (other.patch_width - self.patch_width) * fraction;
        self.color += (other.color - self.color) * fraction;
        self.samples.append(&mut other.samples);
        self.moments += other.moments;
        (self.shape, self.form_cost) = fit;
    }
}

/// A sphere counts as just more than a cone: a narrow ring lies on both, but a cap only nearly on a cone.
fn count_parameters(kind: Kind) -> f64 {
    match kind {
        Kind::Sphere => Kind::Cone.parameter_count() as f64 + 0.1,
        _ => kind.parameter_count() as f64,
    }
}

fn fit_plane(moments: &Moments) -> FaceFit {
    let (plane, residual) = moments.plane_and_residual();
    (Shape::Plane(plane), residual)
}

fn fit_curved(energy: &Energy, start: &Shape, samples: &[Sample]) -> FaceFit {
    let fit = start.refine(samples, 4);
    (fit.shape, energy.weights.curved_form_cost * fit.residual)
}

fn compute_cost(energy: &Energy, (shape, form_cost): &FaceFit, node_count: f64) -> f64 {
    form_cost + energy.weights.face_parameter * node_count * count_parameters(shape.kind())
}

fn select_best(energy: &Energy, candidates: Vec<FaceFit>, node_count: f64) -> (FaceFit, f64) {
    let priced = candidates
        .into_iter()
        .map(|fit| (fit, compute_cost(energy, &fit, node_count)));
    let finite = priced.map(|(fit, cost)| (fit, if cost.is_nan() { f64::INFINITY } else { cost }));
    finite
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("a plane is always a candidate")
}
