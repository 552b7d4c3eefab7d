//! Welding, the curve, blocks and refusals.

use rand::seq::SliceRandom;
use surfseg_mesh::{Adjacency, Grid, NONE, Station, Vector};

use super::*;

fn rough_sheet(side: u32) -> Surface {
    let mut next = uniform(1);
    sheet(side, |x, y| {
        [x + 0.5 * next(), y + 0.5 * next(), 0.3 * next()]
    })
}

fn shuffled(surface: &Surface) -> Surface {
    let mut rng = Pcg64::seed_from_u64(2);
    let mut new_row: Vec<u32> = (0..surface.points.len() as u32).collect();
    new_row.shuffle(&mut rng);
    let mut result = surface.clone();
    for (&row, &point) in new_row.iter().zip(&surface.points) {
        result.points[row as usize] = point;
    }
    for triangle in &mut result.triangles {
        *triangle = triangle.map(|row| new_row[row as usize]);
        triangle.rotate_left(rng.random_range(0..3));
    }
    result.triangles.shuffle(&mut rng);
    result
}

fn assert_same(a: &Sites, b: &Sites) {
    assert!(
        a.origin() == b.origin() && a.positions() == b.positions(),
        "positions differ"
    );
    assert!(a.triangles() == b.triangles(), "triangles differ");
    assert!(a.adjacency() == b.adjacency(), "graphs differ");
    assert!(
        a.areas() == b.areas() && a.blocks(500) == b.blocks(500),
        "areas or blocks differ"
    );
}

#[test]
fn row_order_and_threads_change_nothing() {
    let mesh = rough_sheet(200);
    for surface in [cloud(mesh.points.clone()), mesh] {
        let first = sites(&surface);
        for threads in [1, 5] {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            assert_same(
                &first,
                &pool.install(|| Sites::new(&shuffled(&surface)).unwrap()),
            );
        }
    }
}

#[test]
fn a_soup_equals_the_welded_mesh() {
    let mesh = rough_sheet(100);
    let corners = mesh.triangles.as_flattened();
    let mut soup = cloud(corners.iter().map(|&row| mesh.points[row as usize]));
    soup.triangles = (0..mesh.triangles.len() as u32)
        .map(|t| [3 * t, 3 * t + 1, 3 * t + 2])
        .collect();
    assert_same(&sites(&mesh), &sites(&soup));
}

#[test]
fn translation_and_scale_keep_the_order_and_the_graph() {
    let lattice = cloud(sheet(65, |x, y| [x, y, 0.0]).points);
    for (surface, has_ties) in [(scattered(3000, 3), false), (lattice, true)] {
        let first = sites(&surface);
        for (scale, shift) in [
            (1e3, 0.0),
            (1e-4, 0.0),
            (1e-12, 0.0),
            (1e15, 0.0),
            (10.1, 5.4e6),
        ] {
            let moved = sites(&cloud(
                surface.points.iter().map(|p| p.map(|x| x * scale + shift)),
            ));
            assert!(moved.site_of_row() == first.site_of_row());
            assert!(has_ties || moved.adjacency() == first.adjacency());
            assert_near(area(&moved), area(&first) * scale * scale, 1e-5);
        }
    }
}

#[test]
fn blocks_are_compact_even_beside_far_outliers() {
    let mut surface = scattered(40_000, 4);
    surface.points.extend([[1e9, 0.0, 0.0], [3.0, -1e30, 1e20]]);
    let sites = sites(&surface);
    let blocks = sites.blocks(1000);
    assert!(blocks.windows(2).all(|pair| pair[0].end == pair[1].start));
    assert_eq!((blocks[0].start, blocks.last().unwrap().end), (0, 40_002));
    assert!(blocks.len() < 100 && blocks.iter().all(|block| (1..=1000).contains(&block.len())));
    let block = |site: u32| blocks.partition_point(|block| block.end <= site);
    let edges = sites.adjacency().edges();
    let inside = edges.filter(|&(a, b)| block(a) == block(b)).count();
    assert_near(
        inside as f64,
        sites.adjacency().edges().count() as f64,
        0.07,
    );
    let back = sites.positions()[sites.site_of_row()[0] as usize] + sites.origin();
    assert!((back - Vector::from(surface.points[0])).norm() < 1e-15);
}

