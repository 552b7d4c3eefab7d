//! Why a surface is refused.

use rayon::prelude::*;

use crate::parallel::JOB;
use crate::{Grid, Surface};

const _: () = assert!(Surface::MOST_POINTS < 1 << crate::curve::ROW_BITS);

/// The parts of a [`Surface`] do not fit together, or it is too large.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SurfaceError {
    #[error("{count} {what} are more than the limit of {limit}; cut the scan into tiles")]
    TooLarge {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    #[error("there are {points} points but {count} {what}; give one per point")]
    Length {
        what: &'static str,
        count: usize,
        points: usize,
    },
    #[error(
        "triangle {triangle} uses point {corner}, but there are {points} points, numbered from 0"
    )]
    Corner {
        triangle: usize,
        corner: u32,
        points: usize,
    },
    #[error("a grid of {width} by {height} does not hold {points} points")]
    Grid {
        width: u32,
        height: u32,
        points: usize,
    },
    #[error("scanner station {station} {fault}")]
    Station { station: usize, fault: &'static str },
}

impl Surface {
    /// The most rows: the neighbour graph counts its links, up to 16 a point, in 32 bits.
    pub const MOST_POINTS: usize = 250_000_000;
    /// The most triangles: each may add six links to the neighbour graph.
    pub const MOST_TRIANGLES: usize = 500_000_000;

    /// Checks sizes, lengths and indices. Dirt is no error.
    pub fn validate(&self) -> Result<(), SurfaceError> {
        let points = self.points.len();
        for (what, count, limit) in [
            ("points", points, Self::MOST_POINTS),
            ("triangles", self.triangles.len(), Self::MOST_TRIANGLES),
        ] {
            if count > limit {
                return Err(SurfaceError::TooLarge { what, count, limit });
            }
        }
        for (what, count) in [
            ("colours", self.colors.as_ref().map(Vec::len)),
            ("normals", self.normals.as_ref().map(Vec::len)),
            ("uncertainties", self.uncertainty.as_ref().map(Vec::len)),
        ] {
            if let Some(count) = count.filter(|&count| count != points) {
                return Err(SurfaceError::Length {
                    what,
                    count,
                    points,
                });
            }
        }
        if let Some(Grid { width, height }) = self.grid
            && u64::from(width) * u64::from(height) != points as u64
        {
            return Err(SurfaceError::Grid {
                width,
                height,
                points,
            });
        }
        self.validate_stations()?;
        let corners = self.triangles.as_flattened();
        let highest = corners
            .par_chunks(JOB)
            .map(|chunk| chunk.iter().fold(0, |a, &b| a.max(b)))
            .max();
        let beyond = |&corner: &u32| corner as usize >= points;
        match highest
            .filter(beyond)
            .and_then(|_| corners.iter().position(beyond))
        {
            Some(at) => Err(SurfaceError::Corner {
                triangle: at / 3,
                corner: corners[at],
                points,
            }),
            None => Ok(()),
        }
    }

    fn validate_stations(&self) -> Result<(), SurfaceError> {
        let mut earliest = 0;
        for (station, at) in self.stations.iter().enumerate() {
            let fault = if !at.position.iter().all(|x| x.is_finite()) {
                "has no finite position"
            } else if at.first_row < earliest {
                "starts before the one listed ahead of it"
            } else if at.first_row as usize > self.points.len() {
                "starts after the last point"
            } else {
                earliest = at.first_row;
                continue;
            };
            return Err(SurfaceError::Station { station, fault });
        }
        Ok(())
    }
}
