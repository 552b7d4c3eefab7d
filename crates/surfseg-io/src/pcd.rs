//! The Point Cloud Library's format: `ascii`, `binary` and `binary_compressed`.

use std::collections::HashMap;

use rayon::prelude::*;
use surfseg_mesh::{Grid, Station};

use crate::attribute::{Attribute, assemble};
use crate::error::{Fault, Parsed, Place};
use crate::image::set_grid;
use crate::input::{check_count, records};
use crate::options::ReadOptions;
use crate::scalar::{Order, Scalar};
use crate::scan::Scan;
use crate::text::{
    Text, Words, check_nothing_left, each_line, joined, lines, parse_batches, quoted,
};

struct Header<'a> {
    /// Name, type and number of values.
    fields: Vec<(String, Scalar, usize)>,
    points: usize,
    grid: Option<Grid>,
    viewpoint: [f64; 3],
    encoding: &'a [u8],
    length: usize,
}

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let header = Header::parse(file)?;
    let (table, unpacked);
    let mut attributes = match header.encoding {
        b"ascii" => {
            table = header.parse_text(file)?;
            let width = header.row_size(|_| 1);
            header.attributes(
                |_| 1,
                |name, scalar, field, item, _| {
                    Attribute::parsed(name, scalar, &table, field + item, width)
                },
            )
        }
        b"binary" => {
            let stride = header.row_size(Scalar::size);
            let records = records(file, header.length, header.points, stride, "points")?;
            header.attributes(Scalar::size, |name, scalar, field, item, _| {
                Attribute::packed(name, scalar, Order::Little, records, field + item, stride)
            })
        }
        b"binary_compressed" => {
            unpacked = header.unpack(file)?;
            // All values of one field come before those of the next.
            header.attributes(Scalar::size, |name, scalar, field, item, stride| {
                Attribute::packed(
                    name,
                    scalar,
                    Order::Little,
                    &unpacked,
                    field * header.points + item,
                    stride,
                )
            })
        }
        other => return Err(Text(file).fault(other, format!("unknown encoding {}", quoted(other)))),
    };
    let packed = attributes
        .iter()
        .position(|a| matches!(a.name.as_str(), "rgb" | "rgba") && a.declared.size() == 4);
    let packed = packed.map(|index| attributes.remove(index));
    let mut scan = assemble(attributes, header.points, options)?;
    let surface = &mut scan.surface;
    if let Some(packed) = packed {
        surface.colors = Some(
            (0..header.points)
                .into_par_iter()
                .map(|row| color(&packed, row))
                .collect(),
        );
    }
    if let Some(grid) = header.grid {
        set_grid(surface, grid);
    }
    // In a cloud without a grid, the origin is only what PCL writes when it knows no viewpoint.
    if surface.grid.is_some() || header.viewpoint != [0.0; 3] {
        surface.stations.push(Station {
            first_row: 0,
            position: header.viewpoint,
        });
    }
    Ok(scan)
}

/// The channels are the low three bytes, even if the field calls itself a float.
fn color(packed: &Attribute, row: usize) -> [u8; 3] {
    let bits = match (packed.stored, packed.declared) {
        (Scalar::F64, Scalar::F32) => (packed.get(row) as f32).to_bits(),
        (Scalar::F64, _) => packed.get(row) as i64 as u32,
        _ => Scalar::U32.decode(&packed.bytes[row * packed.stride..], Order::Little) as u32,
    };
    let [_, red, green, blue] = bits.to_be_bytes();
    [red, green, blue]
}

impl<'a> Header<'a> {
    fn parse(file: &'a [u8]) -> Parsed<Self> {
        let text = Text(file);
        let mut entries: HashMap<&[u8], Words> = HashMap::new();
        // A header has ten entries; the bound keeps another kind of file from being read to its end.
        for line in each_line(file).filter(|line| line[0] != b'#').take(100) {
            let mut words = text.words(line);
            let keyword = words.word()?;
            if keyword == b"DATA" {
                let end = text.offset(line) + line.len();
                let length = memchr::memchr2(b'\n', b'\r', &file[end..]).map_or(file.len(), |at| {
                    end + at
                        + if file[end + at..].starts_with(b"\r\n") {
                            2
                        } else {
                            1
                        }
                });
                return Header::from_entries(&entries, words.word()?, length, file.len());
            }
            entries.insert(keyword, words);
        }
        Err(Fault::new(
            "the header ends without a DATA line; the file is truncated or is no PCD file",
        ))
    }

