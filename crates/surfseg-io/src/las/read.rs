//! From a LAS or LAZ file to a scan.

use laz::DecompressionSelection;
use rayon::prelude::*;
use surfseg_mesh::Surface;

use super::header::{
    COMPRESSED_BIT, EXTENDED_COUNT, EXTENDED_START, FORMAT, Header, POINTS_START, RECORD_COUNT,
    Record, WAVEFORM_START,
};
use super::{Las, compressed};
use crate::attribute::to_srgb;
use crate::error::{Fault, Parsed};
use crate::input::{check_count, records};
use crate::options::{Classes, ReadOptions};
use crate::scalar::{Order, Scalar};
use crate::scan::{MISSING, Scan};

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    let header = Header::parse(file)?;
    let (start, rows) = (
        header.get(POINTS_START),
        check_count(header.point_count(), "points")?,
    );
    let mut at = header.0.len();
    let mut before = Record::parse_all(file, &mut at, header.get(RECORD_COUNT), Scalar::U16)?;

    let mut decoded = Decoded {
        header: &header,
        options,
        points: Vec::new(),
        colors: Vec::new(),
        records: Vec::new(),
        classes: [false; 256],
    };
    if header.get(FORMAT) & COMPRESSED_BIT == 0 {
        decoded.extend(records(file, start, rows, header.point_size(), "points")?);
    } else if rows > 0 {
        let layers = if options.surface_only {
            DecompressionSelection::base()
                .decompress_z()
                .decompress_classification()
                .decompress_rgb()
        } else {
            DecompressionSelection::all()
        };
        compressed::expand(file, &header, &before, layers, |points| {
            decoded.extend(points)
        })?;
    }
    let Decoded {
        points,
        colors,
        records,
        classes,
        ..
    } = decoded;
    check_some_are_picked(&classes, options.classes.as_ref())?;
    // Many files have a format with colours and leave them black.
    let colors = colors
        .iter()
        .any(|&color| color != [0; 3])
        .then(|| to_srgb(rows, false, |row| colors[row].map(f64::from)));
    let mut scan = Scan::from(Surface {
        points,
        colors,
        ..Surface::default()
    });

    if !options.surface_only {
        let gap = file.get(at..start).unwrap_or_default().to_vec();
        // LAS 1.3 has one extended record at most: its waveforms.
        let (mut at, count) = match (header.get(EXTENDED_COUNT), header.get(WAVEFORM_START)) {
            (0, waveforms) => (
                waveforms,
                usize::from(waveforms > start && waveforms < file.len()),
            ),
            (count, _) => (header.get(EXTENDED_START), count),
        };
        let mut after = Record::parse_all(file, &mut at, count, Scalar::U64)?;
        for all in [&mut before, &mut after] {
            all.retain(|record| {
                record.user() != b"copc" && !compressed::describes_compression(record)
            });
        }
        scan.passthrough.las = Some(Las {
            header,
            before,
            gap,
            points: records,
            after,
        });
    }
    Ok(scan)
}

struct Decoded<'a> {
    header: &'a Header,
    options: &'a ReadOptions,
    points: Vec<[f64; 3]>,
    colors: Vec<[u16; 3]>,
    records: Vec<u8>,
    /// Which classes occur, if some are picked.
    classes: [bool; 256],
}

impl Decoded<'_> {
    fn extend(&mut self, records: &[u8]) {
        let (position, class) = (self.header.position(), self.header.class());
        let each = records.par_chunks_exact(self.header.point_size());
        if let Some(Classes(picked)) = &self.options.classes {
            records
                .chunks_exact(self.header.point_size())
                .for_each(|point| self.classes[usize::from(class(point))] = true);
            let if_picked = |point| {
                if picked.contains(&class(point)) {
                    position(point)
                } else {
                    MISSING
                }
            };
            self.points.par_extend(each.clone().map(if_picked));
        } else {
            self.points.par_extend(each.clone().map(position));
        }
        if let Some(offset) = self.header.color_offset() {
            let color = |point: &[u8]| {
                [0, 2, 4].map(|at| Scalar::U16.decode(&point[offset + at..], Order::Little) as u16)
            };
            self.colors.par_extend(each.map(color));
        }
        if !self.options.surface_only {
            self.records.extend_from_slice(records);
        }
    }
}

fn check_some_are_picked(occurs: &[bool; 256], picked: Option<&Classes>) -> Parsed<()> {
    let present: Vec<u8> = (0..=u8::MAX)
        .filter(|&class| occurs[usize::from(class)])
        .collect();
    match picked {
        // A tile may well lack buildings; one that has no classes at all was given the option by mistake.
        Some(Classes(picked))
            if present.last().is_some_and(|&last| last <= 1)
                && !picked.iter().any(|c| present.contains(c)) =>
        {
            Err(Fault::new(format!(
                "the points are not classified (all have class {present:?}); leave out --classes"
            )))
        }
        _ => Ok(()),
    }
}
