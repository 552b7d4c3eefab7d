//! From the elements of a PLY file to a scan.

use std::iter::repeat_n;

use rayon::prelude::*;

use super::RESULT_COMMENT;
use super::body::Rows;
use super::header::{Element, Header};
use crate::attribute::{Attribute, assemble, side_by_side};
use crate::error::{Fault, Parsed};
use crate::options::ReadOptions;
use crate::polygons::{Polygons, bad_corner, corner, strip_triangles};
use crate::scalar::Scalar;
use crate::scan::{Passthrough, PlyExtras, Scan};
use crate::text::{Text, check_nothing_left, lines};

/// As results, these must not be mistaken for measured colours and normals.
const SHOWN_ONLY: [&str; 6] = ["red", "green", "blue", "nx", "ny", "nz"];

/// An element with its rows, and their lines if the file is text.
struct Part<'a> {
    element: &'a Element,
    rows: Rows<'a>,
    text: Text<'a>,
    lines: &'a [&'a [u8]],
}

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let header = Header::parse(file)?;
    let text = Text(file);
    let all_lines = if header.order.is_none() {
        lines(&file[header.length..])
    } else {
        Vec::new()
    };
    let (mut at, mut unread) = (header.length, all_lines.as_slice());
    let mut parts = Vec::new();
    for element in header
        .elements
        .iter()
        .filter(|element| !element.properties.is_empty())
    {
        let (rows, lines) = match header.order {
            Some(order) => (Rows::binary(element, file, &mut at, order)?, unread),
            None => {
                let inside =
                    format_args!("its {} {} rows", element.rows, element.name.escape_debug());
                let lines = unread
                    .split_off(..element.rows)
                    .ok_or_else(|| Fault::truncated(file, inside))?;
                (Rows::text(element, text, lines)?, lines)
            }
        };
        parts.push(Part {
            element,
            rows,
            text,
            lines,
        });
    }

    check_nothing_left(text, unread)?;

    let mut take = |name: &str| {
        let index = parts
            .iter()
            .position(|part| part.element.name.eq_ignore_ascii_case(name))?;
        Some(parts.remove(index))
    };
    let vertices =
        take("vertex").ok_or_else(|| Fault::new("the header has no \"element vertex\""))?;
    let (results, comments): (Vec<String>, _) = header
        .comments
        .iter()
        .cloned()
        .partition(|line| line.starts_with(RESULT_COMMENT));
    let is_result = |name: &str| {
        results
            .iter()
            .any(|line| line.split(' ').any(|word| word == name))
    };
    let mut attributes = vertices.rows.attributes(vertices.element);
    attributes.retain(|a| !(is_result(&a.name) && SHOWN_ONLY.contains(&a.name.as_str())));
    let mut scan = assemble(attributes, vertices.element.rows, options)?;
    if let Some(faces) = take("face").filter(|faces| faces.element.rows > 0) {
        faces.read_faces(&mut scan, options)?;
    } else if let Some(strips) = take("tristrips") {
        scan.surface.triangles = strips.read_strips(scan.surface.points.len())?;
    }
    if !options.surface_only {
        scan.passthrough
            .fields
            .extend(vertices.rows.list_fields(vertices.element, None));
        let Passthrough {
            fields,
            face_fields,
            ..
        } = &mut scan.passthrough;
        fields
            .iter_mut()
            .chain(face_fields)
            .for_each(|field| field.is_result = is_result(&field.name));
        let extras = scan.passthrough.ply.insert(PlyExtras {
            comments,
            elements: Vec::new(),
        });
        for Part { element, rows, .. } in &parts {
            let mut fields: Vec<_> = rows
                .attributes(element)
                .iter()
                .map(|a| a.to_field(0..element.rows))
                .collect();
            fields.extend(rows.list_fields(element, None));
            extras
                .elements
                .push((element.name.clone(), element.rows, fields));
        }
    }
    Ok(scan)
}

