//! Several inputs, and folders of them.

use serde_json::Value;

use crate::sandbox::{Sandbox, gable};

#[test]
fn a_folder_gives_an_output_per_scan_in_order() {
    let sandbox = Sandbox::with(&[]);
    for index in 0..5 {
        sandbox.write(&format!("roofs/{index}.xyz"), gable(f64::from(index), 0.0));
    }
    sandbox.write("roofs/notes.md", "no scan");
    sandbox.write("roofs/._0.xyz", "a file manager's");
    let lines = sandbox.exits(0, "segment roofs --json -o {}.npy").0;
    for (index, line) in lines.lines().enumerate() {
        let summary: Value = serde_json::from_str(line).unwrap();
        assert_eq!(summary["written"][0], format!("{index}.npy"));
    }
    assert_eq!(sandbox.list(".").len(), 6);
    sandbox.run("segment roofs/3.xyz -o alone.npy");
    sandbox.assert_same("3.npy", "alone.npy");
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = Sandbox::with(&["cube.ply", "stair.ply"]);
    sandbox.write("bad.ply", "ply\n");
    let (lines, errors) = sandbox.exits(1, "segment cube.ply bad.ply stair.ply --json -o {}.npy");
    assert!(
        errors.contains("bad.ply") && errors.contains("1 of 3"),
        "{errors}"
    );
    let failed: Vec<_> = lines
        .lines()
        .map(|line| line.contains("\"error\""))
        .collect();
    assert_eq!(failed, [false, true, false]);
    assert_eq!(
        sandbox.list("."),
        ["bad.ply", "cube.npy", "cube.ply", "stair.npy", "stair.ply"]
    );
}

#[test]
fn outputs_that_would_collide_are_refused() {
    let sandbox = Sandbox::with(&["cube.ply", "stair.ply"]);
    sandbox.write("other/cube.ply", sandbox.read("stair.ply"));
    sandbox.refuses(2, "segment cube.ply stair.ply -o x.npy", &["{}"]);
    sandbox.refuses(2, "segment cube.ply other -o {}.npy", &["cube.npy", "both"]);
    assert_eq!(sandbox.list("."), ["cube.ply", "other", "stair.ply"]);
}

#[test]
fn a_folder_without_scans_is_an_error() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("empty/notes.md", "");
    sandbox.refuses(1, "segment empty", &["empty", "no scan"]);
}
