//! A result as named columns, a table and lines: all that writers and pictures know of it.

/// Everything is in the input's frame, units and row order. Parts that no output needs are empty.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The input's name.
    pub title: String,
    /// The command that made the result.
    pub command: String,
    /// Counts and figures of the whole run.
    pub summary: Vec<(String, Cell)>,
    /// The main result comes first.
    pub columns: Vec<Column>,
    /// One row per segment or region.
    pub table: Table,
    pub planes: Vec<PlanarRegion>,
    /// Open or closed polylines, such as parabolic lines.
    pub lines: Vec<Vec<[f64; 3]>>,
}

/// One quantity over the surface.
#[derive(Clone, Debug)]
pub struct Column {
    /// In `snake_case`, such as `segment`, `deviation` or `class`.
    pub name: String,
    pub meaning: Meaning,
    /// One value per input row.
    pub points: Values,
    /// One value per input triangle.
    pub faces: Option<Values>,
}

/// How the values of a column are to be read and coloured.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// Rows of the table, or -1 for none. `colors[row]` differs between neighbours.
    Regions { colors: Vec<[u8; 3]> },
    /// Indices into this list, or -1 for unknown.
    Categories(Vec<Category>),
    /// A quantity whose sign matters.
    Signed,
    /// A quantity that runs from small to large.
    Magnitude,
}

/// An entry of a legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Category {
    pub name: String,
    pub color: [u8; 3],
}

/// Missing values are -1 or NaN.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    I32(Vec<i32>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::I32(values) => values.len(),
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`, whatever its type; NaN past the end.
    #[inline]
    pub fn number(&self, index: usize) -> f64 {
        let value = match self {
            Self::I32(values) => values.get(index).map(|&value| value.into()),
            Self::F32(values) => values.get(index).map(|&value| value.into()),
            Self::F64(values) => values.get(index).copied(),
        };
        value.unwrap_or(f64::NAN)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Integer(i64),
    Number(f64),
    Text(String),
    Integers(Vec<i64>),
}

/// A planar segment.
#[derive(Clone, Debug)]
pub struct PlanarRegion {
    /// Its row of the table.
    pub id: u32,
    /// Of unit length.
    pub normal: [f64; 3],
    /// A point of the plane.
    pub centroid: [f64; 3],
    pub outline: Vec<Polygon>,
}

/// Rings do not repeat their first corner. Seen against the normal, `outer` runs counter-clockwise.
#[derive(Clone, Debug)]
pub struct Polygon {
    pub outer: Vec<[f64; 3]>,
    pub holes: Vec<Vec<[f64; 3]>>,
}
