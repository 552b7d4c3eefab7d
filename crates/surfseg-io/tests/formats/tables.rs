//! Tables of points as people save them.

use surfseg_io::ReadOptions;

use crate::{assert_refused, read_with, rows, surface};

const POINTS: [[f64; 3]; 3] = [[1200.5, -2.25, 3.0], [4.125, 5.0, 6.75], [7.5, 8.5, 9.0]];

#[test]
fn the_same_points_however_they_are_saved() {
    for text in [
        "1200.5 -2.25 3\n4.125 5 6.75\n7.5 8.5 9",
        "  1200.5\t-2.25   3\r\n\r\n4.125 5 6.75 \r\n# remark\r\n7.5 8.5 9\r\n\x1a",
        "1200,5 -2,25 3\n4,125 5 6,75\n7,5 8,5 9\n",
        "sep=;\nSurvey 12, 13, 14 May;;\n;;\nX;Y;Z\n1.200,5;-2,25;3\n;;\n4,125;5;6,75\n7,5;8,5;9\n",
        "\u{feff}\"z\",\"Note\",\"x\",\"y\"\n3,\"a, \"\"b\"\"\",\"1,200.5\",-2.25\n6.75,,4.125,5\n9,c,7.5,8.5\n",
        "Id\tNorthing (m)\tEasting (m)\tElevation (m)\n\tm\tm\tm\n1\t-2.25\t1200.5\t3\n\t5\t4.125\t6.75\n3\t8.5\t7.5\t9\n",
        "x,y,z,note\n-,-,-,text\n1200.5,-2.25,3,\"two\r\nlines\"\n4.125,5,6.75,6\" pipe\n7.5,8.5,9,\"\"\n",
        "# x y z i\n1200.5 -2.25 3 0\n4.125 5 6.75 0\n7.5 8.5 9 0\n",
        "#,x,y,z\n1,1200.5,-2.25,3\n2,4.125,5,6.75\n3,7.5,8.5,9\n",
        "//X Y Z\n1200.5 -2.25 3\n4.125 5 6.75\n7.5 8.5 9\n",
        "X [m] Y [m] Z [m]\n1.2005e3 \u{2212}2.25 +3\n4.125 5 6.75\n7.5 8.5 9\n",
        "x, y, z,\n1200.5, -2.25, 3,\nx, y, z,\n4.125, 5, 6.75,\n7.5, 8.5, 9,\n",
        ",x,y,z\n0,1200.5,-2.25,3\n1,4.125,5,6.75\n2,7.5,8.5,9\n",
        "0,1,2\n1200.5,-2.25,3\n4.125,5,6.75\n7.5,8.5,9\n",
        "P1|1200.5|-2.25|3|tree\nP2|4.125|5|6.75|\nP3|7.5|8.5|9|kerb\n",
        "2\n1200.5 -2.25 3 -1000\n4.125 5 6.75 -900\n1\n7.5 8.5 9 12\n",
    ] {
        assert_eq!(surface("txt", text).points, POINTS, "{text}");
    }
}

#[test]
fn a_row_with_an_empty_coordinate_keeps_its_place() {
    let read = surface(
        "csv",
        "x,y,z\nNA,NA,NA\n1,2,3\n,5,6\n#REF!,nan,nan\n7,8,9\n",
    );
    assert_eq!(
        rows(&read),
        [
            None,
            Some([1.0, 2.0, 3.0]),
            None,
            None,
            Some([7.0, 8.0, 9.0])
        ]
    );
}

#[test]
fn unnamed_normals_and_colours_are_known_by_their_values() {
    let read = surface("xyz", "1 2 3 200 100 50 0 0.6 0.8\n");
    assert_eq!(
        (read.colors.unwrap()[0], read.normals.unwrap()[0]),
        ([200, 100, 50], [0.0, 0.6, 0.8])
    );
    assert_eq!(
        surface("pts", "1\n1 2 3 17 200 100 50\n").colors.unwrap()[0],
        [200, 100, 50]
    );
}

#[test]
fn what_is_ambiguous_or_broken_is_refused() {
    for (text, cause) in [
        (
            "1 10.5 20.5 3.5\n2 9.5 21.5 3.5\n3 12.5 22.5 3.5\n",
            "--columns _,x,y,z",
        ),
        ("a,b,c,d\n1.5,2,3,4\n", "--columns"),
        ("lat,lon,h\n52.1,4.3,7\n", "project the points"),
        ("x,y,z\n1,5,2,5,3,5\n", "decimal commas"),
        ("x,y,z\n1,2,3\n4,5,6,5\n7,8,9\n", "decimal commas"),
        (
            "x;y;z\n1.5;2.5;3.5\n1,234;2.5;3.5\n",
            "line 3: x is \"1,234\"",
        ),
        ("1 2 x3\n4 5 6\n7 8 9\n", "line 1: z is \"x3\""),
        ("1 2 3\n4 5\n7 8 9\n", "line 2: the line ends before z"),
        ("3\n1 2 3\n4 5 6\n", "truncated"),
        ("x,y\n1,2\n", "three numbers"),
    ] {
        assert_refused("csv", text, cause);
    }
}

#[test]
fn the_slow_axis_of_a_grid_is_no_point_number() {
    let text: String = (0..5000)
        .map(|i| format!("{} {} 0.5 7\n", i / 5, i % 5))
        .collect();
    assert_eq!(surface("xyz", text).points[4999], [999.0, 4.0, 0.5]);
}

#[test]
fn columns_settle_it() {
    let read = |columns: &str| {
        let options = ReadOptions {
            columns: Some(columns.parse().unwrap()),
            ..ReadOptions::default()
        };
        read_with("csv", "x,b,c,d\n1,2,3,4\n", &options).map(|scan| scan.surface.points[0])
    };
    assert_eq!(read("_,y,x,z"), Ok([3.0, 2.0, 4.0]));
    assert_eq!(read("x=D,y=x,z=2"), Ok([4.0, 1.0, 2.0]));
    assert!(read("x=1,y=2,z=height").unwrap_err().contains("\"height\""));
}

#[test]
fn a_fault_deep_in_a_large_table_has_its_line() {
    let mut lines: Vec<String> = (0..60_000).map(|i| format!("{i}.5;{i};7")).collect();
    assert_eq!(
        surface("csv", lines.join("\r\n")).points[59_999],
        [59_999.5, 59_999.0, 7.0]
    );
    lines[41_000] = "1;two;3".into();
    lines[59_000] = "1;two;3".into();
    assert_refused("csv", lines.join("\r\n"), "line 41001: y is \"two\"");
}
