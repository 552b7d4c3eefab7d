//! The ways in which the page can colour the surface.

use rayon::prelude::*;
use serde_json::{Value, json};
use surfseg_mesh::report::{Column, Meaning, Report};
use surfseg_mesh::{Palette, Surface};

use super::{model::Model, pack};

/// A quantity is stored as one of this many shades. An odd number has one for zero.
const SHADES: i32 = 63;

pub(super) fn all(surface: &Surface, report: &Report, model: &Model) -> Vec<Value> {
    let mut layers: Vec<Value> = report
        .columns
        .par_iter()
        .map(|column| layer(column, model))
        .collect();
    if let Some(colors) = &surface.colors {
        let color = |&row: &u32| colors.get(row as usize).unwrap_or(&Palette::MISSING);
        let channel =
            |at: usize| pack::integers(model.rows.iter().map(|row| color(row)[at].into()));
        let channels: Vec<String> = (0..3).into_par_iter().map(channel).collect();
        layers.push(json!({"kind": "color", "name": "original_colour", "channels": channels}));
    }
    layers
}

fn layer(column: &Column, model: &Model) -> Value {
    let palette = Palette::of(column);
    let mut layer = match &palette {
        Palette::Labels(colors) => {
            let label = |value: f64| if value.is_finite() { value as i32 } else { -1 };
            json!({"kind": "regions", "colors": colors, "values": pack::integers(model.values(column).map(label))})
        }
        &Palette::Ramp { low, high, .. } => {
            let step = (high - low) / f64::from(SHADES - 1);
            let colors: Vec<_> = (0..SHADES)
                .map(|shade| palette.color(low + step * f64::from(shade)))
                .collect();
            let shade = |value: f64| match value.is_finite() {
                true => (((value - low) / step + 0.5) as i32).clamp(0, SHADES - 1),
                false => -1,
            };
            let values = pack::integers(model.values(column).map(shade));
            json!({"kind": "ramp", "colors": colors, "values": values, "low": low, "high": high})
        }
    };
    if let Meaning::Categories(categories) = &column.meaning {
        layer["kind"] = "categories".into();
        layer["names"] = categories
            .iter()
            .map(|category| category.name.as_str())
            .collect();
    }
    layer["name"] = column.name.as_str().into();
    layer["missing"] = json!(Palette::MISSING);
    layer
}
