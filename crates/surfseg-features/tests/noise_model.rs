//! The working scale and the noise of generated scans.

use surfseg_features::noise::NoiseModel;
use surfseg_features::planes;
use surfseg_features::statistics::select_median;
use surfseg_mesh::{Grid, Sites, Station, Surface, Vector};
use surfseg_scenes::{Noise, plane};

fn estimate_model(surface: &Surface) -> (Sites, NoiseModel) {
    let sites = Sites::new(surface).unwrap();
    let model = NoiseModel::estimate(&sites, &planes::fit(&sites), surface.grid);
    (sites, model)
}

/// Returns a plane of 100 by 100 points at a spacing of 1.
fn create_plane(noise: Noise, sigma: f64) -> Surface {
    let mut scene = plane(10_000).into_cloud();
    scene
        .surface
        .points
        .as_flattened_mut()
        .iter_mut()
        .for_each(|x| *x *= 99.0);
    scene.with_noise(noise, sigma, 1).surface
}

/// Returns the deviation of the nodes from the plane z = 0.
fn measure_node_sigma((sites, model): &(Sites, NoiseModel)) -> f64 {
    let positions = model.graph(sites).positions;
    let heights = positions
        .iter()
        .map(|position| (position.z + sites.origin().z).powi(2));
    (heights.sum::<f64>() / positions.len() as f64).sqrt()
}

#[test]
fn a_well_sampled_surface_keeps_its_sites() {
    let (_, model) = estimate_model(&create_plane(Noise::White, 0.1));
    assert_eq!(model.node_of_site(), None);
    let mut sigmas: Vec<f32> = model.node_noise().iter().map(|noise| noise.sigma).collect();
    assert!((select_median(&mut sigmas) - 0.1).abs() < 0.01);
}

#[test]
fn near_copies_are_one_node_each() {
    for copy_count in [2, 5, 12] {
        let mut scene = plane(100);
        scene.surface = create_plane(Noise::White, 0.1);
        scene.surface.points = scene.surface.points.repeat(copy_count);
        let (_, model) = estimate_model(&scene.with_noise(Noise::White, 0.005, 2).surface);
        let node_count = model.node_noise().len();
        assert!(
            (10_000..10_300).contains(&node_count),
            "{copy_count} copies: {node_count} nodes"
        );
    }
}

#[test]
fn the_quantization_step_is_found_in_any_direction() {
    let mut surface = create_plane(Noise::White, 0.0);
    let rotation = nalgebra::Rotation3::from_euler_angles(0.3, 0.7, 1.1);
    for point in &mut surface.points {
        point[2] = 0.8 * (0.15 * point[0] + 0.02 * point[1]).round();
        *point = (rotation * Vector::from(*point)).into();
    }
    let (_, model) = estimate_model(&surface);
    let mut steps: Vec<f32> = model.node_noise().iter().map(|noise| noise.step).collect();
    assert!((select_median(&mut steps) - 0.8).abs() < 1e-3);
}

#[test]
fn a_viewpoint_lets_nodes_average_the_noise_in_range() {
    let mut surface = create_plane(Noise::Height, 4.0);
    let blind = estimate_model(&surface);
    assert!(blind.1.node_noise().len() < 5000);
    surface.stations.push(Station {
        first_row: 0,
        position: [50.0, 50.0, 5000.0],
    });
    let (blind, informed) = (
        measure_node_sigma(&blind),
        measure_node_sigma(&estimate_model(&surface)),
    );
    assert!(
        informed < 0.8 * blind,
        "{informed} with a viewpoint, {blind} without"
    );
}

#[test]
fn the_viewpoint_is_recovered_from_a_range_image_but_not_from_a_height_map() {
    let mut surface = create_plane(Noise::Height, 0.2);
    surface.grid = Some(Grid {
        width: 100,
        height: 100,
    });
    let (sites, model) = estimate_model(&surface);
    assert_eq!(model.get_viewpoint(&sites, 0), None);

    let sensor = Vector::new(30.0, 60.0, 120.0);
    for point in &mut surface.points {
        let ray = Vector::new(point[0], point[1], 0.0) - sensor;
        *point = (sensor + ray + ray.normalize() * point[2]).into();
    }
    let (sites, model) = estimate_model(&surface);
    let recovered = model.get_viewpoint(&sites, 0).unwrap() + sites.origin();
    assert!((recovered - sensor).norm() < 1e-6, "{recovered}");
}

#[test]
fn a_node_without_area_has_the_spacing_of_its_edges() {
    let mut surface = create_plane(Noise::Height, 0.1);
    surface.grid = Some(Grid {
        width: 100,
        height: 100,
    });
    // Row 50 is left with no pixel above or below.
    for row in [49, 51] {
        surface.points[100 * row..100 * (row + 1)].fill([f64::NAN; 3]);
    }
    let (_, model) = estimate_model(&surface);
    assert!(model.node_noise().iter().all(|noise| noise.spacing > 0.3));
}
