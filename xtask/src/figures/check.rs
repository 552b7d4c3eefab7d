//! Whether a stored page still says what we measure.

use anyhow::{Result, ensure};

/// What [`near`] allows, for the reader of the page.
pub const TOLERANCES: &str = "a word or verdict differs, a whole number is off by more than 1 and more than 10 %, or any other number by more than 0.02 and more than 2 %";

/// Fails at the first line that differs beyond the tolerances.
pub fn compare(stored: &str, measured: &str) -> Result<()> {
    for (index, (stored, measured)) in stored.lines().zip(measured.lines()).enumerate() {
        let (old, new) = (pieces(stored), pieces(measured));
        let agree =
            old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| a == b || near(a, b));
        ensure!(
            agree,
            "line {} says\n  {stored}\nbut should say\n  {measured}",
            index + 1
        );
    }
    ensure!(
        stored.lines().count() == measured.lines().count(),
        "lines are missing or left over at its end"
    );
    Ok(())
}

fn pieces(line: &str) -> Vec<&str> {
    line.split_whitespace()
        .map(|word| word.trim_end_matches([',', '.', ';', ')']))
        .collect()
}

fn near(stored: &str, measured: &str) -> bool {
    let (Ok(a), Ok(b)) = (stored.parse::<f64>(), measured.parse::<f64>()) else {
        return false;
    };
    let (least, share) = if measured.contains('.') {
        (0.02, 0.02)
    } else {
        (1.0, 0.1)
    };
    (a - b).abs() <= f64::max(least, share * b.abs()) + 1e-9
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_drifts_pass_and_large_ones_fail() {
        let page = "| 200 segments, purity 0.95. | yes |\n";
        for fine in [page, "| 215 segments, purity 0.97. | yes |\r\n"] {
            compare(fine, page).unwrap();
        }
        for (old, new) in [
            ("200", "230"),
            ("0.95", "0.92"),
            ("yes", "no"),
            ("\n", "\nmore\n"),
            ("200 ", ""),
        ] {
            assert!(compare(&page.replace(old, new), page).is_err(), "{new}");
        }
    }
}
