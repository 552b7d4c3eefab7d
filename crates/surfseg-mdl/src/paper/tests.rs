use surfseg_features::{noise, normals};
use surfseg_march::sample;
use surfseg_mesh::Surface;
use surfseg_scenes::{Noise::White, Scene, body, colored_cube, cube, ellipsoid, score, stair};

use super::*;

/// The result, and its labels by row.
fn run(surface: &Surface, params: &PaperParams) -> (Segmentation, Vec<i32>) {
    let sites = Sites::new(surface).unwrap();
    let normals = normals::estimate(&sites, &Default::default());
    let start = sample(&sites, &normals, &params.sampling).unwrap();
    let found = search(&sites, &normals, &noise::estimate(&sites), &start, params).unwrap();
    let labels = sites.to_rows(&found.labels.to_vec(), -1);
    (found, labels)
}

fn fixed(metric: &str, segments: u32) -> PaperParams {
    let sampling = SampleParams {
        metric: metric.parse().unwrap(),
        segments: Some(segments),
        ..Default::default()
    };
    PaperParams {
        sampling,
        ..Default::default()
    }
}

fn successes_in_ten(scene: &Scene, sigma: f64, success: impl Fn(&[i32]) -> bool) -> usize {
    let labels = |seed| {
        run(
            &scene.clone().with_noise(White, sigma, seed).surface,
            &Default::default(),
        )
        .1
    };
    (0..10).filter(|&seed| success(&labels(seed))).count()
}

#[test]
fn the_cube_has_six_sides() {
    for scene in [cube(6000), cube(6000).into_cloud()] {
        for sigma in [0.005, 0.01] {
            let six = |labels: &[i32]| {
                labels.iter().max() == Some(&5) && score(&scene.truth, labels).quality > 0.9
            };
            assert!(successes_in_ten(&scene, sigma, six) >= 9, "at {sigma}");
        }
    }
}

#[test]
fn the_stair_keeps_its_riser() {
    let scene = stair(0.05, 5000);
    let riser: Vec<usize> = (0..scene.truth.len())
        .filter(|&row| scene.truth[row] == 1)
        .collect();
    let kept = |labels: &[i32]| {
        riser.iter().any(|&row| {
            let shared = riser
                .iter()
                .filter(|&&other| labels[other] == labels[row])
                .count();
            let size = labels.iter().filter(|&&label| label == labels[row]).count();
            2 * shared > riser.len() + size - shared
        })
    };
    assert!(successes_in_ten(&scene, 0.002, kept) >= 8);
}

#[test]
fn colour_gives_the_patches_and_normals_add_the_edges() {
    let scene = colored_cube(6000).with_noise(White, 0.005, 1);
    let by_colour = run(&scene.surface, &fixed("color", 26)).1;
    assert_eq!(
        score(&scene.color_truth().unwrap(), &by_colour).quality,
        1.0
    );
    let by_both = run(&scene.surface, &fixed("color,normals", 54)).1;
    assert!(score(&scene.painted_truth().unwrap(), &by_both).quality > 0.98);
}

#[test]
fn the_ellipsoid_has_larger_segments_at_its_poles() {
    let scene = ellipsoid(6000).with_noise(White, 0.001, 1);
    for count in [30, 100, 300] {
        let segments = run(&scene.surface, &fixed("normals", count)).0.segments;
        let mean_area = |heights: std::ops::Range<f64>| {
            let within = segments
                .iter()
                .filter(|segment| heights.contains(&segment.centroid.z.abs()));
            within.clone().map(|segment| segment.area).sum::<f64>() / within.count() as f64
        };
        assert!(
            mean_area(0.7..1.1) > 1.5 * mean_area(0.0..0.35),
            "at {count}"
        );
    }
}

#[test]
fn the_result_is_the_lowest_point_of_the_trace_and_costs_what_equation_2_says() {
    let sigma = 0.004;
    let scene = body(6000).with_noise(White, sigma, 1);
    let (found, _) = run(
        &scene.surface,
        &PaperParams {
            sigma: Some(sigma),
            ..Default::default()
        },
    );
    let trace = found.trace.unwrap();
    let peak = trace.steps.iter().map(|step| step.segments).max().unwrap();
    assert_eq!(Some(peak / 3), trace.criteria_met);
    let decrement = trace.steps.iter().skip_while(|step| step.segments < peak);
    let lowest = decrement.min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap();
    assert_eq!(lowest.segments as usize, found.segments.len());

    let points = &scene.surface.points;
    let extent = |axis: usize| {
        let along = points.iter().map(|point| point[axis]);
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    };
    let (range, count) = (
        (0..3).map(extent).fold(0.0, f64::max),
        f64::from(lowest.segments),
    );
    let squares: f64 = found
        .segments
        .iter()
        .map(|segment| f64::from(segment.points) * segment.rms.powi(2))
        .sum();
    let bits = points.len() as f64 * count.log2()
        + 3.0 * count * (range / (sigma / 10.0)).log2()
        + squares / (2.0 * sigma * sigma * 2f64.ln());
    assert!(
        (lowest.cost / bits - 1.0).abs() < 1e-6,
        "{} against {bits}",
        lowest.cost
    );
}

#[test]
fn a_sigma_that_the_data_cannot_meet_ends_at_the_bound() {
    let params = PaperParams {
        sigma: Some(1e-9),
        ..Default::default()
    };
    let trace = run(&cube(2400).with_noise(White, 0.005, 1).surface, &params)
        .0
        .trace
        .unwrap();
    assert!(trace.bounded && trace.criteria_met.is_none());
    assert_eq!(
        trace.steps.iter().map(|step| step.segments).max(),
        Some(2402 / 8)
    );
}

#[test]
fn a_clean_cube_is_the_same_at_any_scale() {
    let counts = [1e-9, 1.0, 1e9].map(|scale| {
        let mut surface = cube(2400).surface;
        surface
            .points
            .iter_mut()
            .for_each(|point| *point = point.map(|x| x * scale));
        run(&surface, &Default::default()).0.segments.len()
    });
    insta::assert_snapshot!(format!("{counts:?}"), @"[6, 6, 6]");
}

#[test]
fn a_few_points_do_not_stop_the_search() {
    for count in 0..4 {
        let points = (0..count).map(|x| [f64::from(x), 0.0, 0.0]).collect();
        let (found, labels) = run(
            &Surface {
                points,
                ..Default::default()
            },
            &Default::default(),
        );
        assert!(found.segments.len() <= 1 && labels.len() == count as usize);
    }
}
