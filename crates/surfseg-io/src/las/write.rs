//! The input's LAS file with the result as extra bytes; for other inputs, a new LAS 1.4 file.

use std::io::{self, Seek, SeekFrom, Write};

use laz::ParLasZipCompressor;

use super::header::{self as slots, Header, Record, Slot, padded};
use super::{Las, compressed, extra};
use crate::attribute::Attribute;
use crate::emit::{one_word, write_rows};
use crate::format::Per;
use crate::output::{Output, Series, append_fields};
use crate::scalar::Scalar;
use crate::scan::{bounds, is_present};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packing {
    Plain,
    Compressed,
}

/// Readers give these names to a point's own attributes, so extra bytes must not use them.
const STANDARD_NAMES: [&str; 20] = [
    "x",
    "y",
    "z",
    "intensity",
    "return_number",
    "number_of_returns",
    "synthetic",
    "key_point",
    "withheld",
    "overlap",
    "scanner_channel",
    "scan_direction_flag",
    "edge_of_flight_line",
    "classification",
    "user_data",
    "scan_angle",
    "point_source_id",
    "gps_time",
    "bit_fields",
    "classification_flags",
];

pub(crate) fn write<W: Write + Seek + Send + Sync>(
    out: &mut W,
    output: &Output,
    packing: Packing,
) -> io::Result<()> {
    let mut added: Vec<Series> = output.results(Per::Point).map(Series::result).collect();
    if let Some(las) = &output.scan.passthrough.las {
        return write_with(out, las, added, packing);
    }
    let mut fields: Vec<_> = output
        .scan
        .passthrough
        .fields
        .iter()
        .filter(|f| f.starts.is_none())
        .map(Series::of_field)
        .collect();
    for field in &mut fields {
        field.values.name = one_word(field.values.name.trim_start_matches("scalar_"));
    }
    let las = new_file(output, &mut fields)?;
    for Series {
        values: Attribute { name, .. },
        ..
    } in &mut fields
    {
        if STANDARD_NAMES.contains(&name.to_lowercase().as_str()) {
            name.insert_str(0, "input_");
        }
    }
    append_fields(&mut added, fields);
    write_with(out, &las, added, packing)
}

fn write_with<W: Write + Seek + Send + Sync>(
    out: &mut W,
    las: &Las,
    mut added: Vec<Series>,
    packing: Packing,
) -> io::Result<()> {
    let mut kept = las.extra_bytes();
    for Series {
        values: Attribute { name, .. },
        ..
    } in &mut added
    {
        // Scanners have fields of their own with names such as "Deviation".
        while kept
            .iter()
            .any(|extra| !extra.is_result() && extra.name().eq_ignore_ascii_case(name))
        {
            name.insert_str(0, "surfseg_");
        }
        kept.retain(|extra| extra.name() != *name);
    }
    let mut spans = vec![(0, las.header.standard_size())];
    spans.extend(kept.iter().map(|extra| (extra.offset, extra.size())));
    let point_size = spans
        .iter()
        .map(|span| span.1)
        .chain(added.iter().map(|a| a.values.declared.size()))
        .sum();
    let new = added
        .iter()
        .map(|a| extra::descriptor(&a.values.name, a.values.declared, a.is_result));
    let descriptors: Vec<u8> = kept
        .iter()
        .map(|extra| extra.descriptor)
        .chain(new)
        .flatten()
        .collect();
    if descriptors.len().max(point_size) > usize::from(u16::MAX) {
        return Err(io::Error::other(
            "the points have more fields than LAS can describe; write .ply",
        ));
    }

    let mut header = las.header.clone();
    header.set(slots::POINT_SIZE, point_size);
    let is_other = |record: &&Record| !record.is(extra::USER, extra::RECORD_ID);
    let mut before: Vec<Record> = las.before.iter().filter(is_other).cloned().collect();
    if !descriptors.is_empty() {
        before.push(Record::new(
            extra::USER,
            extra::RECORD_ID,
            "Extra bytes",
            descriptors,
        ));
    }
    let compression = (packing == Packing::Compressed)
        .then(|| compressed::describe(&header))
        .transpose()?;
    before.extend(compression.iter().map(|(_, record)| record.clone()));
    header.set(
        slots::FORMAT,
        header.format() | compression.as_ref().map_or(0, |_| slots::COMPRESSED_BIT),
    );
    header.set(slots::RECORD_COUNT, before.len());
    out.write_all(&header.0)?;
    before
        .iter()
        .try_for_each(|record| out.write_all(&record.to_bytes(Scalar::U16)))?;
    out.write_all(&las.gap)?;
    header.set(slots::POINTS_START, out.stream_position()? as usize);

    let old_size = las.header.point_size();
    let point = |row: usize, bytes: &mut Vec<u8>| {
        spans.iter().for_each(|&(offset, size)| {
            bytes.extend_from_slice(&las.points[row * old_size + offset..][..size])
        });
        added
            .iter()
            .for_each(|column| column.values.put(row, bytes));
    };
    match compression {
        None => write_rows(out, las.rows(), point)?,
        Some((description, _)) => {
            // The compressor works in parallel only on the whole chunks of one call.
            let round = description.chunk_size() as usize * 4 * rayon::current_num_threads();
            let mut compressor =
                ParLasZipCompressor::new(&mut *out, description).map_err(io::Error::other)?;
            compressor.reserve_offset_to_chunk_table()?;
            let mut plain = Vec::new();
            for start in (0..las.rows()).step_by(round) {
                plain.clear();
                write_rows(&mut plain, round.min(las.rows() - start), |row, bytes| {
                    point(start + row, bytes)
                })?;
                compressor.compress_many(&plain)?;
            }
            compressor.done().map_err(io::Error::other)?;
        }
    }

    let after: Vec<&Record> = las.after.iter().filter(is_other).collect();
    let end = out.seek(SeekFrom::End(0))? as usize;
    header.set(
        slots::EXTENDED_START,
        if after.is_empty() { 0 } else { end },
    );
    header.set(slots::EXTENDED_COUNT, after.len());
    for record in after {
        if record.is(extra::USER, WAVEFORM_RECORD) {
            header.set(slots::WAVEFORM_START, out.stream_position()? as usize);
        }
        out.write_all(&record.to_bytes(Scalar::U64))?;
    }
    out.rewind()?;
    out.write_all(&header.0)
}

