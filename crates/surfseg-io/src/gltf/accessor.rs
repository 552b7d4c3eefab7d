//! The numbers of a glTF file, wherever they are kept.

use std::ops::Deref;
use std::path::{Component, Path};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::schema::{Accessor, Document, item};
use crate::error::{Fault, Parsed};
use crate::input::map;
use crate::scalar::{Order, Scalar};

type Bytes<'a> = Box<dyn Deref<Target = [u8]> + 'a>;

pub(super) struct Buffers<'a> {
    document: &'a Document,
    buffers: Vec<Bytes<'a>>,
}

impl<'a> Buffers<'a> {
    pub fn load(document: &'a Document, binary: &'a [u8], folder: &Path) -> Parsed<Self> {
        let buffers = document.buffers.iter().map(|buffer| match &buffer.uri {
            None => Ok(Box::new(binary) as Bytes),
            Some(uri) => fetch(uri, folder),
        });
        Ok(Buffers {
            document,
            buffers: buffers.collect::<Parsed<_>>()?,
        })
    }

    /// The first `N` components of each element of an accessor.
    pub fn read<const N: usize>(&self, index: usize) -> Parsed<Vec<[f64; N]>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let count = accessor.count as usize;
        let mut values = match accessor.buffer_view {
            Some(_) => self.elements(accessor, accessor, count)?,
            // It starts as zeros. Real geometry needs at least a byte for each element.
            None if count <= self.buffers.iter().map(|buffer| buffer.len()).sum() => {
                vec![[0.0; N]; count]
            }
            None => return Err(Fault::new(format!("accessor {index} has no data"))),
        };
        if let Some(sparse) = &accessor.sparse {
            let rows =
                self.elements::<1>(&sparse.indices, &sparse.indices, sparse.count as usize)?;
            for ([row], value) in rows.into_iter().zip(self.elements(
                &sparse.values,
                accessor,
                sparse.count as usize,
            )?) {
                let outside =
                    || Fault::new(format!("accessor {index} has a sparse index past its end"));
                *values.get_mut(row as usize).ok_or_else(outside)? = value;
            }
        }
        Ok(values)
    }

    /// `count` elements at the place that `place` gives, of the type that `kind` gives.
    fn elements<const N: usize>(
        &self,
        place: &Accessor,
        kind: &Accessor,
        count: usize,
    ) -> Parsed<Vec<[f64; N]>> {
        let (scalar, largest) = match kind.component_type {
            5120 => (Scalar::I8, 127.0),
            5121 => (Scalar::U8, 255.0),
            5122 => (Scalar::I16, 32767.0),
            5123 => (Scalar::U16, 65535.0),
            5125 => (Scalar::U32, 1.0),
            5126 => (Scalar::F32, 1.0),
            other => return Err(Fault::new(format!("unknown component type {other}"))),
        };
        let components = if kind.r#type == "VEC4" { 4 } else { N };
        let view = item(
            &self.document.buffer_views,
            place.buffer_view.unwrap_or(usize::MAX),
            "buffer view",
        )?;
        let stride = usize::from(view.byte_stride).max(components * scalar.size());
        let needed = count
            .checked_sub(1)
            .map_or(0, |last| last * stride + N * scalar.size());
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let bytes = buffer
            .get(view.byte_offset..)
            .and_then(|rest| rest.get(..view.byte_length));
        let bytes = bytes
            .and_then(|view| view.get(place.byte_offset as usize..)?.get(..needed))
            .ok_or_else(|| {
                Fault::new(format!(
                    "buffer {} ends before the data that refer to it; it is truncated",
                    view.buffer
                ))
            })?;
        let unit = if kind.normalized { largest } else { 1.0 };
        let component = |at: usize| scalar.decode(&bytes[at..], Order::Little) / unit;
        let element =
            |row: usize| std::array::from_fn(|i| component(row * stride + i * scalar.size()));
        Ok((0..count).into_par_iter().map(element).collect())
    }
}

fn fetch(uri: &str, folder: &Path) -> Parsed<Bytes<'static>> {
    if let Some((_, encoded)) = uri
        .strip_prefix("data:")
        .and_then(|data| data.split_once(','))
    {
        let bytes = BASE64_STANDARD.decode(encoded);
        return Ok(Box::new(bytes.map_err(|error| {
            Fault::new(format!("an embedded buffer is damaged: {error}"))
        })?));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    // A file from someone else must not pull other files of this computer into an output.
    let path = Path::new(&*name);
    if name.contains("://")
        || !path
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Err(Fault::new(format!(
            "the buffer {name:?} is outside the file's folder; export as .glb"
        )));
    }
    Ok(Box::new(map(&folder.join(path)).map_err(|error| {
        Fault::new(format!("a buffer cannot be read: {error}"))
    })?))
}
