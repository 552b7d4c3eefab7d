//! Arrays as short text. `viewer/src/unpack.js` is the inverse.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};

/// Deflated, in Base64.
pub(super) fn bytes(bytes: &[u8]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = encoder.write_all(bytes).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(deflated.expect("memory takes every write"))
}

/// Each value's difference from the last, sign in the lowest bit, seven bits to a byte.
pub(super) fn integers(values: impl Iterator<Item = i32>) -> String {
    let (mut packed, mut last) = (Vec::new(), 0);
    for value in values {
        let change = value.wrapping_sub(last);
        let mut bits = ((change << 1) ^ (change >> 31)) as u32;
        while bits >= 0x80 {
            packed.push(bits as u8 | 0x80);
            bits >>= 7;
        }
        packed.push(bits as u8);
        last = value;
    }
    bytes(&packed)
}
