//! What a reader returns.

use serde::{Deserialize, Serialize};
use surfseg_mesh::Surface;

use crate::las::Las;
use crate::scalar::Scalar;

/// The contents of an input file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scan {
    pub surface: Surface,
    pub passthrough: Passthrough,
}

impl From<Surface> for Scan {
    fn from(surface: Surface) -> Scan {
        Scan {
            surface,
            passthrough: Passthrough::default(),
        }
    }
}

/// What an input holds besides its surface, for outputs to hand on. No stage looks at it.
///
/// Artifacts store its serde layout, so a change to it or to a type in it needs a new format version.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Passthrough {
    /// One value per row.
    pub(crate) fields: Vec<Field>,
    /// One value per triangle.
    pub(crate) face_fields: Vec<Field>,
    pub(crate) ply: Option<PlyExtras>,
    pub(crate) las: Option<Las>,
}

/// What only another PLY file can hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlyExtras {
    /// The `comment` and `obj_info` lines of the header.
    pub comments: Vec<String>,
    /// The elements besides vertices and faces, with their numbers of rows.
    pub elements: Vec<(String, usize, Vec<Field>)>,
}

/// A row without a position.
pub(crate) const MISSING: [f64; 3] = [f64::NAN; 3];

pub(crate) fn is_present(point: &[f64; 3]) -> bool {
    point.iter().all(|v| v.is_finite())
}

/// The lowest and highest corner of the box around the points that are present; zero if none is.
pub(crate) fn bounds<'a>(points: impl IntoIterator<Item = &'a [f64; 3]>) -> [[f64; 3]; 2] {
    let boxes = points
        .into_iter()
        .filter(|point| is_present(point))
        .map(|&point| [point; 2]);
    let join = |[low, high]: [[f64; 3]; 2], [point, _]: [[f64; 3]; 2]| {
        [
            [0, 1, 2].map(|i| low[i].min(point[i])),
            [0, 1, 2].map(|i| high[i].max(point[i])),
        ]
    };
    boxes.reduce(join).unwrap_or_default()
}

/// A property of the input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Field {
    pub name: String,
    pub scalar: Scalar,
    /// Little-endian values.
    pub bytes: Vec<u8>,
    /// Set if each row is a list: where it starts among the values, and where the last one ends.
    pub starts: Option<Vec<usize>>,
    /// An earlier run wrote it, so a new result of the same name replaces it.
    pub is_result: bool,
}

impl Field {
    pub fn new(name: &str, scalar: Scalar, values: impl Iterator<Item = f64>) -> Field {
        let mut bytes = Vec::with_capacity(values.size_hint().0 * scalar.size());
        values.for_each(|value| scalar.encode(value, &mut bytes));
        Field {
            name: name.to_owned(),
            scalar,
            bytes,
            starts: None,
            is_result: false,
        }
    }
}
