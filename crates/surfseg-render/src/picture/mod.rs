//! A shaded picture of one column.

mod legend;
mod light;
mod paint;
mod raster;

use serde::{Deserialize, Serialize};
use surfseg_mesh::report::Report;
use surfseg_mesh::{Palette, Surface};

use crate::camera::{Camera, View};
use raster::Raster;

/// Shorter sides leave no room for the surface, and longer ones need gigabytes.
const SIDES: (u32, u32) = (16, 8192);
const BACKGROUND: [u8; 3] = [255; 3];

/// What to draw, and from where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PictureParams {
    /// In pixels, held between 16 and 8192.
    pub width: u32,
    /// In pixels, held between 16 and 8192.
    pub height: u32,
    /// `None` chooses a view from the surface.
    pub view: Option<View>,
    /// Index of the report's column. If there is none, the surface keeps its own colours.
    pub column: usize,
    /// Whether categories and quantities get a legend.
    pub legend: bool,
}

impl Default for PictureParams {
    fn default() -> Self {
        Self {
            width: 1280,
            height: 960,
            view: None,
            column: 0,
            legend: true,
        }
    }
}

/// Rows of sRGB pixels, from the top.
struct Image {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

/// Draws a column of `report` on `surface`, and returns the bytes of a PNG file.
pub fn png(surface: &Surface, report: &Report, params: &PictureParams) -> Vec<u8> {
    let [width, height] = [params.width, params.height].map(|side| side.clamp(SIDES.0, SIDES.1));
    let column = report
        .columns
        .get(params.column)
        .map(|column| (column, Palette::of(column)));
    let legend = (column.as_ref().filter(|_| params.legend))
        .and_then(|(column, palette)| legend::draw(column, palette, width as usize))
        .filter(|legend| legend.pixels.len() <= (width * height / 2) as usize)
        .map_or(Vec::new(), |legend| legend.pixels);
    let size = [
        width as usize,
        height as usize - legend.len() / width as usize,
    ];
    let raster = Raster::new(surface, &Camera::new(surface, params.view), size);
    let mut image = paint::paint(surface, &raster, column.as_ref());
    image.pixels.extend(legend);

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    (encoder.write_header())
        .and_then(|mut writer| writer.write_image_data(image.pixels.as_flattened()))
        .expect("the pixels match the header, and memory takes every write");
    bytes
}
