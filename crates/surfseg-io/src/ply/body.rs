//! The rows of a PLY file's elements.

use std::borrow::Cow;
use std::mem::take;

use rayon::prelude::*;

use super::header::{Element, Property};
use crate::attribute::Attribute;
use crate::error::{Fault, Parsed, Place};
use crate::input::records;
use crate::scalar::{Order, Scalar};
use crate::scan::Field;
use crate::text::{Text, joined, parse_batches};

/// The rows of one element.
pub(super) enum Rows<'a> {
    /// Binary rows in which every list, if there is one, has three items: read in place.
    Packed {
        records: &'a [u8],
        stride: usize,
        order: Order,
    },
    Parsed(Table),
}

#[derive(Clone)]
pub(super) struct Table {
    /// The properties that are no lists, row by row.
    scalars: Vec<f64>,
    /// One for each list property.
    pub lists: Vec<List>,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub lengths: Vec<u32>,
    pub items: Vec<f64>,
}

impl List {
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        let mut rest = self.items.as_slice();
        self.lengths
            .iter()
            .map(move |&length| rest.split_off(..length as usize).unwrap_or_default())
    }
}

impl Table {
    fn new(element: &Element) -> Table {
        Table {
            scalars: Vec::new(),
            lists: vec![List::default(); element.lists().count()],
        }
    }

    #[inline]
    fn push_row(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Parsed<f64>,
    ) -> Parsed<()> {
        let mut lists = self.lists.iter_mut();
        for property in &element.properties {
            match property
                .length
                .and_then(|length| Some((length, lists.next()?)))
            {
                Some((length, list)) => {
                    let length = next(length)? as u32;
                    list.lengths.push(length);
                    for _ in 0..length {
                        list.items.push(next(property.scalar)?);
                    }
                }
                None => self.scalars.push(next(property.scalar)?),
            }
        }
        Ok(())
    }
}

impl Element {
    pub fn lists(&self) -> impl Iterator<Item = &Property> {
        self.properties
            .iter()
            .filter(|property| property.length.is_some())
    }

    /// Each property with its offset in a packed row.
    fn packed(&self) -> impl Iterator<Item = (&Property, usize)> {
        self.properties.iter().scan(0, |offset, property| {
            Some((
                property,
                std::mem::replace(offset, *offset + property.packed_size()),
            ))
        })
    }
}

impl Property {
    fn packed_size(&self) -> usize {
        self.length.map_or(self.scalar.size(), |length| {
            length.size() + 3 * self.scalar.size()
        })
    }
}

