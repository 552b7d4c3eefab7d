//! Named columns of numbers, and the way from them to a scan that PLY, PCD, `.npy` and tables share.

use bytemuck::Pod;
use rayon::prelude::*;
use surfseg_mesh::Surface;
use surfseg_mesh::report::Values;

use crate::error::{Fault, Parsed};
use crate::options::ReadOptions;
use crate::scalar::{Order, Scalar};
use crate::scan::{Field, Scan};

/// Where a PLY output, whose own colours show the result, keeps the input's.
pub(crate) const ORIGINAL_COLOR: [&str; 3] = ["original_r", "original_g", "original_b"];

const COLOR_NAMES: [[&str; 3]; 5] = [
    ORIGINAL_COLOR,
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["rf", "gf", "bf"],
];
const NORMAL_NAMES: [[&str; 3]; 3] = [
    ["nx", "ny", "nz"],
    ["normal_x", "normal_y", "normal_z"],
    ["normalx", "normaly", "normalz"],
];

/// A column of numbers, read in place: row `i` starts at `bytes[i * stride]`.
#[derive(Clone)]
pub(crate) struct Attribute<'a> {
    pub name: String,
    /// The type that the file states. Numbers parsed from text are stored as `f64` whatever it is.
    pub declared: Scalar,
    pub stored: Scalar,
    pub order: Order,
    pub bytes: &'a [u8],
    pub stride: usize,
}

impl<'a> Attribute<'a> {
    /// The column at `offset` in records of `stride` bytes.
    pub fn packed(
        name: &str,
        scalar: Scalar,
        order: Order,
        records: &'a [u8],
        offset: usize,
        stride: usize,
    ) -> Self {
        let bytes = records.get(offset..).unwrap_or_default();
        Attribute {
            name: name.to_owned(),
            declared: scalar,
            stored: scalar,
            order,
            bytes,
            stride,
        }
    }

    /// The three columns of an array in memory.
    pub fn triple<T: Pod>(names: [&str; 3], scalar: Scalar, rows: &'a [[T; 3]]) -> [Self; 3] {
        let (records, size) = (bytemuck::cast_slice(rows.as_flattened()), size_of::<T>());
        [0, 1, 2]
            .map(|i| Self::packed(names[i], scalar, Order::NATIVE, records, i * size, 3 * size))
    }

    pub fn of_values(name: &str, values: &'a Values) -> Self {
        let (scalar, bytes) = match values {
            Values::I32(values) => (Scalar::I32, bytemuck::cast_slice(values)),
            Values::F32(values) => (Scalar::F32, bytemuck::cast_slice(values)),
            Values::F64(values) => (Scalar::F64, bytemuck::cast_slice(values)),
        };
        Self::packed(name, scalar, Order::NATIVE, bytes, 0, scalar.size())
    }

    pub fn of_field(
        Field {
            name,
            scalar,
            bytes,
            ..
        }: &'a Field,
    ) -> Self {
        Self::packed(name, *scalar, Order::Little, bytes, 0, scalar.size())
    }

    pub fn rows(&self) -> usize {
        self.bytes.len().div_ceil(self.stride)
    }

