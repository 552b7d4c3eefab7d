use rand::{RngExt, SeedableRng};
use surfseg_features::normals::{self, Normals};
use surfseg_features::planes;
use surfseg_march::{
    Front, MarchError, Metric, Partition, SampleParams, Sampler, geodesic, sample, supervoxels,
};
use surfseg_mesh::{Adjacency, NONE, Sites, Surface, Vector};
use surfseg_scenes::{Noise, Scene, body, cube, plane, sphere};

fn path(len: u32) -> Adjacency {
    Adjacency::from_pairs(len as usize, (1..len).map(|site| (site - 1, site)))
}

#[test]
fn a_front_reports_undoes_and_commits_its_changes() {
    let (adjacency, mut front) = (path(7), Front::new(7));
    let unit = |_, _, _, distance| Some(distance + 1.0);
    front.seed(0, 0, 0.0);
    front.propagate(&adjacency, |_, _, to, distance| {
        (to < 6).then_some(distance + 1.0)
    });
    front.commit();
    front.seed(5, 1, 0.0);
    front.propagate(&adjacency, unit);
    assert_eq!(front.labels(), [0, 0, 0, 1, 1, 1, 1]);
    let changed: Vec<_> = front
        .changes()
        .iter()
        .map(|change| (change.site, change.old_label))
        .collect();
    assert_eq!(changed, [(5, 0), (4, 0), (6, NONE), (3, 0)]);
    front.undo();
    assert_eq!(front.labels(), [0, 0, 0, 0, 0, 0, NONE]);
    assert_eq!(
        front.distances(),
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, f32::INFINITY]
    );
}

#[test]
fn settled_sites_stay_under_falling_priorities() {
    let mut front = Front::new(4);
    front.seed(0, 7, 0.0);
    front.propagate(&path(4), |_, _, _, distance| Some(distance - 1.0));
    assert_eq!(front.distances(), [0.0, -1.0, -2.0, -3.0]);
}

/// The mean error from the most central site, as a share of the mean distance.
fn geodesic_error(surface: &Surface, exact: impl Fn(Vector, Vector) -> f64) -> f64 {
    let sites = Sites::new(surface).unwrap();
    let centre = sites.positions().iter().sum::<Vector>() / sites.len() as f64;
    // On a sphere all sites are equally central, so lean to one side.
    let centre =
        centre + 0.01 * (sites.positions()[0] - centre).norm() * Vector::new(0.2, 0.3, 1.0);
    let off_centre = |&site: &u32| (sites.positions()[site as usize] - centre).norm();
    let start = (0..sites.len() as u32)
        .min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))
        .unwrap();
    let at = |site: usize| sites.positions()[site] + sites.origin();
    let truth = (0..sites.len()).map(|site| exact(at(start as usize), at(site)));
    let found = geodesic(&sites, start).unwrap();
    truth
        .clone()
        .zip(found)
        .map(|(truth, found)| (truth - found).abs())
        .sum::<f64>()
        / truth.sum::<f64>()
}

fn mapped(mut scene: Scene, mut map: impl FnMut([f64; 3]) -> [f64; 3]) -> Surface {
    scene
        .surface
        .points
        .iter_mut()
        .for_each(|point| *point = map(*point));
    scene.surface
}

fn assert_converges(name: &str, finest: f64, error_at: impl Fn(usize) -> f64) {
    let errors = [1000, 4000, 16_000].map(error_at);
    assert!(
        errors[1] < 0.75 * errors[0] && errors[2] < 0.75 * errors[1] && errors[2] < finest,
        "{name}: {errors:?}"
    );
}

#[test]
fn geodesics_converge_on_a_sphere() {
    assert_converges("sphere", 0.01, |points| {
        geodesic_error(&sphere(points).surface, |a, b| a.angle(&b))
    });
}

#[test]
fn geodesics_converge_on_planes_of_right_and_obtuse_triangles() {
    // The shears give every triangle an angle of 90°, 107°, 135°, 153° and 162°.
    for shear in [0.0, 0.3, 1.0, 2.0, 3.0] {
        assert_converges(&format!("shear {shear}"), 0.015, |points| {
            geodesic_error(
                &mapped(plane(points), |[x, y, z]| [x + shear * y, y, z]),
                |a, b| (a - b).norm(),
            )
        });
    }
}

#[test]
fn geodesics_converge_on_a_stretched_irregular_plane() {
    assert_converges("irregular", 0.015, |points| {
        let (mut rng, jitter) = (
            rand_pcg::Pcg64::seed_from_u64(1),
            0.24 / (points as f64).sqrt(),
        );
        let mut shaken = |along: f64| along + rng.random_range(-jitter..jitter);
        let surface = mapped(plane(points), |[x, y, z]| [4.0 * shaken(x), shaken(y), z]);
        geodesic_error(&surface, |a, b| (a - b).norm())
    });
}

#[test]
fn geodesics_hold_at_any_scale_and_in_clouds() {
    for scale in [1e-12, 1e12] {
        let surface = mapped(sphere(4000), |point| point.map(|x| x * scale));
        assert!(geodesic_error(&surface, |a, b| scale * a.angle(&b)) < 0.015);
    }
    assert!(geodesic_error(&sphere(4000).into_cloud().surface, |a, b| a.angle(&b)) < 0.06);
}

