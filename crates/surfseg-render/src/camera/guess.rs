//! The view that a person would choose, from the habits of scanners and file formats.

use surfseg_mesh::Surface;

use super::probe::{Probe, quantile};
use super::{Camera, Up, Vector, View};

/// A mesh whose mean normal is longer than this has a front and a back.
const ONE_SIDED: f64 = 0.25;
/// A mean normal's component below this says nothing.
const LEAN: f64 = 0.1;
/// Turned by this much, a box shows two walls of unequal width.
const TURN_DEGREES: f64 = 28.0;
/// A scan that is this many of its own radii from the origin is in map coordinates.
const MAP_RADII: f64 = 30.0;

pub(super) fn camera(surface: &Surface, probe: &Probe) -> Camera {
    if let Some(camera) = from_station(surface, probe) {
        return camera;
    }
    let mut camera = Camera::parallel(probe, oblique(probe, up(probe)));
    if let Some(ceiling) = ceiling(surface, probe) {
        let view = View {
            elevation_degrees: 55.0,
            ..oblique(probe, Up::Z)
        };
        camera = Camera {
            ceiling,
            ..Camera::parallel(probe, view)
        };
    }
    camera
}

/// What the scanner saw, if it stood in one place and looked one way.
fn from_station(surface: &Surface, probe: &Probe) -> Option<Camera> {
    let [station] = surface.stations[..] else {
        return None;
    };
    let eye = Vector::from(station.position);
    let rays = || {
        probe
            .points
            .iter()
            .filter_map(|point| (point - eye).try_normalize(0.0))
    };
    let forward = rays().sum::<Vector>().try_normalize(0.0)?;
    // Beyond 60 degrees off its axis a perspective view is too distorted.
    if quantile(rays().map(|ray| ray.dot(&forward)), 0.02) < 0.5 {
        return None;
    }
    // Cameras look along +z with y down, or along -z with y up. Other scanners stand upright.
    let (up, forward) = match forward.z {
        z if z > 0.9 => (Up::MinusY, Vector::z()),
        z if z < -0.9 => (Up::Y, -Vector::z()),
        _ => (Up::Z, forward),
    };
    let camera = Camera::parallel(probe, oblique(probe, up));
    let right = forward.cross(&camera.vertical).normalize();
    Some(Camera {
        right,
        towards_eye: -forward,
        eye: Some(eye),
        ..camera
    })
}

/// The height at which to cut open a room that was scanned from inside.
fn ceiling(surface: &Surface, probe: &Probe) -> Option<f64> {
    let station = surface
        .stations
        .first()
        .map(|station| station.position.into());
    let eye = station.or_else(|| crowds_the_origin(probe).then(Vector::zeros))?;
    let steep = |sign: f64| -> Vec<f64> {
        let rays = probe.points.iter().map(|point| point - eye);
        rays.filter(|ray| ray.z * sign > ray.xy().norm() / 2.0)
            .map(|ray| ray.z)
            .collect()
    };
    let (above, below) = (steep(1.0), steep(-1.0));
    let enclosed = above.len() * 10 > probe.points.len() && !below.is_empty();
    enclosed.then(|| eye.z + 0.7 * quantile(above.into_iter(), 0.5))
}

/// Whether a cloud thins out from the origin, as one in its scanner's frame does. Of an evenly
/// sampled shape, the furthest points are at most twice as far as the median.
fn crowds_the_origin(probe: &Probe) -> bool {
    let range = |share| quantile(probe.points.iter().map(Vector::norm), share);
    probe.facing.is_none() && range(0.98) > 3.0 * range(0.5)
}

fn up(probe: &Probe) -> Up {
    if probe.centre.xy().norm() > MAP_RADII * probe.radius {
        return Up::Z;
    }
    match probe.facing.filter(|facing| facing.norm() > ONE_SIDED) {
        // Photogrammetry leaves a model in the frame of its first camera.
        Some(facing) if facing.iamax() == 2 && facing.z < 0.0 => Up::MinusY,
        // A facade leans upwards on the whole, since it comes with ground and roofs.
        Some(facing) if facing.z < -LEAN => Up::MinusZ,
        Some(facing) if facing.iamax() == 1 && facing.y > 0.0 && facing.z < LEAN => Up::Y,
        Some(_) => Up::Z,
        None if footing(probe, 1) > footing(probe, 2).max(0.0) + 0.05 => Up::Y,
        None => Up::Z,
    }
}

/// How much more of the surface lies at the low end of an axis than at the high end.
fn footing(probe: &Probe, axis: usize) -> f64 {
    let heights = || probe.points.iter().map(|point| point[axis]);
    let [low, high] = [0.005, 0.995].map(|share| quantile(heights(), share));
    let near = |end: f64| {
        heights()
            .filter(|h| (h - end).abs() <= 0.06 * (high - low))
            .count()
    };
    (near(low) as f64 - near(high) as f64) / probe.points.len() as f64
}

/// From above and a little to one side, with the long side across the picture.
fn oblique(probe: &Probe, up: Up) -> View {
    let (vertical, front) = up.axes();
    let side = vertical.cross(&front);
    let spread = probe.spread();
    let moment = |a: &Vector, b: &Vector| a.dot(&(spread * b));
    let (wide, deep) = (moment(&side, &side), moment(&front, &front));
    let (stretch, shear) = (wide - deep, -2.0 * moment(&side, &front));
    let elongated = stretch.hypot(shear) > 0.2 * (wide + deep);
    let facing = probe.facing.unwrap_or_default();
    let (across, along) = (facing.dot(&side), facing.dot(&front));
    let azimuth = if across.hypot(along) > ONE_SIDED {
        across.atan2(along)
    } else if elongated {
        shear.atan2(stretch) / 2.0
    } else {
        0.0
    };
    // The flatter the scene, the more of it is seen from above.
    let tallness = (moment(&vertical, &vertical) / wide.min(deep))
        .sqrt()
        .min(1.0);
    let (turn, elevation_degrees) = match up {
        _ if across.hypot(along) > facing.dot(&vertical).max(ONE_SIDED) => {
            (TURN_DEGREES / 2.0, 15.0)
        }
        Up::Z => (TURN_DEGREES, 55.0 - 25.0 * tallness),
        _ => (TURN_DEGREES / 2.0, 45.0 - 30.0 * tallness),
    };
    View {
        azimuth_degrees: azimuth.to_degrees() + turn,
        elevation_degrees,
        up,
    }
}
