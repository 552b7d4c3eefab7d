//! A PLY file that CloudCompare, MeshLab and CGAL each open with the result in it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;
use surfseg_mesh::report::Meaning;

use super::RESULT_COMMENT;
use super::header::TYPES;
use crate::attribute::{Attribute, ORIGINAL_COLOR};
use crate::emit::{one_word, rgb, write_rows, xyz};
use crate::format::Per;
use crate::output::{Output, Series, append_fields};
use crate::scalar::Scalar;
use crate::scan::Field;

struct Element<'a> {
    name: &'a str,
    rows: usize,
    /// Written before the columns, as `vertex_indices`.
    triangles: &'a [[u32; 3]],
    columns: Vec<Series<'a>>,
}

pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let Output { surface, scan, .. } = output;
    let (positions, fields) = (output.positions(), output.fields(Per::Point));
    let (colors, face_fields) = (output.colors(Per::Point), output.fields(Per::Face));
    let face_colors = if output.per == Per::Face {
        output.colors(Per::Face)
    } else {
        None
    };
    let columns = vertex_columns(output, &positions, colors.as_deref(), &fields);
    let mut elements = vec![Element {
        name: "vertex",
        rows: positions.len(),
        triangles: &[],
        columns,
    }];
    if !surface.triangles.is_empty() {
        let mut columns: Vec<_> = face_colors
            .iter()
            .flat_map(|colors| rgb(colors))
            .map(Series::result)
            .collect();
        columns.extend(
            output
                .results(Per::Face)
                .take(1)
                .map(|main| Series::result(as_cgal_names(main))),
        );
        append_fields(&mut columns, face_fields.iter().map(Series::of_field));
        let triangles = &surface.triangles;
        elements.push(Element {
            name: "face",
            rows: triangles.len(),
            triangles,
            columns,
        });
    }
    let extras = scan.passthrough.ply.as_ref();
    for (name, rows, fields) in extras.iter().flat_map(|extras| &extras.elements) {
        let columns = fields.iter().map(Series::of_field).collect();
        elements.push(Element {
            name,
            rows: *rows,
            triangles: &[],
            columns,
        });
    }
    for column in elements.iter_mut().flat_map(|element| &mut element.columns) {
        if matches!(column.values.declared, Scalar::I64 | Scalar::U64) {
            // PLY has no such type.
            column.values.declared = Scalar::F64;
        }
    }

    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    for comment in extras.iter().flat_map(|extras| &extras.comments) {
        writeln!(
            out,
            "{}",
            comment
                .split_whitespace()
                .map(ascii)
                .collect::<Vec<_>>()
                .join(" ")
        )?;
    }
    let results = elements.iter().flat_map(|element| &element.columns);
    let results: BTreeSet<_> = results
        .filter(|c| c.is_result)
        .map(|c| one_word(&c.values.name))
        .collect();
    if !results.is_empty() {
        writeln!(
            out,
            "{RESULT_COMMENT} {}",
            Vec::from_iter(results).join(" ")
        )?;
    }
    elements
        .iter()
        .try_for_each(|element| element.write_header(out))?;
    writeln!(out, "end_header")?;
    elements
        .iter()
        .try_for_each(|element| element.write_body(out))
}