fn two_cubes() -> Surface {
    let mut surface = cube(600).surface;
    let (other, rows) = (
        mapped(cube(600), |point| point.map(|x| x + 2.0)),
        surface.points.len() as u32,
    );
    surface.points.extend(other.points);
    surface.triangles.extend(
        other
            .triangles
            .iter()
            .map(|corners| corners.map(|row| row + rows)),
    );
    surface
}

fn features(surface: &Surface) -> (Sites, Normals) {
    let sites = Sites::new(surface).unwrap();
    let normals = normals::estimate(&sites, &Default::default());
    (sites, normals)
}

fn seeds(metric: &str, count: u32) -> SampleParams {
    SampleParams {
        metric: metric.parse().unwrap(),
        segments: Some(count),
        ..SampleParams::default()
    }
}

#[test]
fn separate_parts_are_out_of_reach_and_get_their_own_seeds() {
    let (sites, normals) = features(&two_cubes());
    assert_eq!(
        geodesic(&sites, 0)
            .unwrap()
            .iter()
            .filter(|distance| distance.is_infinite())
            .count(),
        602
    );
    assert_eq!(geodesic(&sites, 1204), Err(MarchError::NoSuchSite));
    let partition = sample(&sites, &normals, &seeds("normals", 1)).unwrap();
    assert_eq!(partition.seeds.len(), 2);
    let mut sampler =
        Sampler::resume(&sites, &normals, &SampleParams::default(), &partition).unwrap();
    assert_eq!(sampler.remove(0), None);
    assert_eq!(sampler.into_partition(), partition);
}

#[test]
fn every_cell_is_connected_even_without_noise() {
    for scene in [cube(3000), body(3000), plane(3000), cube(3000).into_cloud()] {
        let (sites, normals) = features(&scene.surface);
        let Partition { labels, .. } = sample(&sites, &normals, &seeds("normals", 150)).unwrap();
        assert_eq!(
            sites
                .adjacency()
                .components(|a, b| labels[a as usize] == labels[b as usize])
                .count,
            150
        );
    }
}

#[test]
fn removing_a_seed_reverses_adding_it_and_both_stay_local() {
    let (sites, normals) = features(&body(6000).with_noise(Noise::White, 0.003, 1).surface);
    let params = seeds("normals,euclidean", 100);
    let before = sample(&sites, &normals, &params).unwrap();
    let mut sampler = Sampler::resume(&sites, &normals, &params, &before).unwrap();
    let seed = sampler.farthest().unwrap();
    sampler.add(seed);
    let won = sampler
        .labels()
        .iter()
        .filter(|&&label| label == 100)
        .count();
    assert_eq!(sampler.changes().len(), won);
    assert_eq!(sampler.remove(100), Some(seed));
    assert_eq!(sampler.changes().len(), won);
    assert_eq!(sampler.farthest(), Some(seed));
    assert_eq!(sampler.into_partition(), before);
}

#[test]
fn six_seeds_find_the_sides_of_a_quiet_cube() {
    let scene = cube(6000).with_noise(Noise::White, 0.001, 1);
    let (sites, normals) = features(&scene.surface);
    let labels = sample(&sites, &normals, &seeds("normals", 6))
        .unwrap()
        .labels
        .mapv(|label| label as i32);
    let score = surfseg_scenes::score(&scene.truth, &sites.to_rows(&labels.to_vec(), -1));
    insta::assert_snapshot!(format!("{} cells, purity {:.1}", score.found, score.purity), @"6 cells, purity 1.0");
}

#[test]
fn metrics_are_read_as_people_type_them() {
    let metric: Metric = "Normals + colour=2.5".parse().unwrap();
    assert_eq!(metric.to_string(), "normals,color=2.5");
    for wrong in [
        "",
        "curvature",
        "normals=0",
        "color=-1",
        "euclidean=inf",
        "normals=",
    ] {
        assert_eq!(
            wrong.parse::<Metric>(),
            Err(MarchError::UnknownMetric(wrong.into()))
        );
    }
}

#[test]
fn mismatched_inputs_are_errors() {
    let ((sites, normals), (other, other_normals)) =
        (features(&cube(600).surface), features(&cube(100).surface));
    let params = SampleParams::default();
    assert_eq!(
        sample(&sites, &normals, &seeds("color", 5)),
        Err(MarchError::NoColors)
    );
    assert_eq!(
        sample(&sites, &other_normals, &params),
        Err(MarchError::OtherSurface)
    );
    let partition = sample(&other, &other_normals, &params).unwrap();
    assert_eq!(
        Sampler::resume(&sites, &normals, &params, &partition).err(),
        Some(MarchError::OtherSurface)
    );
}

#[test]
fn supervoxels_are_small_connected_and_keep_to_their_faces() {
    let noisy = cube(20_000).with_noise(Noise::White, 0.001, 1);
    for scene in [cube(20_000), noisy.clone().into_cloud(), noisy] {
        let sites = Sites::new(&scene.surface).unwrap();
        let noise =
            surfseg_features::noise::NoiseModel::estimate(&sites, &planes::fit(&sites), None);
        let Partition { seeds, labels, .. } = supervoxels::grow(&sites, &noise);
        assert!((6..20).contains(&(sites.len() / seeds.len())));
        let same = |a: u32, b: u32| labels[a as usize] == labels[b as usize];
        assert_eq!(sites.adjacency().components(same).count, seeds.len());
        let labels = sites.to_rows(&labels.mapv(|label| label as i32).to_vec(), -1);
        assert!(surfseg_scenes::score(&scene.truth, &labels).purity > 0.97);
    }
}
