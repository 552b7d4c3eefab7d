//! Classes, regions and parabolic lines of generated scenes.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use surfseg_features::hessian::{self, HessianParams, Hessians, Scale};
use surfseg_mesh::{Adjacency, NONE, Sites, Vector};
use surfseg_relax::{Class, CurvatureLabels, Method, RelaxParams, label, parabolic_lines, regions};
use surfseg_scenes::{Noise, PART_SHAPES, Scene, damped_cosine, part, plane, torus};

const LINES: [i32; 2] = [Class::Ridge as i32, Class::Valley as i32];

struct Run {
    sites: Sites,
    hessians: Hessians,
    labels: CurvatureLabels,
}

impl Run {
    fn new(scene: &Scene, method: Method, iterations: usize) -> Self {
        let sites = Sites::new(&scene.surface).unwrap();
        let scale = match method {
            Method::Auto => Scale::Auto,
            Method::Paper => Scale::Neighbours,
        };
        let hessians = hessian::fit(&sites, &HessianParams { scale });
        let labels = label(&sites, &hessians, &RelaxParams { method, iterations });
        Self {
            sites,
            hessians,
            labels,
        }
    }

    fn auto(scene: &Scene) -> Self {
        Self::new(scene, Method::Auto, RelaxParams::default().iterations)
    }

    fn rows(&self) -> Vec<i32> {
        self.sites
            .to_rows(self.labels.labels.as_slice().unwrap(), -1)
    }

    fn triangles(&self) -> Vec<i32> {
        self.labels.triangle_labels.as_ref().unwrap().to_vec()
    }

    /// The share of the points that have their true class or that of a line beside it.
    fn accuracy(&self, scene: &Scene) -> f64 {
        let (rows, truth) = (self.rows(), scene.point_classes().unwrap());
        let is_right = |&(&found, &truth): &(&i32, &i32)| {
            let pair = Class::of_label(found).zip(Class::of_label(truth));
            pair.is_some_and(|(found, truth)| found != Class::Plane && found.may_touch(truth))
        };
        rows.iter().zip(&truth).filter(is_right).count() as f64 / rows.len() as f64
    }

    /// The number of pieces of the triangles on lines, joined through their corners.
    fn pieces(&self, labels: &[i32]) -> usize {
        let on_lines = self
            .sites
            .triangles()
            .iter()
            .zip(labels)
            .filter(|(_, label)| LINES.contains(label));
        let links = on_lines
            .clone()
            .flat_map(|(&[a, b, c], _)| [(a, b), (a, c)]);
        let parts = Adjacency::from_pairs(self.sites.len(), links).components(|_, _| true);
        on_lines
            .map(|(corners, _)| parts.labels[corners[0] as usize])
            .collect::<BTreeSet<_>>()
            .len()
    }

    fn lines(&self) -> Vec<Vec<Vector>> {
        let placed = |line: Vec<Vector>| line.iter().map(|at| at + self.sites.origin()).collect();
        parabolic_lines(&self.sites, &self.hessians, &self.labels)
            .into_iter()
            .map(placed)
            .collect()
    }
}

fn noisy(scene: Scene, noise: Noise, spacings: f64) -> Scene {
    let sigma = spacings * scene.spacing();
    scene.with_noise(noise, sigma, 1)
}

/// The paper's figure 2.
#[test]
fn six_iterations_draw_thin_continuous_lines_on_the_damped_cosine() {
    let scene = damped_cosine(97 * 97);
    let initial = Run::new(&scene, Method::Paper, 0).triangles();
    assert!(!initial.iter().any(|label| LINES.contains(label)));

    let run = Run::new(&scene, Method::Paper, 6);
    let labels = run.triangles();
    let [before, after] = run.labels.forbidden_pairs;
    assert!(
        before > 1000 && after <= before / 100,
        "{before} to {after}"
    );

    let on_lines = labels
        .iter()
        .zip(run.sites.triangle_neighbours())
        .filter(|(label, _)| LINES.contains(label));
    let is_thin = |(label, others): &(&i32, &[u32; 3])| {
        others
            .iter()
            .any(|&other| other == NONE || labels[other as usize] != **label)
    };
    assert!(100 * on_lines.clone().filter(is_thin).count() >= 98 * on_lines.count());

    let mut truth = vec![0; labels.len()];
    for (&triangle, class) in run
        .sites
        .triangle_of_face()
        .iter()
        .zip(scene.triangle_classes().unwrap())
    {
        truth[triangle as usize] = class;
    }
    assert_eq!(run.pieces(&labels), run.pieces(&truth));
}

/// The paper's figure 3.
#[test]
fn the_default_survives_the_noise_that_defeats_the_papers_method() {
    let scene = damped_cosine(97 * 97).with_noise(Noise::Height, 1.0, 1);
    assert!(Run::new(&scene, Method::Paper, 6).accuracy(&scene) < 0.75);
    for scene in [scene.clone().into_cloud(), scene] {
        let accuracy = Run::auto(&scene).accuracy(&scene);
        assert!(accuracy > 0.94, "{accuracy}");
    }
}

#[test]
fn no_band_of_a_clean_curved_surface_passes_for_a_cylinder() {
    let scene = damped_cosine(97 * 97);
    let on_lines = |labels: Vec<i32>| labels.iter().filter(|label| LINES.contains(label)).count();
    let (found, truth) = (
        on_lines(Run::auto(&scene).triangles()),
        on_lines(scene.triangle_classes().unwrap()),
    );
    assert!(10 * found.abs_diff(truth) < truth, "{found} for {truth}");
}