impl<'a> Rows<'a> {
    /// Reads binary rows at `*at`, and moves it past them.
    pub fn binary(
        element: &Element,
        file: &'a [u8],
        at: &mut usize,
        order: Order,
    ) -> Parsed<Rows<'a>> {
        let of = format!("{} rows", element.name.escape_debug());
        let stride: usize = element.properties.iter().map(Property::packed_size).sum();
        if let Ok(records) = records(file, *at, element.rows, stride, &of)
            && element.packed().all(|(property, offset)| {
                property.length.is_none_or(|length| {
                    let is_three = |row: &[u8]| match length {
                        Scalar::U8 => row[offset] == 3,
                        _ => length.decode(&row[offset..], order) == 3.0,
                    };
                    records
                        .par_chunks(stride << 12)
                        .all(|block| block.chunks_exact(stride).all(is_three))
                })
            })
        {
            *at += records.len();
            return Ok(Rows::Packed {
                records,
                stride,
                order,
            });
        }
        let shortest = element
            .properties
            .iter()
            .map(|p| p.length.unwrap_or(p.scalar).size())
            .sum();
        records(file, *at, element.rows, shortest, &of)?;
        let mut table = Table::new(element);
        for _ in 0..element.rows {
            table.push_row(element, |scalar| {
                let bytes = file.get(*at..*at + scalar.size());
                *at += scalar.size();
                let truncated =
                    || Fault::truncated(file, format_args!("its {} {of}", element.rows));
                Ok(scalar.decode(bytes.ok_or_else(truncated)?, order))
            })?;
        }
        Ok(Rows::Parsed(table))
    }

    /// Parses one row from each of `lines`.
    pub fn text(element: &Element, text: Text, lines: &[&[u8]]) -> Parsed<Rows<'a>> {
        let mut batches = parse_batches(lines, Table::new(element), |line, table| {
            let mut words = text.words(line);
            table.push_row(element, |_| words.number())?;
            match words.next() {
                None => Ok(()),
                Some(_) => Err(words.fault(format!(
                    "the line has more values than the header gives a {:?}; check the header's counts",
                    element.name
                ))),
            }
        })?;
        let mut table = Table::new(element);
        table.scalars = joined(
            batches
                .iter_mut()
                .map(|batch| take(&mut batch.scalars))
                .collect(),
        );
        for (index, list) in table.lists.iter_mut().enumerate() {
            let parts = batches.iter_mut().map(|batch| &mut batch.lists[index]);
            let (lengths, items) = parts
                .map(|part| (take(&mut part.lengths), take(&mut part.items)))
                .unzip();
            (list.lengths, list.items) = (joined(lengths), joined(items));
        }
        Ok(Rows::Parsed(table))
    }

    /// The properties that are no lists.
    pub fn attributes(&self, element: &Element) -> Vec<Attribute<'_>> {
        let width = element.properties.len() - element.lists().count();
        let scalars = element
            .packed()
            .filter(|(property, _)| property.length.is_none());
        (scalars.enumerate())
            .map(
                |(column, (Property { name, scalar, .. }, offset))| match *self {
                    Rows::Packed {
                        records,
                        stride,
                        order,
                    } => Attribute::packed(name, *scalar, order, records, offset, stride),
                    Rows::Parsed(ref table) => {
                        Attribute::parsed(name, *scalar, &table.scalars, column, width)
                    }
                },
            )
            .collect()
    }

    /// The items of list number `list`, if every row has three.
    pub fn triples(&self, element: &Element, list: usize) -> Option<[Attribute<'_>; 3]> {
        let mut lists = element
            .packed()
            .filter_map(|(p, offset)| Some((p, offset + p.length?.size())));
        let (Property { name, scalar, .. }, offset) = lists.nth(list)?;
        match *self {
            Rows::Packed {
                records,
                stride,
                order,
            } => Some([0, 1, 2].map(|item| {
                Attribute::packed(
                    name,
                    *scalar,
                    order,
                    records,
                    offset + item * scalar.size(),
                    stride,
                )
            })),
            Rows::Parsed(ref table) => {
                let List { lengths, items } = &table.lists[list];
                let triples =
                    [0, 1, 2].map(|item| Attribute::parsed(name, *scalar, items, item, 3));
                lengths.iter().all(|&length| length == 3).then_some(triples)
            }
        }
    }

    /// List number `list`, however it is stored.
    pub fn list(&self, element: &Element, list: usize) -> Cow<'_, List> {
        if let Rows::Parsed(table) = self {
            return Cow::Borrowed(&table.lists[list]);
        }
        let triples = self.triples(element, list);
        let row_items = |row| triples.iter().flatten().map(move |item| item.get(row));
        let items = (0..element.rows).flat_map(row_items).collect();
        Cow::Owned(List {
            lengths: vec![3; element.rows],
            items,
        })
    }

    /// The list properties but for number `except`, to be passed through.
    pub fn list_fields(&self, element: &Element, except: Option<usize>) -> Vec<Field> {
        let kept = element
            .lists()
            .enumerate()
            .filter(|&(index, _)| Some(index) != except);
        kept.map(|(index, property)| {
            let list = self.list(element, index);
            let ends = list.lengths.iter().scan(0, |end, &length| {
                *end += length as usize;
                Some(*end)
            });
            let starts = Some([0].into_iter().chain(ends).collect());
            Field {
                starts,
                ..Field::new(&property.name, property.scalar, list.items.iter().copied())
            }
        })
        .collect()
    }

    /// Where a row lies in the file, as far as that is still known.
    pub fn place(&self, text: Text, row: usize) -> Place {
        match *self {
            Rows::Packed {
                records, stride, ..
            } => Place::Byte(text.offset(records) + row * stride),
            Rows::Parsed(_) => Place::Whole,
        }
    }
}
