//! Everything that reaches the terminal. A closed pipe is no failure, so write errors are dropped.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use serde_json::Value;
use surfseg::report::Cell;

/// Named values, in the order in which they are shown.
pub type Facts = serde_json::Map<String, Value>;

pub fn facts_of(summary: Vec<(String, Cell)>) -> Facts {
    (summary.into_iter())
        .map(|(name, cell)| (name, serde_json::json!(cell)))
        .collect()
}

/// Prints what is known of `input`: as one line of JSON, or as a list for people.
pub fn facts(input: &Path, mut facts: Facts, json: bool) {
    let input = input.to_string_lossy();
    let text = if json {
        facts.shift_insert(0, "input".into(), input.into());
        format!("{}\n", Value::Object(facts))
    } else {
        format!("{}\n{}", printable(&input), list(&facts, 2))
    };
    let _ = stdout().write_all(text.as_bytes());
}

pub fn error(message: impl Display) {
    let _ = writeln!(stderr(), "error: {}", printable(&message.to_string()));
}

pub fn remark(message: impl Display) {
    let _ = writeln!(stderr(), "note: {}", printable(&message.to_string()));
}

/// The command as a shell would take it again, under the program's plain name.
pub fn command_line(words: &[OsString]) -> String {
    let quoted = words.iter().skip(1).map(|word| {
        let word = word.to_string_lossy();
        let plain = |letter: char| letter.is_alphanumeric() || "-_./,=:+".contains(letter);
        match !word.is_empty() && word.chars().all(plain) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        }
    });
    format!("surfseg{}", quoted.collect::<String>())
}

/// Keeps names from users' files from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn list(facts: &Facts, indent: usize) -> String {
    let width = facts.keys().map(String::len).max().unwrap_or(0);
    let line = |(name, value): (&String, &Value)| {
        let name = printable(&name.replace('_', " "));
        match value {
            Value::Object(inner) if inner.is_empty() => String::new(),
            Value::Object(inner) => format!("{:indent$}{name}\n{}", "", list(inner, indent + 2)),
            _ => format!("{:indent$}{name:width$}  {}\n", "", words(value)),
        }
    };
    facts.iter().map(line).collect()
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.to_owned(),
        Value::String(text) => printable(text),
        Value::Number(number) if number.is_f64() => rounded(number.as_f64().unwrap_or_default()),
        Value::Array(items) if items.is_empty() => "nothing".to_owned(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// Three significant digits, but at least three decimals, which keeps the millimetres of a map
/// coordinate.
fn rounded(number: f64) -> String {
    if number != 0.0 && !(1e-6..1e12).contains(&number.abs()) {
        return format!("{number:.2e}");
    }
    let decimals = (2.0 - number.abs().log10().floor()).clamp(3.0, 8.0) as usize;
    let digits = format!("{number:.decimals$}");
    digits
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let numbers = [0.0, 100.0, 0.004_216_7, 5_400_000.123_4, -2.5e-9];
        assert_eq!(
            numbers.map(rounded),
            ["0", "100", "0.00422", "5400000.123", "-2.50e-9"]
        );
    }

    #[test]
    fn the_command_line_is_quoted_for_a_shell() {
        let words =
            ["/bin/surfseg", "segment", "Ann's scan.ply", "-o", "{}.png"].map(OsString::from);
        assert_eq!(
            command_line(&words),
            r"surfseg segment 'Ann'\''s scan.ply' -o '{}.png'"
        );
    }
}