    /// A column of a table with `width` numbers in a row.
    pub fn parsed(
        name: &str,
        declared: Scalar,
        table: &'a [f64],
        column: usize,
        width: usize,
    ) -> Self {
        let order = Order::NATIVE;
        let records = bytemuck::cast_slice(table);
        Attribute {
            declared,
            ..Self::packed(name, Scalar::F64, order, records, 8 * column, 8 * width)
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        self.stored
            .decode(&self.bytes[row * self.stride..], self.order)
    }

    /// Appends the value as the declared type, in little-endian order.
    #[inline(always)]
    pub fn put(&self, row: usize, out: &mut Vec<u8>) {
        match (self.declared, self.order) {
            // These do not survive the way through `f64`.
            (Scalar::I64 | Scalar::U64, Order::Little) if self.declared == self.stored => {
                out.extend_from_slice(&self.bytes[row * self.stride..][..8]);
            }
            _ => self.declared.encode(self.get(row), out),
        }
    }

    pub fn to_field(&self, rows: impl Iterator<Item = usize>) -> Field {
        let mut field = Field::new(&self.name, self.declared, std::iter::empty());
        field
            .bytes
            .reserve(rows.size_hint().0 * self.declared.size());
        rows.for_each(|row| self.put(row, &mut field.bytes));
        field
    }
}

/// Finds positions, colours and normals by name, in any letter case, and passes the rest through.
pub(crate) fn assemble(
    mut attributes: Vec<Attribute>,
    rows: usize,
    options: &ReadOptions,
) -> Parsed<Scan> {
    let Some(position) = take(&mut attributes, &[["x", "y", "z"]]) else {
        let names: Vec<&str> = attributes
            .iter()
            .take(20)
            .map(|a| a.name.as_str())
            .collect();
        return Err(Fault::new(format!(
            "the points have no x, y and z, only {names:?}"
        )));
    };
    let points = positions(&position, rows);
    let normals =
        take(&mut attributes, &NORMAL_NAMES).map(|normal| triples(&normal, rows, |v| v as f32));
    let color = take(&mut attributes, &COLOR_NAMES);

    let colors = color.map(|color| {
        let fractions = color[0].stored.is_float();
        to_srgb(rows, fractions, |row| {
            [color[0].get(row), color[1].get(row), color[2].get(row)]
        })
    });
    let mut scan = Scan::from(Surface {
        points,
        colors,
        normals,
        ..Surface::default()
    });
    if !options.surface_only {
        scan.passthrough.fields = attributes.par_iter().map(|a| a.to_field(0..rows)).collect();
    }
    Ok(scan)
}

/// Scales colours to bytes. Files state no range, so it is the least of 1 (if `fractions` are
/// possible), 255 and 65,535 that holds every value.
pub(crate) fn to_srgb(
    rows: usize,
    fractions: bool,
    color: impl Fn(usize) -> [f64; 3] + Sync,
) -> Vec<[u8; 3]> {
    let brightest = (0..rows)
        .into_par_iter()
        .map(|row| color(row).into_iter().fold(0.0, f64::max));
    let scale = match brightest.reduce(|| 0.0, f64::max) {
        ..=1.0 if fractions => 255.0,
        ..=255.0 => 1.0,
        _ => 255.0 / 65535.0,
    };
    (0..rows)
        .into_par_iter()
        .map(|row| color(row).map(|v| (v * scale + 0.5) as u8))
        .collect()
}

fn positions(axes: &[Attribute; 3], rows: usize) -> Vec<[f64; 3]> {
    let mut points = side_by_side(axes, Scalar::F64, rows, |point| point)
        .or_else(|| {
            side_by_side(axes, Scalar::F32, rows, |point: [f32; 3]| {
                point.map(f64::from)
            })
        })
        .unwrap_or_else(|| triples(axes, rows, |v| v));
    // Text that prints 32-bit floats in full (nine digits) gives the same points as its binary twin.
    // Other text keeps its digits: many exporters declare map coordinates as `float`.
    let is_single = |v: f64| !v.is_finite() || (f64::from(v as f32) - v).abs() <= 5e-9 * v.abs();
    if axes
        .iter()
        .all(|axis| (axis.declared, axis.stored) == (Scalar::F32, Scalar::F64))
        && points.as_flattened().par_iter().all(|&v| is_single(v))
    {
        points
            .as_flattened_mut()
            .par_iter_mut()
            .for_each(|v| *v = f64::from(*v as f32));
    }
    points
}

/// The fast way to read three columns, if they lie side by side as this machine's `T`, which is `scalar`.
pub(crate) fn side_by_side<T: Pod, U: Send>(
    columns: &[Attribute; 3],
    scalar: Scalar,
    rows: usize,
    convert: impl Fn([T; 3]) -> U + Sync + Send,
) -> Option<Vec<U>> {
    let Attribute { bytes, stride, .. } = columns[0];
    let follows = |(index, column): (usize, &Attribute)| {
        (column.stored, column.order, column.stride) == (scalar, Order::NATIVE, stride)
            && column.bytes.as_ptr() == bytes.as_ptr().wrapping_add(index * size_of::<T>())
    };
    let read = move |row: usize| {
        convert(bytemuck::pod_read_unaligned(
            &bytes[row * stride..][..size_of::<[T; 3]>()],
        ))
    };
    columns
        .iter()
        .enumerate()
        .all(follows)
        .then(|| (0..rows).into_par_iter().map(read).collect())
}

fn triples<T: Send>(
    [a, b, c]: &[Attribute; 3],
    rows: usize,
    convert: impl Fn(f64) -> T + Sync,
) -> Vec<[T; 3]> {
    let triple = |row| {
        [
            convert(a.get(row)),
            convert(b.get(row)),
            convert(c.get(row)),
        ]
    };
    (0..rows).into_par_iter().map(triple).collect()
}

/// Removes and returns the first of `spellings` whose three names are all there.
fn take<'a>(
    attributes: &mut Vec<Attribute<'a>>,
    spellings: &[[&str; 3]],
) -> Option<[Attribute<'a>; 3]> {
    let find = |name: &str| {
        attributes
            .iter()
            .position(|a| a.name.eq_ignore_ascii_case(name))
    };
    let mut found = spellings
        .iter()
        .find_map(|[a, b, c]| Some([find(a)?, find(b)?, find(c)?]))?;
    let taken = found.map(|index| attributes[index].clone());
    found.sort_unstable();
    for index in found.into_iter().rev() {
        attributes.remove(index);
    }
    Some(taken)
}
