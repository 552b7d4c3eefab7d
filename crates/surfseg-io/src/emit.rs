//! Rows and numbers on their way out, encoded in parallel.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayon::prelude::*;

use crate::attribute::Attribute;
use crate::scalar::Scalar;

/// A batch stays in the processor's cache, and a round of them bounds the memory.
const BATCH_ROWS: usize = 4096;
const ROUND_BATCHES: usize = 32;

/// Writes what `encode` appends for each of `rows` rows, in order.
pub(crate) fn write_rows(
    out: &mut impl Write,
    rows: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let mut buffers = vec![Vec::new(); ROUND_BATCHES];
    for round in (0..rows).step_by(BATCH_ROWS * ROUND_BATCHES) {
        buffers
            .par_iter_mut()
            .enumerate()
            .for_each(|(batch, slot)| {
                // Neighbouring slots share a cache line, which threads must not write for every value.
                let mut buffer = std::mem::take(slot);
                buffer.clear();
                let start = round + batch * BATCH_ROWS;
                (start..rows.min(start + BATCH_ROWS)).for_each(|row| encode(row, &mut buffer));
                *slot = buffer;
            });
        buffers
            .iter()
            .try_for_each(|buffer| out.write_all(buffer))?;
    }
    Ok(())
}

/// Appends one line: `keyword`, then each column's value in the fewest digits that read back exactly.
pub(crate) fn put_line(keyword: &str, columns: &[Attribute], row: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(keyword.as_bytes());
    for (index, column) in columns.iter().enumerate() {
        if index > 0 || !keyword.is_empty() {
            out.push(b' ');
        }
        let (value, mut digits) = (column.get(row), zmij::Buffer::new());
        match column.declared {
            Scalar::F64 => out.extend_from_slice(digits.format(value).as_bytes()),
            Scalar::F32 => out.extend_from_slice(digits.format(value as f32).as_bytes()),
            _ => out.extend_from_slice(itoa::Buffer::new().format(value as i64).as_bytes()),
        }
    }
    out.push(b'\n');
}

/// Appends one line: `keyword`, then `indices`.
pub(crate) fn put_indices(
    keyword: &str,
    indices: impl IntoIterator<Item = u32>,
    out: &mut Vec<u8>,
) {
    out.extend_from_slice(keyword.as_bytes());
    for index in indices {
        out.push(b' ');
        out.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
    }
    out.push(b'\n');
}

pub(crate) fn xyz(points: &[[f64; 3]]) -> [Attribute<'_>; 3] {
    Attribute::triple(["x", "y", "z"], Scalar::F64, points)
}

pub(crate) fn rgb(colors: &[[u8; 3]]) -> [Attribute<'_>; 3] {
    Attribute::triple(["red", "green", "blue"], Scalar::U8, colors)
}

/// `name` as one word of a header.
pub(crate) fn one_word(name: &str) -> String {
    name.chars()
        .map(|c| {
            if c.is_ascii_graphic() && c != '#' {
                c
            } else {
                '_'
            }
        })
        .collect()
}

/// The rows in order of their labels, in one group for each label; the unassigned come last.
pub(crate) fn groups(labels: &[i32]) -> Vec<(i32, Vec<u32>)> {
    let mut groups = BTreeMap::<u32, Vec<u32>>::new();
    for (row, label) in (0..).zip(labels) {
        groups.entry(label.cast_unsigned()).or_default().push(row);
    }
    groups
        .into_iter()
        .map(|(label, rows)| (label.cast_signed(), rows))
        .collect()
}
