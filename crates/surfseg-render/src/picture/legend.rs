//! The strip under a picture that says what its colours mean.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use surfseg_mesh::Palette;
use surfseg_mesh::report::{Column, Meaning};

use super::{BACKGROUND, Image};

const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);
const LINE: usize = 30;
/// The height of a patch of colour, which matches the letters'.
const PATCH: usize = 20;

/// `None` for regions, whose colours only tell them apart.
pub(super) fn draw(column: &Column, palette: &Palette, width: usize) -> Option<Image> {
    let mut strip = Strip {
        image: Image {
            width,
            pixels: Vec::new(),
        },
        x: width,
    };
    match (&column.meaning, palette) {
        (Meaning::Categories(categories), _) => {
            let unknown = (0..column.points.len()).any(|row| column.points.number(row) < 0.0);
            let entries = categories
                .iter()
                .map(|category| (category.name.as_str(), category.color));
            for (name, color) in entries.chain(unknown.then_some(("unknown", Palette::MISSING))) {
                let name = format!(" {name}  ");
                strip.make_room(PATCH + name.len() * LETTER);
                strip.patch(PATCH, |_| color);
                strip.text(&name);
            }
        }
        (_, &Palette::Ramp { low, high, .. }) => {
            strip.make_room(width);
            strip.text(&format!("{}  {} ", column.name, short(low)));
            strip.patch(width / 3, |share| palette.color(low + (high - low) * share));
            strip.text(&format!(" {}", short(high)));
        }
        _ => return None,
    }
    Some(strip.image)
}

/// Three significant digits.
fn short(value: f64) -> String {
    let scientific = format!("{value:.2e}");
    match scientific.parse::<f64>() {
        Ok(0.0) => "0".to_owned(),
        Ok(rounded) if (1e-4..1e6).contains(&rounded.abs()) => rounded.to_string(),
        _ => scientific,
    }
}

/// An image that is written like text, on its last line.
struct Strip {
    image: Image,
    x: usize,
}

impl Strip {
    fn make_room(&mut self, width: usize) {
        if self.x + width > self.image.width {
            self.image
                .pixels
                .extend(std::iter::repeat_n(BACKGROUND, self.image.width * LINE));
            self.x = 2 * LETTER;
        }
    }

    fn block(&mut self, width: usize, color: impl Fn(usize, usize) -> [u8; 3]) {
        let stride = self.image.width;
        let line = self.image.pixels.len() - stride * LINE;
        for y in 0..PATCH {
            for x in 0..width.min(stride.saturating_sub(self.x)) {
                self.image.pixels[line + y * stride + self.x + x] = color(x, y);
            }
        }
        self.x += width;
    }

    fn patch(&mut self, width: usize, color: impl Fn(f64) -> [u8; 3]) {
        self.block(width, |x, _| color(x as f64 / (width - 1) as f64));
    }

    fn text(&mut self, text: &str) {
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size20);
        for glyph in text
            .chars()
            .filter_map(|letter| glyph(letter).or(glyph('?')))
        {
            self.block(LETTER, |x, y| [255 - glyph.pixels()[y * LETTER + x]; 3]);
        }
    }
}
