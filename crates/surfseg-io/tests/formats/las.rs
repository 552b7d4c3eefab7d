//! LAS and LAZ.

use surfseg_io::ReadOptions;
use surfseg_mesh::Surface;
use surfseg_mesh::report::Report;

use crate::samples::{old_las, report, square};
use crate::{read_with, rows, scan, surface, written, written_text};

#[test]
fn only_the_result_is_added() {
    let input = old_las(4);
    let read = scan("las", &input);
    let output = written("las", &read, &report(&read.surface));
    let points = |file: &[u8], size: usize| {
        file[file.len() - 4 * size..]
            .chunks(size)
            .map(<[u8]>::to_vec)
            .collect::<Vec<_>>()
    };
    for ((old, new), label) in points(&input, 22)
        .iter()
        .zip(points(&output, 30))
        .zip([0_i32, 0, -1, -1])
    {
        assert_eq!(
            new,
            [&old[..], &label.to_le_bytes(), &0.25_f32.to_le_bytes()].concat()
        );
    }
    assert_eq!(
        (&output[..96], &output[107..297]),
        (&input[..96], &input[107..297])
    );
}

#[test]
fn a_second_run_replaces_its_own_fields_through_compression() {
    // More than one chunk.
    let first = scan("las", old_las(60_000));
    let result = report(&first.surface);
    let second = scan("laz", written("laz", &first, &result));
    assert!(second.surface == first.surface);
    assert!(written("las", &second, &result) == written("las", &first, &result));
}

#[test]
fn a_scanners_own_field_of_the_same_name_stays() {
    let first = scan("csv", "x,y,z,Deviation\n0,0,0,7\n1,1,1,7\n");
    let second = scan("las", written("las", &first, &Report::default()));
    let third = scan("las", written("las", &second, &report(&second.surface)));
    let table = written_text("xyz", &third, &Report::default());
    assert!(
        table.contains("Deviation segment surfseg_deviation\n"),
        "{table}"
    );
    assert!(table.ends_with(" 7 -1 0.25\n"), "{table}");
}

#[test]
fn unpicked_classes_are_missing_rows_that_outputs_restore() {
    let options = ReadOptions {
        classes: "Buildings".parse().ok(),
        ..ReadOptions::default()
    };
    let picked = read_with("las", old_las(4), &options).unwrap();
    assert_eq!(
        rows(&picked.surface),
        [
            None,
            Some([85000.5, 447000.5, 1.0]),
            None,
            Some([85001.5, 447001.5, 1.0])
        ]
    );
    for extension in ["las", "ply", "xyz"] {
        let output = written(extension, &picked, &report(&picked.surface));
        assert_eq!(
            surface(extension, output).points,
            surface("las", old_las(4)).points
        );
    }
    let unclassified = written("las", &square().into(), &Report::default());
    assert!(
        read_with("las", unclassified, &options)
            .unwrap_err()
            .contains("not classified")
    );
}

#[test]
fn skipping_the_passthrough_changes_no_point() {
    let table: String = (0..500)
        .map(|i| format!("{i},{},{},{i},{},{},9,9\n", i % 9, i % 5, i % 7, i % 200))
        .collect();
    let cloud = scan(
        "csv",
        format!("x,y,z,intensity,classification,red,green,blue\n{table}"),
    );
    let file = written("laz", &cloud, &report(&cloud.surface));
    let [whole, bare] = [false, true].map(|surface_only| {
        let options = ReadOptions {
            classes: "6".parse().ok(),
            surface_only,
            ..ReadOptions::default()
        };
        read_with("laz", &file, &options).unwrap().surface
    });
    assert_eq!(rows(&bare).iter().flatten().count(), 71);
    assert_eq!((rows(&whole), whole.colors), (rows(&bare), bare.colors));
}

#[test]
fn a_new_file_keeps_nine_digits_of_the_scans_size() {
    for (size, origin) in [(1e-3, 0.0), (80.0, 5.4e6), (9e5, -3e6)] {
        let points = (0..50)
            .map(f64::from)
            .map(|i| [i.sin(), i.cos(), i / 50.0].map(|v| origin + size * v));
        let cloud = Surface {
            points: points.collect(),
            colors: Some(vec![[1, 128, 255]; 50]),
            ..Surface::default()
        };
        let read = surface(
            "laz",
            written("laz", &cloud.clone().into(), &Report::default()),
        );
        let errors = read
            .points
            .as_flattened()
            .iter()
            .zip(cloud.points.as_flattened())
            .map(|(a, b)| (a - b).abs());
        assert!(errors.fold(0.0, f64::max) < 1e-8 * size);
        assert_eq!(read.colors, cloud.colors);
    }
}
