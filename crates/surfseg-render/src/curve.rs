//! Points in order along a space-filling curve.

use rayon::prelude::*;

/// Cells from the origin to `reach`, along each axis.
pub(crate) const CELLS: f32 = (1 << 20) as f32;

/// The place on the curve and the index of each finite point, sorted.
pub(crate) fn order(points: &[[f32; 3]], reach: f32) -> Vec<(u64, u32)> {
    let mut order: Vec<(u64, u32)> = (points.par_iter().enumerate())
        .filter(|(_, point)| point.iter().all(|x| x.is_finite()))
        .map(|(row, point)| (morton_code(point, reach), row as u32))
        .collect();
    order.par_sort_unstable();
    order
}

fn morton_code(point: &[f32; 3], reach: f32) -> u64 {
    let [x, y, z] = point.map(|x| {
        let mut bits = ((x / reach + 1.0) * CELLS).clamp(0.0, 2.0 * CELLS - 1.0) as u64;
        bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
        bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
        bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
        bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
        (bits | bits << 2) & 0x1249_2492_4924_9249
    });
    x | y << 1 | z << 2
}
