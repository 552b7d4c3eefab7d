//! The bytes of an artifact, as `docs/artifacts.md` specifies them. Only this module knows bincode.

use std::ops::Range;

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Header;

/// The version of the format that this library writes. It reads this one and every earlier one.
pub const VERSION: u32 = 2;

const MAGIC: &[u8; 8] = b"SURFSEG\0";
const VERSION_AT: Range<usize> = 8..12;
const FILE_LENGTH_AT: Range<usize> = 12..20;
pub(super) const CHECKSUM_AT: Range<usize> = 20..52;
const HEADER_LENGTH_AT: Range<usize> = 52..56;

/// Why bytes are no usable artifact.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("this is no surfseg artifact: it does not start with SURFSEG")]
    Foreign,
    #[error("the artifact is truncated at byte {0}; copy it or run its stage again")]
    Truncated(usize),
    #[error(
        "the artifact has format version {0}, and this surfseg reads up to {VERSION}; update surfseg"
    )]
    Newer(u32),
    #[error("the artifact is corrupt ({0}); copy it or run its stage again")]
    Corrupt(String),
}

/// The table of contents of a file whose length and checksum are valid.
pub(super) struct Container {
    pub version: u32,
    pub header: Header,
    /// The byte range of each entry of `header.parts`.
    pub part_ranges: Vec<Range<usize>>,
    /// Empty in version 1, and for the `load` stage.
    pub site_map_range: Range<usize>,
}

/// Integers of fixed width decode several times faster than short ones. The limit, 128 GiB, lies
/// above the largest part of a scan that fits in memory.
fn layout() -> impl Config {
    config::standard()
        .with_fixed_int_encoding()
        .with_limit::<{ 1 << 37 }>()
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, layout()).expect("results are plain data")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Damage> {
    match bincode::serde::decode_from_slice(bytes, layout()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(corrupt("a part is longer than its contents")),
        Err(error) => Err(corrupt(error)),
    }
}

/// Joins `header`, the encoded `parts` that it lists and the encoded `site_map` into a file.
pub(crate) fn encode_container(header: &Header, parts: &[Vec<u8>], site_map: &[u8]) -> Vec<u8> {
    let mut file = vec![0; HEADER_LENGTH_AT.end];
    serde_json::to_writer(&mut file, header).expect("a header is plain data");
    let header_length = (file.len() - HEADER_LENGTH_AT.end) as u32;
    file.reserve_exact(parts.iter().map(Vec::len).sum::<usize>() + site_map.len());
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.extend_from_slice(site_map);
    let file_length = file.len() as u64;
    file[..MAGIC.len()].copy_from_slice(MAGIC);
    file[VERSION_AT].copy_from_slice(&VERSION.to_le_bytes());
    file[FILE_LENGTH_AT].copy_from_slice(&file_length.to_le_bytes());
    file[HEADER_LENGTH_AT].copy_from_slice(&header_length.to_le_bytes());
    let checksum = compute_checksum(&file, VERSION);
    file[CHECKSUM_AT].copy_from_slice(checksum.as_bytes());
    file
}

/// Validates `file` and returns its table of contents.
pub(super) fn parse_container(file: &[u8]) -> Result<Container, Damage> {
    let get_field = |range: Range<usize>| file.get(range).ok_or(Damage::Truncated(file.len()));
    let parse_integer = |range| {
        let digits = get_field(range)?.iter().rev();
        Ok(digits.fold(0, |number, &digit| number << 8 | usize::from(digit)))
    };
    if (file.iter().zip(MAGIC)).any(|(actual, expected)| actual != expected) {
        return Err(Damage::Foreign);
    }
    let version = match parse_integer(VERSION_AT)? as u32 {
        0 => return Err(corrupt("there is no version 0")),
        supported @ 1..=VERSION => supported,
        newer => return Err(Damage::Newer(newer)),
    };
    if get_field(0..parse_integer(FILE_LENGTH_AT)?)?.len() < file.len() {
        return Err(corrupt("it is longer than it states"));
    }
    let mut end = HEADER_LENGTH_AT.end + parse_integer(HEADER_LENGTH_AT)?;
    if compute_checksum(file, version) != file[CHECKSUM_AT] {
        return Err(corrupt("its checksum is wrong"));
    }
    let header: Header =
        serde_json::from_slice(get_field(HEADER_LENGTH_AT.end..end)?).map_err(corrupt)?;
    let part_ranges = header.parts.iter().map(|part| {
        let start = end;
        end = start.saturating_add(part.bytes);
        start..end
    });
    let part_ranges = part_ranges.collect();
    let has_site_map = version > 1 && header.site_order.is_some();
    if end > file.len() || (end < file.len()) != has_site_map {
        return Err(corrupt("its parts do not fill it"));
    }
    Ok(Container {
        version,
        header,
        part_ranges,
        site_map_range: end..file.len(),
    })
}

/// From version 2 on the hash covers the version, so that a corrupt version field cannot select
/// another reader.
fn compute_checksum(file: &[u8], version: u32) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&file[CHECKSUM_AT.end..]);
    if version > 1 {
        hasher.update(&file[VERSION_AT]);
    }
    hasher.finalize()
}

pub(super) fn corrupt(cause: impl ToString) -> Damage {
    Damage::Corrupt(cause.to_string())
}
