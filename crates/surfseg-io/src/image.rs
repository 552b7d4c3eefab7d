//! Range images in and label images out, as PNG and TIFF.

use std::fmt::Display;
use std::io::{self, Cursor, Seek, Write};

use rayon::prelude::*;
use surfseg_mesh::report::Values;
use surfseg_mesh::{Grid, Station, Surface};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::attribute::Attribute;
use crate::error::{Fault, Parsed};
use crate::format::Per;
use crate::input::check_count;
use crate::las::geo_key;
use crate::options::{Intrinsics, ReadOptions};
use crate::output::Output;
use crate::scalar::{Order, Scalar};
use crate::scan::{MISSING, Scan};

/// Neither deflate nor LZW packs more bytes into one, so a header that claims more is broken.
const MOST_COMPRESSION: usize = 1400;
const NOT_GREY: &str = "this is a colour picture, and a range image has one grey channel";

pub(crate) fn read_png(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let mut decoder = png::Decoder::new(Cursor::new(file))
        .read_info()
        .map_err(broken)?;
    let info = decoder.info();
    let scalar = match (info.color_type, info.bit_depth) {
        (png::ColorType::Grayscale, png::BitDepth::Sixteen) => Scalar::U16,
        (png::ColorType::Grayscale, png::BitDepth::Eight) => Scalar::U8,
        _ => return Err(Fault::new(NOT_GREY)),
    };
    let transparent = info
        .trns
        .as_deref()
        .filter(|level| level.len() >= scalar.size());
    let no_data = transparent.map(|level| scalar.decode(level, Order::Big));
    let grid = checked_grid(file, info.size())?;
    let mut bytes = vec![0; grid.width as usize * grid.height as usize * scalar.size()];
    decoder.next_frame(&mut bytes).map_err(broken)?;
    range_image(
        grid,
        &Attribute::packed("", scalar, Order::Big, &bytes, 0, scalar.size()),
        no_data,
        options,
    )
}

pub(crate) fn read_tiff(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = file.len() * MOST_COMPRESSION;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = Decoder::new(Cursor::new(file))
        .map_err(broken)?
        .with_limits(limits);
    if !matches!(
        decoder.colortype().map_err(broken)?,
        tiff::ColorType::Gray(8 | 16 | 32 | 64)
    ) {
        return Err(Fault::new(NOT_GREY));
    }
    let grid = checked_grid(file, decoder.dimensions().map_err(broken)?)?;
    let no_data = decoder
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .and_then(|text| text.trim().parse().ok());
    let map = MapGrid::of(&mut decoder);
    let mut image = decoder.read_image().map_err(broken)?;
    let scalar = match image {
        DecodingResult::U8(_) => Scalar::U8,
        DecodingResult::U16(_) => Scalar::U16,
        DecodingResult::U32(_) => Scalar::U32,
        DecodingResult::I16(_) => Scalar::I16,
        DecodingResult::I32(_) => Scalar::I32,
        DecodingResult::F32(_) => Scalar::F32,
        DecodingResult::F64(_) => Scalar::F64,
        _ => {
            return Err(Fault::new(
                "the pixels have an unusual type; save them as 16-bit integers or floats",
            ));
        }
    };
    let buffer = image.as_buffer(0);
    let pixels = Attribute::packed(
        "",
        scalar,
        Order::NATIVE,
        buffer.as_bytes(),
        0,
        scalar.size(),
    );
    match map {
        Some(map) if options.intrinsics.is_none() && options.pixel_size.is_none() => {
            Ok(map.height_map(grid, measured(&pixels, no_data, options)?))
        }
        _ => range_image(grid, &pixels, no_data, options),
    }
}

/// Turns pixels into points, as depths or as heights, whichever `options` describe.
pub(crate) fn range_image(
    grid: Grid,
    pixels: &Attribute,
    no_data: Option<f64>,
    options: &ReadOptions,
) -> Parsed<Scan> {
    let value = measured(pixels, no_data, options)?;
    match (options.intrinsics, options.pixel_size) {
        (Some(Intrinsics { fx, fy, cx, cy }), None) => {
            let (fx, fy) = (
                positive(fx, "the focal length fx")?,
                positive(fy, "the focal length fy")?,
            );
            // Sensors mark a missing return with 0 or with their largest value.
            let is_saturated =
                |row| pixels.stored == Scalar::U16 && pixels.get(row) == f64::from(u16::MAX);
            let mut surface = surface_of(grid, |row, x, y| match value(row) {
                Some(depth) if depth > 0.0 && !is_saturated(row) => {
                    [(x - cx) * depth / fx, (y - cy) * depth / fy, depth]
                }
                _ => MISSING,
            });
            surface.stations.push(Station {
                first_row: 0,
                position: [0.0; 3],
            });
            Ok(surface.into())
        }
        (None, Some(size)) => {
            let size = positive(size, "--pixel-size")?;
            let first = [0.0, size * (f64::from(grid.height) - 1.0)];
            Ok(MapGrid {
                first,
                step: [size; 2],
            }
            .height_map(grid, value))
        }
        (Some(_), Some(_)) => Err(Fault::new(
            "give --intrinsics for depths or --pixel-size for heights, not both",
        )),
        (None, None) => Err(Fault::new(
            "an image does not say where its pixels are. For a depth image give the camera, as in \
             --intrinsics 525,525,319.5,239.5 (fx,fy,cx,cy); for a height map give --pixel-size LENGTH. \
             --depth-scale sets the length of one grey level, such as 0.001",
        )),
    }
}

