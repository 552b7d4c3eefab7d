//! The median of non-negative numbers.

/// Returns the upper median of `magnitudes`, or `None` if there are none. Signs are ignored, and
/// NaN sorts last.
pub fn select_median_magnitude(magnitudes: impl IntoIterator<Item = f32>) -> Option<f32> {
    // Non-negative floats have the order of their bit patterns, and integers compare faster.
    let bit_patterns = magnitudes.into_iter().map(|value| value.abs().to_bits());
    let mut bit_patterns: Vec<u32> = bit_patterns.collect();
    let count = bit_patterns.len();
    (count > 0).then(|| f32::from_bits(*bit_patterns.select_nth_unstable(count / 2).1))
}