impl Part<'_> {
    fn read_faces(&self, scan: &mut Scan, options: &ReadOptions) -> Parsed<()> {
        let Part { element, rows, .. } = self;
        let (list, vertices) = (self.corner_list()?, scan.surface.points.len());
        let keep = |attributes: Vec<_>| {
            if options.surface_only {
                Vec::new()
            } else {
                attributes
            }
        };
        let attributes = keep(rows.attributes(element));
        if let Some(corners) = rows.triples(element, list) {
            scan.surface.triangles = self.read_triangles(&corners, vertices)?;
            scan.passthrough.face_fields = attributes
                .iter()
                .map(|a| a.to_field(0..element.rows))
                .collect();
            if !options.surface_only {
                scan.passthrough
                    .face_fields
                    .extend(rows.list_fields(element, Some(list)));
            }
            return Ok(());
        }
        let list = rows.list(element, list);
        let (mut polygons, mut corners) = (Polygons::default(), Vec::new());
        for (face, indices) in list.rows().enumerate() {
            corners.clear();
            for &index in indices {
                corners.push(
                    corner(index, vertices)
                        .ok_or_else(|| self.bad_corner(face, index, vertices))?,
                );
            }
            polygons.push(&corners);
        }
        scan.surface.triangles = Polygons::triangulate(vec![polygons], &scan.surface.points)?;
        let face_of_triangle = || {
            list.rows()
                .enumerate()
                .flat_map(|(face, corners)| repeat_n(face, corners.len().saturating_sub(2)))
        };
        scan.passthrough.face_fields = attributes
            .iter()
            .map(|a| a.to_field(face_of_triangle()))
            .collect();
        Ok(())
    }

    fn read_triangles(&self, corners: &[Attribute; 3], vertices: usize) -> Parsed<Vec<[u32; 3]>> {
        let faces = self.element.rows;
        // Read as unsigned, a negative index is past the end too.
        let fast = side_by_side(corners, Scalar::I32, faces, |triangle: [u32; 3]| triangle)
            .filter(|_| i32::try_from(vertices).is_ok())
            .or_else(|| side_by_side(corners, Scalar::U32, faces, |triangle: [u32; 3]| triangle));
        let triangles = fast.unwrap_or_else(|| {
            let triangle = |face| {
                corners
                    .each_ref()
                    .map(|c| corner(c.get(face), vertices).unwrap_or(u32::MAX))
            };
            (0..faces).into_par_iter().map(triangle).collect()
        });
        let (rows, limit) = (triangles.as_flattened(), vertices as u32);
        // Without an early exit the search uses vector instructions.
        let has_bad = |block: &[u32]| {
            block
                .iter()
                .fold(false, |found, &row| found | (row >= limit))
        };
        match rows
            .par_chunks(1 << 16)
            .any(has_bad)
            .then(|| rows.iter().position(|&row| row >= limit))
            .flatten()
        {
            Some(bad) => Err(self.bad_corner(bad / 3, corners[bad % 3].get(bad / 3), vertices)),
            None => Ok(triangles),
        }
    }

    /// Strips of triangles, separated by -1.
    fn read_strips(&self, vertices: usize) -> Parsed<Vec<[u32; 3]>> {
        let mut triangles = Vec::new();
        for (row, strips) in self
            .rows
            .list(self.element, self.corner_list()?)
            .rows()
            .enumerate()
        {
            for strip in strips.split(|&index| index == -1.0) {
                let checked = |&index| {
                    corner(index, vertices).ok_or_else(|| self.bad_corner(row, index, vertices))
                };
                let strip: Vec<u32> = strip.iter().map(checked).collect::<Parsed<_>>()?;
                triangles.extend(strip_triangles(&strip));
            }
        }
        Ok(triangles)
    }

    fn corner_list(&self) -> Parsed<usize> {
        let list = self
            .element
            .lists()
            .position(|list| list.name.to_lowercase().starts_with("vertex_ind"));
        list.ok_or_else(|| Fault::new("the faces have no list named \"vertex_indices\""))
    }

    fn bad_corner(&self, row: usize, index: f64, vertices: usize) -> Fault {
        let cause = bad_corner(index, vertices);
        match self.lines.get(row) {
            Some(line) => self.text.fault(line, cause),
            None => Fault::at(
                self.rows.place(self.text, row),
                format!("{cause} (face {row})"),
            ),
        }
    }
}