#[test]
fn relaxation_removes_forbidden_pairs_and_adds_no_specks() {
    let scene = damped_cosine(97 * 97).with_noise(Noise::Height, 0.5, 2);
    let [initial, relaxed] = [0, 6].map(|iterations| Run::new(&scene, Method::Auto, iterations));
    let [before, after] = relaxed.labels.forbidden_pairs;
    assert!(2 * after < before, "{before} to {after}");
    let specks = |run: &Run| {
        let found = regions(&run.sites, &run.hessians, &run.labels).regions;
        found.iter().filter(|region| region.elements == 1).count()
    };
    assert!(specks(&relaxed) <= specks(&initial));
}

#[test]
fn a_plane_stays_whole_under_any_noise() {
    for (noise, spacings) in [
        (Noise::White, 0.0),
        (Noise::White, 0.2),
        (Noise::Correlated, 0.1),
    ] {
        let mesh = noisy(plane(10_000), noise, spacings);
        for scene in [mesh.clone().into_cloud(), mesh] {
            let others = Run::auto(&scene)
                .rows()
                .into_iter()
                .filter(|&label| label != Class::Plane as i32)
                .count();
            assert!(others < 100, "{noise:?} {spacings}: {others}");
        }
    }
}

#[test]
fn each_face_of_a_turned_part_has_its_class() {
    let scene = noisy(part(40_000), Noise::White, 0.03);
    let rows = Run::auto(&scene).rows();
    let line = |(shape, face): (&str, i32)| {
        let labels: Vec<_> = rows
            .iter()
            .zip(&scene.truth)
            .filter(|(_, truth)| **truth == face)
            .collect();
        let is_most = |class: &Class| {
            4 * labels
                .iter()
                .filter(|(label, _)| **label == *class as i32)
                .count()
                > 3 * labels.len()
        };
        format!(
            "{shape}: {}\n",
            Class::ALL
                .into_iter()
                .find(is_most)
                .map_or("mixed", Class::name)
        )
    };
    assert_snapshot!(PART_SHAPES.into_iter().zip(0..).map(line).collect::<String>(), @r"
    plane: plane
    cylinder: ridge
    plane: plane
    torus: saddle valley
    cylinder: ridge
    cone: ridge
    cylinder: ridge
    plane: plane
    sphere: dome
    ");
}

#[test]
fn a_torus_has_eight_rings_for_regions() {
    let mesh = noisy(torus(12_000), Noise::White, 0.02);
    for scene in [mesh.clone().into_cloud(), mesh] {
        let run = Run::auto(&scene);
        let found = regions(&run.sites, &run.hessians, &run.labels);
        let mut names: Vec<_> = found
            .regions
            .iter()
            .map(|region| region.class.name())
            .collect();
        names.sort_unstable();
        assert_eq!(
            names.join(", "),
            "dome, ridge, ridge, saddle point, saddle point, saddle ridge, saddle ridge, saddle valley"
        );
        for region in &found.regions {
            assert_eq!(region.neighbours.len(), 2);
            assert!((region.centroid + run.sites.origin()).xy().norm() < 0.2);
            assert!((region.means[0] * 0.6 - 1.0).abs() < 0.05, "{region:?}");
        }
        let class_of = |&region: &i32| found.regions[region as usize].class as i32;
        assert!(
            found
                .labels
                .iter()
                .map(class_of)
                .eq(run.labels.labels.iter().copied())
        );
    }
}

#[test]
fn the_parabolic_lines_of_a_torus_are_its_top_and_bottom_circles() {
    let mesh = noisy(torus(12_000), Noise::White, 0.02);
    let [of_mesh, of_cloud] =
        [mesh.clone(), mesh.into_cloud()].map(|scene| Run::auto(&scene).lines());
    assert!(of_mesh.len() == 2 && of_mesh.iter().all(|line| line.first() == line.last()));
    assert!(of_cloud.len() <= 4, "{}", of_cloud.len());
    for lines in [of_mesh, of_cloud] {
        let off = lines
            .iter()
            .flatten()
            .map(|at| (at.xy().norm() - 1.0).abs())
            .fold(0.0, f64::max);
        assert!(off < 0.08, "{off}");
        let steps = lines.iter().flat_map(|line| line.windows(2));
        let turns =
            steps.map(|ends| (ends[1] - ends[0]).norm()).sum::<f64>() / std::f64::consts::TAU;
        assert!((1.95..2.1).contains(&turns), "{turns}");
    }
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    let mesh = noisy(part(20_000), Noise::White, 0.1);
    for scene in [mesh.clone().into_cloud(), mesh] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let run = pool.install(|| Run::auto(&scene));
            (
                run.hessians
                    .fits
                    .map(|fit| fit.curvatures.map(f32::to_bits)),
                run.labels,
            )
        });
        assert!(one == three);
    }
}

#[test]
fn long_triangles_down_a_wall_do_not_bend_the_roof_or_the_ground() {
    let town = surfseg_scenes::town(40_000, 1);
    let sigma = 0.1 * town.spacing();
    let rows = Run::auto(&town.with_noise(Noise::White, sigma, 1)).rows();
    let flat = rows
        .iter()
        .filter(|&&class| class == Class::Plane as i32)
        .count();
    assert!(
        flat as f64 > 0.9 * rows.len() as f64,
        "{flat} of {}",
        rows.len()
    );
}
