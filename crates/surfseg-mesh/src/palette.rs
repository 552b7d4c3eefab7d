//! The colour of each value of a column, the same in every output.

use crate::report::{Column, Meaning};

/// Maps the values of one column to sRGB.
#[derive(Clone, Debug, PartialEq)]
pub enum Palette {
    /// One colour per label.
    Labels(Vec<[u8; 3]>),
    /// Evenly spaced stops from `low` to `high`. Values beyond take the end's colour.
    Ramp {
        stops: &'static [[u8; 3]],
        low: f64,
        high: f64,
    },
}

const BLUE_TO_RED: [[u8; 3]; 5] = [
    [33, 82, 172],
    [120, 175, 220],
    [245, 243, 235],
    [242, 150, 110],
    [180, 24, 40],
];
const DARK_TO_LIGHT: [[u8; 3]; 5] = [
    [78, 30, 110],
    [59, 92, 150],
    [33, 150, 145],
    [100, 203, 98],
    [253, 231, 37],
];
/// A ramp ignores this share of the values at each end, so that spikes do not wash it out.
const RAMP_TAIL: f64 = 0.01;
/// Enough values to find the tails.
const RAMP_SAMPLES: usize = 20_000;

impl Palette {
    /// The colour of what is unassigned or unknown.
    pub const MISSING: [u8; 3] = [178, 178, 178];

    /// A signed column gets a ramp that is neutral at zero.
    pub fn of(column: &Column) -> Self {
        match &column.meaning {
            Meaning::Regions { colors } => Self::Labels(colors.clone()),
            Meaning::Categories(list) => Self::Labels(list.iter().map(|c| c.color).collect()),
            Meaning::Signed => {
                let (low, high) = usual_range(column);
                let high = low.abs().max(high.abs());
                Self::Ramp {
                    stops: &BLUE_TO_RED,
                    low: -high,
                    high,
                }
            }
            Meaning::Magnitude => {
                let (low, high) = usual_range(column);
                Self::Ramp {
                    stops: &DARK_TO_LIGHT,
                    low,
                    high,
                }
            }
        }
    }

    /// `value` is -1 or not finite where it is missing.
    pub fn color(&self, value: f64) -> [u8; 3] {
        match *self {
            _ if !value.is_finite() => Self::MISSING,
            Self::Labels(_) if value < 0.0 => Self::MISSING,
            Self::Labels(ref colors) => {
                colors.get(value as usize).copied().unwrap_or(Self::MISSING)
            }
            Self::Ramp { stops, low, high } => {
                let share = if high > low {
                    (value - low) / (high - low)
                } else {
                    0.5
                };
                let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
                let stop = (place as usize).min(stops.len() - 2);
                let past = place - stop as f64;
                std::array::from_fn(|channel| {
                    let [from, to] = [stop, stop + 1].map(|s| f64::from(stops[s][channel]));
                    (from + (to - from) * past + 0.5) as u8
                })
            }
        }
    }
}

fn usual_range(column: &Column) -> (f64, f64) {
    let rows = column.points.len();
    let mut values: Vec<f64> = (0..rows)
        .step_by((rows / RAMP_SAMPLES) | 1)
        .map(|row| column.points.number(row))
        .filter(|value| value.is_finite())
        .collect();
    if values.is_empty() {
        return (0.0, 0.0);
    }
    values.sort_unstable_by(f64::total_cmp);
    let tail = (values.len() as f64 * RAMP_TAIL) as usize;
    (values[tail], values[values.len() - 1 - tail])
}
