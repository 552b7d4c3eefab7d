//! Colours for regions.

/// Bright enough to be shaded, and none close to the grey of unassigned points.
const COLORS: [[u8; 3]; 20] = [
    [86, 156, 230],
    [250, 160, 60],
    [104, 196, 96],
    [232, 88, 84],
    [168, 124, 224],
    [246, 218, 80],
    [64, 204, 196],
    [244, 140, 196],
    [186, 124, 76],
    [184, 222, 92],
    [156, 210, 250],
    [200, 76, 164],
    [48, 156, 124],
    [252, 196, 156],
    [100, 108, 216],
    [170, 164, 48],
    [160, 236, 184],
    [212, 184, 248],
    [232, 116, 40],
    [44, 148, 180],
];
/// Two colours this far apart, summed over the channels, can be told apart in any light.
const DISTINCT: u32 = 130;

/// A colour for each of `count` regions, such that no pair of `neighbours` shares one.
///
/// Earlier regions choose first, so list the large ones first.
pub fn region_colors(
    neighbours: impl IntoIterator<Item = (u32, u32)>,
    count: usize,
) -> Vec<[u8; 3]> {
    let mut earlier = vec![Vec::new(); count];
    for (a, b) in neighbours {
        if a != b && (a.max(b) as usize) < count {
            earlier[a.max(b) as usize].push(a.min(b) as usize);
        }
    }
    let mut colors: Vec<[u8; 3]> = Vec::with_capacity(count);
    for (region, earlier) in earlier.iter().enumerate() {
        let mut taken: Vec<_> = earlier.iter().map(|&other| colors[other]).collect();
        taken.sort_unstable();
        colors.push(free_color(region, &taken));
    }
    colors
}

/// The first colour from the region's turn on that is unlike all those `taken`, which are sorted.
fn free_color(region: usize, taken: &[[u8; 3]]) -> [u8; 3] {
    let contrast = |color: &[u8; 3]| {
        let to = |other: &[u8; 3]| (0..3).map(|c| u32::from(color[c].abs_diff(other[c]))).sum();
        taken.iter().map(to).fold(DISTINCT, u32::min)
    };
    let in_turn = (0..COLORS.len()).map(|step| COLORS[(region + step) % COLORS.len()]);
    let best = in_turn
        .rev()
        .max_by_key(contrast)
        .filter(|color| contrast(color) > 0);
    // An odd multiplier visits every 24-bit colour once.
    let mut spares = (1..1u32 << 24).map(|step| {
        let [red, green, blue, _] = step.wrapping_mul(0x9E_37_79).to_le_bytes();
        [red, green, blue]
    });
    best.or_else(|| spares.find(|spare| taken.binary_search(spare).is_err()))
        .unwrap_or(COLORS[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_mutual_neighbours_than_the_palette_holds_all_differ() {
        let pairs = (0..60).flat_map(|a| (0..60).map(move |b| (a, b)));
        let mut colors = region_colors(pairs, 60);
        colors.sort_unstable();
        colors.dedup();
        assert_eq!(colors.len(), 60);
    }

    #[test]
    fn regions_apart_take_the_colours_in_turn() {
        assert_eq!(region_colors([], 20), COLORS);
    }
}
