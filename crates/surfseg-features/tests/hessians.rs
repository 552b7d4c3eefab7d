//! Hessian fits against known curvatures.

use nalgebra::{Rotation3, Vector3};
use rand::{RngExt, SeedableRng};
use surfseg_features::hessian::{self, Hessian, HessianParams, Scale, Setting};
use surfseg_mesh::{Sites, Station, Surface};
use surfseg_scenes::{Noise, Scene, body, cube, plane, sphere, torus};

/// One fit per row.
fn fits(surface: &Surface, scale: Scale) -> Vec<Hessian> {
    let sites = Sites::new(surface).unwrap();
    let fits = hessian::fit(&sites, &HessianParams { scale }).fits;
    sites
        .site_of_row()
        .iter()
        .map(|&site| fits[site as usize])
        .collect()
}

fn noisy(scene: Scene, noise: Noise, spacings: f64, seed: u64) -> Scene {
    let sigma = spacings * scene.spacing();
    scene.with_noise(noise, sigma, seed)
}

fn rms(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
    (sum / count).sqrt()
}

fn share<T>(items: impl IntoIterator<Item = T>, holds: impl Fn(T) -> bool) -> f32 {
    rms(items.into_iter().map(|item| f32::from(holds(item)))).powi(2)
}

/// The root mean square errors of k1, k2, H and K, each over its standard error.
fn z_spreads(scene: &Scene, scale: Scale) -> [f32; 4] {
    let fits = fits(&scene.surface, scale);
    let scores = |(fit, truth): (&Hessian, &[f64; 2])| {
        let ([k1, k2], covariance) = (truth.map(|k| k as f32), fit.covariance());
        [
            (fit.curvatures[0] - k1) / fit.errors[0],
            (fit.curvatures[1] - k2) / fit.errors[1],
            (fit.mean() - 0.5 * (k1 + k2)) / covariance[0][0].sqrt(),
            (fit.gaussian() - k1 * k2) / covariance[1][1].sqrt(),
        ]
    };
    let scores: Vec<_> = fits
        .iter()
        .zip(scene.curvatures.as_ref().unwrap())
        .filter(|(fit, _)| fit.is_known())
        .map(scores)
        .collect();
    [0, 1, 2, 3].map(|quantity| rms(scores.iter().map(|scores| scores[quantity])))
}

#[test]
fn a_sphere_has_its_curvature_at_every_scale() {
    for scene in [sphere(4000), sphere(4000).into_cloud()] {
        for scale in [Scale::Auto, Scale::Neighbours, Scale::Fixed(0.3)] {
            let fits = fits(&scene.surface, scale);
            let error = rms(fits.iter().flat_map(|fit| fit.curvatures).map(|k| k - 1.0));
            assert!(error < 0.02, "{scale:?}: {error}");
            assert!(rms(fits.iter().map(|fit| fit.shape_index() - 1.0)) < 0.02);
        }
    }
}

#[test]
fn a_coarse_sphere_is_still_a_sphere() {
    for points in [56, 150] {
        let fits = fits(&sphere(points).surface, Scale::Auto);
        assert!(
            fits.iter().all(|fit| (0.7..1.4).contains(&fit.mean())),
            "{fits:?}"
        );
    }
}

#[test]
fn a_noisy_torus_has_its_curvatures_and_directions() {
    let scene = noisy(torus(12_000), Noise::White, 0.05, 1);
    let fits = fits(&scene.surface, Scale::Auto);
    let truths = scene.curvatures.as_ref().unwrap();
    for k in 0..2 {
        let error = rms(fits
            .iter()
            .zip(truths)
            .map(|(fit, truth)| fit.curvatures[k] - truth[k] as f32));
        assert!(error < 0.1, "k{}: {error}", k + 1);
    }
    // The first direction runs round the tube, so it has no part along the ring.
    let along_ring = |(fit, &[x, y, _]): (&Hessian, &[f64; 3])| {
        Vector3::new(-y, x, 0.0)
            .normalize()
            .cast()
            .dot(&Vector3::from(fit.direction))
    };
    assert!(rms(fits.iter().zip(&scene.surface.points).map(along_ring)) < 0.03);
}

