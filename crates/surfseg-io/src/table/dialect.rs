//! How a table separates its cells and spells its numbers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::text::{JOINED_LINE_END, number};

/// In order of preference. A blank stands for any run of blanks and tabs.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// What spreadsheets, R and databases write for a missing value.
const MISSING: [&str; 6] = ["", "na", "n/a", "null", "none", "-"];
const SPREADSHEET_ERRORS: [&str; 7] = [
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!",
];

#[derive(Clone)]
pub(super) struct Dialect {
    pub separator: u8,
    /// The decimal mark.
    mark: u8,
    /// Some numbers are seen to group their thousands.
    has_groups: bool,
    /// The number of cells in the widest sampled row.
    width: usize,
    /// The first three columns of numbers.
    leading: [usize; 3],
}

impl Dialect {
    /// The dialect under which most of `lines` hold three numbers in the same columns.
    pub fn of(lines: &[&[u8]]) -> Option<Dialect> {
        let lines: Vec<&[u8]> = lines
            .iter()
            .copied()
            .filter(|line| !is_comment(line))
            .collect();
        let candidates = SEPARATORS.iter().rev().filter_map(|&separator| {
            let mut dialect = Dialect {
                separator,
                mark: b'.',
                has_groups: true,
                width: 0,
                leading: [0; 3],
            };
            let rows = lines.iter().filter_map(|line| {
                Some((dialect.number_columns(line)?, dialect.cells(line).count()))
            });
            let (patterns, widths): (Vec<_>, Vec<_>) = rows.unzip();
            let (leading, alike) = commonest(patterns)?;
            dialect.leading = leading;
            // Rows with empty cells are alike in their widths, which blanks cannot show.
            let as_wide = if separator == b' ' {
                0
            } else {
                commonest(widths)?.1
            };
            Some((alike.max(as_wide), dialect))
        });
        let (_, mut dialect) = candidates.max_by_key(|(count, _)| *count)?;
        let rows: Vec<&[u8]> = lines
            .into_iter()
            .filter(|line| dialect.starts_the_data(line))
            .collect();
        dialect.width = rows.iter().map(|row| dialect.cells(row).count()).max()?;
        let spellings: Vec<_> = rows
            .iter()
            .flat_map(|row| dialect.cells(row))
            .filter_map(Spelling::of)
            .collect();
        let votes = |mark| {
            let certain = spellings
                .iter()
                .filter(|s| s.decimal_mark == Some(mark))
                .count();
            (
                certain,
                spellings
                    .iter()
                    .filter(|s| s.doubtful_mark == Some(mark))
                    .count(),
            )
        };
        dialect.mark = if votes(b',') > votes(b'.') {
            b','
        } else {
            b'.'
        };
        dialect.has_groups = spellings.iter().any(|spelling| spelling.is_grouped);
        Some(dialect)
    }

    pub fn cells<'a>(&'a self, line: &'a [u8]) -> Cells<'a> {
        Cells {
            dialect: self,
            rest: Some(line),
        }
    }

    /// Tells a row of points, even one with a mistake in it, from a title or a header.
    pub fn starts_the_data(&self, line: &[u8]) -> bool {
        let cells: Vec<&[u8]> = self.cells(line).collect();
        let leading = || self.leading.iter().filter_map(|&index| cells.get(index));
        let numbers = leading().filter(|cell| is_number(cell)).count();
        let missing = leading().filter(|cell| is_missing(cell)).count();
        // pandas heads unnamed columns with their numbers.
        let counts_up = self.separator == b','
            && (0..)
                .zip(&cells)
                .all(|(i, cell)| *cell == format!("{i}").as_bytes());
        // A row of units may have blanks or dashes where a point has its coordinates.
        let has_values = cells
            .iter()
            .any(|cell| is_number(cell) || cell.len() > 1 && is_missing(cell));
        let is_data = numbers >= 2 && (cells.len() >= self.width || is_number(cells[0]))
            || numbers + missing == 3 && has_values;
        is_data && !counts_up && !is_comment(line) && !is_blank(line)
    }

