//! The public header block and the variable-length records, as the bytes that the file has.

use serde::{Deserialize, Serialize};

use crate::error::{Fault, Parsed, Place};
use crate::input::records;
use crate::scalar::{Order, Scalar};

/// A number of the header: its offset and its type.
#[derive(Clone, Copy)]
pub(super) struct Slot(pub usize, pub Scalar);

pub(super) const GLOBAL_ENCODING: Slot = Slot(6, Scalar::U16);
pub(super) const MINOR_VERSION: Slot = Slot(25, Scalar::U8);
pub(super) const HEADER_SIZE: Slot = Slot(94, Scalar::U16);
pub(super) const POINTS_START: Slot = Slot(96, Scalar::U32);
pub(super) const RECORD_COUNT: Slot = Slot(100, Scalar::U32);
pub(super) const FORMAT: Slot = Slot(104, Scalar::U8);
pub(super) const POINT_SIZE: Slot = Slot(105, Scalar::U16);
pub(super) const LEGACY_POINT_COUNT: Slot = Slot(107, Scalar::U32);
/// Three scales, three offsets, then the largest and the least value of each axis.
pub(super) const SCALES: Slot = Slot(131, Scalar::F64);
pub(super) const WAVEFORM_START: Slot = Slot(227, Scalar::U64);
pub(super) const EXTENDED_START: Slot = Slot(235, Scalar::U64);
pub(super) const EXTENDED_COUNT: Slot = Slot(243, Scalar::U32);
pub(super) const POINT_COUNT: Slot = Slot(247, Scalar::U64);
pub(super) const FIRST_RETURN_COUNT: Slot = Slot(255, Scalar::U64);

pub(super) const COMPRESSED_BIT: usize = 0x80;
const OLDEST_HEADER_SIZE: usize = 227;
pub(super) const NEWEST_HEADER_SIZE: usize = 375;

/// For each point format, the size without extra bytes and the offset of the colour.
const FORMATS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header(pub Vec<u8>);

impl Header {
    pub fn parse(file: &[u8]) -> Parsed<Header> {
        if !file.starts_with(b"LASF") {
            return Err(Fault::new(
                "this is not a LAS file: it does not start with \"LASF\"",
            ));
        }
        let bytes = |size: usize| {
            records(file, 0, size, 1, "bytes of header").map(|bytes| Header(bytes.to_vec()))
        };
        let header = bytes(
            bytes(OLDEST_HEADER_SIZE)?
                .get(HEADER_SIZE)
                .max(OLDEST_HEADER_SIZE),
        )?;
        let (format, size) = (header.format(), header.point_size());
        if FORMATS.get(format).is_none_or(|&(least, _)| size < least) {
            let cause =
                format!("point format {format} with {size} bytes for each point is not defined");
            return Err(Fault::at(Place::Byte(FORMAT.0), cause));
        }
        Ok(header)
    }

    /// Zero if this version has no such number.
    pub fn get(&self, slot: Slot) -> usize {
        if self.has(slot) {
            slot.1.decode(&self.0[slot.0..], Order::Little) as usize
        } else {
            0
        }
    }

    /// Does nothing if this version has no such number.
    pub fn set(&mut self, slot: Slot, value: usize) {
        self.set_float(slot, value as f64);
    }

    pub fn set_float(&mut self, slot: Slot, value: f64) {
        if self.has(slot) {
            let mut bytes = Vec::new();
            slot.1.encode(value, &mut bytes);
            self.0[slot.0..][..bytes.len()].copy_from_slice(&bytes);
        }
    }

    fn has(&self, Slot(offset, scalar): Slot) -> bool {
        let defined = match self.0[MINOR_VERSION.0] {
            ..=2 => OLDEST_HEADER_SIZE,
            3 => EXTENDED_START.0,
            _ => NEWEST_HEADER_SIZE,
        };
        offset + scalar.size() <= defined.min(self.0.len())
    }

    pub fn format(&self) -> usize {
        self.get(FORMAT) & 0x3f
    }

    pub fn point_size(&self) -> usize {
        self.get(POINT_SIZE)
    }

    pub fn standard_size(&self) -> usize {
        FORMATS[self.format()].0
    }

    pub fn color_offset(&self) -> Option<usize> {
        FORMATS[self.format()].1
    }

    pub fn point_count(&self) -> usize {
        match self.get(POINT_COUNT) {
            0 => self.get(LEGACY_POINT_COUNT),
            count => count,
        }
    }

    /// From a point's record to its position.
    pub fn position(&self) -> impl Fn(&[u8]) -> [f64; 3] + Sync + use<> {
        let frame: [f64; 6] =
            std::array::from_fn(|i| Scalar::F64.decode(&self.0[SCALES.0 + 8 * i..], Order::Little));
        move |point| {
            [0, 1, 2].map(|i| {
                Scalar::I32.decode(&point[4 * i..], Order::Little) * frame[i] + frame[3 + i]
            })
        }
    }

    /// From a point's record to its class.
    pub fn class(&self) -> fn(&[u8]) -> u8 {
        if self.format() < 6 {
            |point| point[15] & 31
        } else {
            |point| point[16]
        }
    }
}

/// A variable-length record, plain or extended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// Two reserved bytes, the user and the record's number.
    key: [u8; 20],
    description: [u8; 32],
    pub data: Vec<u8>,
}

impl Record {
    pub fn new(user: &str, id: u16, description: &str, data: Vec<u8>) -> Record {
        let mut key = [0; 20];
        key[2..18].copy_from_slice(&padded::<16>(user));
        key[18..].copy_from_slice(&id.to_le_bytes());
        Record {
            key,
            description: padded(description),
            data,
        }
    }

    /// Reads `count` records at `*at`, and moves it past them. `length` is the type of their lengths.
    pub fn parse_all(
        file: &[u8],
        at: &mut usize,
        count: usize,
        length: Scalar,
    ) -> Parsed<Vec<Record>> {
        let mut take = |size: usize| {
            records(file, *at, size, 1, "bytes of a variable-length record")
                .inspect(|bytes| *at += bytes.len())
        };
        let mut all = Vec::new();
        for _ in 0..count {
            let mut record = Record::new("", 0, "", Vec::new());
            record.key.copy_from_slice(take(20)?);
            let size = length.decode(take(length.size())?, Order::Little) as usize;
            record.description.copy_from_slice(take(32)?);
            record.data = take(size)?.to_vec();
            all.push(record);
        }
        Ok(all)
    }

    pub fn user(&self) -> &[u8] {
        unpadded(&self.key[2..18])
    }

    pub fn is(&self, user: &str, id: u16) -> bool {
        self.user() == user.as_bytes() && self.key[18..] == id.to_le_bytes()
    }

    pub fn to_bytes(&self, length: Scalar) -> Vec<u8> {
        let mut bytes = self.key.to_vec();
        length.encode(self.data.len() as f64, &mut bytes);
        bytes.extend(self.description.iter().chain(&self.data));
        bytes
    }
}

/// `text`, cut or filled with zeros.
pub(super) fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|i| text.as_bytes().get(i).copied().unwrap_or(0))
}

pub(super) fn unpadded(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)
}
