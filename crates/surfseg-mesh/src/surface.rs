//! What was measured.

use serde::{Deserialize, Serialize};

/// A scan as its file holds it: in the input's frame, units and row order, dirt included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// One position per input row. A row with a non-finite coordinate is missing.
    pub points: Vec<[f64; 3]>,
    /// Corners as rows of `points`; empty for a cloud.
    pub triangles: Vec<[u32; 3]>,
    /// sRGB, one per row.
    pub colors: Option<Vec<[u8; 3]>>,
    /// The file's normals, one per row. They only say which side is outside.
    pub normals: Option<Vec<[f32; 3]>>,
    /// Where the scanner stood, in order of `first_row`; empty if unknown.
    pub stations: Vec<Station>,
    /// Set when the rows are the pixels of an image.
    pub grid: Option<Grid>,
    /// Standard deviation of each row, in the input's units.
    pub uncertainty: Option<Vec<f32>>,
}

/// The viewpoint of the rows from `first_row` up to the next station's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Station {
    pub first_row: u32,
    pub position: [f64; 3],
}

/// The size of an organised scan: pixel (x, y) is row `y * width + x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    pub width: u32,
    pub height: u32,
}
