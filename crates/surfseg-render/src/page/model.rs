//! The vertices and triangles that the page draws.

use rayon::prelude::*;
use surfseg_mesh::report::{Column, Report, Values};
use surfseg_mesh::{NONE, Surface, Vector};

use crate::camera::Camera;
use crate::{curve, splats};

/// What an ordinary laptop turns smoothly, and a mail can carry.
const MOST_POINTS: usize = 1 << 20;
/// Points further out than this many radii of the scan would cost the rest its precision.
const FURTHEST: f32 = 32.0;

/// The radius of the largest disc, in radii of the scan.
const LARGEST_DISC: f32 = 0.03;

/// A triangle shows the labels of its last corner. Where no corner has those of the triangle, the
/// corner is repeated as a vertex that has.
pub(super) struct Model {
    /// From the camera's centre, in units of its radius.
    pub positions: Vec<[f32; 3]>,
    /// No coordinate is larger.
    pub reach: f32,
    pub triangles: Vec<[u32; 3]>,
    /// The input row of each vertex.
    pub rows: Vec<u32>,
    /// The number of vertices before the repeated ones.
    pub distinct: usize,
    /// The input triangle of each repeated vertex.
    faces: Vec<u32>,
    /// How many points there were, if too many.
    pub thinned_from: Option<usize>,
    /// How many points lie too far out.
    pub strays: usize,
}

impl Model {
    pub fn new(surface: &Surface, report: &Report, camera: &Camera) -> Self {
        let local = |&point| {
            ((Vector::from(point) - camera.centre) / camera.radius)
                .cast::<f32>()
                .into()
        };
        let mut points: Vec<[f32; 3]> = surface.points.par_iter().map(local).collect();
        let (mut reach, mut strays) = (1.0, 0);
        for point in points
            .iter_mut()
            .filter(|point| point.iter().all(|x| x.is_finite()))
        {
            let distance = point.iter().fold(0.0, |most, x| x.abs().max(most));
            if distance > FURTHEST {
                (*point, strays) = ([f32::NAN; 3], strays + 1);
            } else {
                reach = distance.max(reach);
            }
        }
        let order = curve::order(&points, reach);
        let shift = thinning(&order, MOST_POINTS);
        let (mut rows, mut vertex_of_row) = (Vec::new(), vec![NONE; points.len()]);
        for cell in order.chunk_by(|a, b| a.0 >> shift == b.0 >> shift) {
            cell.iter()
                .for_each(|&(_, row)| vertex_of_row[row as usize] = rows.len() as u32);
            rows.push(cell[cell.len() / 2].1);
        }
        let mut model = Self {
            positions: Vec::new(),
            reach,
            triangles: Vec::new(),
            distinct: rows.len(),
            rows,
            faces: Vec::new(),
            thinned_from: (shift > 0).then_some(order.len()),
            strays,
        };
        model.add_triangles(surface, &report.columns, &vertex_of_row);
        model.positions = model
            .rows
            .par_iter()
            .map(|&row| points[row as usize])
            .collect();
        model
    }

    fn add_triangles(&mut self, surface: &Surface, columns: &[Column], vertex_of_row: &[u32]) {
        let labels: Vec<(&Values, &Values)> = (columns.iter())
            .filter_map(|column| Some((&column.points, face_labels(column)?)))
            .collect();
        let mut triangles: Vec<([u32; 3], u32, bool)> = (surface.triangles.par_iter().enumerate())
            .filter_map(|(face, rows)| {
                let mut corners = rows.map(|row| *vertex_of_row.get(row as usize).unwrap_or(&NONE));
                corners.sort_unstable();
                if corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == NONE {
                    return None;
                }
                let agreeing = corners.iter().rposition(|&vertex| {
                    let row = self.rows[vertex as usize] as usize;
                    labels
                        .iter()
                        .all(|(points, faces)| points.number(row) == faces.number(face))
                });
                corners.swap(agreeing.unwrap_or(2), 2);
                Some((corners, face as u32, agreeing.is_some()))
            })
            .collect();
        // In order, the corners pack into little more than a byte each.
        triangles.par_sort_unstable_by_key(|&([a, b, _], face, _)| {
            (u64::from(a) << 32 | u64::from(b), face)
        });
        for (mut corners, face, agrees) in triangles {
            if !agrees {
                self.rows.push(self.rows[corners[2] as usize]);
                self.faces.push(face);
                corners[2] = self.rows.len() as u32 - 1;
            }
            self.triangles.push(corners);
        }
    }

    /// The value of a column at each vertex.
    pub fn values(&self, column: &Column) -> impl Iterator<Item = f64> {
        (self.rows.iter().enumerate()).map(move |(vertex, &row)| {
            match (vertex.checked_sub(self.distinct), face_labels(column)) {
                (Some(repeat), Some(faces)) => faces.number(self.faces[repeat] as usize),
                _ => column.points.number(row as usize),
            }
        })
    }

    /// How large to draw each point of a cloud; empty for a mesh.
    pub fn radii(&self) -> Vec<f32> {
        if self.triangles.is_empty() {
            splats::radii(&self.positions, LARGEST_DISC)
        } else {
            Vec::new()
        }
    }
}

fn face_labels(column: &Column) -> Option<&Values> {
    column
        .faces
        .as_ref()
        .filter(|faces| matches!(faces, Values::I32(_)))
}

/// How many low bits of the places on the curve to ignore for at most `most` to be distinct.
fn thinning(order: &[(u64, u32)], most: usize) -> usize {
    // Two neighbours fall together once the highest bit in which they differ is ignored.
    let mut joined_at = [0; 65];
    for pair in order.windows(2) {
        joined_at[64 - (pair[0].0 ^ pair[1].0).leading_zeros() as usize] += 1;
    }
    let mut distinct = order.len();
    let few_enough = |joined: &usize| {
        distinct -= joined;
        distinct <= most
    };
    joined_at.iter().position(few_enough).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_ignores_the_fewest_bits_that_do() {
        let order: Vec<(u64, u32)> = (0..2000).map(|row| (u64::from(row / 2), row)).collect();
        let shifts = [1000, 999, 250, 249, 1].map(|most| thinning(&order, most));
        assert_eq!(shifts, [0, 1, 2, 3, 10]);
    }
}
