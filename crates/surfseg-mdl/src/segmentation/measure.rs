//! The size and the residuals of one segment.

use std::borrow::Cow;

use rayon::prelude::*;
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::Measurement;

use super::Segment;

/// A large segment is summed in pieces of this fixed size, so that threads cannot change the result.
const PIECE: usize = 16_384;

/// What the labels are on.
#[derive(Clone, Copy)]
pub(super) enum Members {
    Sites,
    Triangles,
}

#[derive(Default)]
struct Sums {
    area: f64,
    /// Of area times position.
    moment: Vector,
    squares: f64,
    largest: f64,
}

impl Members {
    /// The distinct sites of a segment.
    pub fn sites<'a>(self, sites: &Sites, members: &'a [u32]) -> Cow<'a, [u32]> {
        match self {
            Self::Sites => members.into(),
            Self::Triangles => {
                let mut corners: Vec<u32> = members
                    .iter()
                    .flat_map(|&triangle| sites.triangles()[triangle as usize])
                    .collect();
                corners.sort_unstable();
                corners.dedup();
                corners.into()
            }
        }
    }

    /// Returns the row of a non-empty segment, without orientation and neighbours. `points` are
    /// the distinct sites of `members`.
    pub fn measure(
        self,
        sites: &Sites,
        members: &[u32],
        points: &[u32],
        measurement: &Measurement,
    ) -> Segment {
        let (positions, shape) = (sites.positions(), &measurement.shape);
        let mut sums = Sums::default();
        let measure_site = |sums: &mut Sums, site: u32| {
            let position = &positions[site as usize];
            let distance = shape.distance(position);
            sums.squares += distance * distance;
            sums.largest = sums.largest.max(distance.abs());
            if let Self::Sites = self {
                sums.add_area(f64::from(sites.areas()[site as usize]), position);
            }
        };
        let measure_piece = |piece: &[u32]| {
            let mut sums = Sums::default();
            piece.iter().for_each(|&site| measure_site(&mut sums, site));
            sums
        };
        for piece in points
            .par_chunks(PIECE)
            .map(measure_piece)
            .collect::<Vec<_>>()
        {
            sums.area += piece.area;
            sums.moment += piece.moment;
            sums.squares += piece.squares;
            sums.largest = sums.largest.max(piece.largest);
        }
        if let Self::Triangles = self {
            for &triangle in members {
                let corners =
                    sites.triangles()[triangle as usize].map(|site| positions[site as usize]);
                sums.add_area(
                    sites.area_vector(triangle).norm(),
                    &(corners.iter().sum::<Vector>() / 3.0),
                );
            }
        }
        Segment {
            shape: *shape,
            oriented: false,
            points: points.len() as u32,
            area: sums.area,
            centroid: if sums.area > 0.0 {
                sums.moment / sums.area
            } else {
                positions[points[0] as usize]
            },
            rms: (sums.squares / points.len() as f64).sqrt(),
            largest_deviation: sums.largest,
            neighbours: Vec::new(),
            parameters: measurement.parameters,
            covariance: measurement.covariance,
        }
    }
}

impl Sums {
    #[inline]
    fn add_area(&mut self, area: f64, position: &Vector) {
        self.area += area;
        self.moment += position * area;
    }
}