/// CloudCompare takes the first names that contain `nx` or `red`, so the real ones come first.
fn vertex_columns<'a>(
    output: &Output<'a>,
    positions: &'a [[f64; 3]],
    colors: Option<&'a [[u8; 3]]>,
    fields: &'a [Field],
) -> Vec<Series<'a>> {
    let fit_single = positions
        .as_flattened()
        .par_iter()
        .all(|&v| v.is_nan() || f64::from(v as f32) == v);
    let declared = if fit_single { Scalar::F32 } else { Scalar::F64 };
    let mut columns =
        Vec::from(xyz(positions).map(|axis| Series::measured(Attribute { declared, ..axis })));
    columns.extend(output.normals().into_iter().flatten());
    columns.extend(colors.into_iter().flat_map(rgb).map(Series::result));
    if let Some(original) = &output.surface.colors {
        let original = match colors {
            Some(_) => Attribute::triple(ORIGINAL_COLOR, Scalar::U8, original),
            None => rgb(original),
        };
        columns.extend(original.map(Series::measured));
    }
    let segments = output
        .results(Per::Point)
        .filter(|result| result.name == "segment");
    columns.extend(segments.map(as_cgal_names).map(Series::result));
    columns.extend(
        output
            .results(Per::Point)
            .map(as_scalar_field)
            .map(Series::result),
    );

    // MeshLab keeps this one scalar. An input's own has the right to the name.
    let shown = output
        .report
        .columns
        .iter()
        .find(|c| matches!(c.meaning, Meaning::Signed | Meaning::Magnitude));
    let shown = shown.and_then(|shown| {
        output
            .results(Per::Point)
            .find(|result| result.name == shown.name)
    });
    if let Some(shown) = shown.filter(|_| {
        fields
            .iter()
            .all(|field| field.name != "quality" || field.is_result)
    }) {
        columns.push(Series::result(Attribute {
            name: "quality".into(),
            declared: Scalar::F32,
            ..shown
        }));
    }

    let keeps_names = output.scan.passthrough.ply.is_some();
    let fields = fields.iter().map(Series::of_field).map(|field| {
        if keeps_names {
            field
        } else {
            Series {
                values: as_scalar_field(field.values),
                ..field
            }
        }
    });
    append_fields(&mut columns, fields);
    columns
}

/// CloudCompare loads a property unasked only under such a name.
fn as_scalar_field(values: Attribute) -> Attribute {
    Attribute {
        name: format!("scalar_{}", one_word(&values.name)),
        ..values
    }
}

fn as_cgal_names(values: Attribute) -> Attribute {
    if values.name == "segment" {
        Attribute {
            name: "segment_index".into(),
            ..values
        }
    } else {
        values
    }
}

/// Many readers refuse a header that is not ASCII.
fn ascii(word: &str) -> String {
    word.replace(|c: char| !c.is_ascii_graphic(), "?")
}

fn type_name(scalar: Scalar) -> &'static str {
    TYPES
        .iter()
        .find(|known| known.0 == scalar)
        .map_or("double", |known| known.1)
}

/// The type of a list's length: the one that every reader knows, if it is large enough.
fn length_type(starts: &[usize]) -> Scalar {
    if starts.windows(2).all(|row| row[1] - row[0] <= 255) {
        Scalar::U8
    } else {
        Scalar::U32
    }
}

impl Element<'_> {
    fn write_header(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "element {} {}", one_word(self.name), self.rows)?;
        if let Some(&highest) = self.triangles.as_flattened().iter().max() {
            let index = if i32::try_from(highest).is_ok() {
                "int"
            } else {
                "uint"
            };
            writeln!(out, "property list uchar {index} vertex_indices")?;
        }
        self.columns
            .iter()
            .try_for_each(|Series { values, starts, .. }| {
                let list = starts.map(|starts| format!("list {} ", type_name(length_type(starts))));
                let (list, scalar) = (list.unwrap_or_default(), type_name(values.declared));
                writeln!(out, "property {list}{scalar} {}", one_word(&values.name))
            })
    }

    fn write_body(&self, out: &mut impl Write) -> io::Result<()> {
        let lists: Vec<_> = self
            .columns
            .iter()
            .map(|c| c.starts.map(|s| (s, length_type(s))))
            .collect();
        write_rows(out, self.rows, |row, bytes| {
            if let Some(triangle) = self.triangles.get(row) {
                bytes.push(3);
                bytes.extend_from_slice(triangle.map(u32::to_le_bytes).as_flattened());
            }
            for (Series { values, .. }, list) in self.columns.iter().zip(&lists) {
                match list {
                    None => values.put(row, bytes),
                    Some((starts, length)) => {
                        length.encode((starts[row + 1] - starts[row]) as f64, bytes);
                        (starts[row]..starts[row + 1]).for_each(|item| values.put(item, bytes));
                    }
                }
            }
        })
    }
}
