//! Wrong usage and bad input get a message, the right status, and lose nothing.

use crate::sandbox::{Sandbox, gable};

#[test]
fn wrong_usage_is_refused_before_the_input_is_read() {
    let sandbox = Sandbox::with(&[]);
    for (line, word) in [
        ("", "Usage"),
        ("segment", "INPUT"),
        ("segment absent.ply -o x.pyl", "ply"),
        ("segment absent.ply --sigma -1", "--sigma"),
        ("segment absent.ply --tolerance nan", "--tolerance"),
        ("segment absent.ply --tolerance 5cm", "input's units"),
        ("segment absent.ply -o .", "{}.ply"),
        ("segment absent.ply --shapes plane,cube", "cylinder"),
        ("segment absent.ply --segments 0", "--segments"),
        ("segment absent.ply --normal-order 4", "--normal-order"),
        (
            "segment absent.ply --method auto --segments 3",
            "--method paper",
        ),
        (
            "segment absent.ply --method paper --tolerance 1",
            "--method auto",
        ),
        ("segment absent.ply --threads 0", "--threads"),
        ("segment absent.ply --size 5x5", "--size"),
        ("curvature absent.ply --scale 0", "--scale"),
        ("curvature absent.ply --iterations 99999999", "--iterations"),
        ("geodesic absent.ply", "--from"),
        ("stage mdl absent.ply", "--output"),
        ("stage mdl a.ply b.ply -o x.surfseg", "exactly one"),
    ] {
        sandbox.refuses(2, line, &[word]);
    }
    assert!(sandbox.list(".").is_empty());
}

#[test]
fn a_request_that_does_not_suit_the_scan_says_why() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.write("roof.xyz", gable(0.0, 0.0) + "nan nan nan\n");
    sandbox.refuses(1, "segment roof.xyz --per face -o x.npy", &["no faces"]);
    sandbox.refuses(
        1,
        "segment cube.ply --per face --column deviation -o x.npy",
        &["deviation", "--per point"],
    );
    sandbox.refuses(1, "segment cube.ply --color", &["cube.ply", "colours"]);
    sandbox.refuses(
        1,
        "segment cube.ply --metric color",
        &["cube.ply", "colour"],
    );
    sandbox.refuses(
        1,
        "segment cube.ply --column depth -o x.npy",
        &["depth", "deviation"],
    );
    sandbox.refuses(
        1,
        "geodesic cube.ply --from 2402 -o x.npy",
        &["cube.ply", "2402"],
    );
    sandbox.refuses(1, "geodesic roof.xyz --from 1600 -o x.npy", &["missing"]);
    sandbox.refuses(2, "geodesic cube.ply --from 0 -o x.surfseg", &[".npy"]);
    sandbox.refuses(
        2,
        "geodesic cube.ply --from 0 -o x.npy -o x.csv",
        &["x.csv", ".xyz"],
    );
    sandbox.refuses(
        2,
        "curvature cube.ply -o x.npy -o x.vg",
        &["x.vg", "planar"],
    );
    assert_eq!(sandbox.list("."), ["cube.ply", "roof.xyz"]);
}

#[test]
fn a_broken_scan_leaves_the_earlier_output_whole() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    sandbox.write("cut.ply", &sandbox.read("cube.ply")[..5000]);
    sandbox.write("x.npy", "earlier");
    sandbox.refuses(1, "segment cut.ply -o x.npy", &["cut.ply", "truncated"]);
    sandbox.refuses(1, "segment absent.ply -o x.npy", &["absent.ply"]);
    assert_eq!(sandbox.text("x.npy"), "earlier");
}

#[test]
fn an_input_is_never_overwritten_and_unwritable_paths_stop_all_outputs() {
    let sandbox = Sandbox::with(&["cube.ply"]);
    let cube = sandbox.read("cube.ply");
    for output in ["cube.ply", "./cube.ply", "{}.ply"] {
        sandbox.refuses(
            1,
            &format!("segment cube.ply -o x.npy -o {output}"),
            &["never overwritten"],
        );
    }
    sandbox.refuses(
        1,
        "segment cube.ply -o x.npy -o absent/x.npy",
        &["absent/x.npy", "folder"],
    );
    sandbox.refuses(
        1,
        "segment cube.ply -o x.npy --cache cube.ply",
        &["cube.ply"],
    );
    assert_eq!(sandbox.list("."), ["cube.ply"]);
    assert!(sandbox.read("cube.ply") == cube);
}
