//! Cleaning, connecting and labelling triangles.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use surfseg_mesh::{Dirt, NONE};

use super::*;

fn flat(side: u32) -> Surface {
    sheet(side, |x, y| [x, y, 0.0])
}

fn upward(sites: &Sites) -> usize {
    (0..sites.triangles().len() as u32)
        .filter(|&triangle| sites.area_vector(triangle).z > 0.0)
        .count()
}

#[test]
fn graph_areas_and_incidence_follow_the_triangles() {
    let surface = flat(150);
    let sites = sites(&surface);
    assert_eq!(*sites.dirt(), Dirt::default());
    assert_near(area(&sites), 149.0 * 149.0, 1e-6);
    let mut edges = BTreeSet::new();
    for (face, &triangle) in surface.triangles.iter().zip(sites.triangle_of_face()) {
        let corners = sites.triangles()[triangle as usize];
        for corner in 0..3 {
            assert!(corners.contains(&sites.site_of_row()[face[corner] as usize]));
            let (a, b) = (corners[corner], corners[(corner + 1) % 3]);
            edges.insert((a.min(b), a.max(b)));
            let sharing = |other: &&u32| {
                **other != triangle && sites.triangles_around().get(b).contains(other)
            };
            let across = sites.triangles_around().get(a).iter().find(sharing);
            assert_eq!(
                sites.triangle_neighbours()[triangle as usize][corner],
                *across.unwrap_or(&NONE)
            );
        }
    }
    assert!(edges == sites.adjacency().edges().collect());
}

#[test]
fn dirt_is_handled_and_counted() {
    let mut surface = flat(5);
    let clean = surface.triangles.len();
    let (fin, missing, copy, orphan) = (25, 26, 27, 28);
    surface
        .points
        .extend([[1.5, 1.5, 1.0], [f64::NAN; 3], [0.0; 3], [7.0; 3], [9.0; 3]]);
    surface.triangles.extend([
        [6, 12, fin],
        [0, 6, 1],
        [0, 1, 2],
        [3, 3, 4],
        [0, 1, missing],
        [0, copy, orphan],
    ]);
    let sites = sites(&surface);
    insta::assert_debug_snapshot!(sites.dirt(), @"
    Dirt {
        missing_points: 1,
        repeated_points: 1,
        loose_vertices: 2,
        degenerate_triangles: 4,
        repeated_triangles: 1,
        flipped_triangles: 1,
        non_manifold_edges: 1,
    }
    ");
    let of_face = sites.triangle_of_face();
    assert_eq!(of_face[clean + 1], of_face[0]);
    assert_eq!(of_face[clean + 3..], [NONE; 3]);
    assert_eq!((parts(&sites), upward(&sites)), (1, clean));
}

#[test]
fn each_part_is_wound_as_its_majority() {
    let mut next = uniform(1);
    for (share, wanted_up) in [(0.0001, true), (0.4, true), (0.6, false)] {
        let mut surface = flat(100);
        let count = surface.triangles.len();
        let mut turned = 0;
        for triangle in surface.triangles.iter_mut().filter(|_| next() < share) {
            triangle.swap(0, 1);
            turned += 1;
        }
        let sites = sites(&surface);
        assert_eq!(upward(&sites), if wanted_up { count } else { 0 });
        assert_eq!(sites.dirt().flipped_triangles, turned.min(count - turned));
    }
}

#[test]
fn a_hub_and_many_parts_are_connected() {
    let rim = (0..10_000).map(|step| (TAU * f64::from(step) / 1e4).sin_cos());
    let mut disc = cloud(rim.map(|(y, x)| [x, y, 0.0]).chain([[0.0; 3]]));
    disc.triangles = (0..10_000)
        .map(|step| [10_000, step, (step + 1) % 10_000])
        .collect();
    let disc = sites(&disc);
    assert_eq!(
        disc.adjacency()
            .neighbours(disc.site_of_row()[10_000])
            .len(),
        10_000
    );
    assert_near(area(&disc), PI, 1e-4);

    let mut confetti = scattered(60_000, 2);
    confetti.triangles = (0..20_000)
        .map(|part| [3 * part, 3 * part + 1, 3 * part + 2])
        .collect();
    assert_eq!(parts(&sites(&confetti)), 20_000);
}

#[test]
fn a_mesh_without_a_usable_triangle_is_a_cloud() {
    let sites = sites(&Surface {
        triangles: vec![[0, 0, 0]],
        ..scattered(50, 3)
    });
    assert_eq!(
        (sites.len(), parts(&sites), sites.to_faces(&[], -1)),
        (50, 1, vec![-1])
    );
}

#[test]
fn triangles_at_creases_take_their_own_side() {
    // A cube, whose side `2 * axis + far` lies at `7 * far` on that axis.
    let mut cube = Surface::default();
    for side in 0..6 {
        let part = sheet(8, |x, y| {
            let mut point = [7.0 * (side % 2) as f64, x, y];
            point.rotate_right(side / 2);
            point
        });
        let first = cube.points.len() as u32;
        cube.triangles.extend(
            part.triangles
                .iter()
                .map(|face| face.map(|row| row + first)),
        );
        cube.points.extend(part.points);
    }
    let truth: Vec<i32> = (0..6 * 98).map(|face| face / 98).collect();
    let sites = sites(&cube);
    let distance = |site: u32, side: i32| {
        let point = sites.positions()[site as usize] + sites.origin();
        (point[side as usize / 2] - 7.0 * f64::from(side % 2)).abs()
    };
    let misfit = |triangle: u32, side| {
        sites.triangles()[triangle as usize]
            .iter()
            .map(|&site| distance(site, side))
            .sum()
    };
    let mut next = uniform(4);
    for _ in 0..20 {
        let any_side = |site| {
            let sides: Vec<i32> = (0..6).filter(|&side| distance(site, side) == 0.0).collect();
            sides[(next() * sides.len() as f64) as usize]
        };
        let labels: Vec<i32> = (0..sites.len() as u32).map(any_side).collect();
        let of_triangles = sites.triangle_labels(&labels, misfit);
        assert_eq!(sites.to_faces(&of_triangles, -1), truth);
        let back = sites.site_labels(&of_triangles);
        assert!(
            (0..)
                .zip(back)
                .all(|(site, side)| distance(site, side) == 0.0)
        );
    }
}

#[test]
fn without_geometry_the_corners_vote() {
    let sites = sites(&Surface {
        triangles: vec![[0, 1, 2]],
        ..scattered(3, 5)
    });
    let vote = |labels: [i32; 3]| sites.triangle_labels(&labels, |_, _| 0.0)[0];
    assert_eq!(
        [[1, 2, 2], [-1, 3, 3], [-1, 3, -1], [-1; 3]].map(vote),
        [2, 3, -1, -1]
    );
}
