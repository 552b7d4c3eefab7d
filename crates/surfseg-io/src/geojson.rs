//! Outlines and lines as GeoJSON, in the input's coordinates, with heights.

use std::io::{self, Write};

use serde_json::{Value, json};
use surfseg_mesh::report::PlanarRegion;

use crate::las::Las;
use crate::output::Output;
use crate::regions::json_row;

pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let report = output.report;
    write!(out, r#"{{"type":"FeatureCollection","#)?;
    // Without this member of the 2008 format, GIS programs take coordinates for degrees.
    if let Some(code) = output
        .scan
        .passthrough
        .las
        .as_ref()
        .and_then(Las::epsg_code)
    {
        let name = format!("urn:ogc:def:crs:EPSG::{code}");
        write!(
            out,
            r#""crs":{},"#,
            json!({ "type": "name", "properties": { "name": name } })
        )?;
    }
    write!(out, r#""features":["#)?;
    let outlines = report.planes.iter().filter(|plane| !plane.outline.is_empty()).map(|plane| {
        let properties = json_row(&report.table, plane.id as usize);
        json!({ "type": "Feature", "id": plane.id, "properties": properties, "geometry": polygons(plane) })
    });
    let lines = report.lines.iter().map(|line| {
        json!({ "type": "Feature", "properties": {}, "geometry": { "type": "LineString", "coordinates": line } })
    });
    for (index, feature) in outlines.chain(lines).enumerate() {
        write!(out, "{}\n{feature}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}")
}

/// Always a `MultiPolygon`, since a GIS layer has one type of geometry.
fn polygons(plane: &PlanarRegion) -> Value {
    let closed = |ring: &Vec<[f64; 3]>| {
        let mut ring: Vec<_> = ring.iter().chain(ring.first()).copied().collect();
        // An outer ring runs counter-clockwise on the map.
        if plane.normal[2] < 0.0 {
            ring.reverse();
        }
        ring
    };
    let polygons: Vec<Vec<_>> = (plane.outline.iter())
        .map(|polygon| {
            [&polygon.outer]
                .into_iter()
                .chain(&polygon.holes)
                .map(closed)
                .collect()
        })
        .collect();
    json!({ "type": "MultiPolygon", "coordinates": polygons })
}