#[test]
fn copies_share_a_site_and_missing_rows_have_none() {
    let mut surface = cloud([
        [f64::NAN, 0.0, 0.0],
        [0.0, f64::INFINITY, 0.0],
        [0.0, 0.0, f32::MAX.into()],
    ]);
    surface
        .points
        .extend([[-0.0, 1.0, 2.0], [0.0, 1.0, 2f64.next_up()]]);
    surface.points.extend(vec![[0.0, 1.0, 2.0]; 200_000]);
    surface.uncertainty = Some((0..200_005).map(|row| row as f32).collect());
    let sites = sites(&surface);
    assert_eq!(sites.to_rows(&[7, 8], -1)[..6], [-1, -1, -1, 7, 8, 7]);
    assert_eq!(sites.uncertainty().unwrap(), [3.0, 4.0]);
    assert_eq!(
        (sites.dirt().missing_points, sites.dirt().repeated_points),
        (3, 200_000)
    );
}

#[test]
fn any_few_points_at_any_scales_give_sites() {
    let mut next = uniform(5);
    for case in 0..600 {
        let count = case % 60;
        let mut coordinate = || match (next() * 12.0) as u8 {
            0 if case % 3 == 0 => f64::NAN,
            1 | 2 => 10f64.powf(700.0 * next() - 350.0),
            3 | 4 => -(10f64.powf(76.0 * next() - 38.0)),
            _ => (3.0 * next()).floor(),
        };
        let mut surface = cloud((0..count).map(|_| [coordinate(), coordinate(), coordinate()]));
        match case / 60 % 3 {
            0 => {
                surface.grid = (count % 2 == 0).then_some(Grid {
                    width: count / 2,
                    height: 2,
                })
            }
            1 => {
                surface.triangles = (0..2 * count)
                    .map(|_| [(); 3].map(|()| (next() * f64::from(count)) as u32))
                    .collect()
            }
            _ => {}
        }
        let sites = sites(&surface);
        assert_eq!(sites.blocks(0).len(), sites.len());
        assert_eq!(sites.triangle_of_face().len(), surface.triangles.len());
        assert_eq!(sites.triangle_neighbours().len(), sites.triangles().len());
    }
}

#[test]
fn each_site_sees_its_own_station() {
    let mut surface = scattered(30, 6);
    let station = |first_row, z| Station {
        first_row,
        position: [0.0, 0.0, z],
    };
    surface.stations = vec![station(10, 5.0), station(20, 9.0)];
    let sites = sites(&surface);
    let height = |row: usize| {
        sites
            .viewpoint(sites.site_of_row()[row])
            .map(|at| (at + sites.origin()).z)
    };
    assert_eq!(
        [9, 10, 19, 20].map(height),
        [None, Some(5.0), Some(5.0), Some(9.0)]
    );
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let faults: [fn(&mut Surface); 5] = [
        |surface| surface.triangles = vec![[0, 1, 2], [0, 1, 4]],
        |surface| surface.triangles = vec![[NONE; 3]],
        |surface| surface.colors = Some(vec![[0; 3]; 3]),
        |surface| {
            surface.grid = Some(Grid {
                width: 1 << 31,
                height: 2,
            })
        },
        |surface| {
            surface.stations = vec![Station {
                first_row: 5,
                position: [0.0; 3],
            }]
        },
    ];
    let messages = faults.map(|spoil| {
        let mut surface = scattered(4, 7);
        spoil(&mut surface);
        Sites::new(&surface).unwrap_err().to_string()
    });
    insta::assert_snapshot!(messages.join("\n"), @"
    triangle 1 uses point 4, but there are 4 points, numbered from 0
    triangle 0 uses point 4294967295, but there are 4 points, numbered from 0
    there are 4 points but 3 colours; give one per point
    a grid of 2147483648 by 2 does not hold 4 points
    scanner station 0 starts after the last point
    ");
}

#[test]
fn a_graph_drops_loops_and_repeats_and_can_be_taken_apart() {
    let graph = Adjacency::from_pairs(5, [(0, 1), (1, 0), (2, 2), (1, 2), (2, 3)].into_iter());
    assert_eq!(graph.edges().collect::<Vec<_>>(), [(0, 1), (1, 2), (2, 3)]);
    assert_eq!(
        graph.components(|a, b| a / 2 == b / 2).labels,
        [0, 0, 1, 1, 2]
    );
}
