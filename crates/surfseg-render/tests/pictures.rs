//! What pictures and pages show, read back from their bytes.

use surfseg_mesh::report::{Category, Column, Meaning, Report, Values};
use surfseg_mesh::{Station, Surface};
use surfseg_render::{PictureParams, View, html, png};

const SIDE: u32 = 40;
const RED: usize = 0;
const BLUE: usize = 2;

fn small(view: Option<&str>) -> PictureParams {
    let view = view.map(|view| view.parse().unwrap());
    PictureParams {
        width: 160,
        height: 120,
        view,
        ..PictureParams::default()
    }
}

/// A grid over the unit square, mapped into space.
fn sheet(is_mesh: bool, place: impl Fn(f64, f64) -> [f64; 3]) -> Surface {
    let share = |step: u32| f64::from(step) / f64::from(SIDE - 1);
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| is_mesh && at % SIDE < SIDE - 1);
    let halves = |at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]];
    Surface {
        points: (0..SIDE * SIDE)
            .map(|at| place(share(at % SIDE), share(at / SIDE)))
            .collect(),
        triangles: cells.flat_map(halves).collect(),
        ..Surface::default()
    }
}

fn report(meaning: Meaning, points: Values) -> Report {
    let column = Column {
        name: "result".into(),
        meaning,
        points,
        faces: None,
    };
    Report {
        columns: vec![column],
        ..Report::default()
    }
}

/// The first half of a sheet's rows is red and the second blue.
fn halves() -> Report {
    let labels = (0..SIDE * SIDE)
        .map(|at| i32::from(at >= SIDE * SIDE / 2))
        .collect();
    report(
        Meaning::Regions {
            colors: vec![[255, 0, 0], [0, 0, 255]],
        },
        Values::I32(labels),
    )
}

fn pixels(bytes: &[u8]) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes))
        .read_info()
        .unwrap();
    let mut buffer = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut buffer).unwrap();
    buffer.as_chunks().0.to_vec()
}

/// How many pixels have one pure colour, and their mean row.
fn patch(bytes: &[u8], channel: usize) -> (usize, usize) {
    let is_pure = |pixel: &[u8; 3]| (0..3).all(|c| (pixel[c] > 0) == (c == channel));
    let rows: Vec<usize> = (pixels(bytes).iter().enumerate())
        .filter(|(_, p)| is_pure(p))
        .map(|(at, _)| at / 160)
        .collect();
    (rows.len(), rows.iter().sum::<usize>() / rows.len().max(1))
}

#[test]
fn meshes_and_clouds_are_closed_surfaces_with_north_at_the_top() {
    for is_mesh in [true, false] {
        let bytes = png(
            &sheet(is_mesh, |x, y| [x, y, 0.0]),
            &halves(),
            &small(Some("0,90")),
        );
        let [red, blue] = [RED, BLUE].map(|channel| patch(&bytes, channel));
        // Each half is 114 by 57 pixels.
        assert!(
            red.0.abs_diff(6500) < 400 && blue.0.abs_diff(6500) < 400,
            "{red:?} {blue:?}"
        );
        assert!(blue.1 < 40 && red.1 > 80);
    }
}

#[test]
fn the_nearer_surface_hides_the_further() {
    for is_mesh in [true, false] {
        let folded = sheet(is_mesh, |x, y| [x, (2.0 * y - 1.0).abs(), y.round()]);
        for (view, hidden) in [("0,90", RED), ("0,-90", BLUE)] {
            assert!(patch(&png(&folded, &halves(), &small(Some(view))), hidden).0 < 50);
        }
    }
}

#[test]
fn map_coordinates_units_and_stray_points_do_not_move_the_view() {
    let roof = |x: f64, y: f64| [2.0 * x, y, -0.3 * (y - 0.5).abs()];
    for is_mesh in [true, false] {
        let expected = patch(&png(&sheet(is_mesh, roof), &halves(), &small(None)), RED);
        assert!(expected.0 > 2000);
        for (scale, shift) in [(10.0, 5e6), (1e-9, 0.0), (1e12, 0.0)] {
            let mut moved = sheet(is_mesh, |x, y| roof(x, y).map(|x| x * scale + shift));
            moved
                .points
                .extend([[1e4 * scale; 3], [f64::NAN; 3], [f64::INFINITY; 3]]);
            let found = patch(&png(&moved, &halves(), &small(None)), RED);
            assert!(found.0.abs_diff(expected.0) < 100 && found.1.abs_diff(expected.1) < 2);
        }
    }
}

