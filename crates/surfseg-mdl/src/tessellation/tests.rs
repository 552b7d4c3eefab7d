//! Tessellations built as an exporter would, with known faces.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::Rotation3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use surfseg_mesh::{Sites, Surface, Vector};
use surfseg_shapes::Kind;

use super::segment;
use crate::Segmentation;

/// Sweeps a profile of scales and heights round an outline. A scale of zero closes the end.
fn swept(outline: &[[f64; 2]], profile: &[[f64; 2]]) -> Surface {
    let ring = |&[scale, z]: &[f64; 2]| {
        outline
            .iter()
            .chain(&outline[..1])
            .map(move |[x, y]| [scale * x, scale * y, z])
    };
    let points = profile.iter().flat_map(ring).collect();
    Surface {
        points,
        triangles: grid(profile.len() as u32, outline.len() as u32 + 1),
        ..Surface::default()
    }
}

fn grid(rows: u32, width: u32) -> Vec<[u32; 3]> {
    let cells =
        (0..rows - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column));
    cells
        .flat_map(|at| {
            [
                [at, at + 1, at + width + 1],
                [at, at + width + 1, at + width],
            ]
        })
        .collect()
}

fn circle(sides: u32) -> Vec<[f64; 2]> {
    arc([0.0, 0.0], 1.0, [0.0, TAU], sides)
        .take(sides as usize)
        .collect()
}

fn arc(
    centre: [f64; 2],
    radius: f64,
    [from, to]: [f64; 2],
    steps: u32,
) -> impl Iterator<Item = [f64; 2]> {
    let angles =
        (0..=steps).map(move |step| from + (to - from) * f64::from(step) / f64::from(steps));
    angles.map(move |angle| {
        [
            centre[0] + radius * angle.cos(),
            centre[1] + radius * angle.sin(),
        ]
    })
}

fn prism(outline: &[[f64; 2]]) -> Surface {
    swept(outline, &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.5], [0.0, 1.5]])
}

/// A shaft with a chamfered foot, a filleted shoulder and a domed tip.
fn shaft(sides: u32, steps: u32) -> Surface {
    let mut profile = vec![[0.0, 0.0], [9.0, 0.0], [10.0, 1.0], [10.0, 8.0]];
    profile.extend(arc([6.0, 10.0], 2.0, [-FRAC_PI_2, -2.0 * FRAC_PI_2], steps));
    profile.extend(arc([0.0, 20.0], 4.0, [0.0, FRAC_PI_2], steps).take(steps as usize));
    profile.push([0.0, 24.0]);
    swept(&circle(sides), &profile)
}

fn stored(mut surface: Surface, round: impl Fn(f64) -> f64) -> Surface {
    let turn = Rotation3::new(Vector::new(0.3, -0.8, 0.5));
    for point in &mut surface.points {
        *point = (turn * Vector::from(*point))
            .add_scalar(7.0)
            .map(&round)
            .into();
    }
    surface
}

fn run(surface: &Surface, shapes: &[Kind]) -> Option<Segmentation> {
    segment(&Sites::new(surface).unwrap(), shapes)
}

/// Planes, spheres, cylinders, cones, tori and free-form patches.
fn counts(surface: &Surface) -> [usize; 6] {
    let segments = run(surface, &Kind::ALL).unwrap().segments;
    Kind::ALL.map(|kind| {
        segments
            .iter()
            .filter(|segment| segment.shape.kind() == kind)
            .count()
    })
}

#[test]
fn polygons_are_planes_until_they_pass_for_a_circle() {
    for sides in [3, 4, 6, 8] {
        assert_eq!(
            counts(&prism(&circle(sides))),
            [sides as usize + 2, 0, 0, 0, 0, 0]
        );
    }
    for sides in [12, 32, 360] {
        assert_eq!(counts(&prism(&circle(sides))), [2, 0, 1, 0, 0, 0]);
    }
}

#[test]
fn a_shaft_gives_its_faces_however_it_is_cut_and_stored() {
    let roundings: [fn(f64) -> f64; 3] =
        [|x| x, |x| f64::from(x as f32), |x| (x * 1e4).round() / 1e4];
    for (sides, steps) in [(16, 4), (24, 6), (90, 12)] {
        for round in roundings {
            assert_eq!(
                counts(&stored(shaft(sides, steps), round)),
                [2, 1, 2, 1, 1, 0],
                "{sides} sides"
            );
        }
    }
}

