//! Each command does its job.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, gable};

#[track_caller]
fn assert_near(found: &Value, wanted: f64, tolerance: f64) {
    assert!(
        (found.as_f64().unwrap() - wanted).abs() <= tolerance,
        "{found}, not {wanted}"
    );
}

#[test]
fn without_options_segment_prints_a_summary_and_writes_nothing() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    let (summary, progress) = sandbox.exits(0, "segment cube.ply");
    let words: Vec<_> = summary.split_whitespace().collect();
    assert!(
        words.windows(2).any(|pair| pair == ["segments", "6"]),
        "{summary}"
    );
    assert!(
        words.contains(&"noise") && words.contains(&"seconds"),
        "{summary}"
    );
    assert_eq!((progress.as_str(), sandbox.list(".").len()), ("", 1));
}

#[test]
fn an_output_is_the_same_alone_and_among_others_at_any_thread_count() {
    let sandbox = Sandbox::with(&["stair.ply"]);
    let formats = [
        "npy", "ply", "csv", "png", "vtp", "obj", "xyz", "laz", "geojson", "dxf", "vg", "surfseg",
    ];
    let all: String = formats
        .iter()
        .map(|format| format!(" -o all.{format}"))
        .collect();
    sandbox.run(&format!(
        "segment stair.ply --size 200x150 --threads 5 -o all.html -o all.json{all}"
    ));
    for format in formats {
        sandbox.run(&format!(
            "segment stair.ply --size 200x150 --threads 1 -o one.{format}"
        ));
        sandbox.assert_same(&format!("all.{format}"), &format!("one.{format}"));
    }
    assert!(
        sandbox
            .text("all.html")
            .contains("surfseg segment stair.ply")
    );
}

#[test]
fn labels_come_per_point_or_per_face() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    for command in ["segment", "curvature"] {
        for (per, count) in [("point", 2402), ("face", 4800)] {
            sandbox.run(&format!("{command} cube.ply --per {per} -o labels.npy"));
            assert_eq!(sandbox.labels("labels.npy").len(), count);
        }
    }
}

#[test]
fn the_table_gives_a_roofs_attitude_in_site_coordinates() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("roof.xyz", gable(500_000.0, 5_400_000.0));
    sandbox.run("segment roof.xyz -o roof.csv");
    let mut sides = sandbox.table("roof.csv");
    sides.sort_by_key(|side| side["dip_direction"].as_f64().unwrap() as i32);
    assert_eq!(sides.len(), 2);
    for (side, (direction, east)) in sides.iter().zip([(90.0, 500_010.0), (270.0, 499_990.0)]) {
        assert_near(&side["dip"], 45.0, 0.1);
        assert_near(&side["dip_direction"], direction, 0.1);
        assert_near(&side["centroid_x"], east, 0.6);
        assert_near(&side["area"], 800.0 * 2_f64.sqrt(), 250.0);
        assert_near(&side["rms"], 0.01, 0.003);
        assert_near(&side["neighbours"], 1.0 - side["id"].as_f64().unwrap(), 0.0);
        let term =
            |axis| ["normal", "centroid"].map(|of| side[format!("{of}_{axis}")].as_f64().unwrap());
        assert_near(
            &side["offset"],
            ["x", "y", "z"].map(term).iter().map(|[n, c]| n * c).sum(),
            0.01,
        );
    }
}

#[test]
fn the_table_gives_a_shafts_radius_within_its_error() {
    let sandbox = Sandbox::with(&["part.ply"]);
    sandbox.run("segment part.ply -o part.csv");
    let is_shaft = |row: &&Value| {
        row["shape"] == "cylinder" && row["radius"].as_f64().unwrap().round() == 14.0
    };
    let table = sandbox.table("part.csv");
    let shaft = table.iter().find(is_shaft).unwrap();
    assert_near(&shaft["radius_error"], 0.001, 0.001);
    assert_near(&shaft["radius"], 14.0, 0.01);
    assert_near(&shaft["axis_z"], 1.0, 1e-5);
    assert_eq!(
        (&shaft["side"], &shaft["dip"]),
        (&json!("boss"), &Value::Null)
    );

    let planes = sandbox.run("segment part.ply --shapes plane");
    assert_eq!(planes["segments"], planes["plane_segments"]);
}

