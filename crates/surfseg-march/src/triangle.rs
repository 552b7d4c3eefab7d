//! The triangle update of Kimmel and Sethian (1998), and their unfolding of obtuse angles.

use rayon::prelude::*;
use surfseg_mesh::{Lists, Sites, Vector};

/// Angles up to 100° are left whole. The few fronts that then miss their triangle follow an edge
/// less than 10° off their course, and noisy grids are spared most of their unfoldings.
const COSINE_OF_WIDEST_ANGLE: f64 = -0.17;

/// Each unfolding moves one triangle on. Beyond this many the surface is too far from flat, or
/// the angle too near 180°, for the far corner to help.
const MOST_UNFOLDINGS: usize = 8;

/// Where a settled corner lies as seen from an open one, and when the front reached it.
type Corner = (Vector, f64);

#[inline]
pub(crate) fn along_edge((offset, time): Corner) -> f64 {
    time + offset.norm()
}

/// When a straight front that has passed two corners reaches the third. If it does not come
/// through the side between them, it follows the edge from the first.
#[inline]
pub(crate) fn first_arrival((a, at_a): Corner, (b, at_b): Corner) -> f64 {
    let (side, delay) = (b - a, at_b - at_a);
    let (length2, along) = (side.norm_squared(), -side.dot(&a));
    // The squared sine of the angle between the side and the direction of travel, times `length2`.
    let across2 = length2 - delay * delay;
    let lead = (across2 * (length2 * a.norm_squared() - along * along)).sqrt();
    let crossing = along * across2 - delay * lead;
    if across2 > 0.0 && crossing >= 0.0 && crossing <= length2 * across2 {
        at_a + (delay * along + lead) / length2
    } else {
        along_edge((a, at_a))
    }
}

/// For each site, the sides that face it in its triangles.
pub(crate) struct Fans(Lists<[u32; 2]>);

impl Fans {
    pub fn new(sites: &Sites) -> Self {
        let sides = |&[a, b, c]: &[u32; 3]| [(a, [b, c]), (b, [c, a]), (c, [a, b])];
        Self(Lists::group(
            sites.len(),
            sites.triangles().iter().flat_map(sides),
        ))
    }

    #[inline]
    pub fn sides(&self, site: u32) -> &[[u32; 2]] {
        self.0.get(site)
    }

    /// The third corner of a triangle on the side (a, b), other than `not`.
    fn opposite(&self, a: u32, b: u32, not: u32) -> Option<u32> {
        let (pivot, end) = if self.sides(a).len() <= self.sides(b).len() {
            (a, b)
        } else {
            (b, a)
        };
        let side = self
            .sides(pivot)
            .iter()
            .find(|side| side.contains(&end) && !side.contains(&not))?;
        side.iter().copied().find(|&corner| corner != end)
    }
}

/// An obtuse angle, cut into two narrower ones by a virtual edge. Through the whole angle, a front
/// could reach the apex before it has reached both legs.
pub(crate) struct Split {
    pub apex: u32,
    pub legs: [u32; 2],
    pub far: u32,
    /// Where `far` lies as seen from the apex, once unfolded into the plane of the angle.
    pub to_far: Vector,
}

/// The triangles that need a split, each with its apex first.
pub(crate) fn wide_angles(sites: &Sites) -> Vec<[u32; 3]> {
    let wide = |&[a, b, c]: &[u32; 3]| {
        let at = |site: u32| sites.positions()[site as usize];
        [[a, b, c], [b, c, a], [c, a, b]]
            .into_iter()
            .find(|&[apex, a, b]| too_wide(&(at(a) - at(apex)), &(at(b) - at(apex))))
    };
    sites.triangles().par_iter().filter_map(wide).collect()
}

pub(crate) fn splits(sites: &Sites, fans: &Fans, angles: Vec<[u32; 3]>) -> Vec<Split> {
    let split = |[apex, a, b]: [u32; 3]| unfold(sites.positions(), fans, apex, [a, b]);
    angles.into_par_iter().filter_map(split).collect()
}

#[inline]
fn too_wide(u: &Vector, v: &Vector) -> bool {
    let dot = u.dot(v);
    dot * dot.abs() < -COSINE_OF_WIDEST_ANGLE.powi(2) * u.norm_squared() * v.norm_squared()
}

/// Lays the triangles beyond the angle into its plane until a corner splits it.
fn unfold(positions: &[Vector], fans: &Fans, apex: u32, legs: [u32; 2]) -> Option<Split> {
    let at = |site: u32| positions[site as usize];
    let start = legs.map(|leg| (leg, at(leg) - at(apex)));
    let (mut behind, mut gate) = ((apex, Vector::zeros()), start);
    for _ in 0..MOST_UNFOLDINGS {
        let [(left, flat_left), (right, flat_right)] = gate;
        let far = fans.opposite(left, right, behind.0)?;
        let (side, reach) = (at(right) - at(left), at(far) - at(left));
        let share = reach.dot(&side) / side.norm_squared();
        let (flat_side, onward) = (flat_right - flat_left, flat_left - behind.1);
        let away = (onward - flat_side * (onward.dot(&flat_side) / side.norm_squared()))
            .try_normalize(0.0)?;
        let to_far = flat_left + flat_side * share + away * (reach - side * share).norm();
        let Some(too_far_from) = start.iter().position(|leg| too_wide(&leg.1, &to_far)) else {
            return Some(Split {
                apex,
                legs,
                far,
                to_far,
            });
        };
        behind = std::mem::replace(&mut gate[1 - too_far_from], (far, to_far));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_straight_front_arrives_on_time_or_along_an_edge() {
        let corners = [Vector::new(-2.0, -1.0, 0.0), Vector::new(-1.0, 1.0, 0.0)];
        for degrees in (-180..180).step_by(7) {
            let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
            let [a, b] = corners.map(|corner| (corner, 5.0 + corner.x * cos + corner.y * sin));
            if (-45..=26).contains(&degrees) {
                assert!((first_arrival(a, b) - 5.0).abs() < 1e-12, "{degrees}");
            } else if (-115..65).contains(&degrees) {
                assert_eq!(first_arrival(a, b), along_edge(a), "{degrees}");
            }
        }
    }
}
