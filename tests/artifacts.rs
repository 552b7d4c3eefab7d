//! Single stages, and the files between them.

use std::fs;

use surfseg::Error;
use surfseg::artifact::{Artifact, Damage};

use crate::sandbox::{Sandbox, fixture};

#[test]
fn stages_chained_by_hand_give_the_bytes_of_one_run() {
    let sandbox = Sandbox::with(&["part.ply", "town-cloud.ply", "cube.ply"]);
    for (scan, method, search) in [
        ("part.ply", "", "--shapes cylinder,plane"),
        ("town-cloud.ply", "", ""),
        ("cube.ply", "--method paper", "--sigma 0.0031"),
    ] {
        sandbox.run(&format!("stage load {scan} -o l.surfseg"));
        sandbox.run(&format!("stage features l.surfseg {method} -o f.surfseg"));
        sandbox.run("stage march f.surfseg l.surfseg -o p.surfseg");
        for (stage, command, options) in [
            ("mdl", "segment", search),
            ("relax", "curvature", "--iterations 3"),
        ] {
            let staged = sandbox.run(&format!(
                "stage {stage} l.surfseg f.surfseg p.surfseg {options} -o staged.surfseg"
            ));
            let steps = staged["steps"].to_string();
            assert!(
                !["planes", "normals", "hessians", "partition"]
                    .iter()
                    .any(|part| steps.contains(part)),
                "{steps}"
            );
            sandbox
                .run("export l.surfseg staged.surfseg -o staged.npy -o staged.ply -o staged.csv");
            sandbox.run(&format!("{command} {scan} {method} {options} -o run.surfseg -o run.npy -o run.ply -o run.csv"));
            for format in ["surfseg", "npy", "ply", "csv"] {
                sandbox.assert_same(&format!("staged.{format}"), &format!("run.{format}"));
            }
        }
    }
}

#[test]
fn every_artifact_can_be_described_drawn_and_exported() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    for stage in ["load", "features", "march", "mdl", "relax"] {
        sandbox.run(&format!("stage {stage} cube.ply -o {stage}.surfseg"));
        let info = sandbox.run(&format!("info {stage}.surfseg"));
        assert!(
            info["stage"] == stage && info["made_from"] == "cube.ply",
            "{info}"
        );
        let scan = if stage == "load" { "" } else { "cube.ply" };
        sandbox.run(&format!(
            "export {scan} {stage}.surfseg --size 64x48 -o x.png -o x.npy -o x.ply -o x.html"
        ));
        assert!(sandbox.read("x.png").starts_with(b"\x89PNG"));
        assert!(sandbox.read("x.npy").len() > 4 * 2402);
        assert_eq!(sandbox.run("info x.ply")["points"], 2402);
    }
    sandbox.run("export load.surfseg -o points.npy");
    assert_eq!(
        sandbox.run("info points.npy")["max"],
        sandbox.run("info cube.ply")["max"]
    );
    sandbox.run("export load.surfseg -o cube.stl");
    assert_eq!(sandbox.run("info cube.stl")["triangles"], 4800);
    sandbox.run("export load.surfseg --per face -o triangles.npy");
    assert_eq!(sandbox.labels("triangles.npy").len(), 3 * 4800);
    let [march, mdl] =
        ["march", "mdl"].map(|stage| sandbox.run(&format!("info {stage}.surfseg"))["parts"].take());
    assert_eq!(
        mdl["segmentation"]["inputs"]["partition"],
        march["partition"]["id"]
    );
    assert_eq!(mdl["segmentation"]["options"]["method"], "auto");
}

#[test]
fn artifacts_that_do_not_belong_together_are_refused() {
    let sandbox = Sandbox::with(&["cube.ply", "colored-cube.ply"]);
    sandbox.run("stage features cube.ply --normal-order 3 -o f.surfseg");
    sandbox.run("stage march cube.ply --normal-order 1 -o p.surfseg");
    sandbox.refuses(
        2,
        "segment cube.ply f.surfseg",
        &["f.surfseg", "surfseg stage"],
    );
    for (inputs, cause) in [
        ("colored-cube.ply f.surfseg", "another surface"),
        ("f.surfseg", "holds no surface"),
        ("cube.ply f.surfseg --normal-order 2", "--normal-order 3"),
        ("cube.ply f.surfseg --method auto", "--method paper"),
        ("cube.ply p.surfseg f.surfseg", "--normal-order 3"),
    ] {
        sandbox.refuses(
            1,
            &format!("stage mdl {inputs} -o x.surfseg"),
            &["f.surfseg", cause],
        );
    }
}

#[test]
fn a_damaged_artifact_is_named_with_its_cause() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.run("stage march cube.ply -o whole.surfseg");
    let whole = sandbox.read("whole.surfseg");
    let changed = |at: usize| [&whole[..at], &[whole[at] + 1], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (changed(60), "checksum"),
        (changed(8), "version 3"),
        ([&whole[..], b"\n"].concat(), "corrupt"),
        (sandbox.read("cube.ply"), "no surfseg artifact"),
    ] {
        sandbox.write("bad.surfseg", bytes);
        sandbox.refuses(1, "info bad.surfseg", &["bad.surfseg", cause]);
        sandbox.refuses(
            1,
            "stage mdl cube.ply bad.surfseg -o x.surfseg",
            &["bad.surfseg", cause],
        );
    }
}

#[test]
fn no_cut_and_no_changed_byte_goes_unnoticed() {
    for path in ["artifacts/v1/mdl.surfseg", "artifacts/v2/mdl.surfseg"] {
        assert_corruption_is_detected(&fs::read(fixture(path)).unwrap());
    }
}

fn assert_corruption_is_detected(whole: &[u8]) {
    for at in 0..whole.len() {
        let cut = Artifact::from_bytes("cut", whole[..at].to_vec());
        assert!(
            matches!(
                cut,
                Err(Error::Artifact {
                    damage: Damage::Truncated(_),
                    ..
                })
            ),
            "cut at {at}"
        );
        for byte in [whole[at] ^ 0x10, 0, 1, 2, 255]
            .into_iter()
            .filter(|&byte| byte != whole[at])
        {
            let mut changed = whole.to_vec();
            changed[at] = byte;
            assert!(
                Artifact::from_bytes("changed", changed).is_err(),
                "change at {at}"
            );
        }
    }
}
