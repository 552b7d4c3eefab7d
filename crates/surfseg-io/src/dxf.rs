//! Outlines and lines as 3D polylines in DXF R12, the release that every CAD program opens.

use std::io::{self, Write};

use surfseg_mesh::report::Report;

use crate::scan::bounds;

const CLOSED_FLAG: u8 = 1;
const POLYLINE_3D_FLAG: u8 = 8;
const VERTEX_3D_FLAG: u8 = 32;
const LINES_LAYER: &str = "LINES";

struct Polyline<'a> {
    layer: String,
    corners: &'a [[f64; 3]],
    flags: u8,
}

pub(crate) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let mut polylines = Vec::new();
    for plane in &report.planes {
        for polygon in &plane.outline {
            polylines.extend(
                [&polygon.outer]
                    .into_iter()
                    .chain(&polygon.holes)
                    .map(|corners| Polyline {
                        layer: format!("SEGMENT_{}", plane.id),
                        corners,
                        flags: POLYLINE_3D_FLAG | CLOSED_FLAG,
                    }),
            );
        }
    }
    let line = |corners| Polyline {
        layer: LINES_LAYER.into(),
        corners,
        flags: POLYLINE_3D_FLAG,
    };
    polylines.extend(report.lines.iter().map(|corners| line(corners)));

    writeln!(out, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009")?;
    let extent = bounds(polylines.iter().flat_map(|polyline| polyline.corners));
    for (name, [x, y, z]) in ["$EXTMIN", "$EXTMAX"].into_iter().zip(extent) {
        writeln!(out, "9\n{name}\n10\n{x}\n20\n{y}\n30\n{z}")?;
    }
    writeln!(out, "0\nENDSEC\n0\nSECTION\n2\nTABLES")?;
    writeln!(
        out,
        "0\nTABLE\n2\nLTYPE\n70\n1\n0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid\n72\n65\n73\n0\n40\n0\n0\nENDTAB"
    )?;
    let mut layers: Vec<&str> = polylines
        .iter()
        .map(|polyline| polyline.layer.as_str())
        .collect();
    layers.dedup();
    // The count is only a hint, and a 16-bit one.
    writeln!(
        out,
        "0\nTABLE\n2\nLAYER\n70\n{}",
        layers.len().min(i16::MAX as usize)
    )?;
    // Colours 1 to 6 are the bright ones of every palette.
    for (layer, color) in layers.iter().zip((1..=6).cycle()) {
        writeln!(
            out,
            "0\nLAYER\n2\n{layer}\n70\n0\n62\n{color}\n6\nCONTINUOUS"
        )?;
    }
    writeln!(out, "0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES")?;
    for Polyline {
        layer,
        corners,
        flags,
    } in &polylines
    {
        writeln!(
            out,
            "0\nPOLYLINE\n8\n{layer}\n66\n1\n10\n0\n20\n0\n30\n0\n70\n{flags}"
        )?;
        for [x, y, z] in *corners {
            writeln!(
                out,
                "0\nVERTEX\n8\n{layer}\n10\n{x}\n20\n{y}\n30\n{z}\n70\n{VERTEX_3D_FLAG}"
            )?;
        }
        writeln!(out, "0\nSEQEND\n8\n{layer}")?;
    }
    writeln!(out, "0\nENDSEC\n0\nEOF")
}
