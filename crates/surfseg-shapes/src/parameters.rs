//! A shape in an engineer's terms, with standard errors.

use serde::{Deserialize, Serialize};

use crate::{Revolution, Vector, revolution::Change};

/// A value and its standard error. For a point the error is a root-mean-square distance, and for a
/// direction an angle in degrees. It is NaN if no sample is left over to measure the noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate<T> {
    pub value: T,
    pub error: f64,
}

/// What a drawing would say of a shape. Each kind fills the fields that apply; free-form fills none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parameters {
    /// A plane's normal, or an axis. A cone widens along its axis; any other axis has its largest
    /// component positive.
    pub direction: Option<Estimate<Vector>>,
    /// The centre of a sphere or torus; on a cylinder's or cone's axis, the middle of the extent; on
    /// a plane, the foot of the centroid.
    pub point: Option<Estimate<Vector>>,
    /// Of a sphere or cylinder, of a cone at `point`, or of a torus's tube.
    pub radius: Option<Estimate<f64>>,
    /// From a torus's axis to the middle of its tube; negative if that lies beyond the axis, as for
    /// a barrel.
    pub major_radius: Option<Estimate<f64>>,
    /// Between a cone's axis and its side.
    pub half_angle_degrees: Option<Estimate<f64>>,
    /// The samples' length along the axis.
    pub extent: Option<f64>,
    /// Whether `radius` lies on the positive side: a hole rather than a boss, if that side is outside.
    pub hole: Option<bool>,
}

/// Reads the values off a surface. The place is where along the surface they are wanted.
pub(crate) type Describe = fn(&Revolution, &Vector) -> Parameters;

/// The share of a standard error over which derivatives are taken: small enough to be linear, large
/// enough to outlast rounding.
const PROBE: f64 = 0.01;

impl Parameters {
    /// Describes `surface` over `positions`, and propagates `error_vectors`, independent parameter
    /// changes of one standard error each, to the standard errors.
    pub(crate) fn from_surface(
        surface: &Revolution,
        centroid: &Vector,
        positions: impl Iterator<Item = Vector>,
        error_vectors: &[Change],
    ) -> Self {
        let Some(describe) = surface.kind.definition().describe else {
            return Self::default();
        };
        let mut parameters = describe(surface, centroid);
        let mut midpoint = *centroid;
        if let (Some(axis), Some(_)) = (parameters.direction, parameters.radius) {
            let heights = positions.map(|position| axis.value.dot(&(position - centroid)));
            let (low, high) = heights.fold((0.0, 0.0), |(low, high), h| (h.min(low), h.max(high)));
            midpoint += axis.value * (0.5 * (low + high));
            parameters = Self {
                extent: Some(high - low),
                ..describe(surface, &midpoint)
            };
        }
        for error in error_vectors {
            parameters.add_error(&describe(&surface.changed(&(error * PROBE)), &midpoint));
        }
        parameters
    }

    /// The parameters of the same shape after a translation.
    pub fn translated(mut self, offset: &Vector) -> Self {
        if let Some(point) = &mut self.point {
            point.value += offset;
        }
        self
    }

    fn add_error(&mut self, probed: &Self) {
        fn add<T>(
            own: &mut Option<Estimate<T>>,
            probed: Option<Estimate<T>>,
            gap: fn(&T, &T) -> f64,
        ) {
            if let (Some(own), Some(probed)) = (own, probed) {
                own.error = own.error.hypot(gap(&own.value, &probed.value) / PROBE);
            }
        }
        add(&mut self.direction, probed.direction, |a, b| {
            a.cross(b).norm().to_degrees()
        });
        add(&mut self.point, probed.point, |a, b| (a - b).norm());
        add(&mut self.radius, probed.radius, |a, b| a - b);
        add(&mut self.major_radius, probed.major_radius, |a, b| a - b);
        add(
            &mut self.half_angle_degrees,
            probed.half_angle_degrees,
            |a, b| a - b,
        );
    }
}

fn exact<T>(value: T) -> Option<Estimate<T>> {
    Some(Estimate { value, error: 0.0 })
}

fn curved(surface: &Revolution) -> Parameters {
    Parameters {
        radius: exact(surface.defining_curvature().abs().recip()),
        hole: Some(surface.is_hole()),
        ..Parameters::default()
    }
}

/// The axis's point nearest to `place`, and its direction with the largest component positive.
fn axis_near(surface: &Revolution, place: &Vector) -> (Vector, Vector) {
    let (base, axis) = surface.axis();
    (
        base + axis * axis.dot(&(place - base)),
        axis * axis[axis.iamax()].signum(),
    )
}

pub(crate) fn plane(surface: &Revolution, _: &Vector) -> Parameters {
    Parameters {
        direction: exact(surface.direction(2)),
        point: exact(surface.origin),
        ..Parameters::default()
    }
}

pub(crate) fn sphere(surface: &Revolution, _: &Vector) -> Parameters {
    Parameters {
        point: exact(surface.axis().0),
        ..curved(surface)
    }
}

pub(crate) fn cylinder(surface: &Revolution, place: &Vector) -> Parameters {
    let (point, axis) = axis_near(surface, place);
    Parameters {
        direction: exact(axis),
        point: exact(point),
        ..curved(surface)
    }
}

pub(crate) fn cone(surface: &Revolution, place: &Vector) -> Parameters {
    let ((base, axis), (point, _)) = (surface.axis(), axis_near(surface, place));
    let widening = surface.draft / surface.parallel;
    Parameters {
        direction: exact(axis * widening.signum()),
        point: exact(point),
        radius: exact((surface.origin - base).norm() + widening * axis.dot(&(point - base))),
        half_angle_degrees: exact(widening.abs().atan().to_degrees()),
        ..curved(surface)
    }
}

pub(crate) fn torus(surface: &Revolution, _: &Vector) -> Parameters {
    let tube_centre = surface.origin - surface.direction(2) / surface.meridian;
    let (centre, axis) = axis_near(surface, &tube_centre);
    let outward = (surface.origin - surface.axis().0).normalize();
    Parameters {
        direction: exact(axis),
        point: exact(centre),
        major_radius: exact(outward.dot(&(tube_centre - centre))),
        ..curved(surface)
    }
}
