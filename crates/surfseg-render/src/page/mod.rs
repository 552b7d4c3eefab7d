//! The viewer: one HTML file that holds its style, its script and the data.
//!
//! `viewer/src/page.d.ts` describes the data.

mod layers;
mod model;
mod pack;

use rayon::prelude::*;
use serde_json::{Value, json};
use surfseg_mesh::Surface;
use surfseg_mesh::report::Report;

use crate::camera::{Camera, View};
use model::Model;

const TEMPLATE: &str = include_str!("../../viewer/src/page.html");
const STYLE: &str = include_str!("../../viewer/src/page.css");
const SCRIPT: &str = concat!(
    include_str!("../../viewer/src/unpack.js"),
    include_str!("../../viewer/src/camera.js"),
    include_str!("../../viewer/src/shaders.js"),
    include_str!("../../viewer/src/renderer.js"),
    include_str!("../../viewer/src/controls.js"),
    include_str!("../../viewer/src/panel.js"),
    include_str!("../../viewer/src/table.js"),
    include_str!("../../viewer/src/main.js"),
);

/// A self-contained page that shows every column of `report` on `surface`.
///
/// It opens at `view`, or else at the view that [`png`](crate::png) would choose.
pub fn html(surface: &Surface, report: &Report, view: Option<View>) -> String {
    let camera = Camera::new(surface, view);
    let model = Model::new(surface, report, &camera);
    let (geometry, (layers, rows)) = rayon::join(
        || geometry(&model),
        || rayon::join(|| layers::all(surface, report, &model), || rows(report)),
    );
    let summary = report
        .summary
        .iter()
        .map(|(name, value)| json!([name, value]));
    let mut data = json!({
        "title": report.title,
        "command": report.command,
        "summary": summary.collect::<Value>(),
        "thinned": model.thinned_from.map(|points| json!({"from": points, "to": model.distinct})),
        "strays": model.strays,
        "view": {
            "right": camera.right,
            "towardsEye": camera.towards_eye,
            "vertical": camera.vertical,
            "ceiling": (camera.ceiling - camera.centre.dot(&camera.vertical)) / camera.radius,
        },
        "headings": report.table.headings,
    });
    // Moved in, since `json!` would copy them.
    data["rows"] = rows.into();
    data["geometry"] = geometry;
    data["layers"] = layers.into();
    // With no `<` in it, no text of the user's can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    let page = TEMPLATE
        .replace("/*STYLE*/", STYLE)
        .replace("/*SCRIPT*/", SCRIPT);
    page.replace("/*DATA*/", &data)
}

fn geometry(model: &Model) -> Value {
    let step = model.reach / crate::curve::CELLS;
    let steps = |length: f32| (length / step).round() as i32;
    let axis = |axis: usize| pack::integers(model.positions.iter().map(|point| steps(point[axis])));
    let corner =
        |at: usize| pack::integers(model.triangles.iter().map(|corners| corners[at] as i32));
    // Eight sizes to a doubling look like any number of them.
    let size = |radius: f32| (8.0 * (radius / step).max(1.0).log2()).round() as i32;
    let (positions, (triangles, sizes)): (Vec<_>, (Vec<_>, _)) = rayon::join(
        || (0..3).into_par_iter().map(axis).collect(),
        || {
            (
                (0..3).into_par_iter().map(corner).collect(),
                pack::integers(model.radii().into_iter().map(size)),
            )
        },
    );
    json!({"step": step, "reach": model.reach, "positions": positions, "triangles": triangles, "sizes": sizes})
}

fn rows(report: &Report) -> String {
    let rows = report.table.rows.iter().map(|row| json!(row));
    pack::bytes(rows.collect::<Value>().to_string().as_bytes())
}
