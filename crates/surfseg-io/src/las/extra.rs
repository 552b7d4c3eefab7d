//! The extra bytes of each point, and the record that describes them.

use super::Las;
use super::header::{padded, unpadded};
use crate::scalar::{Order, Scalar};
use crate::scan::Field;

pub(super) const USER: &str = "LASF_Spec";
pub(super) const RECORD_ID: u16 = 4;

/// The description that marks a field as a result of ours.
const RESULT_MARK: &str = "surfseg result";

const DESCRIPTOR_SIZE: usize = 192;
const TYPE: usize = 2;
const OPTIONS: usize = 3;
const NAME: std::ops::Range<usize> = 4..36;
const SCALE: usize = 112;
const OFFSET: usize = 136;
const DESCRIPTION: std::ops::Range<usize> = 160..192;
const HAS_SCALE: u8 = 8;
const HAS_OFFSET: u8 = 16;

/// Types 1 to 10. Type 0 is bytes of unknown meaning; 11 to 30 are pairs and triples of these.
const TYPES: [Scalar; 10] = {
    use Scalar::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
};

/// One field among a point's extra bytes.
pub(super) struct Extra {
    pub descriptor: [u8; DESCRIPTOR_SIZE],
    /// Where it starts in a point's record.
    pub offset: usize,
}

impl Las {
    /// Every extra byte, described or not.
    pub(super) fn extra_bytes(&self) -> Vec<Extra> {
        let described = self
            .record(USER, RECORD_ID)
            .map_or(&[][..], |record| record.data.as_chunks().0);
        let (mut all, mut offset, end) = (
            Vec::new(),
            self.header.standard_size(),
            self.header.point_size(),
        );
        let mut described = described.iter();
        while offset < end {
            let extra = described
                .next()
                .map(|&descriptor| Extra { descriptor, offset });
            let extra = extra
                .filter(|extra| extra.descriptor[TYPE] <= 30 && offset + extra.size() <= end)
                .unwrap_or_else(|| {
                    described = [].iter();
                    let mut descriptor = blank_descriptor(&format!("unknown_{offset}"));
                    descriptor[OPTIONS] = (end - offset).min(255) as u8;
                    Extra { descriptor, offset }
                });
            offset += extra.size();
            all.push(extra);
        }
        all
    }
}

impl Extra {
    pub fn size(&self) -> usize {
        match usize::from(self.descriptor[TYPE]).checked_sub(1) {
            None => usize::from(self.descriptor[OPTIONS]),
            Some(index) => (index / 10 + 1) * TYPES[index % 10].size(),
        }
    }

    pub fn name(&self) -> String {
        String::from_utf8_lossy(unpadded(&self.descriptor[NAME])).into_owned()
    }

    pub fn is_result(&self) -> bool {
        unpadded(&self.descriptor[DESCRIPTION]) == RESULT_MARK.as_bytes()
    }

    /// `None` unless it is one number.
    pub fn to_field(&self, las: &Las) -> Option<Field> {
        let scalar = *TYPES.get(usize::from(self.descriptor[TYPE]).checked_sub(1)?)?;
        let column = las.column(&self.name(), scalar, self.offset);
        let stated = |flag: u8, at: usize| {
            (self.descriptor[OPTIONS] & flag != 0)
                .then(|| Scalar::F64.decode(&self.descriptor[at..], Order::Little))
        };
        let field = match (stated(HAS_SCALE, SCALE), stated(HAS_OFFSET, OFFSET)) {
            (None, None) => column.to_field(0..las.rows()),
            (scale, offset) => {
                let value = |row| column.get(row) * scale.unwrap_or(1.0) + offset.unwrap_or(0.0);
                Field::new(&column.name, Scalar::F64, (0..las.rows()).map(value))
            }
        };
        Some(Field {
            is_result: self.is_result(),
            ..field
        })
    }
}

pub(super) fn descriptor(name: &str, scalar: Scalar, is_result: bool) -> [u8; DESCRIPTOR_SIZE] {
    let mut descriptor = blank_descriptor(name);
    descriptor[TYPE] = TYPES
        .iter()
        .position(|&known| known == scalar)
        .map_or(0, |index| index as u8 + 1);
    if is_result {
        descriptor[DESCRIPTION].copy_from_slice(&padded::<32>(RESULT_MARK));
    }
    descriptor
}

fn blank_descriptor(name: &str) -> [u8; DESCRIPTOR_SIZE] {
    let mut descriptor = [0; DESCRIPTOR_SIZE];
    descriptor[NAME].copy_from_slice(&padded::<32>(name));
    descriptor
}
