//! How bright each place is, from the raster alone.

use nalgebra::{Matrix3, Vector3};

use super::raster::Raster;

/// Eight directions, each followed four places later by its opposite.
const COMPASS: [[f32; 2]; 8] = {
    let d = std::f32::consts::FRAC_1_SQRT_2;
    [
        [1.0, 0.0],
        [d, d],
        [0.0, 1.0],
        [-d, d],
        [-1.0, 0.0],
        [-d, -d],
        [0.0, -1.0],
        [d, -d],
    ]
};

/// The brightness of a triangle or of a cloud's point, up to about one.
pub(super) fn brightness(raster: &Raster, index: usize) -> f32 {
    let normal = if raster.triangles.is_empty() {
        seen_normal(raster, index)
    } else {
        let [a, b, c] = raster.corners(index).map(Vector3::from);
        (b - a).cross(&(c - a))
    };
    let normal = (normal * -normal.z.signum())
        .try_normalize(0.0)
        .unwrap_or(-Vector3::z());
    // One lamp above the viewer's left shoulder, and a weaker one at the eye.
    let lamp = Vector3::new(-0.45, -0.65, -0.61);
    0.44 + 0.44 * normal.dot(&lamp).max(0.0) - 0.2 * normal.z
}

/// The normal of a plane through the points that are seen around this one.
fn seen_normal(raster: &Raster, index: usize) -> Vector3<f32> {
    let centre = Vector3::from(raster.points[index]);
    let reach = raster.radii[index].max(2.0);
    // A little weight on a level plane settles the fit where there are too few neighbours.
    let (mut moments, mut depths) = (
        Matrix3::from_diagonal(&[0.1, 0.1, 1.0].into()),
        Vector3::zeros(),
    );
    for ring in [1.2 * reach, 2.4 * reach] {
        for [x, y] in COMPASS {
            let seen = raster.at(
                (centre.x + x * ring) as isize,
                (centre.y + y * ring) as isize,
            );
            let Some((other, _)) = seen else { continue };
            let offset = (Vector3::from(raster.points[other]) - centre) / reach;
            // Anything steeper is another surface, before or behind this one.
            if offset.z.abs() < 4.0 * ring / reach {
                let place = Vector3::new(offset.x, offset.y, 1.0);
                moments += place * place.transpose();
                depths += place * offset.z;
            }
        }
    }
    let slope = moments.try_inverse().unwrap_or_default() * depths;
    Vector3::new(slope.x, slope.y, -1.0)
}

/// The share of light that reaches a sample: less in hollows and just behind an edge.
pub(super) fn openness(raster: &Raster, x: isize, y: isize) -> f32 {
    let Some((index, depth)) = raster.at(x, y) else {
        return 1.0;
    };
    // The discs of a cloud overlap like shingles, which is no relief.
    let roughness = raster.radii.get(index).map_or(0.0, |radius| 2.0 * radius);
    let mut shadow = 0.0;
    for reach in [0.0015, 0.006].map(|share| (share * raster.width as f32).max(2.0)) {
        for [across, down] in &COMPASS[..4] {
            let (across, down) = ((across * reach) as isize, (down * reach) as isize);
            let pair = (
                raster.at(x + across, y + down),
                raster.at(x - across, y - down),
            );
            if let (Some((_, one)), Some((_, other))) = pair {
                let sunk = (depth - (one + other) / 2.0 - roughness).max(0.0);
                shadow += sunk / (sunk + 2.0 * reach);
            }
        }
    }
    1.0 - 0.075 * shadow
}