/// Marks a cloud as organised. Its sensors write a missing return as 0, 0, 0 as often as NaN.
pub(crate) fn set_grid(surface: &mut Surface, grid: Grid) {
    if grid.width > 1 && grid.height > 1 {
        surface.grid = Some(grid);
        // One such point may be the real corner of a generated grid.
        if surface
            .points
            .iter()
            .filter(|&&point| point == [0.0; 3])
            .nth(1)
            .is_some()
        {
            surface
                .points
                .iter_mut()
                .filter(|point| **point == [0.0; 3])
                .for_each(|point| *point = MISSING);
        }
    }
}

/// Where the pixels of a height map lie: x grows along a row, y shrinks from row to row.
struct MapGrid {
    /// The centre of the top left pixel.
    first: [f64; 2],
    step: [f64; 2],
}

impl MapGrid {
    /// That of a GeoTIFF, unless it is in degrees.
    fn of(decoder: &mut Decoder<Cursor<&[u8]>>) -> Option<MapGrid> {
        const MODEL_TYPE: u16 = 1024;
        const RASTER_TYPE: u16 = 1025;
        const GEOGRAPHIC: u16 = 2;
        const PIXEL_IS_POINT: u16 = 2;
        let keys = decoder
            .get_tag_u16_vec(Tag::GeoKeyDirectoryTag)
            .unwrap_or_default();
        let step = *decoder
            .get_tag_f64_vec(Tag::ModelPixelScaleTag)
            .ok()?
            .first_chunk::<2>()?;
        let [column, row, _, x, y] = *decoder
            .get_tag_f64_vec(Tag::ModelTiepointTag)
            .ok()?
            .first_chunk()?;
        let centre = if geo_key(&keys, RASTER_TYPE) == Some(PIXEL_IS_POINT) {
            0.0
        } else {
            0.5
        };
        let first = [
            x + (centre - column) * step[0],
            y - (centre - row) * step[1],
        ];
        (geo_key(&keys, MODEL_TYPE) != Some(GEOGRAPHIC)).then_some(MapGrid { first, step })
    }

    fn height_map(&self, grid: Grid, height: impl Fn(usize) -> Option<f64> + Sync) -> Scan {
        let MapGrid { first, step } = self;
        let point = |row, x, y| {
            height(row).map_or(MISSING, |z| {
                [first[0] + x * step[0], first[1] - y * step[1], z]
            })
        };
        let surface = surface_of(grid, point);
        Surface {
            normals: Some(vec![[0.0, 0.0, 1.0]; surface.points.len()]),
            ..surface
        }
        .into()
    }
}

/// The length that each pixel stands for, if it has one.
fn measured(
    pixels: &Attribute,
    no_data: Option<f64>,
    options: &ReadOptions,
) -> Parsed<impl Fn(usize) -> Option<f64> + Sync> {
    let scale = positive(options.depth_scale.unwrap_or(1.0), "--depth-scale")?;
    let no_data = no_data.map(|value| {
        if pixels.stored == Scalar::F32 {
            f64::from(value as f32)
        } else {
            value
        }
    });
    Ok(move |row: usize| {
        let value = (row < pixels.rows()).then(|| pixels.get(row))?;
        (value.is_finite() && Some(value) != no_data).then_some(value * scale)
    })
}

fn surface_of(grid: Grid, point: impl Fn(usize, f64, f64) -> [f64; 3] + Sync) -> Surface {
    let width = grid.width as usize;
    let rows = (0..width * grid.height as usize).into_par_iter();
    let points = rows
        .map(|row| point(row, (row % width) as f64, (row / width) as f64))
        .collect();
    Surface {
        points,
        grid: Some(grid),
        ..Surface::default()
    }
}

fn checked_grid(file: &[u8], (width, height): (u32, u32)) -> Parsed<Grid> {
    if check_count(width as usize * height as usize, "pixels")? > file.len() * MOST_COMPRESSION {
        return Err(Fault::truncated(
            file,
            format_args!("its {width} x {height} pixels"),
        ));
    }
    Ok(Grid { width, height })
}

fn positive(value: f64, name: &str) -> Parsed<f64> {
    let is_positive = value > 0.0 && value.is_finite();
    is_positive
        .then_some(value)
        .ok_or_else(|| Fault::new(format!("{name} must be above 0, and is {value}")))
}

fn broken(cause: impl Display) -> Fault {
    Fault::new(format!(
        "the image is truncated, damaged or of an unsupported kind: {cause}"
    ))
}

/// Writes each label plus one in 16 bits, so that 0 means none.
pub(crate) fn write_png(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let Grid { width, height } = grid_of(output)?;
    let level = |&label: &i32| {
        u16::try_from(label.saturating_add(1))
            .ok()
            .map(u16::to_be_bytes)
    };
    let levels: Option<Vec<_>> = output
        .labels(Per::Point)
        .and_then(|labels| labels.iter().map(level).collect());
    let levels = levels
        .ok_or_else(|| io::Error::other("a PNG holds only labels up to 65534; write .tif"))?;
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(levels.as_flattened())?;
    Ok(writer.finish()?)
}

/// Writes the values as they are.
pub(crate) fn write_tiff(out: &mut (impl Write + Seek), output: &Output) -> io::Result<()> {
    let Grid { width, height } = grid_of(output)?;
    let mut encoder = TiffEncoder::new(out).map_err(io::Error::other)?;
    match output.main(Per::Point)? {
        Values::I32(values) => encoder.write_image::<colortype::GrayI32>(width, height, values),
        Values::F32(values) => encoder.write_image::<colortype::Gray32Float>(width, height, values),
        Values::F64(values) => encoder.write_image::<colortype::Gray64Float>(width, height, values),
    }
    .map_err(io::Error::other)
}

fn grid_of(output: &Output) -> io::Result<Grid> {
    output
        .surface
        .grid
        .ok_or_else(|| io::Error::other("the input is no image"))
}
