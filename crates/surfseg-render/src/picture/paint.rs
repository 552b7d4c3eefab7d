//! From the raster to pixels: colours, borders and anti-aliasing.

use rayon::prelude::*;
use surfseg_mesh::report::{Column, Meaning};
use surfseg_mesh::{Palette, Surface};

use super::raster::{OVERSAMPLING, Raster};
use super::{BACKGROUND, Image, light};

/// The colour of a surface that has none.
const CLAY: [u8; 3] = [214, 206, 192];
/// Pixel rows painted together.
const BAND: usize = 16;
const NO_LABEL: i32 = -1;
const NOTHING: i32 = i32::MIN;

#[derive(Clone, Copy)]
struct Sample {
    color: [u8; 3],
    brightness: f32,
    label: i32,
}

struct Painter<'a> {
    surface: &'a Surface,
    raster: &'a Raster<'a>,
    column: Option<&'a (&'a Column, Palette)>,
}

pub(super) fn paint(
    surface: &Surface,
    raster: &Raster,
    column: Option<&(&Column, Palette)>,
) -> Image {
    let painter = Painter {
        surface,
        raster,
        column,
    };
    let width = raster.width / OVERSAMPLING;
    let mut pixels = vec![BACKGROUND; width * (raster.height / OVERSAMPLING)];
    (pixels.par_chunks_mut(width * BAND).enumerate())
        .for_each(|(band, pixels)| painter.band(band * BAND * OVERSAMPLING, pixels));
    Image { width, pixels }
}

impl Painter<'_> {
    /// Paints the pixels whose samples start at row `top`.
    fn band(&self, top: usize, pixels: &mut [[u8; 3]]) {
        // One more sample all round, to find borders.
        let stride = self.raster.width + 2;
        let width = self.raster.width / OVERSAMPLING;
        let rows = pixels.len() / width * OVERSAMPLING + 2;
        let mut samples = Vec::with_capacity(stride * rows);
        // Brightness is dear, and neighbouring samples mostly see the same few things.
        let mut known = vec![(usize::MAX, 0.0); 4096];
        for y in (top as isize - 1..).take(rows) {
            samples.extend((-1..stride as isize - 1).map(|x| {
                let Some((index, _)) = self.raster.at(x, y) else {
                    return Sample {
                        color: BACKGROUND,
                        brightness: 1.0,
                        label: NOTHING,
                    };
                };
                let slot = &mut known[index % 4096];
                if slot.0 != index {
                    *slot = (index, light::brightness(self.raster, index));
                }
                let (color, label) = self.color_and_label(index, x as f32, y as f32);
                Sample {
                    color,
                    brightness: slot.1,
                    label,
                }
            }));
        }
        let ink = self.border_ink();
        for (at, pixel) in pixels.iter_mut().enumerate() {
            let (x, y) = (at % width * OVERSAMPLING, at / width * OVERSAMPLING);
            let openness = light::openness(self.raster, x as isize, (top + y) as isize);
            let mut sum = [0.0; 3];
            for part in 0..OVERSAMPLING * OVERSAMPLING {
                let at = (y + 1 + part / OVERSAMPLING) * stride + x + 1 + part % OVERSAMPLING;
                let Sample {
                    color,
                    mut brightness,
                    label,
                } = samples[at];
                if label != NOTHING {
                    let around =
                        [at - 1, at + 1, at - stride, at + stride].map(|at| samples[at].label);
                    let on_border = label != NO_LABEL && around.iter().any(|&other| other != label);
                    brightness *= openness * if on_border { 1.0 - ink } else { 1.0 };
                }
                for channel in 0..3 {
                    sum[channel] += f32::from(color[channel]) * brightness;
                }
            }
            *pixel = sum.map(|sum| (sum / (OVERSAMPLING * OVERSAMPLING) as f32 + 0.5) as u8);
        }
    }

    /// How much a border darkens. Those of clouds are ragged, and those of classes matter less.
    fn border_ink(&self) -> f32 {
        match self.column.map(|(column, _)| &column.meaning) {
            Some(Meaning::Regions { .. }) if self.raster.triangles.is_empty() => 0.35,
            Some(Meaning::Regions { .. }) => 0.7,
            _ => 0.15,
        }
    }

    fn color_and_label(&self, index: usize, x: f32, y: f32) -> ([u8; 3], i32) {
        let Some((column, palette)) = self.column else {
            let Some(colors) = &self.surface.colors else {
                return (CLAY, NO_LABEL);
            };
            let corners = self.corners(index, x, y).map(|(row, weight)| {
                colors
                    .get(row)
                    .unwrap_or(&CLAY)
                    .map(|channel| f32::from(channel) * weight)
            });
            let mix = |channel| corners.iter().map(|color| color[channel]).sum::<f32>() as u8;
            return (std::array::from_fn(mix), NO_LABEL);
        };
        let labelled = matches!(palette, Palette::Labels(_));
        let value = match &column.faces {
            _ if self.raster.triangles.is_empty() => {
                column.points.number(self.raster.rows[index] as usize)
            }
            Some(faces) if labelled => faces.number(index),
            _ => {
                let corners = (self.corners(index, x, y))
                    .map(|(row, weight)| (column.points.number(row), f64::from(weight)));
                if labelled {
                    vote(corners)
                } else {
                    corners.iter().map(|(v, w)| v * w).sum()
                }
            }
        };
        (
            palette.color(value),
            if labelled { value as i32 } else { NO_LABEL },
        )
    }

    /// The rows that make up what is seen at a sample, with their weights.
    fn corners(&self, index: usize, x: f32, y: f32) -> [(usize, f32); 3] {
        let Some(rows) = self.raster.triangles.get(index) else {
            return [(self.raster.rows[index] as usize, 1.0 / 3.0); 3];
        };
        let corners = self.raster.corners(index);
        let areas = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
            let (from, to) = (corners[from], corners[to]);
            ((from[0] - x) * (to[1] - y) - (from[1] - y) * (to[0] - x)).abs() + f32::EPSILON
        });
        let total: f32 = areas.iter().sum();
        std::array::from_fn(|corner| (rows[corner] as usize, areas[corner] / total))
    }
}

/// The label with the most weight, which cuts a triangle along straight lines.
fn vote(corners: [(f64, f64); 3]) -> f64 {
    let support = |label: f64| {
        corners
            .iter()
            .filter(|c| c.0 == label)
            .map(|c| c.1)
            .sum::<f64>()
    };
    let labels = corners.map(|(label, _)| label);
    labels
        .into_iter()
        .max_by(|&a, &b| support(a).total_cmp(&support(b)))
        .unwrap_or(f64::NAN)
}
