//! The energy of a labelling of nodes by patches, in nats:
//!
//! ```text
//! sum over nodes of the data cost + sum over cut edges of the boundary cost + sum over patches of the model cost
//! ```
//!
//! [`crate::faces`] adds the terms for grouping patches into faces.

mod attributes;
mod coefficients;
mod weights;

use std::borrow::Cow;

use surfseg_features::graph::{SampleGraph, map_indices};
use surfseg_mesh::Vector;
use surfseg_shapes::{Kind, Moments, Shape};

pub use attributes::Attributes;
pub use coefficients::CostCoefficients;
pub use weights::Weights;

/// The cost of a colour that no patch predicts: three channels, each one of about eight levels that
/// the noise lets us tell apart.
const UNASSIGNED_COLOR_COST: f64 = 6.0;

/// Per node and logarithm of the factor by which a form error raises its variance. Without it a large form
/// error would fit anything. It is a quarter of a normal distribution's; at half, finely sampled fillets
/// stay in facets.
const FORM_ERROR_COST: f64 = 0.12;

/// What a patch predicts of its nodes.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub shape: Shape,
    pub color: Vector,
    /// Whether the shape is the track of a ball that rolls between two other patches.
    pub is_blend: bool,
    /// The deviation that the surface may have from the shape, besides the noise.
    pub form_error: f64,
    pub change: ChangeRecord,
}

/// The size of a patch when it last changed, and whether that was in the previous round.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeRecord {
    pub node_count: u32,
    pub is_recent: bool,
}

impl Model {
    pub fn new(shape: Shape, color: Vector) -> Self {
        Self {
            shape,
            color,
            is_blend: false,
            form_error: 0.0,
            change: ChangeRecord::default(),
        }
    }
}

/// The data, the noise and the weights: all that moves hold fixed.
pub struct Energy<'a> {
    pub graph: SampleGraph<'a>,
    pub weights: &'a Weights,
    pub attributes: &'a Attributes,
    /// Per node, an index into `coefficients`.
    pub cell_of_node: Cow<'a, [u32]>,
    pub coefficients: Vec<CostCoefficients>,
    /// Per node, its half of the cost of each of its edges.
    half_boundary_costs: Vec<f32>,
}

impl<'a> Energy<'a> {
    pub fn new(
        graph: SampleGraph<'a>,
        weights: &'a Weights,
        attributes: &'a Attributes,
        cell_of_node: Cow<'a, [u32]>,
        coefficients: Vec<CostCoefficients>,
    ) -> Self {
        // A boundary costs the same per length whatever the number of neighbours.
        let half_boundary_costs = map_indices(graph.len(), |node| {
            (0.5 * weights.boundary * 6.0 / graph.neighbours(node).len().max(6) as f64) as f32
        });
        Self {
            graph,
            weights,
            attributes,
            cell_of_node,
            coefficients,
            half_boundary_costs,
        }
    }

    #[inline]
    pub fn get_coefficients(&self, node: u32) -> &CostCoefficients {
        &self.coefficients[self.cell_of_node[node as usize] as usize]
    }

    #[inline]
    pub fn get_precision(&self, node: u32) -> f64 {
        (self.attributes.precisions.get(node as usize)).map_or(1.0, |&precision| precision.into())
    }

    /// Returns the nats per squared distance of `node`.
    #[inline]
    pub fn get_weight(&self, node: u32) -> f64 {
        self.get_coefficients(node).weight * self.get_precision(node).powi(2)
    }

    #[inline]
    pub fn get_color(&self, node: u32) -> Option<Vector> {
        let color = self.attributes.colors.get(node as usize)?;
        Some(Vector::from(color.map(f64::from)))
    }

    /// Returns the cost of `node`'s distance from `shape`, or `None` if it is an outlier.
    #[inline]
    pub fn compute_inlier_cost(&self, node: u32, shape: &Shape) -> Option<f64> {
        let cost = self.get_weight(node) * shape.distance(self.graph.position(node)).powi(2);
        (cost < self.get_coefficients(node).outlier.into()).then_some(cost)
    }

    /// Returns true if `node` is within the noise of `shape`, or within `tolerance_spacings`.
    pub fn is_on_shape(&self, node: u32, shape: &Shape, tolerance_spacings: f64) -> bool {
        /// One node in a hundred is further by chance.
        const MAX_DEVIATIONS: f64 = 2.5;
        let CostCoefficients { spacing, sigma, .. } = self.get_coefficients(node);
        shape.distance(self.graph.position(node)).abs()
            < (tolerance_spacings * spacing).max(MAX_DEVIATIONS * sigma)
    }

    #[inline]
    pub fn compute_residual_cost(&self, node: u32, shape: &Shape) -> f64 {
        self.compute_distance_cost(node, shape.distance(self.graph.position(node)), 0.0)
    }

    /// Returns the cost of `node` at `distance` from a shape that has `form_error`.
    #[inline]
    pub fn compute_distance_cost(&self, node: u32, distance: f64, form_error: f64) -> f64 {
        let weight = self.get_weight(node);
        let mut cost = weight * distance * distance;
        if form_error > 0.0 {
            let variance_ratio = 1.0 + 2.0 * weight * form_error * form_error;
            cost = cost / variance_ratio + FORM_ERROR_COST * variance_ratio.ln();
        }
        cost.min(self.get_coefficients(node).outlier.into())
    }

    /// Returns the cost of `node` under `model`, or unassigned if that is `None`.
    #[inline]
    pub fn compute_data_cost(&self, node: u32, model: Option<&Model>) -> f64 {
        let color = self.get_color(node);
        match model {
            Some(model) => {
                let difference = color.map_or(0.0, |color| (color - model.color).norm_squared());
                self.compute_distance_cost(
                    node,
                    model.shape.distance(self.graph.position(node)),
                    model.form_error,
                ) + self.attributes.color_weight * difference
            }
            None => {
                f64::from(self.get_coefficients(node).unassigned)
                    + color.map_or(0.0, |_| UNASSIGNED_COLOR_COST)
            }
        }
    }

    /// Returns the cost of different labels at the neighbours `a` and `b`.
    #[inline]
    pub fn get_boundary_cost(&self, a: u32, b: u32) -> f64 {
        f64::from(self.half_boundary_costs[a as usize])
            + f64::from(self.half_boundary_costs[b as usize])
    }

    pub fn get_model_cost(&self, kind: Kind) -> f64 {
        let weights = self.weights;
        let extra_parameters = if kind == Kind::Sphere {
            weights.sphere
        } else {
            0.0
        };
        let surcharge = if kind == Kind::Plane {
            0.0
        } else {
            weights.curved_shape
        };
        weights.parameter * (kind.parameter_count() as f64 + extra_parameters) + surcharge
    }

    /// A blend's neighbours fix all but its radius and its ends, so it costs what a plane does.
    pub fn compute_model_cost(&self, model: &Model) -> f64 {
        self.get_model_cost(if model.is_blend {
            Kind::Plane
        } else {
            model.shape.kind()
        })
    }

    /// Returns the moments of `nodes`, weighted in nats per squared distance.
    pub fn compute_moments(&self, nodes: impl IntoIterator<Item = u32>) -> Moments {
        let weigh = |node: u32| (*self.graph.position(node), self.get_weight(node));
        Moments::of(nodes.into_iter().map(weigh))
    }

    /// Returns the mean colour of `nodes`, or zero if colour is not described.
    pub fn compute_mean_color(&self, nodes: &[u32]) -> Vector {
        let sum: Vector = nodes.iter().map_while(|&node| self.get_color(node)).sum();
        sum / nodes.len().max(1) as f64
    }
}
