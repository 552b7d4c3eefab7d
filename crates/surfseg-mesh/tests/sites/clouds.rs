//! The neighbour graph and the areas of clouds.

use std::f64::consts::{PI, TAU};

use surfseg_mesh::Grid;

use super::*;

fn pixels(side: u32, place: impl FnMut(f64, f64) -> [f64; 3]) -> Surface {
    Surface {
        grid: Some(Grid {
            width: side,
            height: side,
        }),
        ..cloud(sheet(side, place).points)
    }
}

/// The share of the sites in the `count` largest parts.
fn share_in_largest(sites: &Sites, count: usize, same: impl Fn(u32, u32) -> bool + Sync) -> f64 {
    let parts = sites.adjacency().components(same);
    let mut sizes = vec![0; parts.count];
    parts
        .labels
        .iter()
        .for_each(|&part| sizes[part as usize] += 1);
    sizes.sort_unstable();
    sizes.iter().rev().take(count).sum::<usize>() as f64 / sites.len() as f64
}

#[test]
fn the_graph_holds_the_true_nearest() {
    let mut next = uniform(1);
    let blob = cloud((0..1500).map(|_| [next().powi(3), next().powi(3), next().powi(3)]));
    for surface in [scattered(1500, 2), blob, scattered(9, 3), scattered(3, 4)] {
        let sites = sites(&surface);
        let mut complete = 0;
        for (site, position) in (0..).zip(sites.positions()) {
            let distance = |&other: &u32| {
                (sites.positions()[other as usize] - position)
                    .norm_squared()
                    .to_bits()
            };
            let mut others: Vec<u32> = (0..sites.len() as u32)
                .filter(|&other| other != site)
                .collect();
            others.sort_by_cached_key(distance);
            let linked = |other| sites.adjacency().neighbours(site).contains(other);
            assert!(others.iter().take(4).all(linked));
            complete += usize::from(others.iter().take(8).all(linked));
        }
        // A few are taken for scan lines.
        assert_near(complete as f64, sites.len() as f64, 0.02);
    }
}

#[test]
fn areas_sum_to_the_surface() {
    let mut next = uniform(5);
    let sphere = cloud((0..10_000).map(|_| {
        let (z, turn) = (2.0 * next() - 1.0, TAU * next());
        let radius = (1.0 - z * z).sqrt();
        [radius * turn.cos(), radius * turn.sin(), z]
    }));
    assert_near(area(&sites(&sphere)), 4.0 * PI, 0.015);
    // The border adds 3 %.
    for (jitter, share) in [(0.0, 0.02), (0.6, 0.08)] {
        let lattice = sheet(100, |x, y| [x + jitter * next(), y + jitter * next(), 0.0]);
        assert_near(area(&sites(&cloud(lattice.points))), 1e4, share);
    }
}

#[test]
fn a_hundredfold_step_in_density_is_crossed() {
    let mut surface = scattered(50_000, 6);
    surface.points.extend(
        scattered(500, 7)
            .points
            .iter()
            .map(|&[x, y, z]| [x + 1.0, y, z]),
    );
    let sites = sites(&surface);
    assert_eq!(parts(&sites), 1);
    assert_near(area(&sites), 2.0, 0.06);
}

#[test]
fn scan_lines_are_linked_to_the_next() {
    // Gap between lines, shift of every other line, and noise, all in spacings along a line.
    for (gap, shift, noise) in [
        (3.0, 0.0, 0.2),
        (5.0, 0.0, 0.2),
        (20.0, 0.0, 0.0),
        (20.0, 0.0, 2.0),
        (100.0, 0.0, 0.3),
        (10.0, 9.0, 0.2),
        (10.0, 4.0, 0.2),
    ] {
        let mut next = uniform(8);
        let lines =
            (0..20).flat_map(|line| (0..600).map(move |step| (f64::from(line), f64::from(step))));
        let sites = sites(&cloud(lines.map(|(line, step)| {
            let (x, y) = (step + 0.3 * next(), gap * line + shift * (line % 2.0));
            [0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y, noise * next()]
        })));
        let line = |site: u32| sites.row_of_site()[site as usize] / 600;
        let mut rungs = [0; 19];
        for (a, b) in sites
            .adjacency()
            .edges()
            .filter(|&(a, b)| line(a).abs_diff(line(b)) == 1)
        {
            rungs[line(a).min(line(b)) as usize] += 1;
        }
        assert!(
            rungs.iter().all(|&count| count > 150),
            "{gap} {shift} {noise}: {rungs:?}"
        );
        assert_near(area(&sites), 12_000.0 * gap, 0.5);
    }
}

/// The share of the sites that have a link to another line of `per_line` rows.
fn share_bridged(sites: &Sites, per_line: u32) -> f64 {
    let line = |site: u32| sites.row_of_site()[site as usize] / per_line;
    let is_bridged = |&site: &u32| {
        let around = sites.adjacency().neighbours(site);
        around.iter().any(|&other| line(other) != line(site))
    };
    (0..sites.len() as u32).filter(is_bridged).count() as f64 / sites.len() as f64
}