#[test]
fn the_table_gives_radii_sides_and_neighbours() {
    let sites = Sites::new(&shaft(24, 6)).unwrap();
    let found = segment(&sites, &Kind::ALL).unwrap();
    let row = |(segment, parameters): (&crate::Segment, surfseg_shapes::Parameters)| {
        let radius = parameters.radius.map_or(0.0, |radius| radius.value);
        format!(
            "{} {radius:.4} {:?} {:?}",
            segment.shape.kind(),
            parameters.hole,
            segment.neighbours
        )
    };
    let table: Vec<String> = found
        .segments
        .iter()
        .zip(found.parameters(&sites))
        .map(row)
        .collect();
    insta::assert_snapshot!(table.join("\n"), @r"
    cylinder 10.0000 Some(false) [3, 6]
    plane 0.0000 None [6]
    cylinder 4.0000 Some(false) [4, 5]
    plane 0.0000 None [0, 5]
    sphere 4.0000 Some(false) [2]
    torus 2.0000 Some(true) [2, 3]
    cone 9.5000 Some(false) [0, 1]
    ");
    assert_eq!(found.graph().edge_count(), 6);
    assert!(
        found
            .deviations(&sites)
            .iter()
            .all(|deviation| deviation.abs() < 1e-9)
    );
}

#[test]
fn fillets_are_segments_of_their_own() {
    for steps in [3, 8] {
        let corner = |(centre, quarter): ([f64; 2], u8)| {
            arc(
                centre,
                0.2,
                [quarter, quarter + 1].map(|turns| FRAC_PI_2 * f64::from(turns)),
                steps,
            )
        };
        let centres = [[1.0, 0.5], [-1.0, 0.5], [-1.0, -0.5], [1.0, -0.5]];
        let outline: Vec<_> = centres.into_iter().zip(0..).flat_map(corner).collect();
        assert_eq!(counts(&prism(&outline)), [6, 0, 4, 0, 0, 0]);
    }
}

#[test]
fn a_flat_on_a_shaft_is_a_plane_though_its_corners_lie_on_the_cylinder() {
    let outline: Vec<_> = arc([0.0, 0.0], 1.0, [0.4, TAU - 0.4], 40).collect();
    assert_eq!(counts(&prism(&outline)), [3, 0, 1, 0, 0, 0]);
}

#[test]
fn corners_that_stray_onto_a_chord_do_not_split_a_cylinder() {
    let mut outline = circle(64);
    for at in [50, 31, 9] {
        let [a, b] = [outline[at], outline[at + 1]];
        outline.insert(at + 1, [0.5 * (a[0] + b[0]), 0.5 * (a[1] + b[1])]);
    }
    assert_eq!(counts(&prism(&outline)), [2, 0, 1, 0, 0, 0]);
}

#[test]
fn an_egg_is_a_few_free_form_patches() {
    let oval: Vec<_> = circle(48).into_iter().map(|[x, y]| [2.0 * x, y]).collect();
    let mut profile = vec![[0.0, 0.0]];
    profile.extend(
        arc([0.0, 0.0], 1.0, [0.0, FRAC_PI_2], 12)
            .take(12)
            .map(|[scale, z]| [scale, 1.4 * z]),
    );
    profile.push([0.0, 1.4]);
    let [planes, curved @ .., patches] = counts(&swept(&oval, &profile));
    assert_eq!((planes, curved), (1, [0; 4]));
    assert!((1..=12).contains(&patches), "{patches}");
}

#[test]
fn only_the_shapes_asked_for_appear() {
    let can = prism(&circle(20));
    assert_eq!(run(&can, &[Kind::Plane]).unwrap().segments.len(), 22);
    let cylinders = run(&can, &[Kind::Cylinder]).unwrap();
    assert_eq!(cylinders.segments.len(), 1);
    assert_eq!(
        cylinders
            .triangle_labels
            .unwrap()
            .iter()
            .filter(|&&label| label < 0)
            .count(),
        40
    );
}

#[test]
fn a_dense_exact_cube_has_six_sides() {
    assert_eq!(
        counts(&stored(surfseg_scenes::cube(2400).surface, |x| x)),
        [6, 0, 0, 0, 0, 0]
    );
}

#[test]
fn scans_are_declined_even_when_quantised() {
    let random = &mut Pcg64::seed_from_u64(1);
    for (step, noise) in [
        (1e-9, 1e7),
        (0.037, 0.0),
        (0.037, 2.0),
        (0.37, 0.0),
        (0.37, 1.0),
        (2.0, 1.0),
    ] {
        let mut point = |(row, column): (usize, usize)| {
            let (x, y) = (row as f64, column as f64);
            let height = 10.0 * (x / 40.0).sin() * (y / 31.0).cos();
            [
                x,
                y,
                step * (height / step + noise * random.random::<f64>()).round(),
            ]
        };
        let points = (0..80 * 80).map(|at| point((at / 80, at % 80))).collect();
        let terrain = Surface {
            points,
            triangles: grid(80, 80),
            ..Surface::default()
        };
        assert!(
            run(&terrain, &Kind::ALL).is_none(),
            "step {step}, noise {noise}"
        );
    }
    let cloud = Surface {
        triangles: Vec::new(),
        ..prism(&circle(6))
    };
    assert!(run(&cloud, &Kind::ALL).is_none());
}
