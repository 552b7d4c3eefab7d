//! The layout of the `scan` part.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use surfseg_io::{Passthrough, Scan};
use surfseg_mesh::{Grid, Station, Surface};

use super::{Damage, Remap, Storable, container};

#[derive(Serialize, Deserialize)]
struct StoredScan<'a> {
    points: Cow<'a, [[f64; 3]]>,
    triangles: Cow<'a, [[u32; 3]]>,
    colors: Option<Cow<'a, [[u8; 3]]>>,
    normals: Option<Cow<'a, [[f32; 3]]>>,
    sensor: StoredSensor,
    uncertainty: Option<Cow<'a, [f32]>>,
    /// Opaque outside `surfseg-io`, which keeps its layout.
    passthrough: Cow<'a, Passthrough>,
}

#[derive(Serialize, Deserialize)]
struct StoredSensor {
    /// The first row and the position of each.
    stations: Vec<(u32, [f64; 3])>,
    /// Width and height.
    grid: Option<[u32; 2]>,
}

impl StoredSensor {
    fn from_surface(surface: &Surface) -> Self {
        let stations = surface.stations.iter();
        Self {
            stations: (stations.map(|station| (station.first_row, station.position))).collect(),
            grid: surface.grid.map(|grid| [grid.width, grid.height]),
        }
    }
}

/// Returns the stored bytes of `surface.stations` and `surface.grid`, for the surface's hash.
pub(crate) fn encode_stations_and_grid(surface: &Surface) -> Vec<u8> {
    container::encode(&StoredSensor::from_surface(surface))
}

impl Storable for Scan {
    fn encode(&self) -> Vec<u8> {
        let surface = &self.surface;
        container::encode(&StoredScan {
            points: Cow::from(&surface.points),
            triangles: Cow::from(&surface.triangles),
            colors: surface.colors.as_ref().map(Cow::from),
            normals: surface.normals.as_ref().map(Cow::from),
            sensor: StoredSensor::from_surface(surface),
            uncertainty: surface.uncertainty.as_ref().map(Cow::from),
            passthrough: Cow::Borrowed(&self.passthrough),
        })
    }

    fn decode(bytes: &[u8], _: &Remap) -> Result<Self, Damage> {
        let stored: StoredScan<'_> = container::decode(bytes)?;
        let StoredSensor { stations, grid } = stored.sensor;
        let restore_station = |(first_row, position)| Station {
            first_row,
            position,
        };
        Ok(Self {
            surface: Surface {
                points: stored.points.into_owned(),
                triangles: stored.triangles.into_owned(),
                colors: stored.colors.map(Cow::into_owned),
                normals: stored.normals.map(Cow::into_owned),
                stations: stations.into_iter().map(restore_station).collect(),
                grid: grid.map(|[width, height]| Grid { width, height }),
                uncertainty: stored.uncertainty.map(Cow::into_owned),
            },
            passthrough: stored.passthrough.into_owned(),
        })
    }
}