    fn from_entries(
        entries: &HashMap<&[u8], Words>,
        encoding: &'a [u8],
        length: usize,
        file_size: usize,
    ) -> Parsed<Self> {
        let optional = |keyword: &str| entries.get(keyword.as_bytes()).cloned();
        let entry = |keyword| {
            optional(keyword).ok_or_else(|| Fault::new(format!("the header has no {keyword} line")))
        };
        let (mut sizes, mut types, mut counts) =
            (entry("SIZE")?, entry("TYPE")?, optional("COUNT"));
        let mut fields = Vec::new();
        for name in entry("FIELDS")? {
            let scalar = Scalar::of(types.word()?[0], sizes.whole_number()?);
            let scalar = scalar.ok_or_else(|| {
                types.fault(format!("{} has an unknown TYPE or SIZE", quoted(name)))
            })?;
            let count = counts.as_mut().map_or(Ok(1), Words::whole_number)?;
            if count > file_size {
                return Err(Fault::new(format!(
                    "the COUNT of {} is larger than the file",
                    quoted(name)
                )));
            }
            fields.push((String::from_utf8_lossy(name).into_owned(), scalar, count));
        }
        let count = |keyword| {
            optional(keyword)
                .map(|mut words| check_count(words.whole_number()?, "points"))
                .transpose()
        };
        let (width, height) = (count("WIDTH")?.unwrap_or(0), count("HEIGHT")?.unwrap_or(1));
        let points = count("POINTS")?.map_or_else(|| check_count(width * height, "points"), Ok)?;
        let grid = (width * height == points).then_some(Grid {
            width: width as u32,
            height: height as u32,
        });
        let viewpoint = optional("VIEWPOINT").map_or(Ok([0.0; 3]), |mut words| words.triple())?;
        Ok(Header {
            fields,
            points,
            grid,
            viewpoint,
            encoding,
            length,
        })
    }

    fn row_size(&self, size: fn(Scalar) -> usize) -> usize {
        self.fields
            .iter()
            .map(|&(_, scalar, count)| size(scalar) * count)
            .sum()
    }

    /// Calls `make` for each value but padding, with its name and type, its field's offset in a row,
    /// its own offset in the field and the field's size, all in the units of `size`.
    fn attributes<'b>(
        &self,
        size: fn(Scalar) -> usize,
        make: impl Fn(&str, Scalar, usize, usize, usize) -> Attribute<'b>,
    ) -> Vec<Attribute<'b>> {
        let (mut attributes, mut offset) = (Vec::new(), 0);
        for &(ref name, scalar, count) in &self.fields {
            for item in (0..count).filter(|_| name != "_") {
                let name = if count == 1 {
                    name.clone()
                } else {
                    format!("{name}_{item}")
                };
                attributes.push(make(
                    &name,
                    scalar,
                    offset,
                    item * size(scalar),
                    count * size(scalar),
                ));
            }
            offset += count * size(scalar);
        }
        attributes
    }

    fn parse_text(&self, file: &[u8]) -> Parsed<Vec<f64>> {
        let (text, lines, width) = (
            Text(file),
            lines(&file[self.length..]),
            self.row_size(|_| 1),
        );
        let truncated = || Fault::truncated(file, format_args!("its {} points", self.points));
        let (rows, unread) = lines.split_at_checked(self.points).ok_or_else(truncated)?;
        check_nothing_left(text, unread)?;
        let batches = parse_batches(rows, Vec::new(), |line, table| {
            let mut words = text.words(line);
            (0..width).try_for_each(|_| words.number().map(|value| table.push(value)))
        })?;
        Ok(joined(batches))
    }

    fn unpack(&self, file: &[u8]) -> Parsed<Vec<u8>> {
        let sizes = records(file, self.length, 2, 4, "sizes")?;
        let [packed, size] =
            [0, 4].map(|at| Scalar::U32.decode(&sizes[at..], Order::Little) as usize);
        let packed = records(
            file,
            self.length + 8,
            packed,
            1,
            "bytes of compressed points",
        )?;
        let place = Place::Byte(self.length);
        if Some(size) != self.points.checked_mul(self.row_size(Scalar::size)) {
            return Err(Fault::at(
                place,
                format!("the {size} bytes of data do not fit the header's POINTS and FIELDS"),
            ));
        }
        expand_lzf(packed, size)
            .ok_or_else(|| Fault::at(place, "the compressed points are damaged"))
    }
}

/// LZF is a series of literal runs and of references to earlier output.
fn expand_lzf(mut packed: &[u8], size: usize) -> Option<Vec<u8>> {
    /// Three bytes refer to at most 264.
    const MOST_COMPRESSION: usize = 88;
    let mut out = Vec::with_capacity(size.min(packed.len() * MOST_COMPRESSION));
    while let Some(&control) = packed.split_off_first() {
        let (kind, low) = (usize::from(control >> 5), usize::from(control & 31));
        if kind == 0 {
            out.extend_from_slice(packed.split_off(..=low)?);
            continue;
        }
        let mut next = || packed.split_off_first().map(|&byte| usize::from(byte));
        let mut length = 2 + kind + if kind == 7 { next()? } else { 0 };
        let start = out.len().checked_sub((low << 8) + next()? + 1)?;
        // A reference may reach into its own output, which repeats it.
        while length > 0 {
            let part = length.min(out.len() - start);
            out.extend_from_within(start..start + part);
            length -= part;
        }
    }
    (out.len() == size).then_some(out)
}
