//! PolyFit's vertex groups: the points, and a group for each plane.

use std::io::{self, Write};

use surfseg_mesh::Palette;
use surfseg_mesh::report::PlanarRegion;

use crate::attribute::Attribute;
use crate::emit::{groups, put_indices, put_line, write_rows};
use crate::format::Per;
use crate::output::Output;
use crate::scalar::Scalar;
use crate::scan::{bounds, is_present};

/// A scan further from the origin than this many times its size is shifted. Nearer, 32-bit floats
/// lose at most three of their 24 bits.
const FAR_SIZES: f64 = 8.0;

/// Returns a remark if the points were shifted.
pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<Option<String>> {
    let is_segments = output
        .report
        .columns
        .first()
        .is_some_and(|main| main.name == "segment");
    let Some(labels) = output.labels(Per::Point).filter(|_| is_segments) else {
        return Err(io::Error::other(
            "a .vg file holds planar segments, and this result has none",
        ));
    };
    // PolyFit cannot read a missing row.
    let all = &output.surface.points;
    let rows: Vec<usize> = (0..all.len())
        .filter(|&row| is_present(&all[row]))
        .collect();
    let origin = local_origin(all);
    let points: Vec<_> = rows
        .iter()
        .map(|&row| [0, 1, 2].map(|i| (all[row][i] - origin[i]) as f32))
        .collect();
    let colors = output
        .surface
        .colors
        .iter()
        .flat_map(|colors| rows.iter().map(|&row| colors[row]));
    let colors: Vec<_> = colors.map(fractions).collect();
    let normals = output.normals();
    let finite = |value: f64| if value.is_finite() { value as f32 } else { 0.0 };
    let mut normals: Vec<[f32; 3]> = match &normals {
        Some(axes) => rows
            .iter()
            .map(|&row| axes.each_ref().map(|axis| finite(axis.values.get(row))))
            .collect(),
        None => Vec::new(),
    };
    let members = groups(&rows.iter().map(|&row| labels[row]).collect::<Vec<_>>());
    let members_of = |plane: &PlanarRegion| {
        let found = members.binary_search_by_key(&plane.id, |(label, _)| label.cast_unsigned());
        found.map_or(&[][..], |index| &members[index].1)
    };
    let planes: Vec<_> = output
        .report
        .planes
        .iter()
        .filter(|plane| !members_of(plane).is_empty())
        .collect();
    if normals.is_empty() {
        normals.resize(rows.len(), [0.0; 3]);
        for plane in &planes {
            members_of(plane)
                .iter()
                .for_each(|&row| normals[row as usize] = plane.normal.map(finite));
        }
    }

    for (keyword, triples) in [
        ("num_points:", points),
        ("num_colors:", colors),
        ("num_normals:", normals),
    ] {
        writeln!(out, "{keyword} {}", triples.len())?;
        let columns = Attribute::triple([""; 3], Scalar::F32, &triples);
        write_rows(out, triples.len(), |row, line| {
            put_line("", &columns, row, line)
        })?;
    }
    writeln!(out, "num_groups: {}", planes.len())?;
    let palette = Palette::of(&output.report.columns[0]);
    for plane @ PlanarRegion {
        id,
        normal: [a, b, c],
        ..
    } in planes
    {
        let d: f64 = (0..3)
            .map(|i| plane.normal[i] * (origin[i] - plane.centroid[i]))
            .sum();
        let [red, green, blue] = fractions(palette.color(f64::from(*id)));
        writeln!(
            out,
            "group_type: 0\nnum_group_parameters: 4\ngroup_parameters: {a} {b} {c} {d}"
        )?;
        writeln!(
            out,
            "group_label: segment_{id}\ngroup_color: {red} {green} {blue}"
        )?;
        let mut indices = format!("group_num_point: {}\n", members_of(plane).len()).into_bytes();
        put_indices("", members_of(plane).iter().copied(), &mut indices);
        out.write_all(&indices)?;
        writeln!(out, "num_children: 0")?;
    }
    let [x, y, z] = origin;
    let remark =
        format!("shifted to a local origin; add ({x}, {y}, {z}) to get the input's coordinates");
    Ok((origin != [0.0; 3]).then_some(remark))
}

fn fractions(color: [u8; 3]) -> [f32; 3] {
    color.map(|level| f32::from(level) / 255.0)
}

/// Zero, or a round point near the scan.
fn local_origin(points: &[[f64; 3]]) -> [f64; 3] {
    let [low, high] = bounds(points);
    let size = (0..3).map(|i| high[i] - low[i]).fold(0.0, f64::max);
    if size == 0.0 || low.iter().all(|v| v.abs() <= FAR_SIZES * size) {
        return [0.0; 3];
    }
    let step = 10f64.powf(size.log10().floor());
    low.map(|v| (v / step).floor() * step)
}
