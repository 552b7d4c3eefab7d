//! ASPRS LAS 1.0 to 1.4, and LAZ. The input is kept as raw bytes, so that an output changes nothing
//! but what it adds.

mod compressed;
mod crs;
mod extra;
mod header;
mod read;
mod write;

pub(crate) use crs::geo_key;
use rayon::prelude::*;
pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use write::{Packing, write};

use self::header::{Header, Record};
use crate::attribute::Attribute;
use crate::scalar::{Order, Scalar};
use crate::scan::Field;

/// A whole file, uncompressed, without the records that describe its compression or its COPC index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Las {
    header: Header,
    /// The variable-length records before the points.
    before: Vec<Record>,
    /// Bytes between those and the points.
    gap: Vec<u8>,
    points: Vec<u8>,
    /// The extended records after the points.
    after: Vec<Record>,
}

impl Las {
    pub fn rows(&self) -> usize {
        self.points.len() / self.header.point_size()
    }

    pub fn positions(&self) -> Vec<[f64; 3]> {
        self.points
            .par_chunks_exact(self.header.point_size())
            .map(self.header.position())
            .collect()
    }

    /// The attributes that other formats' users look for, and the described extra bytes.
    pub fn fields(&self) -> Vec<Field> {
        let format = self.header.format();
        // Name, type, offset, and the lowest bit and the number of bits if it shares its byte.
        let mut standard = vec![("intensity", Scalar::U16, 12, None)];
        if format < 6 {
            standard.extend([
                ("return_number", Scalar::U8, 14, Some((0, 3))),
                ("number_of_returns", Scalar::U8, 14, Some((3, 3))),
                ("classification", Scalar::U8, 15, Some((0, 5))),
                ("point_source_id", Scalar::U16, 18, None),
            ]);
            standard.extend((!matches!(format, 0 | 2)).then_some((
                "gps_time",
                Scalar::F64,
                20,
                None,
            )));
        } else {
            standard.extend([
                ("return_number", Scalar::U8, 14, Some((0, 4))),
                ("number_of_returns", Scalar::U8, 14, Some((4, 4))),
                ("classification", Scalar::U8, 16, None),
                ("point_source_id", Scalar::U16, 20, None),
                ("gps_time", Scalar::F64, 22, None),
            ]);
        }
        let standard = standard
            .into_par_iter()
            .map(|(name, scalar, offset, bits)| {
                let column = self.column(name, scalar, offset);
                let Some((lowest, count)) = bits else {
                    return column.to_field(0..self.rows());
                };
                let value = |row| f64::from((column.get(row) as u8 >> lowest) & ((1 << count) - 1));
                Field::new(name, scalar, (0..self.rows()).map(value))
            });
        standard
            .chain(
                self.extra_bytes()
                    .into_par_iter()
                    .filter_map(|extra| extra.to_field(self)),
            )
            .collect()
    }

    fn column(&self, name: &str, scalar: Scalar, offset: usize) -> Attribute<'_> {
        Attribute::packed(
            name,
            scalar,
            Order::Little,
            &self.points,
            offset,
            self.header.point_size(),
        )
    }

    fn record(&self, user: &str, id: u16) -> Option<&Record> {
        self.before
            .iter()
            .chain(&self.after)
            .find(|record| record.is(user, id))
    }
}