#[test]
fn the_errors_of_the_mean_curvature_are_calibrated_on_planes() {
    for (noise, spacings) in [
        (Noise::White, 0.01),
        (Noise::White, 0.2),
        (Noise::Correlated, 0.05),
    ] {
        let mesh = noisy(plane(14_400), noise, spacings, 2);
        for scene in [mesh.clone().into_cloud(), mesh] {
            for scale in [
                Scale::Neighbours,
                Scale::Fixed(0.03),
                Scale::Fixed(0.06),
                Scale::Fixed(0.12),
            ] {
                let spread = z_spreads(&scene, scale)[2];
                assert!(
                    (0.7..1.4).contains(&spread),
                    "{noise:?} {spacings} {scale:?}: {spread}"
                );
            }
        }
    }
}

#[test]
fn the_covariance_is_calibrated_on_a_torus() {
    let scene = noisy(torus(30_000), Noise::White, 0.1, 3);
    for scale in [Scale::Fixed(0.12), Scale::Auto] {
        let spreads = z_spreads(&scene, scale);
        assert!(
            spreads.iter().all(|spread| (0.7..1.4).contains(spread)),
            "{spreads:?}"
        );
    }
}

#[test]
fn noise_does_not_flatten_a_sphere() {
    let fits = fits(
        &noisy(sphere(10_000), Noise::White, 0.2, 3).surface,
        Scale::Auto,
    );
    let mean = fits.iter().map(Hessian::mean).sum::<f32>() / fits.len() as f32;
    assert!((mean - 1.0).abs() < 0.01, "{mean}");
}

#[test]
fn a_fixed_scale_is_the_one_recorded() {
    let scene = noisy(sphere(20_000), Noise::White, 0.1, 4);
    for radius in [0.06, 0.1, 0.25] {
        let fits = fits(&scene.surface, Scale::Fixed(radius));
        assert!(
            rms(fits.iter().map(|fit| fit.scale / radius as f32 - 1.0)) < 0.05,
            "{radius}"
        );
    }
}

#[test]
fn the_scale_narrows_around_a_small_bump() {
    let mut scene = noisy(plane(14_400), Noise::White, 0.05, 5);
    let squared = |point: &[f64; 3]| (point[0] - 0.5).powi(2) + (point[1] - 0.5).powi(2);
    // Its standard deviation is 2.4 spacings.
    scene
        .surface
        .points
        .iter_mut()
        .for_each(|point| point[2] += 0.01 * (-squared(point) / 0.0008).exp());
    let fits = fits(&scene.surface, Scale::Auto);
    let (top, far) = (fits[60 * 120 + 60], fits[15 * 120 + 15]);
    assert!(
        top.setting == Setting::Curved && top.curvatures[1] > 8.0,
        "{top:?}"
    );
    assert!(
        far.setting == Setting::Flat && far.scale > 3.0 * top.scale,
        "{far:?}"
    );
}

#[test]
fn no_fit_crosses_the_edges_of_a_cube() {
    let scene = noisy(cube(6000), Noise::White, 0.05, 6);
    let fits = fits(&scene.surface, Scale::Auto);
    let (sides, edges): (Vec<_>, Vec<_>) = fits
        .iter()
        .zip(&scene.truth)
        .partition(|(_, side)| **side >= 0);
    assert!(
        edges
            .iter()
            .all(|(fit, _)| fit.is_on_crease() && fit.mean() > 5.0)
    );
    assert!(share(&sides, |(fit, _)| fit.setting == Setting::Flat) > 0.99);
    assert!(rms(sides.iter().map(|(fit, _)| fit.mean())) < 0.2);
}

