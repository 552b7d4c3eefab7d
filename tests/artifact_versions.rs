//! Stored artifacts of every format version.

use std::fs;

use serde_json::Value;
use surfseg::artifact::{self, Artifact};
use surfseg::{Options, Pipeline, Stage};

use crate::sandbox::{Sandbox, fixture};

/// Copies the files of `fixtures/artifacts/{directory}` into `sandbox` as `{directory}/...`, and
/// returns their names.
fn copy_fixtures(sandbox: &Sandbox, directory: &str) -> Vec<String> {
    let entries = fs::read_dir(fixture(&format!("artifacts/{directory}"))).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let names = paths.filter(|path| path.is_file()).map(|path| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        sandbox.write(&format!("{directory}/{name}"), fs::read(&path).unwrap());
        name
    });
    names.collect()
}

/// Returns the arguments that export the artifact `stem` of `directory`: its `load` artifact and itself.
fn format_inputs(directory: &str, stem: &str) -> String {
    let load_stem = match stem.split_once('-') {
        _ if stem.starts_with("load") => return format!("{directory}/{stem}.surfseg"),
        None | Some((_, "paper")) => "load".to_owned(),
        Some((_, scan)) => format!("load-{scan}"),
    };
    format!("{directory}/{load_stem}.surfseg {directory}/{stem}.surfseg")
}

/// Requires equal tables, but for the last digits of numbers: dip and half angle come from the
/// platform's `atan`.
#[track_caller]
fn assert_tables_match(expected: &[Value], actual: &[Value], name: &str) {
    assert_eq!(expected.len(), actual.len(), "{name}");
    for (expected_row, actual_row) in expected.iter().zip(actual) {
        for (heading, expected) in expected_row.as_object().unwrap() {
            let actual = &actual_row[heading];
            let is_close = (expected.as_f64().zip(actual.as_f64()))
                .is_some_and(|(a, b)| (a - b).abs() <= 1e-12 * a.abs().max(1.0));
            assert!(
                expected == actual || is_close,
                "{name}, {heading}: {expected}, {actual}"
            );
        }
    }
}

/// Release 0.1.0 wrote both the artifacts and the expected files. Neither is ever regenerated.
#[test]
fn version_1_artifacts_export_the_values_of_release_0_1_0() {
    let sandbox = Sandbox::with(&[]);
    let expected_names = copy_fixtures(&sandbox, "v1/expected");
    let artifact_names = copy_fixtures(&sandbox, "v1");
    assert_eq!(artifact_names.len(), 12);
    for artifact_name in artifact_names {
        let stem = artifact_name.trim_end_matches(".surfseg");
        assert_eq!(
            sandbox.run(&format!("info v1/{artifact_name}"))["format_version"],
            1
        );
        let v1_inputs = format_inputs("v1", stem);
        sandbox.run(&format!("export {v1_inputs} -o migrated.surfseg"));
        let migrated_inputs = v1_inputs.replace(&format!("v1/{artifact_name}"), "migrated.surfseg");

        let is_export = |name: &&String| name.split('.').next() == Some(stem);
        let export_names: Vec<_> = expected_names.iter().filter(is_export).collect();
        assert!(!export_names.is_empty(), "{stem} has no expected export");
        for name in export_names {
            let expected_path = format!("v1/expected/{name}");
            for inputs in [&v1_inputs, &migrated_inputs] {
                sandbox.run(&format!("export {inputs} -o {name}"));
                if name.ends_with(".csv") {
                    assert_tables_match(&sandbox.table(&expected_path), &sandbox.table(name), name);
                } else {
                    sandbox.assert_same(&expected_path, name);
                }
            }
        }
    }
}

#[test]
fn migration_adds_boundaries_and_covariances() {
    let open_artifact = |name| Artifact::open(&fixture(&format!("artifacts/v1/{name}.surfseg")));
    let artifacts = ["load", "mdl"].map(|name| open_artifact(name).unwrap());
    let pipeline = Pipeline::from_artifacts(&artifacts, Options::default()).unwrap();
    let segmentation = pipeline.segmentation().unwrap();
    assert_eq!(
        segmentation.boundaries.len(),
        segmentation.graph().edge_count()
    );
    assert!(
        segmentation
            .segments
            .iter()
            .all(|segment| segment.covariance.is_some())
    );
}

/// A change to a stored type fails here. It needs a new format version, unless this one is
/// unreleased: then run `cargo xtask fixtures --artifacts`.
#[test]
fn artifacts_of_the_current_version_are_decoded_and_encoded_without_change() {
    let sandbox = Sandbox::with(&[]);
    let directory = format!("v{}", artifact::VERSION);
    let names = copy_fixtures(&sandbox, &directory);
    assert_eq!(names.len(), 7);
    for name in names {
        let stem = name.trim_end_matches(".surfseg");
        let stage: Stage = stem.trim_end_matches("-paper").parse().unwrap();
        let info = sandbox.run(&format!("info {directory}/{name}"));
        assert_eq!(info["format_version"], artifact::VERSION);
        assert_eq!(info["stage"], stage.to_string());
        let inputs = format_inputs(&directory, stem);
        sandbox.run(&format!("export {inputs} -o {name} -o {stem}.ply"));
        sandbox.assert_same(&format!("{directory}/{name}"), &name);
    }
}
