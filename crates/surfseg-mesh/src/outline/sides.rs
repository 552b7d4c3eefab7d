//! Straight sides fitted to a sampled border, which simplification alone leaves askew and blunt.

use nalgebra::Vector2;

use super::Point;

/// A corner moves at most this many tolerances to where its sides meet.
const CORNER_REACH: f64 = 2.5;
/// A side shorter than this many tolerances may be a corner that sampling cut off.
const BEVEL: f64 = 4.0;

struct Side {
    from: Vector2<f64>,
    to: Vector2<f64>,
}

/// The corners of the lines that fit `path` between the given indices, each line moved `margin` to
/// its right. The path is closed, and the indices run from its first point to its last.
pub(super) fn fit(path: &[Point], corners: &[usize], tolerance: f64, margin: f64) -> Vec<Point> {
    let sides: Vec<Side> = corners
        .windows(2)
        .map(|ends| Side::fit(&path[ends[0]..=ends[1]], margin))
        .collect();
    let reach = CORNER_REACH * tolerance;
    let side = |at: usize| &sides[at % sides.len()];
    let is_short = |at: usize| (side(at).to - side(at).from).norm() < BEVEL * tolerance;
    let is_bevel = |at: usize| {
        let (before, after) = (at + sides.len() - 1, at + 1);
        is_short(at)
            && !is_short(before)
            && !is_short(after)
            && side(before).meet(side(after), reach).is_some()
    };
    let kept: Vec<&Side> = (0..sides.len())
        .filter(|&at| !is_bevel(at))
        .map(side)
        .collect();
    let pairs = kept.iter().zip(kept.iter().cycle().skip(1));
    pairs
        .map(|(one, next)| {
            one.meet(next, reach)
                .unwrap_or((one.to + next.from) / 2.0)
                .into()
        })
        .collect()
}

impl Side {
    /// Least squares along the whole polyline, so that dense and sparse stretches count alike.
    fn fit(points: &[Point], margin: f64) -> Self {
        let start = Vector2::from(points[0]);
        let chord = Vector2::from(points[points.len() - 1]) - start;
        let right = Vector2::new(chord.y, -chord.x)
            .try_normalize(0.0)
            .unwrap_or_default();
        // With t from -1 to 1 along the chord, the integrals of the offset and of t times it.
        let place = |point: Point| {
            let offset = Vector2::from(point) - start;
            (
                2.0 * offset.dot(&chord) / chord.norm_squared().max(f64::MIN_POSITIVE) - 1.0,
                offset.dot(&right),
            )
        };
        let (mut shift, mut tilt) = (margin, 0.0);
        for pair in points.windows(2) {
            let ((t0, h0), (t1, h1)) = (place(pair[0]), place(pair[1]));
            shift += (t1 - t0) * (h0 + h1) / 4.0;
            tilt += (t1 - t0) * (h0 * (2.0 * t0 + t1) + h1 * (t0 + 2.0 * t1)) / 4.0;
        }
        Self {
            from: start + right * (shift - tilt),
            to: start + chord + right * (shift + tilt),
        }
    }

    /// Where this side's line crosses the next one's, if within `reach` of the gap between them.
    fn meet(&self, next: &Self, reach: f64) -> Option<Vector2<f64>> {
        let (along, onward) = (self.to - self.from, next.to - next.from);
        let crossing =
            self.to + along * ((next.from - self.to).perp(&onward) / along.perp(&onward));
        ((crossing - (self.to + next.from) / 2.0).norm() <= reach).then_some(crossing)
    }
}
