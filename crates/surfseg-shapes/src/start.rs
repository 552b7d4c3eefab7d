//! Closed-form fits, from which refinement starts.
//!
//! Given the axis, what remains is a line or a circle in a plane. No one estimate of the axis always
//! holds: the normals give it on wide arcs and narrow strips, the positions on shallow patches. So
//! each is tried, and the least residual wins.

use nalgebra::{Matrix3, SMatrix, SVector, Vector6};

use crate::{
    HeightField, Kind, Moments, Revolution, Sample, Shape, Vector,
    eigen::{Symmetric, principal_direction},
    refine::{NormalEquations, levenberg_marquardt},
    shape::{moments_of, perpendicular},
};

pub(crate) fn sphere(samples: &[Sample]) -> Option<Revolution> {
    let ball = Ball::fit(samples, 3, |position| *position)?;
    let flat = Revolution::flat(
        Kind::Sphere,
        ball.point,
        ball.normal,
        perpendicular(&ball.normal),
    );
    Some(Revolution {
        parallel: ball.curvature,
        meridian: ball.curvature,
        ..flat
    })
}

pub(crate) fn cylinder(samples: &[Sample]) -> Option<Revolution> {
    let flattest = HeightField::fit(samples).map(|field| field.bending_directions()[0]);
    let axes = [Some(across_normals(samples)), flattest];
    best(
        samples,
        axes.into_iter()
            .flatten()
            .map(|axis| extruded(samples, axis)),
    )
}

pub(crate) fn cone(samples: &[Sample]) -> Option<Revolution> {
    let cylinder = cylinder(samples).map(|cylinder| Revolution {
        kind: Kind::Cone,
        ..cylinder
    });
    let cones = axes(samples, cylinder)
        .chain(axis_of_normal_cone(samples))
        .map(|axis| revolved(Kind::Cone, samples, axis));
    best(samples, cones.chain([cylinder]))
}

pub(crate) fn torus(samples: &[Sample]) -> Option<Revolution> {
    let cylinder = cylinder(samples);
    let tori = axes(samples, cylinder).map(|axis| revolved(Kind::Torus, samples, axis));
    // A short piece of a torus is nearly a straight tube.
    let tube = cylinder.map(|cylinder| Revolution {
        meridian: cylinder.parallel,
        ..Revolution::flat(
            Kind::Torus,
            cylinder.origin,
            cylinder.direction(2),
            cylinder.direction(1),
        )
    });
    // The two may differ in which way the profile runs, a choice that refinement cannot undo. Only
    // once the tube is bent can they be compared.
    let few: Vec<_> = samples
        .iter()
        .step_by(samples.len().div_ceil(40))
        .copied()
        .collect();
    let rivals = [best(samples, tori), tube];
    best(
        samples,
        rivals
            .into_iter()
            .map(|rival| Some(levenberg_marquardt(rival?, &few, 2).0)),
    )
}

pub(crate) fn about_axis(
    kind: Kind,
    samples: &[Sample],
    axis: (Vector, Vector),
) -> Option<Revolution> {
    match kind {
        Kind::Cylinder => extruded(samples, axis.1),
        Kind::Cone | Kind::Torus => revolved(kind, samples, axis),
        _ => None,
    }
}

/// Guesses at the axis of a cone or torus, each a point and a direction.
fn axes(
    samples: &[Sample],
    cylinder: Option<Revolution>,
) -> impl Iterator<Item = (Vector, Vector)> {
    // A narrow ring slides about every line through the meeting point of its normals, but it lies
    // in a plane across its axis.
    let ring = extruded(samples, moments_of(samples).plane().normal);
    let cylinders = [cylinder, ring].into_iter().flatten();
    cylinders
        .map(|cylinder| cylinder.axis())
        .chain(axis_meeting_normals(samples))
}

