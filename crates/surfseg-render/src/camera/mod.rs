//! Where a surface is seen from.

mod guess;
mod probe;

use std::str::FromStr;

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use surfseg_mesh::Surface;

use probe::Probe;

type Vector = Vector3<f64>;

/// The axis that points up in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    X,
    Y,
    Z,
    MinusX,
    MinusY,
    MinusZ,
}

impl Up {
    /// The upward direction, and the direction towards an eye at azimuth and elevation zero.
    fn axes(self) -> (Vector, Vector) {
        let (x, y, z) = (Vector::x(), Vector::y(), Vector::z());
        match self {
            Self::X => (x, z),
            Self::Y => (y, z),
            Self::Z => (z, -y),
            Self::MinusX => (-x, -z),
            Self::MinusY => (-y, -z),
            Self::MinusZ => (-z, y),
        }
    }
}

/// A parallel view of the whole surface, written `AZIMUTH,ELEVATION[,UP]`: `30,40` or `0,10,-y`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Counter-clockwise seen from above. Zero looks north (along +y) when z is up, and along -z
    /// when y is up.
    pub azimuth_degrees: f64,
    /// 0 looks level and 90 straight down.
    pub elevation_degrees: f64,
    pub up: Up,
}

impl FromStr for View {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let mut parts = text.split(',').map(str::trim);
            let mut angle = || parts.next()?.parse().ok().filter(|a: &f64| a.is_finite());
            let (azimuth_degrees, elevation_degrees) = (angle()?, angle()?);
            let up = match parts
                .next()
                .unwrap_or("z")
                .to_lowercase()
                .trim_start_matches('+')
            {
                "x" => Up::X,
                "y" => Up::Y,
                "z" => Up::Z,
                "-x" => Up::MinusX,
                "-y" => Up::MinusY,
                "-z" => Up::MinusZ,
                _ => return None,
            };
            parts.next().is_none().then_some(Self {
                azimuth_degrees,
                elevation_degrees,
                up,
            })
        };
        parse().ok_or_else(|| {
            format!("`{text}` is not a view: write AZIMUTH,ELEVATION[,UP] in degrees, such as 30,40 or 0,10,-y")
        })
    }
}

/// A view, fitted to a surface.
pub(crate) struct Camera {
    /// The middle of the surface, stray points aside.
    pub centre: Vector,
    /// The surface lies within this distance of `centre`, stray points aside.
    pub radius: f64,
    /// The upward direction of the scene.
    pub vertical: Vector,
    pub right: Vector,
    pub towards_eye: Vector,
    /// The eye of a perspective view; `None` for a parallel one.
    pub eye: Option<Vector>,
    /// Points higher than this along `vertical` are a ceiling, which is lifted off.
    pub ceiling: f64,
    /// The least and greatest projected coordinates that the picture should hold.
    pub frame: [Vector; 2],
}

impl Camera {
    pub fn new(surface: &Surface, view: Option<View>) -> Self {
        let probe = Probe::new(surface);
        let mut camera = match view {
            Some(view) => Self::parallel(&probe, view),
            None => guess::camera(surface, &probe),
        };
        camera.frame = probe.bounds(surface, |point| camera.project(point));
        camera
    }

    fn parallel(probe: &Probe, view: View) -> Self {
        let (vertical, front) = view.up.axes();
        let (sine, cosine) = view.azimuth_degrees.to_radians().sin_cos();
        let level = front * cosine + vertical.cross(&front) * sine;
        let (sine, cosine) = view.elevation_degrees.to_radians().sin_cos();
        Self {
            centre: probe.centre,
            radius: probe.radius,
            vertical,
            right: vertical.cross(&level),
            towards_eye: level * cosine + vertical * sine,
            eye: None,
            ceiling: f64::INFINITY,
            frame: [Vector::zeros(); 2],
        }
    }

    /// Rightwards, downwards and away, to one scale near any point. Not finite for what is hidden.
    pub fn project(&self, point: &Vector) -> Vector {
        if point.dot(&self.vertical) > self.ceiling {
            return Vector::repeat(f64::NAN);
        }
        let offset = (point - self.eye.unwrap_or(self.centre)) / self.radius;
        let down = self.right.cross(&self.towards_eye);
        let [x, y, z] = [self.right, down, -self.towards_eye].map(|axis| offset.dot(&axis));
        match self.eye {
            Some(_) => Vector::new(x / z, y / z, z.ln()),
            None => Vector::new(x, y, z),
        }
    }
}

fn is_finite(point: &Vector) -> bool {
    point.iter().all(|x| x.is_finite())
}