#[test]
fn a_spinning_lidar_is_linked_round_corners_and_through_noise_in_range() {
    // The walls are 2 away, where the points of a line are 0.008 apart and the lines 0.08.
    for noise in [0.0, 0.01, 0.02, 0.03] {
        let mut next = uniform(12);
        let beams = (0..10).flat_map(|line| (0..1500).map(move |step| (line, step)));
        let sites = sites(&cloud(beams.map(|(line, step)| {
            let (y, x) = (TAU * f64::from(step) / 1500.0).sin_cos();
            let bell = 2.0 * (next() + next() + next() - 1.5);
            let range = 2.0 / x.abs().max(y.abs()) + noise * bell;
            [x, y, 0.04 * f64::from(line - 5)].map(|along| along * range)
        })));
        let share = share_bridged(&sites, 1500);
        assert!(share > 0.98, "{noise}: {share}");
        assert_near(area(&sites), 16.0 * 0.92, 0.5);
    }
}

#[test]
fn the_rings_of_a_pipe_are_connected() {
    // The rings are 10 spacings apart, and too curved for an ascent to follow.
    for ring_size in [120, 300] {
        let mut next = uniform(14);
        let radius = f64::from(ring_size) / TAU;
        let sites = sites(&cloud((0..12 * ring_size).map(|row| {
            let (y, x) = (f64::from(row) / radius).sin_cos();
            [radius * x, radius * y, 10.0 * f64::from(row / ring_size)]
                .map(|coordinate| coordinate + 0.15 * next())
        })));
        let fraction = share_bridged(&sites, ring_size);
        assert!(fraction > 0.98, "{ring_size} points per ring: {fraction}");
        assert_near(area(&sites), 120.0 * f64::from(ring_size), 0.05);
    }
}

#[test]
fn short_lines_between_two_walls_are_linked() {
    // Every walk along a line gets to a wall, and leaves along it.
    let floor = (0..30 * 36).map(|row| [f64::from(row % 36), 6.0 * f64::from(row / 36), 0.0]);
    let walls = (0..360).map(|row| [f64::from(37 * (row % 2) - 1), f64::from(row / 2), 0.0]);
    let sites = sites(&cloud(floor.chain(walls)));
    let is_middle = |site: u32| {
        let row = sites.row_of_site()[site as usize];
        row < 30 * 36 && (8..28).contains(&(row % 36))
    };
    let share = share_in_largest(&sites, 1, |a, b| is_middle(a) && is_middle(b));
    assert_near(share * sites.len() as f64, 30.0 * 20.0, 0.05);
}

#[test]
fn narrow_treads_are_no_scan_lines() {
    let mut next = uniform(13);
    let treads = (0..4000).map(|row| {
        let tread = f64::from(row / 500);
        [
            100.0 * next(),
            5.0 * (tread + next()),
            5.0 * tread + 0.3 * next(),
        ]
    });
    let share = share_bridged(&sites(&cloud(treads)), 500);
    assert!(share < 0.1, "{share}");
}

#[test]
fn each_side_of_a_thin_wall_hangs_together() {
    // The wall is thinner than the spacing of its samples.
    let mut surface = scattered(8000, 9);
    surface
        .points
        .iter_mut()
        .step_by(2)
        .for_each(|point| point[2] = 0.01);
    let sites = sites(&surface);
    let side = |site: u32| sites.row_of_site()[site as usize] % 2;
    assert_near(
        share_in_largest(&sites, 2, |a, b| side(a) == side(b)),
        1.0,
        0.03,
    );
}

#[test]
fn strays_add_no_area_and_join_no_surfaces() {
    let mut surface = scattered(4000, 10);
    surface.points.extend(
        scattered(4000, 11)
            .points
            .iter()
            .map(|&[x, y, _]| [x, y, 1.0]),
    );
    let clean = area(&sites(&surface));
    surface.points.extend([
        [0.5, 0.5, -0.4],
        [9.0, 9.0, 9.0],
        [0.1, 0.9, 1.2],
        [1e12, 0.0, 0.0],
    ]);
    let sites = sites(&surface);
    let is_stray = |site: u32| sites.row_of_site()[site as usize] >= 8000;
    assert_eq!(
        sites
            .adjacency()
            .components(|a, b| !is_stray(a) && !is_stray(b))
            .count,
        6
    );
    assert_near(area(&sites), clean, 0.01);
}

#[test]
fn a_grid_is_cut_at_depth_jumps_and_holes() {
    let raised = |x: f64, y: f64| (10.0..20.0).contains(&x) && (10.0..20.0).contains(&y);
    let mut surface = pixels(40, |x, y| [x, y, if raised(x, y) { 30.0 } else { 0.0 }]);
    surface.points[41][2] = f64::NAN;
    surface.points[1234][2] = 500.0;
    let sites = sites(&surface);
    let degree = |row: usize| sites.adjacency().neighbours(sites.site_of_row()[row]).len();
    assert_eq!([0, 42, 1234, 1300].map(degree), [2, 7, 0, 8]);
    assert_eq!(parts(&sites), 3);
}

#[test]
fn a_grid_is_whole_at_grazing_angles_and_with_stepped_depth() {
    let grazing = sites(&pixels(40, |x, y| [x, y, 50.0 * y]));
    assert_eq!(parts(&grazing), 1);
    assert_near(area(&grazing), 39.0 * 39.0 * 50f64.hypot(1.0), 0.002);
    assert_eq!(
        parts(&sites(&pixels(40, |x, y| [x, y, 9.0 * (x / 8.0).floor()]))),
        1
    );
}
