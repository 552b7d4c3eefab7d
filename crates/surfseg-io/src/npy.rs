//! NumPy's array format.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;
use surfseg_mesh::Grid;
use surfseg_mesh::report::Values;

use crate::attribute::{Attribute, assemble};
use crate::error::{Fault, Parsed};
use crate::image::{range_image, set_grid};
use crate::input::{check_count, records};
use crate::options::ReadOptions;
use crate::output::Output;
use crate::scalar::{Order, Scalar};
use crate::scan::Scan;
use crate::table::assemble_unnamed;

const MAGIC: &[u8] = b"\x93NUMPY";

/// Writes `values` as a `.npy` array of `shape`, last index fastest.
///
/// # Errors
/// Only those of `out`.
pub fn write_npy(out: &mut impl Write, values: &Values, shape: &[usize]) -> io::Result<()> {
    let Attribute { stored, bytes, .. } = Attribute::of_values("", values);
    let code = format!(
        "{}{}",
        if stored.is_float() { 'f' } else { 'i' },
        stored.size()
    );
    let order = if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let header =
        format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    // With the ten bytes before it and its line end, the header fills a multiple of 64 bytes.
    let width = (header.len() + 11).next_multiple_of(64) - 11;
    out.write_all(&[MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes()].concat())?;
    writeln!(out, "{header:width$}")?;
    out.write_all(bytes)
}

pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let values = output.main(output.per)?;
    write_npy(out, values, &[values.len()])
}

/// An array with more columns than this is more likely an image than a table of points.
const MOST_COLUMNS: usize = 32;

struct Header {
    /// One without a name, or the fields of a structured array.
    fields: Vec<(String, Scalar, Order)>,
    shape: Vec<usize>,
    /// The first index runs fastest.
    fortran_order: bool,
    length: usize,
}

/// Reads points of shape (n, columns), (3, n) or (height, width, columns), a structured array, or
/// a range image.
pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let Header {
        fields,
        shape,
        fortran_order,
        length,
    } = Header::parse(file)?;
    let item: usize = fields.iter().map(|(_, scalar, _)| scalar.size()).sum();
    let count = shape
        .iter()
        .fold(1, |count: usize, &length| count.saturating_mul(length));
    let mut data = Cow::Borrowed(records(file, length, count, item, "values")?);
    if fortran_order {
        data = Cow::Owned(reverse_axes(&data, &shape, item));
    }
    let (name, scalar, order) = &fields[0];
    let column = |offset, stride| {
        Attribute::packed("", *scalar, *order, &data, offset * item, stride * item)
    };
    let table = |rows: usize, width: usize| {
        let columns = (0..width).map(|index| column(index, width)).collect();
        assemble_unnamed(columns, check_count(rows, "points")?, options)
    };
    let grid = |height, width| Grid {
        width: width as u32,
        height: height as u32,
    };
    let is_image = options.intrinsics.is_some() || options.pixel_size.is_some();
    match shape[..] {
        _ if !name.is_empty() => {
            let mut end = 0;
            let attributes = fields.iter().map(|(name, scalar, order)| {
                end += scalar.size();
                Attribute::packed(name, *scalar, *order, &data, end - scalar.size(), item)
            });
            assemble(attributes.collect(), check_count(count, "points")?, options)
        }
        [height, width] if count > 0 && (is_image || width > MOST_COLUMNS && height > 3) => {
            check_count(count, "pixels")?;
            range_image(grid(height, width), &column(0, 1), None, options)
        }
        [3, rows] if rows > MOST_COLUMNS => {
            let axes = (0..3).map(|axis| column(axis * rows, 1)).collect();
            assemble_unnamed(axes, check_count(rows, "points")?, options)
        }
        [rows, width @ 3..=MOST_COLUMNS] => table(rows, width),
        [height, width, columns @ 3..=MOST_COLUMNS] => {
            let mut scan = table(height.saturating_mul(width), columns)?;
            set_grid(&mut scan.surface, grid(height, width));
            Ok(scan)
        }
        _ => Err(Fault::new(format!(
            "an array of shape {shape:?} holds no points; save one of shape (n, 3)"
        ))),
    }
}

/// From the first index running fastest to the last.
fn reverse_axes(data: &[u8], shape: &[usize], item: usize) -> Vec<u8> {
    let source = |mut target: usize| {
        shape.iter().rev().fold(0, |source, &length| {
            let index = target % length;
            target /= length;
            source * length + index
        })
    };
    let mut reordered = vec![0; data.len()];
    let items = reordered.par_chunks_exact_mut(item).enumerate();
    items.for_each(|(target, bytes)| bytes.copy_from_slice(&data[source(target) * item..][..item]));
    reordered
}

impl Header {
    fn parse(file: &[u8]) -> Parsed<Header> {
        let start = records(file, 0, 12, 1, "first bytes")?;
        if !start.starts_with(MAGIC) {
            return Err(Fault::new(
                "this is not a .npy file; write it with numpy.save",
            ));
        }
        let length_type = if start[6] == 1 {
            Scalar::U16
        } else {
            Scalar::U32
        };
        let (at, length) = (
            8 + length_type.size(),
            length_type.decode(&start[8..], Order::Little) as usize,
        );
        let text = String::from_utf8_lossy(records(file, at, length, 1, "bytes of header")?);
        let after = |key: &str| Some(text.split_once(&format!("'{key}':"))?.1.trim_start());
        let parse = || {
            let lengths = after("shape")?
                .strip_prefix('(')?
                .split_once(')')?
                .0
                .split(',')
                .map(str::trim);
            let shape = lengths
                .filter(|word| !word.is_empty())
                .map(|word| word.parse().ok());
            Some(Header {
                fields: fields(after("descr")?)?,
                shape: shape.collect::<Option<_>>()?,
                fortran_order: after("fortran_order")?.starts_with("True"),
                length: at + length,
            })
        };
        parse().ok_or_else(|| {
            Fault::new("this is no array of integers, float32 or float64; save it as float64")
        })
    }
}

/// Parses `'<f8'` or `[('x', '<f8'), ...]`.
fn fields(description: &str) -> Option<Vec<(String, Scalar, Order)>> {
    let field = |name: &str, code: &str| {
        let order = if code.starts_with('>') {
            Order::Big
        } else {
            Order::Little
        };
        Some((
            name.to_owned(),
            Scalar::of(*code.as_bytes().get(1)?, code.get(2..)?.parse().ok()?)?,
            order,
        ))
    };
    let Some(list) = description.strip_prefix('[') else {
        return Some(vec![field("", description.split('\'').nth(1)?)?]);
    };
    let entries = list.split_once(")]")?.0.split("), ");
    entries
        .map(|entry| match entry.split('\'').collect::<Vec<_>>()[..] {
            ["(", name, ", ", code, ""] if !name.is_empty() => field(name, code),
            _ => None,
        })
        .collect()
}