#[test]
fn the_papers_options_imply_its_method() {
    let sandbox = Sandbox::with(&["colored-cube.ply"]);
    let summary = sandbox.run("segment colored-cube.ply --metric color --segments 26");
    assert_eq!(
        (&summary["method"], &summary["segments"]),
        (&json!("paper"), &json!(26))
    );
}

#[test]
fn another_column_can_take_the_place_of_the_labels() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.run("segment cube.ply --column deviation -o deviation.npy -o with.ply");
    let deviations = sandbox.array("deviation.npy", "<f4", f32::from_le_bytes);
    let within = |limit| {
        deviations
            .iter()
            .filter(|deviation| deviation.abs() < limit)
            .count()
            / 24
    };
    assert!((60..77).contains(&within(0.003)) && within(0.012) >= 98);
    sandbox.run("segment cube.ply -o without.ply");
    sandbox.assert_same("with.ply", "without.ply");
}

#[test]
fn dirt_is_counted_and_keeps_its_rows() {
    let sandbox = Sandbox::with(&[]);
    let roof = gable(0.0, 0.0);
    let repeated = roof.lines().nth(205).unwrap();
    sandbox.write("roof.xyz", format!("{roof}nan nan nan\n{repeated}\n"));
    let summary = sandbox.run("segment roof.xyz -o labels.npy");
    assert_eq!(
        (&summary["missing_points"], &summary["repeated_points"]),
        (&json!(1), &json!(1))
    );
    let labels = sandbox.labels("labels.npy");
    assert!(labels[205] >= 0);
    assert_eq!(labels[1600..], [-1, labels[205]]);
}

#[test]
fn no_surface_is_a_result_in_every_format() {
    let sandbox = Sandbox::with(&[]);
    let outputs = "--size 64x48 -o x.npy -o x.ply -o x.csv -o x.json -o x.png -o x.html -o x.dxf -o x.surfseg";
    let line: String = (0..50).map(|step| format!("{step} {step} 0\n")).collect();
    for points in ["1 2 3\n", "1 2 3\n1 2 3\n1 2 3\n", &line] {
        sandbox.write("few.xyz", points);
        for command in ["curvature", "curvature --method paper", "segment"] {
            sandbox.run(&format!("{command} few.xyz {outputs}"));
            assert_eq!(
                sandbox.labels("x.npy"),
                vec![-1; points.lines().count()],
                "{command}"
            );
        }
        assert!(
            sandbox.run("segment few.xyz")["note"]
                .as_str()
                .unwrap()
                .contains("no surface")
        );
    }
}

#[test]
fn a_geodesic_goes_round_the_cube() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    let summary = sandbox.run("geodesic cube.ply --from 7 -o distances.npy -o distances.ply");
    let distances = sandbox.array("distances.npy", "<f8", f64::from_le_bytes);
    assert_eq!((distances.len(), distances[7]), (2402, 0.0));
    // On the unit cube the farthest point is 2 to √5 away, wherever the start.
    assert_near(&summary["largest_distance"], 2.15, 0.2);
}

#[test]
fn info_counts_valid_points_as_stored() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        "quad.obj",
        "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 -1\nv 0 0 0\nv nan 9 9\nf 1 2 3 4\n",
    );
    let info = sandbox.run("info quad.obj");
    let found = ["points", "triangles", "min", "max"].map(|key| info[key].clone());
    assert_eq!(
        json!(found),
        json!([5, 2, [0.0, 0.0, -1.0], [2.0, 3.0, 0.0]])
    );
}

#[test]
fn every_command_has_examples() {
    let sandbox = Sandbox::with(&[]);
    for command in [
        "",
        "segment",
        "curvature",
        "geodesic",
        "info",
        "stage",
        "export",
        "cache",
    ] {
        let help = sandbox.exits(0, &format!("{command} --help")).0;
        assert!(help.contains(&format!("\n  surfseg {command}")), "{help}");
    }
}
