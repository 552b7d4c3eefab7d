//! STL, binary and text. Each triangle has three rows of its own.

use std::io::{self, Write};

use nalgebra::Vector3;
use rayon::prelude::*;
use surfseg_mesh::Surface;

use crate::emit::write_rows;
use crate::error::{Fault, Parsed};
use crate::input::{check_count, records};
use crate::scalar::{Order, Scalar};
use crate::scan::Scan;
use crate::text::{Text, decode, each_line, in_order, pieces};

const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;

pub(crate) fn read(file: &[u8]) -> Parsed<Scan> {
    let count = file
        .get(80..HEADER_BYTES)
        .map(|count| Scalar::U32.decode(count, Order::Little) as usize);
    // Binary headers often start with "solid" too, so the size and the bytes after them decide.
    let fits_exactly =
        count.is_some_and(|count| HEADER_BYTES + TRIANGLE_BYTES * count == file.len());
    let start = decode(&file[..file.len().min(1024)]);
    let says_solid = start
        .trim_ascii_start()
        .get(..5)
        .is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    let points = match count {
        _ if says_solid && !fits_exactly && !start.contains(&0) => text_corners(&decode(file))?,
        // Programs that stream their output leave the count at zero.
        Some(0) => binary_corners(file, (file.len() - HEADER_BYTES) / TRIANGLE_BYTES)?,
        Some(count) => binary_corners(file, count)?,
        None => return Err(Fault::truncated(file, "its header")),
    };
    let triangles = (0..points.len() as u32 / 3)
        .map(|face| [0, 1, 2].map(|i| 3 * face + i))
        .collect();
    Ok(Surface {
        points,
        triangles,
        ..Surface::default()
    }
    .into())
}

fn binary_corners(file: &[u8], triangles: usize) -> Parsed<Vec<[f64; 3]>> {
    let records = records(file, HEADER_BYTES, triangles, TRIANGLE_BYTES, "triangles")?;
    let corner = |row: usize| {
        let after_normal = &records[row / 3 * TRIANGLE_BYTES + 12 + row % 3 * 12..];
        [0, 4, 8].map(|at| Scalar::F32.decode(&after_normal[at..], Order::Little))
    };
    Ok((0..check_count(3 * triangles, "points")?)
        .into_par_iter()
        .map(corner)
        .collect())
}

fn text_corners(file: &[u8]) -> Parsed<Vec<[f64; 3]>> {
    let text = Text(file);
    let parsed = in_order(pieces(file).into_par_iter().map(|piece| {
        let (mut corners, mut loop_ends) = (Vec::new(), Vec::new());
        for line in each_line(piece) {
            let mut words = text.words(line);
            while let Some(word) = words.next() {
                if word.eq_ignore_ascii_case(b"vertex") {
                    corners.push(words.triple()?);
                } else if word.eq_ignore_ascii_case(b"endloop") {
                    loop_ends.push((corners.len(), word));
                } else if word.eq_ignore_ascii_case(b"solid")
                    || word.eq_ignore_ascii_case(b"endsolid")
                {
                    break;
                }
            }
        }
        Ok((corners, loop_ends))
    }))?;
    let (mut points, mut closed) = (Vec::new(), 0);
    for (corners, loop_ends) in parsed {
        for (so_far, word) in loop_ends {
            closed += 3;
            if points.len() + so_far != closed {
                return Err(text.fault(word, "this facet does not have three vertices"));
            }
        }
        points.extend(corners);
    }
    let tail = file[file.len().saturating_sub(1024)..].to_ascii_lowercase();
    let is_complete = [&b"endsolid"[..], b"end solid"]
        .iter()
        .any(|end| memchr::memmem::find(&tail, end).is_some());
    if !is_complete || points.len() != closed {
        return Err(Fault::truncated(file, "a solid, before its \"endsolid\""));
    }
    check_count(points.len(), "points").map(|_| points)
}

pub(crate) fn write(out: &mut impl Write, surface: &Surface) -> io::Result<()> {
    if surface.triangles.is_empty() {
        return Err(io::Error::other(
            "STL cannot hold a point cloud; write .ply",
        ));
    }
    write!(out, "{:80}", "binary STL from surfseg")?;
    out.write_all(&(surface.triangles.len() as u32).to_le_bytes())?;
    write_rows(out, surface.triangles.len(), |face, bytes| {
        let [a, b, c] =
            surface.triangles[face].map(|row| Vector3::from(surface.points[row as usize]));
        let normal = (b - a)
            .cross(&(c - a))
            .try_normalize(0.0)
            .unwrap_or_default();
        [normal, a, b, c]
            .iter()
            .flatten()
            .for_each(|&value| Scalar::F32.encode(value, bytes));
        bytes.extend([0, 0]);
    })
}