fn best(
    samples: &[Sample],
    candidates: impl Iterator<Item = Option<Revolution>>,
) -> Option<Revolution> {
    candidates
        .flatten()
        .map(|surface| (surface, Shape::Revolution(surface).residual(samples)))
        .filter(|(_, residual)| residual.is_finite())
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(surface, _)| surface)
}

/// The direction most nearly at right angles to all the normals.
fn across_normals(samples: &[Sample]) -> Vector {
    let mut scatter = Symmetric::default();
    samples
        .iter()
        .for_each(|sample| scatter.add_outer(&sample.normal, sample.weight));
    scatter.least_eigenvector(scatter.least_eigenvalue())
}

/// A point and the direction of the line that the normals most nearly meet: the axis of the rigid
/// motion under which the samples slide within their surface.
///
/// The motion is normalised by the samples' mean squared speed. Normalising its rotation instead
/// would let noise in the normals pull the axis toward the samples.
fn axis_meeting_normals(samples: &[Sample]) -> Option<(Vector, Vector)> {
    let moments = moments_of(samples);
    let (centroid, scatter) = (moments.centroid(), moments.scatter() / moments.weight());
    let inertia = Matrix3::identity() * scatter.trace() - scatter;
    let whitening = inertia
        .cholesky()?
        .l()
        .solve_lower_triangular(&Matrix3::identity())?;
    let lines = NormalEquations::sum(samples.iter().map(
        |Sample {
             position,
             normal,
             weight,
         }| {
            let moment = whitening * (position - centroid).cross(normal);
            (
                Vector6::new(moment.x, moment.y, moment.z, normal.x, normal.y, normal.z),
                0.0,
                *weight,
            )
        },
    ));
    let motion = least_eigenvector(&lines.matrix)?;
    let rotation = whitening.tr_mul(&motion.fixed_rows::<3>(0));
    let offset = rotation.cross(&motion.fixed_rows::<3>(3)) / rotation.norm_squared();
    Some((centroid + offset, rotation.try_normalize(0.0)?))
}

/// The axis with which all the normals make one angle, for an arc short enough that they can be
/// turned to one side.
fn axis_of_normal_cone(samples: &[Sample]) -> Option<(Vector, Vector)> {
    let known = samples
        .iter()
        .filter(|sample| sample.normal != Vector::zeros());
    let first = known.clone().next()?;
    let tips = known.clone().map(|sample| {
        (
            sample.normal * sample.normal.dot(&first.normal).signum(),
            sample.weight,
        )
    });
    let axis = Moments::of(tips).plane().normal;
    // Each normal spans a plane with the axis.
    let planes = NormalEquations::sum(known.map(|sample| {
        let across = axis.cross(&sample.normal);
        (
            across,
            across.dot(&(sample.position - first.position)),
            sample.weight,
        )
    }));
    let pinned = planes.matrix + axis * axis.transpose() * planes.matrix.trace();
    Some((
        first.position + pinned.cholesky()?.solve(&planes.right),
        axis,
    ))
}

/// The cylinder along a direction.
fn extruded(samples: &[Sample], axis: Vector) -> Option<Revolution> {
    let middle = moments_of(samples).centroid();
    let frame = Revolution::flat(Kind::Cylinder, middle, axis, perpendicular(&axis)).frame;
    let ball = Ball::fit(samples, 2, |position| {
        (frame * (position - middle)).xy().push(0.0)
    })?;
    let flat = Revolution::flat(
        Kind::Cylinder,
        middle + frame.tr_mul(&ball.point),
        frame.tr_mul(&ball.normal),
        axis,
    );
    Some(Revolution {
        parallel: ball.curvature,
        ..flat
    })
}

