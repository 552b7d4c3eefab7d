//! Tables of points as people save them: XYZ, PTS, CSV and TXT.

mod columns;
mod dialect;

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;

use self::columns::{Column, name_columns};
use self::dialect::{Dialect, is_blank};
use crate::attribute::{Attribute, assemble};
use crate::emit::{one_word, put_line, rgb, write_rows, xyz};
use crate::error::{Fault, Parsed};
use crate::format::Per;
use crate::input::check_count;
use crate::options::ReadOptions;
use crate::output::{Output, Series, append_fields};
use crate::scalar::Scalar;
use crate::scan::Scan;
use crate::text::{Text, each_line, in_order, joined, pieces, quoted};

/// How many rows, spread over the file, decide its dialect and what its columns hold.
const SAMPLE_ROWS: usize = 200;
/// The first rows are sampled too: only neighbours tell a point number from the slow axis of a grid.
const FIRST_ROWS: usize = 8;

pub(crate) fn read(mut file: Cow<[u8]>, options: &ReadOptions) -> Parsed<Scan> {
    dialect::join_quoted_lines(&mut file);
    let file = &*file;
    let text = Text(file);
    let no_points = || {
        Fault::new("no line holds three numbers, separated by blanks, tabs, commas or semicolons")
    };
    let dialect = Dialect::of(&sample(file)).ok_or_else(no_points)?;
    let first = rows(file)
        .find(|line| dialect.starts_the_data(line))
        .ok_or_else(no_points)?;
    let (preamble, body) = file.split_at(text.offset(first));
    let above: Vec<&[u8]> = rows(preamble).collect();
    let rows_seen: Vec<&[u8]> = sample(body)
        .into_iter()
        .filter(|line| dialect.starts_the_data(line))
        .collect();
    let (headings, header) = columns::headings(&above, &dialect);
    let columns = name_columns(&headings, &dialect.columns(&rows_seen), options)
        .map_err(|cause| text.fault(header.unwrap_or(first), cause))?;

    let layout = Layout {
        text,
        dialect,
        header,
        headings: headings.len(),
        columns,
    };
    let parsed = in_order(
        pieces(body)
            .into_par_iter()
            .map(|piece| layout.parse(piece)),
    )?;
    let (tables, counts): (Vec<Vec<f64>>, Vec<usize>) = parsed.into_iter().unzip();
    let (table, width) = (joined(tables), layout.columns.len());
    let found = check_count(table.len() / width, "points")?;
    // A PTS file has a count above each scan.
    if let Some(count) = above
        .last()
        .and_then(|line| point_count(line))
        .filter(|_| above.len() == 1)
    {
        let promised = counts.into_iter().fold(count, usize::saturating_add);
        if found < promised {
            return Err(Fault::truncated(
                file,
                format_args!("its {promised} points, after {found}"),
            ));
        }
    }
    let attributes = layout.columns.iter().enumerate().map(|(index, column)| {
        let values = Attribute::parsed(&column.name, Scalar::F64, &table, index, width);
        let is_whole = |row| f64::from(values.get(row) as i32) == values.get(row);
        let is_whole = !options.surface_only && (0..found).all(is_whole);
        Attribute {
            declared: if is_whole { Scalar::I32 } else { Scalar::F64 },
            ..values
        }
    });
    assemble(attributes.collect(), found, options)
}

/// A scan from the columns of an array, which have no headings.
pub(crate) fn assemble_unnamed(
    all: Vec<Attribute>,
    rows: usize,
    options: &ReadOptions,
) -> Parsed<Scan> {
    let spread = (FIRST_ROWS..rows).step_by(rows / SAMPLE_ROWS + 1);
    let sample = (0..rows.min(FIRST_ROWS)).chain(spread);
    let sampled = |values: &Attribute| sample.clone().map(|row| values.get(row)).collect();
    let seen: Vec<Option<Vec<f64>>> = all.iter().map(sampled).map(Some).collect();
    let columns = name_columns(&[], &seen, options).map_err(Fault::new)?;
    let named = columns
        .into_iter()
        .map(|Column { name, index, .. }| Attribute {
            name,
            ..all[index].clone()
        });
    assemble(named.collect(), rows, options)
}

/// The lines of `text`. They keep their leading tabs, which stand for empty cells.
fn rows(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    each_line(text).map(|line| {
        let start = Text(text).offset(line);
        let tabs = text[..start]
            .iter()
            .rev()
            .take_while(|&&byte| byte == b'\t')
            .count();
        &text[start - tabs..start + line.len()]
    })
}

