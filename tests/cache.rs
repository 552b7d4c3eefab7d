//! The cache reuses all that it may, and nothing else.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_changed_option_reuses_exactly_the_results_before_it() {
    let sandbox = Sandbox::with(&["colored-cube.ply"]);
    for (line, reused) in [
        ("segment", json!([])),
        ("segment --method auto", json!(["segmentation"])),
        ("segment --tolerance 0.01", json!(["planes", "partition"])),
        ("segment --sigma 0.01", json!(["planes", "partition"])),
        ("segment --color", json!(["planes", "partition"])),
        (
            "segment --shapes plane,cone",
            json!(["planes", "partition"]),
        ),
        ("segment --shapes cone,plane", json!(["segmentation"])),
        ("segment --method paper", json!([])),
        ("segment --normal-order 2", json!(["segmentation"])),
        ("segment --normal-order 3", json!([])),
        (
            "segment --method paper --sigma 0.01",
            json!(["normals", "partition"]),
        ),
        ("segment --segments 9", json!(["normals"])),
        ("segment --metric color", json!(["normals"])),
        ("curvature", json!([])),
        ("curvature --iterations 1", json!(["hessians"])),
        ("curvature --scale 0.2", json!([])),
        ("curvature --method paper", json!([])),
    ] {
        let summary = sandbox.run(&format!(
            "{line} colored-cube.ply --cache cache -o cached.ply"
        ));
        assert_eq!(summary["reused"], reused, "{line}");
        sandbox.run(&format!("{line} colored-cube.ply -o plain.ply"));
        sandbox.assert_same("cached.ply", "plain.ply");
    }
}

#[test]
fn the_key_is_the_content_and_the_code_but_not_the_name() {
    let sandbox = Sandbox::with(&["town-cloud.ply"]);
    let reused =
        |scan: &str| sandbox.run(&format!("segment {scan} --cache cache"))["reused"].take();
    reused("town-cloud.ply");
    let mut scan = sandbox.read("town-cloud.ply");
    sandbox.write("renamed.ply", &scan);
    assert_eq!(reused("renamed.ply"), json!(["sites", "segmentation"]));

    for name in sandbox.list("cache") {
        let of_other_code = format!("{}-{:016}.surfseg", name.rsplit_once('-').unwrap().0, 0);
        fs::rename(
            sandbox.path("cache").join(name),
            sandbox.path("cache").join(of_other_code),
        )
        .unwrap();
    }
    assert!(
        sandbox
            .exits(0, "cache list cache")
            .0
            .contains("other code")
    );
    assert_eq!(reused("renamed.ply"), json!([]));

    let last_point = scan.len() - 4;
    scan[last_point] ^= 1;
    sandbox.write("renamed.ply", &scan);
    assert_eq!(reused("renamed.ply"), json!([]));
}

/// A run that writes only arrays drops its scan early.
#[test]
fn arrays_and_geometry_share_their_entries_and_summary() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    let array = sandbox.run("segment cube.ply --cache cache -o x.npy");
    let geometry = sandbox.run("segment cube.ply --cache cache -o x.ply");
    assert_eq!(geometry["reused"], json!(["segmentation"]));
    for summary in [array, geometry] {
        assert_eq!(
            json!([summary["points"], summary["triangles"]]),
            json!([2402, 4800])
        );
    }
}

#[test]
fn a_damaged_entry_is_computed_again() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.run("segment cube.ply --cache cache -o first.npy");
    let [partition, planes, segmentation] = &sandbox.list("cache")[..] else {
        panic!("three entries")
    };
    let [partition, planes, segmentation] =
        [partition, planes, segmentation].map(|name| format!("cache/{name}"));
    sandbox.write(&partition, sandbox.read(&planes));
    sandbox.write(&planes, "");
    sandbox.write(&segmentation, &sandbox.read(&segmentation)[..900]);
    let notes = sandbox
        .exits(0, "segment cube.ply --cache cache -o second.npy")
        .1;
    assert_eq!(notes.matches("damaged").count(), 3, "{notes}");
    sandbox.assert_same("first.npy", "second.npy");
    assert_eq!(
        sandbox.run("segment cube.ply --cache cache")["reused"],
        json!(["segmentation"])
    );
}

#[test]
fn processes_share_a_cache_while_others_are_killed() {
    let sandbox = Sandbox::with(&["town-cloud.ply"]);
    sandbox.run("segment town-cloud.ply -o plain.npy");
    let start = |index| {
        let line = format!("segment town-cloud.ply --cache cache -o {index}.npy");
        sandbox
            .command(&line)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let (mut doomed, others) = (start(0), [1, 2, 3].map(start));
    while !sandbox
        .path("cache")
        .read_dir()
        .is_ok_and(|mut files| files.next().is_some())
        && doomed.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    for (other, index) in others.into_iter().zip(1..) {
        let output = other.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        sandbox.assert_same("plain.npy", &format!("{index}.npy"));
    }
}

#[test]
fn clearing_removes_entries_and_half_written_files_but_nothing_else() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.write("cache/.surfseg-killed.tmp", "SURF");
    sandbox.run("stage mdl cube.ply --cache cache -o cache/planes-of-mine.surfseg");
    assert_eq!(sandbox.run("cache list cache")["entries"], 3);
    assert_eq!(sandbox.run("cache clear cache")["removed"], 3);
    assert_eq!(sandbox.list("cache"), ["planes-of-mine.surfseg"]);
    sandbox.refuses(1, "cache list absent", &["absent"]);
}
