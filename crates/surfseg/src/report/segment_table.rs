//! One row per segment, in an engineer's and a geologist's terms.

use surfseg_mdl::{Segment, Segmentation};
use surfseg_mesh::report::{Cell, Table};
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::{Estimate, Kind, Parameters};

/// The same for every run, so that tables can be joined. A cell that does not apply is empty.
const HEADINGS: &str = "id shape points area centroid_x centroid_y centroid_z rms largest_deviation \
    dip dip_direction normal_x normal_y normal_z normal_error offset \
    axis_x axis_y axis_z axis_error center_x center_y center_z center_error \
    radius radius_error major_radius major_radius_error half_angle half_angle_error \
    extent side neighbours";

/// A plane that dips by fewer standard errors than this is level: noise would set its direction.
const LEVEL_ERRORS: f64 = 3.0;

/// So is one that dips by less than rounding can tilt an exact plane.
const LEVEL_DEGREES: f64 = 1e-6;

pub(super) fn table(sites: &Sites, segmentation: &Segmentation) -> Table {
    let described = segmentation
        .segments
        .iter()
        .zip(segmentation.parameters(sites));
    let row = |(id, (segment, parameters))| row(id, segment, &parameters, sites.origin());
    Table {
        headings: HEADINGS.split(' ').map(str::to_owned).collect(),
        rows: described.enumerate().map(row).collect(),
    }
}

fn row(id: usize, segment: &Segment, parameters: &Parameters, origin: Vector) -> Vec<Cell> {
    let kind = segment.shape.kind();
    let (normal, axis, center) = match kind {
        Kind::Plane => (parameters.direction, None, None),
        _ => (None, parameters.direction, parameters.point),
    };
    let offset = normal
        .zip(parameters.point)
        .map(|(normal, on)| normal.value.dot(&on.value));
    let centroid = segment.centroid + origin;

    let mut numbers = vec![segment.area];
    numbers.extend(&centroid);
    numbers.extend([segment.rms, segment.largest_deviation]);
    numbers.extend(normal.map_or([f64::NAN; 2], attitude));
    numbers.extend(vector(normal));
    numbers.push(offset.unwrap_or(f64::NAN));
    numbers.extend([axis, center].into_iter().flat_map(vector));
    for estimate in [
        parameters.radius,
        parameters.major_radius,
        parameters.half_angle_degrees,
    ] {
        numbers.extend(estimate.map_or([f64::NAN; 2], |found| [found.value, found.error]));
    }
    numbers.push(parameters.extent.unwrap_or(f64::NAN));

    let mut row = vec![
        Cell::Integer(id as i64),
        Cell::Text(kind.to_string()),
        Cell::Integer(segment.points.into()),
    ];
    // Adding zero turns -0 into 0.
    row.extend(numbers.into_iter().map(|x| {
        if x.is_finite() {
            Cell::Number(x + 0.0)
        } else {
            Cell::Empty
        }
    }));
    row.push(parameters.hole.map_or(Cell::Empty, |hole| {
        Cell::Text(if hole { "hole" } else { "boss" }.to_owned())
    }));
    row.push(Cell::Integers(
        segment.neighbours.iter().map(|&id| id.into()).collect(),
    ));
    row
}

fn vector(estimate: Option<Estimate<Vector>>) -> [f64; 4] {
    estimate.map_or([f64::NAN; 4], |Estimate { value, error }| {
        [value.x, value.y, value.z, error]
    })
}

/// Dip, and dip direction clockwise from north (+y), in degrees. A level plane's direction is NaN.
fn attitude(normal: Estimate<Vector>) -> [f64; 2] {
    let up = normal.value * if normal.value.z < 0.0 { -1.0 } else { 1.0 };
    let dip = up.xy().norm().atan2(up.z).to_degrees();
    let level = dip <= LEVEL_DEGREES.max(LEVEL_ERRORS * normal.error);
    let direction = (up.x.atan2(up.y).to_degrees() + 360.0) % 360.0;
    [dip, if level { f64::NAN } else { direction }]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(normal: [f64; 3], error: f64) -> [f64; 2] {
        let value = Vector::from(normal).normalize();
        attitude(Estimate { value, error }).map(|angle| (angle * 1e6).round() / 1e6)
    }

    #[test]
    fn dip_direction_runs_clockwise_from_north_whichever_way_the_normal_points() {
        assert_eq!(of([0.0, 1.0, 1.0], 0.0), [45.0, 0.0]);
        assert_eq!(of([-1e-18, 1.0, 1.0], 0.0), [45.0, 0.0]);
        assert_eq!(of([1.0, 0.0, 1.0], 0.0), [45.0, 90.0]);
        assert_eq!(of([1.0, 0.0, -1.0], 0.0), [45.0, 270.0]);
        assert_eq!(of([0.0, -1.0, 0.0], f64::NAN), [90.0, 180.0]);
    }

    #[test]
    fn a_level_plane_has_no_dip_direction() {
        assert!(of([1e-12, 0.0, -1.0], 0.0)[1].is_nan());
        assert!(of([1e-3, 0.0, 1.0], 0.1)[1].is_nan());
        assert_eq!(of([1e-3, 0.0, 1.0], 0.001)[1], 90.0);
    }
}