/// Lines from all over `text`, in order; of a short text, all.
fn sample(text: &[u8]) -> Vec<&[u8]> {
    let all: Vec<&[u8]> = rows(text).take(SAMPLE_ROWS + 1).collect();
    if all.len() <= SAMPLE_ROWS {
        return all;
    }
    let next_whole_line = |index: usize| rows(&text[index * text.len() / SAMPLE_ROWS..]).nth(1);
    let first = &all[..FIRST_ROWS];
    let spread = (0..SAMPLE_ROWS).filter_map(next_whole_line);
    let mut sample: Vec<&[u8]> = first.iter().copied().chain(spread).collect();
    sample.sort_by_key(|line| line.as_ptr());
    sample.dedup_by_key(|line| line.as_ptr());
    sample
}

fn point_count(line: &[u8]) -> Option<usize> {
    str::from_utf8(line).ok()?.parse().ok()
}

struct Layout<'a> {
    text: Text<'a>,
    dialect: Dialect,
    header: Option<&'a [u8]>,
    headings: usize,
    /// In the file's order.
    columns: Vec<Column>,
}

impl Layout<'_> {
    /// The values of the rows, and the sum of the counts between them.
    fn parse(&self, piece: &[u8]) -> Parsed<(Vec<f64>, usize)> {
        let (mut table, mut counts) = (Vec::with_capacity(piece.len() / 8), 0);
        for line in rows(piece).filter(|line| !is_blank(line) && !dialect::is_comment(line)) {
            let start = table.len();
            if let Err(cause) = self.parse_row(line, &mut table) {
                table.truncate(start);
                match point_count(line) {
                    Some(count) if self.has_counts() => counts = count.saturating_add(counts),
                    // Files that were joined repeat their header.
                    _ if Some(line) == self.header => {}
                    _ => return Err(self.text.fault(line, cause)),
                }
            }
        }
        Ok((table, counts))
    }

    fn has_counts(&self) -> bool {
        each_line(self.text.0)
            .next()
            .and_then(point_count)
            .is_some()
    }

    #[inline]
    fn parse_row(&self, line: &[u8], table: &mut Vec<f64>) -> Result<(), String> {
        let (mut cells, mut next) = (self.dialect.cells(line), 0);
        for Column {
            name,
            index,
            is_position,
        } in &self.columns
        {
            cells.by_ref().take(index - next).for_each(drop);
            next = index + 1;
            table.push(match cells.next_number() {
                Some(Ok(value)) => value,
                _ if !is_position => f64::NAN,
                Some(Err(cell)) => {
                    return Err(format!(
                        "{name} is {}, {}",
                        quoted(cell),
                        self.dialect.why_no_number(cell)
                    ));
                }
                None => {
                    return Err(format!(
                        "the line ends before {name}, which is column {next}"
                    ));
                }
            });
        }
        if self.dialect.separator == b',' && !cells.is_done() {
            let width = self.dialect.width_with(self.headings);
            if cells
                .skip(width.saturating_sub(next))
                .any(|cell| !cell.is_empty())
            {
                return Err(format!(
                    "the line has more than {width} values; with decimal commas, separate the columns by semicolons"
                ));
            }
        }
        Ok(())
    }
}

/// Writes a row for each point, separated by blanks, under a `#` line of headings.
pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let (positions, fields) = (output.positions(), output.fields(Per::Point));
    let mut columns = Vec::from(xyz(&positions).map(Series::measured));
    columns.extend(output.results(Per::Point).map(Series::result));
    columns.extend(
        output
            .surface
            .colors
            .iter()
            .flat_map(|colors| rgb(colors))
            .map(Series::measured),
    );
    columns.extend(
        output
            .normals()
            .into_iter()
            .flatten()
            .filter(|normal| !normal.is_result),
    );
    append_fields(
        &mut columns,
        fields
            .iter()
            .filter(|field| field.starts.is_none())
            .map(Series::of_field),
    );
    let columns: Vec<Attribute> = columns.into_iter().map(|column| column.values).collect();
    writeln!(
        out,
        "# {}",
        columns
            .iter()
            .map(|column| one_word(&column.name))
            .collect::<Vec<_>>()
            .join(" ")
    )?;
    write_rows(out, positions.len(), |row, line| {
        put_line("", &columns, row, line)
    })
}