    /// For each column its values in `rows`, or `None` if it holds text.
    pub fn columns(&self, rows: &[&[u8]]) -> Vec<Option<Vec<f64>>> {
        let mut columns = vec![(Vec::new(), 0); self.width];
        for row in rows {
            for ((values, numbers), cell) in columns.iter_mut().zip(self.cells(row)) {
                values.push(self.number(cell).unwrap_or(f64::NAN));
                *numbers += usize::from(is_number(cell));
            }
        }
        let column = |(values, numbers): (Vec<f64>, usize)| {
            let texts = values.iter().filter(|value| value.is_nan()).count();
            (numbers > 0 && (2 * numbers >= texts || numbers >= 10)).then_some(values)
        };
        columns.into_iter().map(column).collect()
    }

    /// The most cells that a row may have under this many headings.
    pub fn width_with(&self, headings: usize) -> usize {
        if headings > 0 { headings } else { self.width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn why_no_number(&self, cell: &[u8]) -> &'static str {
        if is_number(cell) {
            "whose mark may be a decimal mark or may group thousands; write all numbers alike"
        } else {
            "which is not a number"
        }
    }

    fn number_columns(&self, line: &[u8]) -> Option<[usize; 3]> {
        let mut columns = self
            .cells(line)
            .enumerate()
            .filter(|(_, cell)| is_number(cell))
            .map(|(index, _)| index);
        Some([columns.next()?, columns.next()?, columns.next()?])
    }

    fn number(&self, cell: &[u8]) -> Option<f64> {
        if let Some(value) = self.plain_number(cell) {
            return Some(value);
        }
        let Some(spelling) = Spelling::of(cell) else {
            return if is_missing(cell) {
                Some(f64::NAN)
            } else {
                number(cell)
            };
        };
        match spelling.doubtful_mark {
            Some(mark) if mark != self.mark && !self.has_groups => None,
            Some(_) => spelling.value(Some(self.mark)),
            None => spelling.value(spelling.decimal_mark),
        }
    }

    /// A number with no other mark than the decimal one.
    #[inline]
    fn plain_number(&self, cell: &[u8]) -> Option<f64> {
        if self.mark == b'.' {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 32];
        let swapped = buffer.get_mut(..cell.len())?;
        for (slot, &byte) in swapped.iter_mut().zip(cell) {
            *slot = match byte {
                b',' => b'.',
                b'.' => b',',
                other => other,
            };
        }
        fast_float2::parse(swapped).ok()
    }
}

/// The cells of a line, trimmed and without their quotes.
pub(super) struct Cells<'a> {
    dialect: &'a Dialect,
    rest: Option<&'a [u8]>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.padding_removed()?;
        let closing = rest.strip_prefix(b"\"").and_then(|quoted| {
            let mut is_inside = true;
            quoted
                .iter()
                .position(|&byte| {
                    is_inside ^= byte == b'"';
                    !is_inside && self.ends_cell(byte)
                })
                .or((!is_inside).then_some(quoted.len()))
        });
        let end = closing
            .map(|at| at + 1)
            .or_else(|| rest.iter().position(|&byte| self.ends_cell(byte)));
        let end = end.unwrap_or(rest.len());
        self.rest = rest.get(end + 1..);
        Some(match rest[..end].trim_ascii() {
            [b'"', quoted @ .., b'"'] | [b'\'', quoted @ .., b'\''] => quoted.trim_ascii(),
            cell => cell,
        })
    }
}

impl<'a> Cells<'a> {
    /// The next cell as a number (NaN if it is missing), or as it is if it is none.
    #[inline]
    pub fn next_number(&mut self) -> Option<Result<f64, &'a [u8]>> {
        let rest = self.padding_removed()?;
        if self.dialect.mark == b'.'
            && let Ok((value, length)) = fast_float2::parse_partial(rest)
            && rest.get(length).is_none_or(|&byte| self.ends_cell(byte))
        {
            self.rest = rest.get(length + 1..);
            return Some(Ok(value));
        }
        self.next()
            .map(|cell| self.dialect.number(cell).ok_or(cell))
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_none()
    }

    #[inline]
    fn padding_removed(&self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        let is_padding =
            |&&byte: &&u8| byte == b' ' || byte == b'\t' && self.dialect.separator != b'\t';
        Some(&rest[rest.iter().take_while(is_padding).count()..])
    }

    #[inline]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.dialect.separator || byte == b'\t' && self.dialect.separator == b' '
    }
}

/// What the marks in one number say by themselves.
struct Spelling {
    text: String,
    decimal_mark: Option<u8>,
    /// The one mark of a number such as 1,234.
    doubtful_mark: Option<u8>,
    is_grouped: bool,
}

