//! The consistency of a segmentation's shapes, statistics and boundaries.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use surfseg_mesh::Surface;
use surfseg_shapes::{Kind, Plane, Sample};

use super::*;

fn create_sites(points: Vec<[f64; 3]>, uncertainty: Option<Vec<f32>>) -> Sites {
    let surface = Surface {
        points,
        uncertainty,
        ..Surface::default()
    };
    Sites::new(&surface).unwrap()
}

/// Returns the plane z = 0 of the input's frame, with its normal pointing down.
fn create_ground_plane(sites: &Sites) -> Shape {
    Shape::Plane(Plane::through(&-sites.origin(), -Vector::z()))
}

#[test]
fn parameters_rms_and_deviations_describe_one_shape() {
    let random = &mut Pcg64::seed_from_u64(1);
    let create_point = |index: usize| {
        let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
        let noise: f64 = random.sample(StandardNormal);
        let radius = 2.0 + 0.01 * noise + if index < 300 { 0.3 } else { 0.0 };
        [
            50.0 + radius * cos,
            radius * sin,
            random.random_range(0.0..3.0),
        ]
    };
    let sites = create_sites((0..3000).map(create_point).collect(), None);
    let create_sample = |position: &Vector| {
        let radial = position + sites.origin() - Vector::x() * 50.0;
        Sample {
            position: *position,
            normal: radial.xy().push(0.0).normalize(),
            weight: 1.0,
        }
    };
    let samples: Vec<Sample> = sites.positions().iter().map(create_sample).collect();
    let start = Kind::Cylinder.start(&samples).unwrap();
    let labels = vec![0; sites.len()];
    let robust = Segmentation::from_robust_fit(&sites, &labels, &[start], vec![0.01; sites.len()]);
    assert!((robust.parameters(&sites)[0].radius.unwrap().value - 2.0).abs() < 1e-3);

    let unchanged = Segmentation::new(&sites, &labels, &[start], 0.01);
    assert!(unchanged.parameters(&sites)[0].radius.unwrap().value > 2.02);

    for segmentation in [robust, unchanged] {
        let parameters = segmentation.parameters(&sites)[0];
        let compute_distance = |position: &Vector| {
            let offset = position + sites.origin() - parameters.point.unwrap().value;
            offset.cross(&parameters.direction.unwrap().value).norm()
                - parameters.radius.unwrap().value
        };
        let expected: Array1<f64> = sites.positions().iter().map(compute_distance).collect();
        let actual = segmentation.deviations(&sites).mapv(f64::from);
        assert!((&expected - actual).iter().all(|error| error.abs() < 1e-7));
        let segment = &segmentation.segments[0];
        assert!((segment.rms - expected.pow2().mean().unwrap().sqrt()).abs() < 1e-12);
        let max_distance = expected.fold(0.0, |max: f64, distance| max.max(distance.abs()));
        assert!((segment.largest_deviation - max_distance).abs() < 1e-12);
        assert!(segment.covariance.is_some());
    }
}

#[test]
fn local_noise_and_uncertainty_ratios_weight_the_sites() {
    // A checkerboard of the heights 0 and 0.01, of which the first has 100 times the weight.
    let is_precise = |row: u32| (row % 40 + row / 40).is_multiple_of(2);
    let get_sigma = |row: u32| if is_precise(row) { 0.1 } else { 1.0 };
    let create_point = |row: u32| {
        let height = if is_precise(row) { 0.0 } else { 0.01 };
        [f64::from(row % 40), f64::from(row / 40), height]
    };
    let points: Vec<_> = (0..1600).map(create_point).collect();
    let uncertainty = (0..1600).map(|row| 7.0 * get_sigma(row)).collect();
    let plain = create_sites(points.clone(), None);
    let local_noise = plain
        .row_of_site()
        .iter()
        .map(|&row| get_sigma(row))
        .collect();
    for (sites, local_noise) in [
        (plain, local_noise),
        (create_sites(points, Some(uncertainty)), vec![1.0; 1600]),
    ] {
        let start = Shape::Plane(Plane::through(&(Vector::z() * 0.05), -Vector::z()));
        let segmentation = Segmentation::from_robust_fit(&sites, &[0; 1600], &[start], local_noise);
        let parameters = segmentation.parameters(&sites)[0];
        let height = parameters.point.unwrap().value.z;
        assert!((height - 0.01 / 101.0).abs() < 5e-4, "{height}");
        assert!(parameters.direction.unwrap().value.z > 0.99);
    }
}

#[test]
fn boundaries_list_every_graph_edge_between_two_segments() {
    let points = (0..300).map(|row| [f64::from(row % 30), f64::from(row / 30), 0.0]);
    let sites = create_sites(points.collect(), None);
    let get_label = |&row: &u32| match row % 30 {
        0..5 => 0,
        5..15 => 2,
        15..28 => 3,
        _ => NONE,
    };
    let labels: Vec<u32> = sites.row_of_site().iter().map(get_label).collect();
    let get_noise = |&label: &u32| match label {
        0 => 0.0,
        2 => 0.25,
        3 => 0.5,
        _ => f32::NAN,
    };
    let local_noise = labels.iter().map(get_noise).collect();
    let shapes = [create_ground_plane(&sites); 4];
    let segmentation = Segmentation::from_robust_fit(&sites, &labels, &shapes, local_noise);
    assert_eq!(segmentation.noise, 0.25);
    assert_eq!(segmentation.local_noise.as_ref().unwrap().len(), 300);
    assert_eq!(segmentation.segments[1].neighbours, [0, 2]);

    let get_segment = |site: u32| segmentation.labels[site as usize];
    let segment_pairs: Vec<_> = segmentation.boundaries.iter().map(|b| b.segments).collect();
    assert_eq!(segment_pairs, [[0, 1], [1, 2]]);
    for Boundary { segments, edges } in &segmentation.boundaries {
        let mut expected: Vec<[u32; 2]> = (sites.adjacency().edges())
            .flat_map(|(a, b)| [[a, b], [b, a]])
            .filter(|edge| edge.map(get_segment) == segments.map(|index| index as i32))
            .collect();
        expected.sort_unstable();
        assert_eq!(*edges, expected);
    }
}

#[test]
fn the_boundary_of_labelled_triangles_is_their_shared_edge() {
    let square = Surface {
        points: vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 2., 0.]],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Surface::default()
    };
    let sites = Sites::new(&square).unwrap();
    let shapes = [create_ground_plane(&sites); 2];
    let segmentation = Segmentation::of_triangles(&sites, &[0, 1], &shapes, 0.0);
    let expected = Boundary {
        segments: [0, 1],
        edges: vec![[0, 2].map(|row| sites.site_of_row()[row])],
    };
    assert_eq!(segmentation.boundaries, [expected]);
}
