//! The table of segments or regions, as CSV and JSON.

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use surfseg_mesh::report::{Cell, Report, Table};

pub(crate) fn write_csv(out: &mut impl Write, report: &Report) -> io::Result<()> {
    if report.table.headings.is_empty() {
        return Err(io::Error::other(
            "this result has no table; .xyz gives a row for each point",
        ));
    }
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(report.table.headings.iter().map(|heading| as_text(heading)))?;
    for row in &report.table.rows {
        csv.write_record(row.iter().map(|cell| {
            match cell {
                Cell::Integer(value) => value.to_string(),
                Cell::Number(value) if value.is_finite() => {
                    zmij::Buffer::new().format(*value).to_owned()
                }
                Cell::Empty | Cell::Number(_) => String::new(),
                Cell::Text(text) => as_text(text),
                Cell::Integers(values) => values
                    .iter()
                    .map(i64::to_string)
                    .collect::<Vec<_>>()
                    .join(" "),
            }
        }))?;
    }
    csv.flush()
}

pub(crate) fn write_json(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let summary: Map<_, _> = report
        .summary
        .iter()
        .map(|(name, cell)| (name.clone(), json!(cell)))
        .collect();
    let rows: Vec<_> = (0..report.table.rows.len())
        .map(|row| json_row(&report.table, row))
        .collect();
    let holds_segments = report
        .columns
        .first()
        .is_some_and(|main| main.name == "segment");
    let key = if holds_segments {
        "segments"
    } else {
        "regions"
    };
    serde_json::to_writer_pretty(
        &mut *out,
        &json!({ "input": report.title, "summary": summary, key: rows }),
    )?;
    writeln!(out)
}

/// A row of `table` under its headings; empty if there is no such row.
pub(crate) fn json_row(table: &Table, row: usize) -> Map<String, Value> {
    table
        .headings
        .iter()
        .cloned()
        .zip(
            table
                .rows
                .get(row)
                .into_iter()
                .flatten()
                .map(|cell| json!(cell)),
        )
        .collect()
}

/// Keeps a spreadsheet from running `text` as a formula.
fn as_text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        "'"
    } else {
        ""
    };
    format!("{guard}{text}")
}
