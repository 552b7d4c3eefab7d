use rand::{RngExt, SeedableRng};

use crate::report::{PlanarRegion, Polygon};
use crate::{Sites, Surface, Vector};

const MAP_ORIGIN: Vector = Vector::new(500_000.0, 5_400_000.0, 300.0);
const NORMAL: Vector = Vector::new(0.0, -0.6, 0.8);

/// A place on a sloping roof in map coordinates.
fn roof([x, y]: [f64; 2]) -> [f64; 3] {
    (MAP_ORIGIN + Vector::new(x, 0.8 * y, 0.6 * y)).into()
}

fn outline(points: Vec<[f64; 2]>, triangles: Vec<[u32; 3]>) -> Vec<Polygon> {
    let points = points.into_iter().map(roof).collect();
    let sites = Sites::new(&Surface {
        points,
        triangles,
        ..Surface::default()
    })
    .unwrap();
    let members = if sites.triangles().is_empty() {
        sites.len()
    } else {
        sites.triangles().len()
    };
    let mut planes = [PlanarRegion {
        id: 0,
        normal: NORMAL.into(),
        centroid: roof([1.0; 2]),
        outline: Vec::new(),
    }];
    sites.outline(&vec![0; members], &mut planes);
    planes[0].outline.clone()
}

fn area(ring: &[[f64; 3]]) -> f64 {
    let corner = |at: usize| Vector::from(ring[at % ring.len()]) - MAP_ORIGIN;
    (0..ring.len())
        .map(|at| corner(at).cross(&corner(at + 1)).dot(&NORMAL) / 2.0)
        .sum()
}

/// The unit squares of a grid for which `keep` holds.
fn grid(side: u32, keep: impl Fn(u32, u32) -> bool) -> (Vec<[f64; 2]>, Vec<[u32; 3]>) {
    let row = side + 1;
    let points = (0..row * row)
        .map(|at| [at % row, at / row].map(f64::from))
        .collect();
    let cells = (0..side * row).filter(|at| at % row < side && keep(at % row, at / row));
    let halves = |at| [[at, at + 1, at + row + 1], [at, at + row + 1, at + row]];
    (points, cells.flat_map(halves).collect())
}

#[test]
fn a_wall_with_a_window_is_two_exact_rectangles_whichever_way_it_winds() {
    let (points, triangles) = grid(30, |x, y| !(5..15).contains(&x) || !(8..12).contains(&y));
    let reversed = triangles.iter().map(|&[a, b, c]| [c, b, a]).collect();
    for triangles in [triangles, reversed] {
        let [Polygon { outer, holes }] = &outline(points.clone(), triangles)[..] else {
            panic!()
        };
        assert_eq!((outer.len(), holes.len(), holes[0].len()), (4, 1, 4));
        assert!((area(outer) - 900.0).abs() < 1e-6 && (area(&holes[0]) + 40.0).abs() < 1e-6);
    }
}

#[test]
fn a_staircase_of_samples_is_a_line_but_coarse_stairs_stay() {
    for (side, corners) in [(40, 3..=5), (3, 8..=8)] {
        let (points, triangles) = grid(side, |x, y| x >= y);
        let found = outline(points, triangles)[0].outer.len();
        assert!(corners.contains(&found), "{found} corners at side {side}");
    }
}

#[test]
fn squares_that_touch_at_a_corner_are_separate_polygons() {
    let (points, triangles) = grid(2, |x, y| x == y);
    let corners: Vec<_> = outline(points, triangles)
        .iter()
        .map(|p| p.outer.len())
        .collect();
    assert_eq!(corners, [4, 4]);
}

#[test]
fn a_random_cloud_keeps_its_notch_and_its_one_hole() {
    for seed in 0..5 {
        let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
        let points = (0..12_000)
            .map(|_| [(); 2].map(|()| random.random_range(0.0..20.0)))
            .filter(|&[x, y]: &[f64; 2]| {
                (x < 10.0 || y < 10.0) && (x - 5.0).abs().max((y - 5.0).abs()) > 2.0
            });
        let [Polygon { outer, holes }] = &outline(points.collect(), Vec::new())[..] else {
            panic!()
        };
        assert_eq!(holes.len(), 1);
        assert!(outer.len() <= 12, "{} corners", outer.len());
        assert!((area(outer) - 300.0).abs() < 4.0, "{}", area(outer));
        assert!((area(&holes[0]) + 16.0).abs() < 3.0, "{}", area(&holes[0]));
    }
}

#[test]
fn points_on_a_line_have_no_outline() {
    assert!(outline((0..50).map(|x| [f64::from(x), 0.0]).collect(), Vec::new()).is_empty());
}
