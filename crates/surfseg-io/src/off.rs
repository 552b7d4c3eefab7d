//! Geomview's Object File Format, as text, with the normals and colours of its vertices.

use std::io::{self, Write};

use crate::attribute::{Attribute, assemble};
use crate::emit::{put_indices, put_line, rgb, write_rows, xyz};
use crate::error::{Fault, Parsed};
use crate::format::Per;
use crate::input::{check_count, check_face_count};
use crate::options::ReadOptions;
use crate::output::Output;
use crate::polygons::{Polygons, bad_corner, corner};
use crate::scalar::Scalar;
use crate::scan::Scan;
use crate::text::{Text, check_nothing_left, joined, lines, parse_batches};

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let (text, lines) = (Text(file), lines(file));
    let mut unread = lines.as_slice();
    let mut header_line = || {
        unread
            .split_off_first()
            .copied()
            .ok_or_else(|| Fault::truncated(file, "its header"))
    };
    // The keyword is optional, and some files have the counts right after it, even without a blank.
    let first = header_line()?;
    let keyword = first
        .windows(3)
        .position(|word| word.eq_ignore_ascii_case(b"OFF"));
    let (variant, rest) = keyword.map_or((&[][..], first), |at| (&first[..at], &first[at + 3..]));
    if !variant.iter().all(|letter| b"STCN".contains(letter))
        || rest.trim_ascii().starts_with(b"BINARY")
    {
        return Err(text.fault(
            first,
            "only three-dimensional text OFF is supported; export as PLY",
        ));
    }
    let mut counts = text.words(if text.words(rest).is_done() {
        header_line()?
    } else {
        rest
    });
    let vertices = check_count(counts.whole_number()?, "vertices")?;
    let faces = check_face_count(counts.whole_number()?, "faces")?;
    let mut rows = |count, of| {
        unread
            .split_off(..count)
            .ok_or_else(|| Fault::truncated(file, format_args!("its {count} {of}")))
    };
    let (vertex_lines, face_lines) = (rows(vertices, "vertices")?, rows(faces, "faces")?);
    if faces == 0
        || unread
            .first()
            .is_some_and(|line| text.words(line).nth(3).is_some())
    {
        // Lines of two or three numbers after the faces are edges, which some programs list.
        check_nothing_left(text, unread)?;
    }

    let mut names = vec!["x", "y", "z"];
    for (letter, more) in [(b'N', ["nx", "ny", "nz"]), (b'C', ["red", "green", "blue"])] {
        let is_there = vertex_lines
            .first()
            .is_some_and(|line| text.words(line).count() >= names.len() + 3);
        if variant.contains(&letter) && is_there {
            names.extend(more);
        }
    }
    let batches = parse_batches(vertex_lines, Vec::new(), |line, table| {
        let mut words = text.words(line);
        (0..names.len() / 3).try_for_each(|_| words.triple().map(|triple| table.extend(triple)))
    })?;
    let table = joined(batches);
    let column = |(index, name): (usize, &&str)| {
        Attribute::parsed(name, Scalar::F64, &table, index, names.len())
    };
    let mut scan = assemble(
        names.iter().enumerate().map(column).collect(),
        vertices,
        options,
    )?;

    let batches = parse_batches(
        face_lines,
        (Polygons::default(), Vec::new()),
        |line, (polygons, corners)| {
            let mut words = text.words(line);
            corners.clear();
            for _ in 0..words.whole_number()? {
                let index = words.number()?;
                corners.push(
                    corner(index, vertices)
                        .ok_or_else(|| words.fault(bad_corner(index, vertices)))?,
                );
            }
            polygons.push(corners);
            Ok(())
        },
    )?;
    let polygons = batches.into_iter().map(|(polygons, _)| polygons).collect();
    scan.surface.triangles = Polygons::triangulate(polygons, &scan.surface.points)?;
    Ok(scan)
}

pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let (points, triangles) = (&output.surface.points, &output.surface.triangles);
    let colors = output
        .colors(Per::Point)
        .or_else(|| output.surface.colors.clone());
    let mut columns = Vec::from(xyz(points));
    if let Some(colors) = &colors {
        let opaque = Attribute {
            bytes: &[255],
            stride: 0,
            ..rgb(colors)[0].clone()
        };
        columns.extend(rgb(colors).into_iter().chain([opaque]));
    }
    let keyword = if colors.is_some() { "COFF" } else { "OFF" };
    writeln!(out, "{keyword}\n{} {} 0", points.len(), triangles.len())?;
    write_rows(out, points.len(), |row, line| {
        put_line("", &columns, row, line)
    })?;
    write_rows(out, triangles.len(), |row, line| {
        put_indices("3", triangles[row], line)
    })
}
