//! Wavefront OBJ. The rows are the `v` lines, in the file's order.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;
use surfseg_mesh::Surface;
use surfseg_mesh::report::{Column, Meaning};

use crate::attribute::{Attribute, to_srgb};
use crate::emit::{groups, one_word, put_indices, put_line, write_rows, xyz};
use crate::error::{Fault, Parsed};
use crate::format::Per;
use crate::input::check_count;
use crate::output::Output;
use crate::polygons::{Polygons, bad_corner, corner};
use crate::scalar::Scalar;
use crate::scan::{Scan, is_present};
use crate::text::{JOINED_LINE_END, Text, Words, each_line, in_order, pieces, quoted};

#[derive(Default)]
struct Piece {
    points: Vec<[f64; 3]>,
    colors: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    polygons: Polygons,
}

pub(crate) fn read(mut file: Cow<[u8]>) -> Parsed<Scan> {
    join_continued_lines(&mut file);
    let (text, pieces) = (Text(&file), pieces(&file));
    // A negative index counts back from its own line, so each piece must know its first row.
    let is_vertex = |line: &&[u8]| text.words(line).next() == Some(b"v");
    let counts: Vec<usize> = pieces
        .par_iter()
        .map(|piece| each_line(piece).filter(is_vertex).count())
        .collect();
    let vertices = check_count(counts.iter().sum(), "vertices")?;
    if vertices == 0 {
        return Err(Fault::new(
            "the file has no vertices: no line starts with \"v\"",
        ));
    }
    let first_rows: Vec<usize> = counts
        .iter()
        .scan(0, |sum, n| Some(std::mem::replace(sum, *sum + n)))
        .collect();
    let parse = |(piece, first_row): (&&[u8], usize)| parse_piece(text, piece, first_row, vertices);
    let parsed = in_order(pieces.par_iter().zip(first_rows).map(parse))?;

    let (mut all, mut polygons) = (Piece::default(), Vec::new());
    all.points.reserve_exact(vertices);
    for piece in parsed {
        all.points.extend(piece.points);
        all.colors.extend(piece.colors);
        all.normals.extend(piece.normals);
        polygons.push(piece.polygons);
    }
    let triangles = Polygons::triangulate(polygons, &all.points)?;
    let colors =
        (all.colors.len() == vertices).then(|| to_srgb(vertices, true, |row| all.colors[row]));
    // Faces index their normals separately, and their winding already says which side is outside.
    let normals = (triangles.is_empty() && all.normals.len() == vertices).then_some(all.normals);
    Ok(Surface {
        points: all.points,
        triangles,
        colors,
        normals,
        ..Surface::default()
    }
    .into())
}

fn parse_piece(text: Text, piece: &[u8], first_row: usize, vertices: usize) -> Parsed<Piece> {
    let (mut parsed, mut corners) = (Piece::default(), Vec::new());
    for line in each_line(piece) {
        let mut words = text.words(line);
        match words.next() {
            Some(b"v") => {
                parsed.points.push(words.triple()?);
                if words.clone().nth(2).is_some() {
                    parsed.colors.push(words.triple()?);
                }
            }
            Some(b"vn") => parsed.normals.push(words.triple()?.map(|v| v as f32)),
            Some(b"f") => {
                corners.clear();
                while !words.is_done() || corners.len() < 3 {
                    corners.push(parse_corner(
                        &mut words,
                        first_row + parsed.points.len(),
                        vertices,
                    )?);
                }
                parsed.polygons.push(&corners);
            }
            _ => {}
        }
    }
    Ok(parsed)
}