const WAVEFORM_RECORD: u16 = 65535;

/// A file of point format 6 or 7. It takes from `fields` those that have a place in such a point.
fn new_file(output: &Output, fields: &mut Vec<Series>) -> io::Result<Las> {
    const WKT_BIT: usize = 16;
    const ONLY_RETURN: u8 = 0x11;
    const WITHHELD_BIT: u8 = 4;
    let (points, colors) = (&output.surface.points, output.surface.colors.as_ref());
    let [low, high] = bounds(points);
    // The finest power of ten at which the scan fits the 32-bit coordinates.
    let size = (0..3).map(|i| high[i] - low[i]).fold(0.0, f64::max);
    let scale = if size > 0.0 {
        10f64.powf((size / 1e9).log10().ceil())
    } else {
        1.0
    };
    let offset = low.map(|v| {
        if size > 0.0 {
            (v / scale / 1e8).floor() * 1e8 * scale
        } else {
            v
        }
    });
    let stored = |point: &[f64; 3]| [0, 1, 2].map(|i| ((point[i] - offset[i]) / scale).round());

    let mut header = Header(vec![0; slots::NEWEST_HEADER_SIZE]);
    header.0[..4].copy_from_slice(b"LASF");
    header.0[24..26].copy_from_slice(&[1, 4]);
    header.0[58..90].copy_from_slice(&padded::<32>("surfseg"));
    header.set(slots::GLOBAL_ENCODING, WKT_BIT);
    header.set(slots::HEADER_SIZE, slots::NEWEST_HEADER_SIZE);
    header.set(slots::FORMAT, if colors.is_some() { 7 } else { 6 });
    header.set(slots::POINT_SIZE, header.standard_size());
    header.set(slots::POINT_COUNT, points.len());
    header.set(slots::FIRST_RETURN_COUNT, points.len());
    let extent =
        (0..3).flat_map(|i| [high, low].map(|corner| stored(&corner)[i] * scale + offset[i]));
    for (index, value) in [scale; 3]
        .into_iter()
        .chain(offset)
        .chain(extent)
        .enumerate()
    {
        header.set_float(Slot(slots::SCALES.0 + 8 * index, Scalar::F64), value);
    }

    let mut take = |name: &str, largest: f64| {
        let fits = |values: &Attribute| {
            let is_whole = |value: f64| value.fract() == 0.0 && (0.0..=largest).contains(&value);
            largest.is_infinite() || (0..points.len()).all(|row| is_whole(values.get(row)))
        };
        let index = fields
            .iter()
            .position(|f| f.values.name.eq_ignore_ascii_case(name) && fits(&f.values));
        let values = index.map(|index| fields.remove(index).values);
        move |row| values.as_ref().map_or(0.0, |values| values.get(row))
    };
    let (intensity, class, time) = (
        take("intensity", 65535.0),
        take("classification", 255.0),
        take("gps_time", f64::INFINITY),
    );
    // LAS has no missing value, so such a row is a withheld copy of a real point.
    let stand_in = points
        .iter()
        .find(|point| is_present(point))
        .unwrap_or(&low);
    let mut records = Vec::with_capacity(points.len() * header.point_size());
    write_rows(&mut records, points.len(), |row, bytes| {
        let (point, flags) = if is_present(&points[row]) {
            (&points[row], 0)
        } else {
            (stand_in, WITHHELD_BIT)
        };
        stored(point)
            .into_iter()
            .for_each(|value| Scalar::I32.encode(value, bytes));
        Scalar::U16.encode(intensity(row), bytes);
        bytes.extend([ONLY_RETURN, flags, class(row) as u8, 0, 0, 0, 0, 0]);
        Scalar::F64.encode(time(row), bytes);
        bytes.extend(
            colors
                .iter()
                .flat_map(|colors| colors[row])
                .flat_map(|level| [level; 2]),
        );
    })?;
    Ok(Las {
        header,
        before: Vec::new(),
        gap: Vec::new(),
        points: records,
        after: Vec::new(),
    })
}
