//! Lines, words and numbers of text files, parsed in parallel.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::error::{Fault, Parsed, Place};

/// Lines per parallel task: enough to hide its cost, few enough to share out a small file.
const BATCH_LINES: usize = 4096;
const BATCH_BYTES: usize = 1 << 18;

/// Replaces a line end inside a row: a blank to the parsers, but still counted in line numbers.
pub(crate) const JOINED_LINE_END: u8 = b'\x0c';

/// The file as UTF-8, without a byte order mark.
pub(crate) fn decode(file: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::UTF_8.decode(file).0 {
        Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
        Cow::Owned(text) => Cow::Owned(text.into_bytes()),
    }
}

/// For formats whose body may be binary: only a file saved by a text editor has a byte order mark.
pub(crate) fn decode_if_marked(file: &[u8]) -> Cow<'_, [u8]> {
    if encoding_rs::Encoding::for_bom(file).is_some() {
        decode(file)
    } else {
        Cow::Borrowed(file)
    }
}

/// A whole file, which can say on which line a part of it lies.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a>(pub &'a [u8]);

impl<'a> Text<'a> {
    /// Where `part`, a slice of this text, starts.
    pub fn offset(self, part: &[u8]) -> usize {
        part.as_ptr()
            .addr()
            .saturating_sub(self.0.as_ptr().addr())
            .min(self.0.len())
    }

    /// A fault on the line of `part`, a slice of this text.
    #[cold]
    pub fn fault(self, part: &[u8], cause: impl Into<String>) -> Fault {
        let before = &self.0[..self.offset(part)];
        let ends = memchr::memchr3_iter(b'\n', b'\r', JOINED_LINE_END, before)
            .filter(|&at| before[at] != b'\r' || self.0.get(at + 1) != Some(&b'\n'));
        Fault::at(Place::Line(ends.count() + 1), cause)
    }

    pub fn words(self, line: &'a [u8]) -> Words<'a> {
        Words {
            text: self,
            rest: line,
        }
    }
}

/// The lines that are not blank, trimmed, one after the other.
pub(crate) fn each_line(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
        .filter(|line| !line.is_empty())
}

/// Cuts text at line ends into pieces for parallel work.
pub(crate) fn pieces(mut text: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let end = text
            .get(BATCH_BYTES..)
            .and_then(|tail| memchr::memchr2(b'\n', b'\r', tail));
        let (piece, rest) = text.split_at(end.map_or(text.len(), |end| BATCH_BYTES + end));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// All lines that are neither blank nor a `#` comment, trimmed.
pub(crate) fn lines(text: &[u8]) -> Vec<&[u8]> {
    let of_piece = |piece| {
        each_line(piece)
            .filter(|line| line[0] != b'#')
            .collect::<Vec<_>>()
    };
    pieces(text)
        .into_par_iter()
        .map(of_piece)
        .collect::<Vec<_>>()
        .concat()
}

/// Parses batches of lines in parallel, each into its own copy of `empty`.
pub(crate) fn parse_batches<'a, T: Clone + Send + Sync>(
    lines: &[&'a [u8]],
    empty: T,
    parse: impl Fn(&'a [u8], &mut T) -> Parsed<()> + Sync,
) -> Parsed<Vec<T>> {
    in_order(lines.par_chunks(BATCH_LINES).map(|batch| {
        let mut parsed = empty.clone();
        batch
            .iter()
            .try_for_each(|line| parse(line, &mut parsed))
            .map(|()| parsed)
    }))
}

/// `parts`, end to end. Copying them on one thread would take a tenth of a file's time.
pub(crate) fn joined<T: Copy + Default + Send + Sync>(parts: Vec<Vec<T>>) -> Vec<T> {
    let mut whole = vec![T::default(); parts.iter().map(Vec::len).sum()];
    let mut rest = whole.as_mut_slice();
    let places: Vec<&mut [T]> = parts
        .iter()
        .filter_map(|part| rest.split_off_mut(..part.len()))
        .collect();
    places
        .into_par_iter()
        .zip(parts)
        .for_each(|(place, part)| place.copy_from_slice(&part));
    whole
}

/// Collects parallel results. Of several faults the first is reported, whichever thread met it.
pub(crate) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Parsed<T>>,
) -> Parsed<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// Rows past the header's counts would be lost without a word.
pub(crate) fn check_nothing_left(text: Text, unread: &[&[u8]]) -> Parsed<()> {
    match unread.first() {
        Some(line) if text.words(line).number().is_ok() => Err(text.fault(
            line,
            "the file has more rows than its header says; correct the header's counts",
        )),
        _ => Ok(()),
    }
}

/// A word from the file, shortened and quoted for a message.
pub(crate) fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

/// A number as any program spells it: also with a decimal comma, or as a not-a-number of Windows.
pub(crate) fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| {
        let word = str::from_utf8(word)
            .ok()?
            .replace(',', ".")
            .replace('\u{2212}', "-");
        let unsigned = word.trim_start_matches('-');
        let is_nan = unsigned.starts_with("1.#") || unsigned.starts_with("nan(");
        if is_nan {
            Some(f64::NAN)
        } else {
            fast_float2::parse(&word).ok()
        }
    })
}

/// The blank-separated words of a line, up to a `#` comment.
#[derive(Clone)]
pub(crate) struct Words<'a> {
    text: Text<'a>,
    rest: &'a [u8],
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest.trim_ascii_start();
        if matches!(rest.first(), None | Some(b'#')) {
            return None;
        }
        let end = rest
            .iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(rest.len());
        self.rest = &rest[end..];
        Some(&rest[..end])
    }
}

impl<'a> Words<'a> {
    #[inline]
    pub fn number(&mut self) -> Parsed<f64> {
        let rest = self.rest.trim_ascii_start();
        if let Ok((value, length)) = fast_float2::parse_partial(rest)
            && rest.get(length).is_none_or(u8::is_ascii_whitespace)
        {
            self.rest = &rest[length..];
            return Ok(value);
        }
        let word = self.word()?;
        number(word).ok_or_else(|| self.fault(format!("{} is not a number", quoted(word))))
    }

    #[inline]
    pub fn triple(&mut self) -> Parsed<[f64; 3]> {
        Ok([self.number()?, self.number()?, self.number()?])
    }

    pub fn is_done(&self) -> bool {
        matches!(self.rest.trim_ascii_start().first(), None | Some(b'#'))
    }

    pub fn whole_number(&mut self) -> Parsed<usize> {
        let value = self.number()?;
        let whole = value as usize;
        if whole as f64 == value {
            Ok(whole)
        } else {
            Err(self.fault(format!("{value} is not a count")))
        }
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        self.text.fault(self.rest, cause)
    }
    pub fn word(&mut self) -> Parsed<&'a [u8]> {
        self.next().ok_or_else(|| {
            self.fault("the line ends too early; a value is missing or the file is truncated")
        })
    }
}