#[inline]
fn parse_corner(words: &mut Words, rows_so_far: usize, vertices: usize) -> Parsed<u32> {
    let word = words.word()?;
    let index = match fast_float2::parse_partial::<f64, _>(word) {
        Ok((index, length)) if word.get(length).is_none_or(|&next| next == b'/') => index,
        _ => return Err(words.fault(format!("{} is not a vertex index", quoted(word)))),
    };
    let row = if index < 0.0 {
        rows_so_far as f64 + index
    } else {
        index - 1.0
    };
    corner(row, vertices)
        .ok_or_else(|| words.fault(bad_corner(index, vertices) + ", numbered from 1"))
}

/// A backslash continues a line. After a comment or a name it is more likely a Windows path.
fn join_continued_lines(file: &mut Cow<[u8]>) {
    for at in memchr::memchr_iter(b'\\', file).collect::<Vec<_>>() {
        let follows_number = || {
            file[..at]
                .trim_ascii_end()
                .last()
                .is_some_and(u8::is_ascii_digit)
        };
        let ends = file[at + 1..]
            .iter()
            .take(2)
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        let next = file[at + 1 + ends..].trim_ascii_start().first();
        if ends > 0 && next.is_some_and(|next| !next.is_ascii_alphabetic()) && follows_number() {
            file.to_mut()[at..at + ends].fill(b' ');
            file.to_mut()[at + ends] = JOINED_LINE_END;
        }
    }
}

/// Writes the vertices, coloured by the result, with a group for each label, then the lines.
pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let Output {
        surface, report, ..
    } = output;
    let colors = output.colors(Per::Point).or_else(|| surface.colors.clone());
    // Four decimals tell all 256 levels apart.
    let fraction = |level: u8| (f32::from(level) / 0.0255).round() / 1e4;
    let colors: Option<Vec<_>> =
        colors.map(|colors| colors.iter().map(|color| color.map(fraction)).collect());
    let mut columns = Vec::from(xyz(&surface.points));
    columns.extend(
        colors
            .iter()
            .flat_map(|colors| Attribute::triple([""; 3], Scalar::F32, colors)),
    );
    write_rows(out, surface.points.len(), |row, line| {
        put_line("v", &columns, row, line)
    })?;

    let per = if surface.triangles.is_empty() {
        Per::Point
    } else {
        Per::Face
    };
    let put_element = |row: usize, line: &mut Vec<u8>| match per {
        Per::Face => put_indices("f", surface.triangles[row].map(|corner| corner + 1), line),
        Per::Point if is_present(&surface.points[row]) => put_indices("p", [row as u32 + 1], line),
        Per::Point => {}
    };
    match output.labels(per) {
        None => write_rows(out, surface.triangles.len(), put_element)?,
        Some(labels) => {
            let order: Vec<u32> = groups(labels)
                .into_iter()
                .flat_map(|(_, rows)| rows)
                .collect();
            let label = |index: usize| labels[order[index] as usize];
            write_rows(out, order.len(), |index, line| {
                if index == 0 || label(index) != label(index - 1) {
                    line.extend(
                        format!("g {}\n", group_name(&report.columns[0], label(index))).bytes(),
                    );
                }
                put_element(order[index] as usize, line);
            })?;
        }
    }

    let corners = report.lines.concat();
    write_rows(out, corners.len(), |row, line| {
        put_line("v", &xyz(&corners), row, line)
    })?;
    let mut polylines = if corners.is_empty() {
        Vec::new()
    } else {
        b"o lines\ng lines\n".to_vec()
    };
    let mut first = surface.points.len() as u32 + 1;
    for line in &report.lines {
        put_indices("l", first..first + line.len() as u32, &mut polylines);
        first += line.len() as u32;
    }
    out.write_all(&polylines)
}

fn group_name(column: &Column, label: i32) -> String {
    match (&column.meaning, usize::try_from(label)) {
        (Meaning::Categories(all), Ok(label)) if label < all.len() => one_word(&all[label].name),
        (Meaning::Categories(_), _) => "unknown".into(),
        (_, Ok(label)) => format!("{}_{label}", one_word(&column.name)),
        (_, Err(_)) => "unassigned".into(),
    }
}