impl Spelling {
    fn of(cell: &[u8]) -> Option<Spelling> {
        let text = str::from_utf8(cell).ok()?.trim().replace('\u{2212}', "-");
        let mantissa = text
            .trim_start_matches(['-', '+'])
            .split(['e', 'E'])
            .next()?;
        let marks: Vec<char> = mantissa.chars().filter(|c| !c.is_ascii_digit()).collect();
        let parts: Vec<&str> = mantissa.split(|c: char| !c.is_ascii_digit()).collect();
        let last = marks
            .last()
            .filter(|mark| matches!(mark, '.' | ','))
            .map(|&mark| mark as u8);
        let are_groups = |marks: &[char]| {
            marks
                .iter()
                .all(|mark| *mark == marks[0] && ".,' \u{a0}\u{202f}\u{2019}".contains(*mark))
                && (1..=3).contains(&parts[0].len())
                && !parts[0].starts_with('0')
                && parts[1..=marks.len()].iter().all(|group| group.len() == 3)
        };
        let other = |mark| if mark == b'.' { b',' } else { b'.' };
        let (decimal_mark, doubtful_mark, is_grouped) = match (&marks[..], last) {
            ([], _) => (None, None, false),
            ([_], Some(_)) if are_groups(&marks) && mantissa.len() + 1 >= text.len() => {
                (None, last, false)
            }
            ([_], Some(_)) => (last, None, false),
            _ if are_groups(&marks) => (last.map(other), None, true),
            ([groups @ .., mark], Some(_)) if groups[0] != *mark && are_groups(groups) => {
                (last, None, true)
            }
            _ => return None,
        };
        let spelling = Spelling {
            text,
            decimal_mark,
            doubtful_mark,
            is_grouped,
        };
        spelling.value(decimal_mark).map(|_| spelling)
    }

    fn value(&self, decimal_mark: Option<u8>) -> Option<f64> {
        let plain = self.text.bytes().filter_map(|byte| match byte {
            _ if Some(byte) == decimal_mark => Some(b'.'),
            _ => (byte.is_ascii_alphanumeric() || b"+-".contains(&byte)).then_some(byte),
        });
        fast_float2::parse(plain.collect::<Vec<u8>>()).ok()
    }
}

/// The most frequent item and its count. Of two as frequent the later wins, since titles come first.
fn commonest<T: Ord>(items: Vec<T>) -> Option<(T, usize)> {
    let mut votes = BTreeMap::new();
    for (position, item) in items.into_iter().enumerate() {
        let (count, last) = votes.entry(item).or_insert((0, 0));
        (*count, *last) = (*count + 1, position);
    }
    votes
        .into_iter()
        .max_by_key(|&(_, votes)| votes)
        .map(|(item, (count, _))| (item, count))
}

fn is_number(cell: &[u8]) -> bool {
    number(cell).is_some() || Spelling::of(cell).is_some()
}

fn is_missing(cell: &[u8]) -> bool {
    MISSING
        .iter()
        .chain(&SPREADSHEET_ERRORS)
        .any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..])
        && !SPREADSHEET_ERRORS
            .iter()
            .any(|error| line.starts_with(error.as_bytes()))
}

/// Turns the line ends inside quoted cells into form feeds, so that each row is one line.
pub(super) fn join_quoted_lines(file: &mut Cow<[u8]>) {
    let is_border = |byte: Option<&u8>| byte.is_none_or(|byte| b";\t|,\r\n".contains(byte));
    let mut at = 0;
    while let Some(open) = memchr::memchr(b'"', &file[at..]).map(|found| at + found) {
        at = open + 1;
        // Elsewhere a quote means inches or seconds.
        if !is_border(file[..open].last()) {
            continue;
        }
        let mut quotes = memchr::memchr_iter(b'"', &file[at..])
            .map(|found| at + found)
            .step_by(2);
        let Some(close) = quotes.find(|&quote| file.get(quote + 1) != Some(&b'"')) else {
            return;
        };
        if is_border(file.get(close + 1)) {
            while let Some(end) = memchr::memchr2(b'\n', b'\r', &file[at..close]) {
                at += end;
                file.to_mut()[at] = if file[at..].starts_with(b"\r\n") {
                    b' '
                } else {
                    JOINED_LINE_END
                };
            }
            at = close + 1;
        }
    }
}

/// An empty row of a spreadsheet keeps its separators, and DOS ends a file with 0x1a.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| b";\t|, \"\x1a".contains(byte))
}
