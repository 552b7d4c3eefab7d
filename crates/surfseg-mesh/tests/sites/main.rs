//! Sites of generated meshes and clouds.

mod clouds;
mod invariance;
mod meshes;
mod order;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use surfseg_mesh::{Sites, Surface};

/// Uniform numbers from 0 to 1.
fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = Pcg64::seed_from_u64(seed);
    move || rng.random()
}

fn cloud(points: impl IntoIterator<Item = [f64; 3]>) -> Surface {
    Surface {
        points: points.into_iter().collect(),
        ..Surface::default()
    }
}

/// Random points on the unit square.
fn scattered(count: usize, seed: u64) -> Surface {
    let mut next = uniform(seed);
    cloud((0..count).map(|_| [next(), next(), 0.0]))
}

/// A mesh of `side` by `side` vertices at `place(x, y)`, wound counter-clockwise in x and y.
fn sheet(side: u32, mut place: impl FnMut(f64, f64) -> [f64; 3]) -> Surface {
    let points = (0..side * side).map(|row| place((row % side).into(), (row / side).into()));
    let mut surface = cloud(points);
    for row in (0..side * (side - 1)).filter(|row| row % side < side - 1) {
        let above = row + side;
        surface
            .triangles
            .extend([[row, row + 1, above + 1], [row, above + 1, above]]);
    }
    surface
}

/// Builds the sites, and checks what holds for all.
fn sites(surface: &Surface) -> Sites {
    let sites = Sites::new(surface).unwrap();
    let graph = sites.adjacency();
    assert_eq!(
        (graph.len(), sites.areas().len()),
        (sites.len(), sites.len())
    );
    assert!(
        sites
            .areas()
            .iter()
            .all(|area| area.is_finite() && *area >= 0.0)
    );
    let links =
        (0..sites.len() as u32).flat_map(|a| graph.neighbours(a).iter().map(move |&b| (a, b)));
    let (mut forth, mut back): (Vec<_>, Vec<_>) = links.map(|(a, b)| ((a, b), (b, a))).unzip();
    forth.sort_unstable();
    back.sort_unstable();
    assert!(forth == back, "the graph is not symmetric");
    assert!(forth.is_sorted_by(|a, b| a < b), "a link repeats");
    assert!(
        forth.iter().all(|(a, b)| a != b),
        "a site is its own neighbour"
    );
    let dirt = sites.dirt();
    let lost = dirt.missing_points + dirt.repeated_points + dirt.loose_vertices;
    assert_eq!(sites.len() + lost, surface.points.len());
    sites
}

fn area(sites: &Sites) -> f64 {
    sites.areas().iter().map(|&area| f64::from(area)).sum()
}

fn parts(sites: &Sites) -> usize {
    sites.adjacency().components(|_, _| true).count
}

#[track_caller]
fn assert_near(value: f64, wanted: f64, share: f64) {
    assert!(
        (value - wanted).abs() <= share * wanted,
        "{value}, wanted {wanted}"
    );
}
