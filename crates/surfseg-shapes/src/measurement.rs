//! A shape with its parameters and their uncertainty.

use crate::{Covariance, Parameters, Sample, Shape, refine::Linearised, shape::moments_of};

/// A shape, and the parameters and covariance of exactly that shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub shape: Shape,
    pub parameters: Parameters,
    /// `None` for a free-form patch, and if there are no more points than parameters.
    pub covariance: Option<Covariance>,
}

impl Measurement {
    pub(crate) fn without_parameters(shape: Shape) -> Self {
        Self {
            shape,
            parameters: Parameters::default(),
            covariance: None,
        }
    }

    /// Returns the measurement of the [flipped](Shape::flipped) shape.
    pub fn flipped(&self) -> Self {
        let mut parameters = self.parameters;
        parameters.hole = parameters.hole.map(|is_hole| !is_hole);
        if let (Shape::Plane(_), Some(normal)) = (self.shape, &mut parameters.direction) {
            normal.value.neg_mut();
        }
        Self {
            shape: self.shape.flipped(),
            parameters,
            covariance: self.covariance.as_ref().map(Covariance::flipped),
        }
    }
}

impl Shape {
    /// Describes a least-squares fit to `samples`, without changing it. The uncertainty takes the
    /// noise from the residuals and assumes it independent between samples.
    pub fn measure(&self, samples: &[Sample]) -> Measurement {
        let centroid = moments_of(samples).centroid();
        let Some(surface) = self.to_revolution(&centroid) else {
            return Measurement::without_parameters(*self);
        };
        let system = Linearised::about(&surface, samples);
        let sigma = match samples.len().saturating_sub(self.kind().parameter_count()) {
            0 => f64::NAN,
            redundancy => (system.scaled.residual / redundancy as f64).sqrt(),
        };
        let error_vectors = system.compute_error_vectors(sigma);
        let positions = samples.iter().map(|sample| sample.position);
        Measurement {
            shape: *self,
            parameters: Parameters::from_surface(&surface, &centroid, positions, &error_vectors),
            covariance: Covariance::from_error_vectors(&surface, &error_vectors),
        }
    }

    /// Returns the parameters of [`Self::measure`].
    pub fn parameters(&self, samples: &[Sample]) -> Parameters {
        self.measure(samples).parameters
    }
}
