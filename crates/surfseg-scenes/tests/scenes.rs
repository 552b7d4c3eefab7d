use std::collections::BTreeSet;

use nalgebra::Vector3;
use surfseg_scenes::*;

fn segments(truth: &[i32]) -> usize {
    score(truth, truth).expected
}

#[test]
fn solids_are_closed_and_wound_outwards() {
    for name in [
        "cube",
        "house",
        "sphere",
        "ellipsoid",
        "body",
        "part",
        "torus",
    ] {
        let surface = Recipe {
            name: name.parse().unwrap(),
            ..Recipe::default()
        }
        .build()
        .surface;
        let edges: BTreeSet<_> = surface
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
            .collect();
        assert_eq!(edges.len(), 3 * surface.triangles.len(), "{name}");
        assert!(
            edges.iter().all(|&(a, b)| edges.contains(&(b, a))),
            "{name}"
        );
        let volume: f64 = (surface.triangles.iter())
            .map(|triangle| triangle.map(|row| Vector3::from(surface.points[row as usize])))
            .map(|[a, b, c]| a.dot(&b.cross(&c)))
            .sum();
        assert!(volume > 0.0, "{name}");
        assert!(
            (4000..8000).contains(&surface.points.len()),
            "{name}: {}",
            surface.points.len()
        );
    }
}

#[test]
fn truths_have_their_segments() {
    let colored = colored_cube(6000);
    assert_eq!(segments(&colored.truth), 6);
    assert_eq!(segments(&colored.color_truth().unwrap()), 26);
    assert_eq!(segments(&colored.painted_truth().unwrap()), 54);
    assert_eq!(segments(&stair(0.05, 5000).truth), 3);
    assert_eq!(segments(&house(20_000).truth), 16);
    assert_eq!(segments(&part(6000).truth), PART_SHAPES.len());
    assert!(segments(&town(40_000, 1).truth) >= 9);
}

#[test]
fn curvature_classes_are_those_of_the_shape() {
    let classes =
        |scene: Scene| Vec::from_iter(BTreeSet::from_iter(scene.triangle_classes().unwrap()));
    assert_eq!(classes(sphere(600)), [0]);
    assert_eq!(classes(plane(100)), [3]);
    assert_eq!(classes(torus(6000)), [0, 1, 2, 4, 7]);
    let cosine = damped_cosine(9409);
    assert_eq!(cosine.point_classes().unwrap()[9409 / 2], 0);
    assert!(
        [0, 1, 2, 4, 5, 6, 7]
            .iter()
            .all(|class| classes(cosine.clone()).contains(class))
    );
}

#[test]
fn noise_has_the_size_asked_for() {
    for noise in [Noise::White, Noise::Correlated, Noise::Height] {
        let points = plane(10_000).with_noise(noise, 0.01, 3).surface.points;
        let sigma = (points.iter().map(|point| point[2] * point[2]).sum::<f64>() / 1e4).sqrt();
        assert!((sigma / 0.01 - 1.0).abs() < 0.1, "{noise:?}: {sigma}");
    }
}

#[test]
fn a_split_and_a_miss_cost_quality() {
    let truth = [[0; 20], [1; 20]].concat();
    let labels = [vec![5; 15], vec![6; 5], vec![-1; 20]].concat();
    assert_eq!(
        score(&truth, &labels),
        Score {
            quality: 0.375,
            purity: 0.5,
            found: 2,
            expected: 2
        }
    );
}