/// The cone or torus about an axis.
fn revolved(kind: Kind, samples: &[Sample], (base, axis): (Vector, Vector)) -> Option<Revolution> {
    let radial = |offset: Vector| offset - axis * axis.dot(&offset);
    let profile = |position: &Vector| {
        let offset = position - base;
        Vector::new(radial(offset).norm(), axis.dot(&offset), 0.0)
    };
    let Ball {
        point,
        normal,
        curvature,
    } = if kind == Kind::Cone {
        Ball::line(samples, profile)
    } else {
        Ball::fit(samples, 2, profile)?
    };
    let outward = radial(moments_of(samples).centroid() - base).try_normalize(0.0);
    let outward = outward.map_or_else(|| perpendicular(&axis), |nearly| radial(nearly).normalize());
    let in_space = |radius: f64, height: f64| outward * radius + axis * height;
    let flat = Revolution::flat(
        kind,
        base + in_space(point.x, point.y),
        in_space(normal.x, normal.y),
        in_space(-normal.y, normal.x),
    );
    (point.x > 0.0).then_some(Revolution {
        parallel: normal.x / point.x,
        draft: -normal.y / point.x,
        meridian: curvature,
        ..flat
    })
}

/// A sphere, or a circle or line where z is zero: a point of it among the samples, its normal there
/// and its curvature.
struct Ball {
    point: Vector,
    normal: Vector,
    curvature: f64,
}

impl Ball {
    /// Taubin's fit to mapped positions of 2 or 3 dimensions. It is nearly unbiased on short arcs.
    fn fit(samples: &[Sample], dimensions: usize, map: impl Fn(&Vector) -> Vector) -> Option<Self> {
        let points: Vec<_> = samples
            .iter()
            .map(|sample| (map(&sample.position), sample.weight))
            .collect();
        let moments = Moments::of(points.iter().copied());
        let spread = (moments.scatter().trace() / moments.weight()).sqrt();
        let (centroid, scale) = (moments.centroid(), spread.recip());
        let scaled = |point: &Vector| (point - centroid) * scale;
        let mut sums = NormalEquations::sum(points.iter().map(|(point, weight)| {
            let point = scaled(point);
            (point.push(0.5 * (point.norm_squared() - 1.0)), 0.0, *weight)
        }));
        if dimensions == 2 {
            sums.matrix[(2, 2)] = sums.matrix.trace();
        }
        // The zeros of `slope·p + bend·(|p|² - 1)/2`, whose gradient there is of unit length.
        let solution = least_eigenvector(&sums.matrix)?;
        let (slope, bend) = (solution.xyz(), solution.w);
        // The normal nearest to the centroid, unless the samples close round it.
        let toward = if slope.norm() > 0.1 {
            slope
        } else {
            slope + scaled(&points[0].0) * bend
        };
        let normal = toward.try_normalize(0.0)?;
        let point = if slope.norm() > 0.1 {
            normal * (bend / (1.0 + slope.norm()))
        } else {
            (normal - slope) / bend
        };
        Some(Self {
            point: centroid + point * spread,
            normal,
            curvature: bend * scale,
        })
    }

    /// The best line through positions mapped to a plane.
    fn line(samples: &[Sample], map: impl Fn(&Vector) -> Vector) -> Self {
        let moments = Moments::of(
            samples
                .iter()
                .map(|sample| (map(&sample.position), sample.weight)),
        );
        let along = principal_direction(&moments.scatter(), Vector::x(), &Vector::z());
        Self {
            point: moments.centroid(),
            normal: Vector::z().cross(&along),
            curvature: 0.0,
        }
    }
}

/// For a positive semi-definite matrix, by inverse iteration: eight squarings give the 256th power.
fn least_eigenvector<const N: usize>(matrix: &SMatrix<f64, N, N>) -> Option<SVector<f64, N>> {
    let mut power = (matrix / matrix.trace() + SMatrix::identity() * 1e-14)
        .cholesky()?
        .inverse();
    for _ in 0..8 {
        power *= power.trace().recip();
        power = power * power;
    }
    let fullest = (0..N).max_by(|&a, &b| power[(a, a)].total_cmp(&power[(b, b)]))?;
    power.column(fullest).try_normalize(0.0)
}