#[test]
fn the_ridge_of_a_steep_roof_is_no_volume() {
    let mut scene = plane(121 * 121);
    for [x, _, z] in &mut scene.surface.points {
        (*x, *z) = (0.5 * (*x - 0.5), -0.866 * (*x - 0.5).abs());
    }
    let fits = fits(
        &noisy(scene, Noise::White, 0.05, 6).into_cloud().surface,
        Scale::Auto,
    );
    let known = share(&fits, Hessian::is_known);
    assert!(known > 0.997, "{known}");
}

#[test]
fn units_and_pose_do_not_matter() {
    let scene = noisy(sphere(3000), Noise::White, 0.05, 7);
    let plain = fits(&scene.surface, Scale::Neighbours);
    for factor in [1e-6, 1e6] {
        let mut surface = scene.surface.clone();
        for point in &mut surface.points {
            let turned = Rotation3::new(Vector3::new(0.3, 1.0, -2.0)) * Vector3::from(*point);
            *point = (turned.add_scalar(5e6) * factor).into();
        }
        let moved = fits(&surface, Scale::Neighbours);
        assert!(
            rms(moved
                .iter()
                .zip(&plain)
                .map(|(a, b)| a.mean() * factor as f32 - b.mean()))
                < 1e-3
        );
    }
}

#[test]
fn a_cloud_without_hints_faces_outward_all_round() {
    for mesh in [body(20_000), torus(10_000), cube(10_000)] {
        let mesh = noisy(mesh, Noise::White, 0.1, 8);
        let [wound, passed_on] =
            [mesh.clone(), mesh.into_cloud()].map(|scene| fits(&scene.surface, Scale::Auto));
        let agree = |(a, b): (&Hessian, &Hessian)| {
            Vector3::from(a.normal).dot(&Vector3::from(b.normal)) > 0.0
        };
        let agreeing = share(wound.iter().zip(&passed_on), agree);
        assert!(agreeing > 0.98, "{agreeing}");
    }
}

#[test]
fn the_scanner_and_the_files_normals_say_which_side_is_outside() {
    let cloud = sphere(10_000).into_cloud().surface;
    let stations = vec![Station {
        first_row: 0,
        position: [0.0; 3],
    }];
    // A few normals are enough.
    let inward = |(row, point): (usize, &[f64; 3])| {
        point.map(|x| if row % 100 == 0 { -x as f32 } else { 0.0 })
    };
    let normals = Some(cloud.points.iter().enumerate().map(inward).collect());
    for surface in [
        Surface {
            stations,
            ..cloud.clone()
        },
        Surface { normals, ..cloud },
    ] {
        assert!(
            fits(&surface, Scale::Auto)
                .iter()
                .all(|fit| fit.mean() < -0.9)
        );
    }
}

#[test]
fn too_little_data_is_unknown() {
    let line = |count: u32| Surface {
        points: (0..count)
            .map(|i| [1.0, 2.0, 3.0].map(|x| x * f64::from(i)))
            .collect(),
        ..Surface::default()
    };
    let triangle = Surface {
        points: vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        triangles: vec![[0, 1, 2]],
        ..Surface::default()
    };
    for surface in [line(1), line(2), line(100), triangle, cube(8).surface] {
        for scale in [Scale::Auto, Scale::Neighbours, Scale::Fixed(1.0)] {
            assert!(!fits(&surface, scale).iter().any(Hessian::is_known));
        }
    }
}

#[test]
fn points_that_fill_a_volume_are_unknown() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(9);
    let surface = Surface {
        points: (0..20_000).map(|_| rng.random()).collect(),
        ..Surface::default()
    };
    let fits = fits(&surface, Scale::Auto);
    let inner = fits
        .iter()
        .zip(&surface.points)
        .filter(|(_, point)| point.iter().all(|x| (0.15..0.85).contains(x)));
    let known = share(inner, |(fit, _)| fit.is_known());
    assert!(known < 0.01, "{known}");
}
