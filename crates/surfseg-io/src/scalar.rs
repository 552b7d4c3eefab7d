//! The number types of binary files.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Little,
    Big,
}

impl Order {
    pub const NATIVE: Order = if cfg!(target_endian = "big") {
        Order::Big
    } else {
        Order::Little
    };
}

/// Evaluates `$body` with `$T` as the Rust type of `$scalar`.
macro_rules! with_type {
    ($scalar:expr, $T:ident => $body:expr) => {
        with_type!($scalar, $T, $body, I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32,
            I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($scalar:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}

impl Scalar {
    #[inline]
    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    /// The type that PCD and NumPy call by this letter (`i`, `u` or `f`) and size in bytes.
    pub fn of(letter: u8, size: usize) -> Option<Scalar> {
        use Scalar::*;
        let family: &[Scalar] = match letter.to_ascii_lowercase() {
            b'i' => &[I8, I16, I32, I64],
            b'u' | b'b' => &[U8, U16, U32, U64],
            b'f' => &[F32, F64],
            _ => &[],
        };
        family.iter().copied().find(|scalar| scalar.size() == size)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// Reads the start of `bytes`, which must be long enough.
    #[inline(always)]
    #[expect(clippy::unnecessary_cast, reason = "one of the types is f64")]
    pub fn decode(self, bytes: &[u8], order: Order) -> f64 {
        with_type!(self, T => {
            let mut raw = [0; size_of::<T>()];
            raw.copy_from_slice(&bytes[..size_of::<T>()]);
            match order {
                Order::Little => T::from_le_bytes(raw) as f64,
                Order::Big => T::from_be_bytes(raw) as f64,
            }
        })
    }

    /// Appends `value` in little-endian order.
    #[inline(always)]
    pub fn encode(self, value: f64, out: &mut Vec<u8>) {
        with_type!(self, T => out.extend_from_slice(&(value as T).to_le_bytes()));
    }
}
