//! Order statistics.

/// Most supervoxels and rings have no more members.
const MAX_COUNTED_LEN: usize = 16;

/// Returns the value at rank `fraction * (len - 1)`, rounded down, and reorders `values`.
/// Returns zero if `values` is empty.
pub fn select_quantile<T: Copy + Default + Into<f64>>(values: &mut [T], fraction: f64) -> T {
    let Some(last_index) = values.len().checked_sub(1) else {
        return T::default();
    };
    let rank = (fraction * last_index as f64) as usize;
    // Counting the smaller values is quadratic, but takes no branch. It compares in single precision.
    if values.len() <= MAX_COUNTED_LEN {
        let mut padded = [f32::INFINITY; MAX_COUNTED_LEN];
        for (key, &value) in padded.iter_mut().zip(&*values) {
            *key = value.into() as f32;
        }
        let pack = |(key, index): (&f32, u32)| {
            let smaller_count: u32 = padded.iter().map(|other| u32::from(other < key)).sum();
            u32::from(smaller_count as usize <= rank) * ((smaller_count + 1) << 8 | index)
        };
        let best = padded[..values.len()]
            .iter()
            .zip(0..)
            .map(pack)
            .fold(0, u32::max);
        return values[best as u8 as usize];
    }
    *values
        .select_nth_unstable_by(rank, |&a, &b| a.into().total_cmp(&b.into()))
        .1
}

/// Returns the lower median, and reorders `values`. Returns zero if `values` is empty.
pub fn select_median<T: Copy + Default + Into<f64>>(values: &mut [T]) -> T {
    select_quantile(values, 0.5)
}

/// Returns an integer with the order of the non-negative `value`, to five digits. Values that differ only
/// by rounding then tie, and a second key can decide.
#[inline]
pub fn quantize(value: f64) -> u32 {
    (value as f32).to_bits() >> 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_equal_those_of_the_sorted_values_at_every_length() {
        for len in 1..3 * MAX_COUNTED_LEN {
            let values: Vec<f32> = (0..len)
                .map(|index| (index * 37 % 11) as f32 - 4.0)
                .collect();
            let mut sorted = values.clone();
            sorted.sort_by(f32::total_cmp);
            for fraction in [0.0, 0.3, 0.5, 1.0] {
                let expected = sorted[(fraction * (len - 1) as f64) as usize];
                assert_eq!(select_quantile(&mut values.clone(), fraction), expected);
            }
        }
    }
}
