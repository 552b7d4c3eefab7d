//! Artifacts of another site order and origin.

use std::path::Path;

use surfseg_io::{Needs, ReadOptions};
use surfseg_mesh::Vector;
use surfseg_mesh::report::{Cell, Report};

use super::remap::Remap;
use super::*;
use crate::{Options, Pipeline};

/// Rewrites `artifact` as a library would whose sites and triangles were in reverse order, about
/// another origin.
fn reverse_site_order(artifact: &Artifact, pipeline: &Pipeline) -> Artifact {
    let current = SiteMap::from_sites(pipeline.sites().unwrap());
    let reverse_indices = |indices: &[u32]| {
        let max_index = indices.iter().max().unwrap();
        indices.iter().map(|index| max_index - index).collect()
    };
    let reversed = SiteMap {
        origin: (Vector::from(current.origin) + Vector::new(1.0, -2.0, 4.0)).into(),
        site_of_row: reverse_indices(&current.site_of_row),
        triangle_of_face: reverse_indices(&current.triangle_of_face),
    };
    let remap = Remap::new(&current, &reversed).unwrap();
    let mut header = artifact.header().clone();
    header.site_order = Some(reversed.compute_hash());
    let encode_part = |header: &PartHeader| {
        let encoded = artifact
            .decode_remapped(header.part, &remap)
            .unwrap()
            .encode();
        assert!(encoded != artifact.decode_part(header.part).unwrap().encode());
        encoded
    };
    let parts: Vec<_> = header.parts.iter().map(encode_part).collect();
    let file = container::encode_container(&header, &parts, &container::encode(&reversed));
    Artifact::from_bytes("reversed", file).unwrap()
}

fn assert_reports_match(expected: &Report, actual: &Report) {
    assert_eq!(expected.columns.len(), actual.columns.len());
    let is_close = |a: f64, b: f64| (a - b).abs() < 1e-8 || (a.is_nan() && b.is_nan());
    for (expected, actual) in expected.columns.iter().zip(&actual.columns) {
        assert_eq!(expected.faces, actual.faces, "{}", expected.name);
        for row in 0..expected.points.len() {
            let [a, b] = [expected, actual].map(|column| column.points.number(row));
            assert!(is_close(a, b), "{} of row {row}: {a}, {b}", expected.name);
        }
    }
    assert_eq!(expected.table.rows.len(), actual.table.rows.len());
    let [expected, actual] = [expected, actual].map(|report| report.table.rows.iter().flatten());
    for cells in expected.zip(actual) {
        match cells {
            (&Cell::Number(a), &Cell::Number(b)) => assert!(is_close(a, b), "{a}, {b}"),
            (expected, actual) => assert_eq!(expected, actual),
        }
    }
}

#[test]
fn an_artifact_of_another_site_order_gives_the_same_report() {
    let scan_path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/part.ply");
    let default_method =
        Pipeline::open(&[scan_path], &ReadOptions::default(), Options::default()).unwrap();
    let paper_options = Options {
        segments: Some(12),
        ..Options::default()
    };
    let paper_method = default_method.vary(paper_options).unwrap();
    let needs = Needs {
        columns: true,
        faces: true,
        table: true,
        ..Needs::default()
    };
    for pipeline in [default_method, paper_method] {
        let create_artifact =
            |stage| Artifact::from_bytes("original", pipeline.artifact(stage).unwrap()).unwrap();
        for stage in [Stage::Features, Stage::March, Stage::Mdl, Stage::Relax] {
            let reversed = reverse_site_order(&create_artifact(stage), &pipeline);
            let artifacts = [create_artifact(Stage::Load), reversed];
            let imported = Pipeline::from_artifacts(&artifacts, Options::default()).unwrap();
            let reports = [&pipeline, &imported].map(|source| source.report(stage, needs).unwrap());
            assert_reports_match(&reports[0], &reports[1]);
            if stage == Stage::Mdl {
                let [expected, actual] = [&pipeline, &imported].map(|p| p.segmentation().unwrap());
                assert_eq!(expected.boundaries, actual.boundaries);
                assert_eq!(expected.local_noise, actual.local_noise);
                let [expected, actual] =
                    [expected, actual].map(|s| s.segments[0].covariance.unwrap());
                assert_eq!(
                    (expected.frame, expected.matrix),
                    (actual.frame, actual.matrix)
                );
                assert!((expected.origin - actual.origin).norm() < 1e-12);
            }
        }
    }
}
