//! PCD, E57, range images and NumPy arrays.

use surfseg_io::ReadOptions;
use surfseg_mesh::{Grid, Station};
use tiff::encoder::Compression;

use crate::samples::{self, LEVELS, SQUARE, floats, npy};
use crate::{assert_refused, read_with, rows, surface, written};

const GRID: Option<Grid> = Some(Grid {
    width: 2,
    height: 2,
});

#[test]
fn pcd_is_the_same_in_every_encoding() {
    for encoding in ["ascii", "binary", "binary_compressed"] {
        let read = surface("pcd", samples::pcd(encoding));
        assert_eq!(
            rows(&read),
            [Some(SQUARE[0]), None, Some(SQUARE[2]), Some(SQUARE[3])],
            "{encoding}"
        );
        assert_eq!(
            (read.grid, read.colors),
            (GRID, Some(vec![[1, 2, 3]; 4])),
            "{encoding}"
        );
        assert_eq!(read.stations[0].position, [0.0, 0.0, 9.0]);
    }
}

#[test]
fn e57_applies_poses_but_not_to_missing_returns() {
    let read = surface("e57", samples::e57());
    assert_eq!(
        rows(&read),
        [Some([1.0, 0.0, 0.0]), None, Some([4.0, 0.0, 0.0]), None]
    );
    assert_eq!(
        read.stations[1],
        Station {
            first_row: 2,
            position: [5.0, 0.0, 0.0]
        }
    );
}

#[test]
fn a_depth_image_is_seen_through_its_camera() {
    let options = ReadOptions {
        intrinsics: "2,4,0.5,0.5".parse().ok(),
        depth_scale: Some(0.001),
        ..ReadOptions::default()
    };
    let array = npy(
        "'<u2'",
        "False",
        "(2, 2)",
        LEVELS.map(u16::to_le_bytes).as_flattened(),
    );
    for (extension, file) in [
        ("png", samples::png()),
        ("tif", samples::geotiff(Compression::Lzw)),
        ("npy", array),
    ] {
        let read = read_with(extension, file, &options).unwrap().surface;
        assert_eq!(
            rows(&read),
            [
                Some([-0.25, -0.125, 1.0]),
                None,
                Some([-0.5, 0.25, 2.0]),
                Some([1.0, 0.5, 4.0])
            ]
        );
        assert_eq!((read.grid, read.stations.len()), (GRID, 1));
    }
    assert_refused("png", samples::png(), "--intrinsics");
    assert_refused("png", samples::png(), "--pixel-size");
}

#[test]
fn a_height_map_has_north_at_the_top() {
    let options = ReadOptions {
        pixel_size: Some(3.0),
        ..ReadOptions::default()
    };
    let read = read_with("png", samples::png(), &options).unwrap().surface;
    assert_eq!(
        read.points,
        [
            [0.0, 3.0, 1000.0],
            [3.0, 3.0, 0.0],
            [0.0, 0.0, 2000.0],
            [3.0, 0.0, 4000.0]
        ]
    );
    let mapped = rows(&surface("tif", samples::geotiff(Compression::Lzw)));
    assert_eq!(
        mapped,
        [
            Some([101.0, 199.0, 1000.0]),
            None,
            Some([101.0, 197.0, 2000.0]),
            Some([103.0, 197.0, 4000.0])
        ]
    );
}

#[test]
fn label_images_have_the_inputs_pixels() {
    let scan = crate::scan("tif", samples::geotiff(Compression::Lzw));
    let options = ReadOptions {
        pixel_size: Some(1.0),
        ..ReadOptions::default()
    };
    for (extension, levels) in [
        ("labels.png", [1.0, 1.0, 0.0, 0.0]),
        ("tif", [0.0, 0.0, -1.0, -1.0]),
    ] {
        let image = written(extension, &scan, &samples::report(&scan.surface));
        let read = read_with(extension, image, &options).unwrap().surface;
        assert_eq!(
            read.points.iter().map(|point| point[2]).collect::<Vec<_>>(),
            levels
        );
    }
}

#[test]
fn arrays_of_every_layout() {
    let by_row = floats(SQUARE.as_flattened());
    let by_column = floats(
        [0, 1, 2]
            .map(|axis| SQUARE.map(|point| point[axis]))
            .as_flattened(),
    );
    for file in [
        npy("'<f4'", "False", "(4, 3)", &by_row),
        npy("'<f4'", "True", "(4, 3)", &by_column),
        npy(
            "[('X', '<f4'), ('Y', '<f4'), ('Z', '<f4')]",
            "False",
            "(4,)",
            &by_row,
        ),
    ] {
        assert_eq!(surface("npy", file).points, SQUARE);
    }
    assert_eq!(
        surface("npy", npy("'<f4'", "False", "(2, 2, 3)", &by_row)).grid,
        GRID
    );
    assert_refused(
        "npy",
        npy("'<f4'", "False", "(12,)", &by_row),
        "shape (n, 3)",
    );
    assert_refused("npy", npy("'|O'", "False", "(4, 3)", &by_row), "float64");
}
