//! The library gives what the binary gives, and can be watched and stopped.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use surfseg::{Error, Options, Part, Per, Pipeline, Stage, Step, Surface};

use crate::sandbox::{Sandbox, fixture};

fn open(name: &str) -> Pipeline {
    Pipeline::open(&[fixture(name)], &Default::default(), Options::default()).unwrap()
}

fn steps(pipeline: &Pipeline) -> Vec<String> {
    pipeline
        .history()
        .iter()
        .map(|done| done.step.to_string())
        .collect()
}

#[test]
fn arrays_in_memory_give_the_labels_of_the_binary() {
    let sandbox = Sandbox::with(&["house.ply"]);
    sandbox.run("segment house.ply --per face -o labels.npy");
    let Surface {
        points, triangles, ..
    } = open("house.ply").surface().clone();
    let pipeline = Pipeline::new(
        Surface {
            points,
            triangles,
            ..Surface::default()
        },
        Options::default(),
    )
    .unwrap();
    assert!(
        pipeline.labels(Stage::Mdl, Per::Face).unwrap().to_vec() == sandbox.labels("labels.npy")
    );
}

#[test]
fn uncertainty_must_have_a_value_per_point() {
    let segments = |rows| {
        let surface = Surface {
            uncertainty: Some(vec![0.003; rows]),
            ..open("cube.ply").surface().clone()
        };
        Pipeline::new(surface, Options::default())?
            .segmentation()
            .map(|found| found.segments.len())
    };
    assert_eq!(segments(2402).unwrap(), 6);
    assert!(matches!(segments(5), Err(Error::Surface(_))));
}

#[test]
fn a_cancelled_pipeline_goes_on_where_it_stopped() {
    let stop = AtomicBool::new(true);
    let pipeline = open("cube.ply").with_observer(move |step| {
        match step == Step::Part(Part::Partition) && stop.swap(false, Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    assert!(matches!(pipeline.segmentation(), Err(Error::Cancelled)));
    assert_eq!(steps(&pipeline), ["scan", "sites", "planes"]);
    assert_eq!(pipeline.segmentation().unwrap().segments.len(), 6);
    assert_eq!(steps(&pipeline)[3..], ["partition", "segmentation"]);
}

#[test]
fn a_varied_pipeline_computes_only_what_changed() {
    let first = open("cube.ply");
    first.segmentation().unwrap();
    let second = first
        .vary(Options {
            tolerance: Some(0.01),
            ..Options::default()
        })
        .unwrap();
    second.segmentation().unwrap();
    assert_eq!(steps(&second), ["segmentation"]);
}

#[test]
fn every_option_comes_back_as_it_was_set() {
    let values = [
        "paper",
        "plane,cone",
        "0.1",
        "0.30000000000000004",
        "true",
        "normals,color=2",
        "3",
        "7",
        "2.5",
        "4",
    ];
    let mut options = Options::default();
    for (name, value) in Options::NAMES.into_iter().zip(values) {
        assert_eq!(options.get(name), None);
        options.set(name, value).unwrap();
        assert_eq!(options.get(name).unwrap(), value);
    }
}

#[test]
fn weights_are_set_by_name_and_come_back_as_json() {
    let (mut options, mut copy) = (Options::default(), Options::default());
    options.set("weights.boundary", "0.25").unwrap();
    copy.set("weights", &options.get("weights").unwrap())
        .unwrap();
    assert_eq!((copy.weights.boundary, &copy), (0.25, &options));
    for (name, value) in [
        ("weights.border", "1"),
        ("weights.boundary", "-1"),
        ("weights.boundary", "nan"),
    ] {
        let message = options.set(name, value).unwrap_err().to_string();
        assert!(message.contains(&name["weights.".len()..]), "{message}");
    }
}
