//! The `--viewpoint` option.

use surfseg::{Options, Pipeline, ReadOptions, Station, Viewpoint};

use crate::sandbox::{Sandbox, gable};

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("roof.xyz", gable(500_000.0, -4_000_000.0));
    sandbox
}

#[test]
fn normals_face_the_viewpoint() {
    let sandbox = create_sandbox();
    sandbox.run("stage load roof.xyz -o load.surfseg");
    for command in ["segment roof.xyz", "stage mdl load.surfseg"] {
        for height in [-100.0, 100.0] {
            sandbox.run(&format!(
                "{command} --viewpoint 500000,-3999980,{height} -o roof.csv"
            ));
            let table = sandbox.table("roof.csv");
            assert_eq!(table.len(), 2);
            for segment in table {
                assert!(
                    segment["normal_z"].as_f64().unwrap() * height > 0.0,
                    "{segment}"
                );
            }
        }
    }
}

#[test]
fn every_command_that_reads_a_scan_takes_a_negative_viewpoint() {
    let sandbox = create_sandbox();
    for command in [
        "segment",
        "curvature",
        "geodesic --from 0",
        "export -o roof.ply",
        "stage load -o load.surfseg",
    ] {
        let summary = sandbox.run(&format!("{command} roof.xyz --viewpoint -1,-2.5,-3e2"));
        assert_eq!(summary["points"], 1600);
    }
    assert_eq!(sandbox.run("info roof.xyz")["stations"], 0);
    assert_eq!(
        sandbox.run("info roof.xyz --viewpoint -1,0,0")["stations"],
        1
    );
    assert_eq!(sandbox.run("info load.surfseg")["stations"], 1);
}

#[test]
fn the_viewpoint_replaces_that_of_the_file() {
    let sandbox = Sandbox::with(&[]);
    let header = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\n\
                  VIEWPOINT 7 8 9 1 0 0 0\nPOINTS 1\nDATA ascii\n";
    sandbox.write("point.pcd", format!("{header}1 2 3\n"));
    for (viewpoint, position) in [
        (None, [7.0, 8.0, 9.0]),
        (Some(Viewpoint([-1.0, 0.0, 2.0])), [-1.0, 0.0, 2.0]),
    ] {
        let read_options = ReadOptions {
            viewpoint,
            ..ReadOptions::default()
        };
        let paths = [sandbox.path("point.pcd")];
        let pipeline = Pipeline::open(&paths, &read_options, Options::default()).unwrap();
        assert_eq!(
            pipeline.surface().stations,
            [Station {
                first_row: 0,
                position
            }]
        );
    }
}

#[test]
fn an_invalid_viewpoint_is_a_usage_error() {
    let sandbox = create_sandbox();
    for viewpoint in ["1,2", "1,2,3,4", "1,2,z", "1,2,nan", "-inf,0,0", "1,,3"] {
        let command = format!("segment roof.xyz --viewpoint {viewpoint}");
        sandbox.refuses(
            2,
            &command,
            &["--viewpoint", viewpoint, "three finite numbers"],
        );
    }
}

#[test]
fn an_artifact_needs_the_viewpoint_that_it_was_made_with() {
    let sandbox = create_sandbox();
    let summary = sandbox.run("segment roof.xyz --viewpoint 0,0,9 -o mdl.surfseg");
    let export_command = "export roof.xyz mdl.surfseg -o roof.csv";
    sandbox.refuses(1, export_command, &["another surface", "--viewpoint"]);
    let exported = sandbox.run(&format!("{export_command} --viewpoint 0,0,9"));
    assert_eq!(exported["segments"], summary["segments"]);
}
