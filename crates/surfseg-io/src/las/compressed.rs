//! LASzip. Its decoder trusts the sizes that it is given, so they are checked here first.

use std::fmt::Display;
use std::io::{self, Cursor};
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{DecompressionSelection, LazItem, LazItemRecordBuilder, LazItemType, LazVlr};

use super::header::{Header, POINTS_START, Record};
use crate::error::{Fault, Parsed};
use crate::input::records;
use crate::scalar::{Order, Scalar};

/// Even identical points cost the arithmetic coder more than a byte for this many.
const MOST_POINTS_PER_BYTE: u64 = 4096;
/// A code value outside the first interval, which sends the decoder past the end of its tables.
const IMPOSSIBLE_START: &[u8] = &[0xff; 4];
/// Enough to keep all threads busy, and little memory beside the points.
const CHUNKS_PER_THREAD: usize = 8;

pub(super) fn describes_compression(record: &Record) -> bool {
    record.is(LazVlr::USER_ID, LazVlr::RECORD_ID)
}

/// How to compress the points that `header` describes, and the record that says so.
pub(super) fn describe(header: &Header) -> io::Result<(LazVlr, Record)> {
    let description = LazVlr::from_laz_items(items(header).map_err(io::Error::other)?);
    let mut data = Vec::new();
    description.write_to(&mut data)?;
    Ok((
        description,
        Record::new(
            LazVlr::USER_ID,
            LazVlr::RECORD_ID,
            LazVlr::DESCRIPTION,
            data,
        ),
    ))
}

/// Hands all points to `take`, in order, some chunks at a time. The formats of LAS 1.4 let it skip
/// the attributes that are not in `layers`.
pub(super) fn expand(
    file: &[u8],
    header: &Header,
    before: &[Record],
    layers: DecompressionSelection,
    mut take: impl FnMut(&[u8]),
) -> Parsed<()> {
    let record = before.iter().find(|record| describes_compression(record));
    let record = record.ok_or_else(|| damaged("no record describes their compression"))?;
    if record.data.starts_with(&[1, 0]) {
        return Err(Fault::new(
            "LAZ without chunks, from before 2011, is not supported; rewrite it with laszip",
        ));
    }
    let description = LazVlr::from_buffer(&record.data).map_err(damaged)?;
    let layout = |items: &[LazItem]| {
        items
            .iter()
            .map(|item| (item.item_type(), item.size()))
            .collect::<Vec<_>>()
    };
    if layout(description.items()) != layout(&items(header).map_err(damaged)?) {
        return Err(damaged("their description does not fit the point format"));
    }
    let mut at = header.get(POINTS_START) + ChunkTable::OFFSET_SIZE;
    let mut unpacked = Vec::new();
    for batch in
        chunks(file, header, &description)?.chunks(CHUNKS_PER_THREAD * rayon::current_num_threads())
    {
        let start = at;
        for chunk in batch {
            let bytes = records(
                file,
                at,
                chunk.byte_count as usize,
                1,
                "bytes of a compressed chunk",
            )?;
            if chunk.point_count > chunk.byte_count * MOST_POINTS_PER_BYTE
                || !streams_are_sound(bytes, &description)
            {
                return Err(damaged(format_args!("the chunk at byte {at} is broken")));
            }
            at += bytes.len();
        }
        let size = batch
            .iter()
            .map(|chunk| chunk.point_count as usize)
            .sum::<usize>()
            * header.point_size();
        if size > unpacked.len() {
            unpacked = vec![0; size];
        }
        decoded(|| {
            laz::par_decompress_selective(
                &file[start..at],
                &mut unpacked[..size],
                &description,
                batch,
                layers,
            )
        })?;
        take(&unpacked[..size]);
    }
    Ok(())
}

fn items(header: &Header) -> laz::Result<Vec<LazItem>> {
    let extra_bytes = header.point_size() - header.standard_size();
    LazItemRecordBuilder::default_for_point_format_id(header.format() as u8, extra_bytes as u16)
}

/// The table of chunks, with counts that add up to the header's.
fn chunks(file: &[u8], header: &Header, description: &LazVlr) -> Parsed<Vec<ChunkTableEntry>> {
    let number = |at: usize, scalar: Scalar| {
        let bytes = file.get(at..).filter(|rest| rest.len() >= scalar.size());
        Ok(scalar.decode(
            bytes.ok_or_else(|| Fault::truncated(file, "its compressed points"))?,
            Order::Little,
        ))
    };
    let start = header.get(POINTS_START);
    // A writer that could not seek leaves the table's place at the very end.
    let place = match number(start, Scalar::I64)? {
        place if place > start as f64 => place as usize,
        _ => number(file.len() - ChunkTable::OFFSET_SIZE, Scalar::I64)? as usize,
    };
    if number(place.saturating_add(4), Scalar::U32)? as usize > file.len()
        || file[place + 8..].starts_with(IMPOSSIBLE_START)
    {
        return Err(damaged("their table of chunks is broken"));
    }
    let is_variable = description.uses_variable_size_chunks();
    let table = decoded(|| ChunkTable::read(&mut Cursor::new(&file[place..]), is_variable))?;
    let mut left = header.point_count() as u64;
    let mut chunks = table.as_ref().to_vec();
    for chunk in &mut chunks {
        chunk.point_count = left.min(if is_variable {
            chunk.point_count
        } else {
            description.chunk_size().into()
        });
        left -= chunk.point_count;
    }
    chunks.truncate(
        chunks
            .iter()
            .rposition(|chunk| chunk.point_count > 0)
            .map_or(0, |last| last + 1),
    );
    if left > 0 {
        Err(damaged(format_args!(
            "{left} of the header's points are in no chunk"
        )))
    } else {
        Ok(chunks)
    }
}

/// After its first point, a chunk has one coded stream or, in the formats of LAS 1.4, its count of
/// points, the sizes of its layers and a stream for each.
fn streams_are_sound(chunk: &[u8], description: &LazVlr) -> bool {
    let layers = description
        .items()
        .iter()
        .map(|item| match item.item_type() {
            LazItemType::Point14 => 9,
            LazItemType::RGBNIR14 => 2,
            LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
            LazItemType::Byte14(count) => usize::from(count),
            _ => 0,
        });
    let layers: usize = layers.sum();
    let mut rest = chunk
        .get(description.items_size() as usize..)
        .unwrap_or_default();
    if layers == 0 {
        return !rest.starts_with(IMPOSSIBLE_START);
    }
    rest.split_off(..4 + 4 * layers).is_some_and(|counts| {
        counts.as_chunks().0[1..].iter().all(|&size| {
            let stream = rest.split_off(..u32::from_le_bytes(size) as usize);
            stream.is_some_and(|stream| !stream.starts_with(IMPOSSIBLE_START))
        })
    })
}

/// The decoder's arithmetic is not proof against every damaged stream.
fn decoded<T, E: Display>(decode: impl FnOnce() -> Result<T, E>) -> Parsed<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .map_err(|_| damaged("the decoder gave up"))?
        .map_err(damaged)
}

fn damaged(cause: impl Display) -> Fault {
    Fault::new(format!(
        "the compressed points are damaged or truncated: {cause}"
    ))
}