#[test]
fn things_stand_upright_in_the_frames_that_they_usually_come_in() {
    // In each, the first rows are at the bottom.
    let facade = sheet(true, |x, y| [x, 0.0, y]);
    let hanging_facade = sheet(true, |x, y| [x, -0.3 * y, -y]);
    let y_up_cone = sheet(false, |x, y| {
        let (radius, angle) = ((1.0 - y) * (4.0 * y).min(1.0), x * std::f64::consts::TAU);
        [
            radius * angle.cos(),
            3.0 * (y - 0.25).max(0.0),
            radius * angle.sin(),
        ]
    });
    let mut depth_image = sheet(false, |x, y| [x - 0.5, 0.5 - y, 2.0]);
    depth_image.stations = vec![Station {
        first_row: 0,
        position: [0.0; 3],
    }];
    for (case, surface) in [facade, hanging_facade, y_up_cone, depth_image]
        .iter()
        .enumerate()
    {
        let bytes = png(surface, &halves(), &small(None));
        assert!(
            patch(&bytes, RED).1 > patch(&bytes, BLUE).1 + 30,
            "case {case}"
        );
    }
}

#[test]
fn a_room_scanned_from_the_origin_loses_its_ceiling_but_a_ball_stays_whole() {
    let ray = |x: f64, y: f64| {
        let (turn, tilt) = (x * std::f64::consts::TAU, (y - 0.5) * 3.0);
        [turn.cos() * tilt.cos(), turn.sin() * tilt.cos(), tilt.sin()]
    };
    let room = sheet(false, |x, y| {
        let [x, y, z] = ray(x, y);
        let range = 1.0 / z.abs().max(x.abs().max(y.abs()) / 6.0);
        [x * range, y * range, z * range]
    });
    for (surface, is_open) in [(room, true), (sheet(false, ray), false)] {
        let bytes = png(&surface, &halves(), &small(None));
        assert_eq!(patch(&bytes, RED).0 > patch(&bytes, BLUE).0, is_open);
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    for is_mesh in [true, false] {
        let surface = sheet(is_mesh, |x, y| [x, y, (9.0 * x * y).sin()]);
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| {
                (
                    png(&surface, &halves(), &small(None)),
                    html(&surface, &halves(), None),
                )
            })
        });
        assert!(one == many);
    }
}

#[test]
fn a_legend_shows_a_category_that_the_surface_lacks() {
    let category = |color| Category {
        name: "dôme".into(),
        color,
    };
    let categories = Meaning::Categories(vec![category([255, 0, 0]), category([0, 0, 255])]);
    let report = report(categories, Values::I32(vec![0; (SIDE * SIDE) as usize]));
    let surface = sheet(true, |x, y| [x, y, 0.0]);
    for (legend, blue) in [(true, 400), (false, 0)] {
        let bytes = png(
            &surface,
            &report,
            &PictureParams {
                legend,
                ..small(None)
            },
        );
        assert_eq!(patch(&bytes, BLUE).0, blue);
    }
}

#[test]
fn degenerate_input_gives_a_picture_of_the_size_asked_for() {
    let lists = [
        vec![],
        vec![[1.0; 3]],
        vec![[2.0; 3]; 9],
        vec![[f64::NAN; 3]; 3],
        vec![[1e308; 3], [-1e308; 3], [0.0; 3]],
    ];
    let report = report(Meaning::Signed, Values::F32(vec![f32::NAN, 1.0]));
    for points in lists {
        for triangles in [vec![], vec![[0, 1, 2], [0, 0, 77]]] {
            let surface = Surface {
                points: points.clone(),
                triangles,
                ..Surface::default()
            };
            assert_eq!(
                pixels(&png(&surface, &report, &small(None))).len(),
                160 * 120
            );
            assert!(html(&surface, &report, None).ends_with("</html>\n"));
        }
    }
}

#[test]
fn a_title_cannot_add_markup_to_the_page() {
    let page = |title: &str| {
        html(
            &Surface::default(),
            &Report {
                title: title.into(),
                ..Report::default()
            },
            None,
        )
    };
    assert_eq!(
        page("</script><b>/*SCRIPT*/").matches('<').count(),
        page("").matches('<').count()
    );
}

#[test]
fn a_mistyped_view_is_refused_with_an_example() {
    assert!(" 30, -4.5 ,-Y".parse::<View>().is_ok());
    for text in ["", "30", "30,nan", "30,40,w", "30,40,z,1"] {
        assert!(text.parse::<View>().unwrap_err().contains("30,40"));
    }
}
