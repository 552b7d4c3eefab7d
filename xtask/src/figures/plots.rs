//! The figures that are drawings rather than views of a surface.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::page::Picture;

/// Orange and blue, as in the paper, and a green that stays apart from them for the colour-blind.
const COLORS: [RGBColor; 3] = [
    RGBColor(230, 120, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
];
const FONT: (&str, u32) = ("sans-serif", 15);

/// Curves of (segments, kilobits), cut off at `ceiling`.
pub fn costs(curves: &[(&str, Vec<(f64, f64)>)], ceiling: f64) -> Result<Picture> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (560, 320)).into_drawing_area();
        area.fill(&WHITE)?;
        let most = curves
            .iter()
            .flat_map(|curve| &curve.1)
            .map(|point| point.0)
            .fold(1.0, f64::max);
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(50)
            .build_cartesian_2d(0.0..most, 0.0..ceiling)?;
        let whole = |value: &f64| format!("{value:.0}");
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(FONT)
            .x_desc("segments")
            .y_desc("thousands of bits")
            .x_label_formatter(&whole)
            .y_label_formatter(&whole)
            .draw()?;
        for ((name, points), color) in curves.iter().zip(COLORS) {
            let style = color.stroke_width(2);
            chart
                .draw_series(LineSeries::new(below(points, ceiling), style))?
                .label(*name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(FONT)
            .draw()?;
    }
    Ok(Picture::Svg(svg))
}

/// The points under the ceiling, with those where the curve passes through it.
fn below(points: &[(f64, f64)], ceiling: f64) -> Vec<(f64, f64)> {
    let mut kept = Vec::new();
    for (index, &(x, y)) in points.iter().enumerate() {
        let (last_x, last_y) = points[index.saturating_sub(1)];
        if (last_y > ceiling) != (y > ceiling) {
            kept.push((
                last_x + (x - last_x) * (ceiling - last_y) / (y - last_y),
                ceiling,
            ));
        }
        kept.extend((y <= ceiling).then_some((x, y)));
    }
    kept
}

/// Triangles with their three neighbours, the centre first. Each has a letter and a colour.
pub fn neighbourhoods(entries: &[[(char, [u8; 3]); 4]]) -> Result<Picture> {
    const COLUMNS: usize = 5;
    const CELL: (i32, i32) = (110, 100);
    const CORNERS: [[(i32, i32); 3]; 4] = [
        [(31, 50), (79, 50), (55, 92)],
        [(31, 50), (79, 50), (55, 8)],
        [(31, 50), (7, 92), (55, 92)],
        [(103, 92), (79, 50), (55, 92)],
    ];
    let mut svg = String::new();
    {
        let rows = entries.len().div_ceil(COLUMNS);
        let size = (CELL.0 as u32 * COLUMNS as u32, CELL.1 as u32 * rows as u32);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let centred = TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Center));
        for (cell, entry) in area.split_evenly((rows, COLUMNS)).iter().zip(entries) {
            for ([a, b, c], &(letter, [red, green, blue])) in CORNERS.into_iter().zip(entry) {
                cell.draw(&Polygon::new([a, b, c], RGBColor(red, green, blue)))?;
                cell.draw(&PathElement::new([a, b, c, a], BLACK))?;
                cell.draw_text(
                    &letter.to_string(),
                    &centred,
                    ((a.0 + b.0 + c.0) / 3, (a.1 + b.1 + c.1) / 3),
                )?;
            }
        }
    }
    Ok(Picture::Svg(svg))
}
