//! From polygons to triangles.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::Parsed;
use crate::input::check_face_count;
use crate::text::joined;

/// Ear clipping is quadratic at worst, so a polygon with more corners stays a fan.
const MOST_CLIPPED_CORNERS: usize = 5000;

/// Faces as they are read. A polygon of n corners always becomes n - 2 triangles.
#[derive(Clone, Default)]
pub(crate) struct Polygons {
    triangles: Vec<[u32; 3]>,
    /// The triangles of each polygon that has more than one.
    fans: Vec<Range<usize>>,
}

impl Polygons {
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        let Some((&hub, rim)) = corners.split_first() else {
            return;
        };
        let start = self.triangles.len();
        self.triangles
            .extend(rim.windows(2).map(|edge| [hub, edge[0], edge[1]]));
        if corners.len() > 3 {
            self.fans.push(start..self.triangles.len());
        }
    }

    /// Joins `parts`, whose corners must be rows of `points`.
    pub fn triangulate(mut parts: Vec<Polygons>, points: &[[f64; 3]]) -> Parsed<Vec<[u32; 3]>> {
        check_face_count(
            parts.iter().map(|part| part.triangles.len()).sum(),
            "triangles",
        )?;
        parts
            .par_iter_mut()
            .for_each(|Polygons { triangles, fans }| {
                fans.iter()
                    .for_each(|fan| clip_if_concave(&mut triangles[fan.clone()], points));
            });
        Ok(joined(
            parts.into_iter().map(|part| part.triangles).collect(),
        ))
    }
}

/// The row that `index` names among `vertices` rows.
#[inline]
pub(crate) fn corner(index: f64, vertices: usize) -> Option<u32> {
    let row = index as u32;
    (f64::from(row) == index && (row as usize) < vertices).then_some(row)
}

pub(crate) fn bad_corner(index: f64, vertices: usize) -> String {
    format!("a face has the vertex index {index}, but the file has {vertices} vertices")
}

/// A fan of a concave polygon folds over itself and covers area outside it.
fn clip_if_concave(fan: &mut [[u32; 3]], points: &[[f64; 3]]) {
    let normal_of = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|row| points[row as usize]);
        [(1, 2), (2, 0), (0, 1)]
            .map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
    };
    let normal = fan
        .iter()
        .map(normal_of)
        .fold([0.0; 3], |sum, n| [0, 1, 2].map(|i| sum[i] + n[i]));
    let along = |triangle: &[u32; 3]| {
        normal_of(triangle)
            .iter()
            .zip(normal)
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    let is_finite = normal.iter().all(|v| v.is_finite());
    if !is_finite
        || fan.len() > MOST_CLIPPED_CORNERS
        || fan.iter().all(|triangle| along(triangle) >= 0.0)
    {
        return;
    }
    let corners: Vec<u32> = fan[0][..2]
        .iter()
        .copied()
        .chain(fan.iter().map(|t| t[2]))
        .collect();
    let steepest = (0..3)
        .max_by(|&i, &j| normal[i].abs().total_cmp(&normal[j].abs()))
        .unwrap_or(2);
    let flat = corners
        .iter()
        .map(|&row| [1, 2].map(|step| points[row as usize][(steepest + step) % 3]));
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    // Corners on a straight edge yield no ear; zero-area triangles keep the count.
    fan.fill([corners[0]; 3]);
    for (triangle, ear) in fan.iter_mut().zip(ears.as_chunks::<3>().0) {
        let [a, b, c] = ear.map(|corner| corners[corner as usize]);
        *triangle = if along(&[a, b, c]) < 0.0 {
            [a, c, b]
        } else {
            [a, b, c]
        };
    }
}

/// The triangles of a strip, all wound like the first.
pub(crate) fn strip_triangles(strip: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    strip.windows(3).enumerate().map(|(i, w)| {
        if i % 2 == 0 {
            [w[0], w[1], w[2]]
        } else {
            [w[1], w[0], w[2]]
        }
    })
}
