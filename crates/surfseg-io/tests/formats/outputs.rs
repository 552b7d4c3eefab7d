//! What the writers put out, and how they treat existing files.

use std::{fs, io};

use serde_json::{Value, json};
use surfseg_io::{Per, check_output, write, write_atomically};
use surfseg_mesh::report::Report;

use crate::samples::{TEXT_PLY, old_las, report, square};
use crate::{scan, written, written_text};

#[test]
fn ply_has_the_fields_that_viewers_look_for_and_keeps_the_inputs() {
    let input = scan("ply", TEXT_PLY);
    let text = written_text("ply", &input, &report(&input.surface));
    let header = text
        .split_once("end_header")
        .unwrap()
        .0
        .replace("property ", "")
        .replace('\n', ", ");
    let expected = "comment made by hand, \
        comment surfseg results: blue green quality red scalar_deviation scalar_segment segment_index, \
        element vertex 4, float x, float y, float z, uchar red, uchar green, uchar blue, int segment_index, \
        int scalar_segment, float scalar_deviation, float quality, short flags, list uchar int views, \
        element face 2, list uchar int vertex_indices, int segment_index, uchar kind, \
        element camera 1, float focal, ";
    assert_eq!(
        header.strip_prefix("ply, format binary_little_endian 1.0, "),
        Some(expected)
    );
}

#[test]
fn a_second_run_on_a_ply_output_gives_the_same_file() {
    let coloured = scan("ply", written("ply", &square().into(), &Report::default()));
    for input in [scan("ply", TEXT_PLY), coloured] {
        let result = report(&input.surface);
        let first = written("ply", &input, &result);
        let again = scan("ply", &first);
        assert_eq!(again.surface, input.surface);
        assert_eq!(written("ply", &again, &result), first);
    }
}

#[test]
fn names_from_the_input_stay_text_and_lose_nothing() {
    let input = scan("csv", "x,y,z,segment,a <b> & c\n0,0,0,5,1.5\n1,1,1,6,2\n");
    let result = report(&input.surface);
    assert_eq!(
        written_text("xyz", &input, &result),
        "# x y z segment deviation input_segment a_<b>_&_c\n0.0 0.0 0.0 0 0.25 5 1.5\n1.0 1.0 1.0 -1 0.25 6 2.0\n"
    );
    assert!(written_text("vtp", &input, &result).contains(r#"Name="a &lt;b&gt; &amp; c""#));
    assert!(written_text("ply", &input, &result).contains("int scalar_input_segment\n"));
}

#[test]
fn region_tables() {
    let (input, result) = (square().into(), report(&square()));
    assert_eq!(
        written_text("csv", &input, &result),
        "id,shape,dip,neighbours\n0,\"'=1,2\",,3 4\n"
    );
    let parsed: Value = serde_json::from_slice(&written("json", &input, &result)).unwrap();
    assert_eq!(
        parsed["segments"],
        json!([{ "id": 0, "shape": "=1,2", "dip": null, "neighbours": [3, 4] }])
    );
}

#[test]
fn obj_has_a_group_per_segment_and_the_lines() {
    let result = Report {
        lines: vec![vec![[7.0; 3], [8.0; 3]]],
        ..report(&square())
    };
    let text = written_text("obj", &square().into(), &result);
    let expected = "g segment_0\nf 1 2 3\ng unassigned\nf 1 3 4\nv 7.0 7.0 7.0\nv 8.0 8.0 8.0\no lines\ng lines\nl 5 6\n";
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn outlines_are_closed_and_name_their_coordinate_system() {
    let input = scan("las", old_las(4));
    let result = report(&input.surface);
    let parsed: Value = serde_json::from_slice(&written("geojson", &input, &result)).unwrap();
    assert_eq!(
        parsed["crs"]["properties"]["name"],
        "urn:ogc:def:crs:EPSG::28992"
    );
    let counter_clockwise = json!([
        [0.0, 1.0, 0.5],
        [0.0, 0.0, 0.5],
        [1.0, 0.0, 0.5],
        [1.0, 1.0, 0.5],
        [0.0, 1.0, 0.5]
    ]);
    assert_eq!(
        parsed["features"][0]["geometry"]["coordinates"][0][0],
        counter_clockwise
    );
    assert_eq!(
        written_text("dxf", &input, &result)
            .matches("VERTEX\n8\nSEGMENT_0\n")
            .count(),
        4
    );
}

#[test]
fn vg_is_shifted_from_map_coordinates_and_says_so() {
    let (folder, input) = (tempfile::tempdir().unwrap(), scan("las", old_las(4)));
    let path = folder.path().join("roof.vg");
    let remark = write(&path, &input, &report(&input.surface), Per::Point)
        .unwrap()
        .unwrap();
    assert!(remark.contains("(85000, 447000, 1)"), "{remark}");
    let text = fs::read_to_string(path).unwrap();
    assert!(
        text.starts_with("num_points: 4\n0.0 0.0 0.0\n0.5 0.5 0.0\n"),
        "{text}"
    );
    assert!(
        text.contains("group_parameters: 0 0 -1 0\n")
            && text.ends_with("group_num_point: 2\n 0 1\nnum_children: 0\n"),
        "{text}"
    );
}

#[test]
fn npy_is_aligned_and_little_endian() {
    let file = written("npy", &square().into(), &report(&square()));
    let (header, data) = file.split_at(128);
    assert!(
        String::from_utf8_lossy(header)
            .contains("'descr': '<i4', 'fortran_order': False, 'shape': (4,)")
    );
    assert_eq!(data, [0, 0, -1, -1].map(i32::to_le_bytes).as_flattened());
}

#[test]
fn a_failure_leaves_the_earlier_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.ply");
    fs::write(&path, "earlier").unwrap();
    assert!(write_atomically(&path, |_| Err(io::Error::other("full"))).is_err());
    let longer = scan("las", old_las(5));
    assert!(write(&path, &longer, &report(&square()), Per::Point).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn bad_paths_are_refused_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("scan.ply");
    fs::write(&input, "scan").unwrap();
    for (name, cause) in [
        ("./scan.ply", "never overwritten"),
        ("no/result.ply", "folder does not exist"),
        (".", "is a folder"),
    ] {
        let message = check_output(&folder.path().join(name), &[&input])
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}
