//! Each stage on the fixtures, in integers with wide margins, so that they hold on any processor.
//!
//! `INSTA_UPDATE=always cargo test --test surfseg snapshots` writes `snapshots/` again.

use insta::assert_snapshot;
use surfseg::{Class, Method, Options, Pipeline};

use crate::sandbox::fixture;

fn describe(
    names: &[&str],
    method: Method,
    line: impl Fn(&Pipeline) -> surfseg::Result<String>,
) -> String {
    let options = Options {
        method: Some(method),
        ..Options::default()
    };
    let describe = |name: &&str| {
        let path = fixture(&format!("{name}.ply"));
        let pipeline = Pipeline::open(&[path], &Default::default(), options.clone()).unwrap();
        format!("{name}: {}\n", line(&pipeline).unwrap())
    };
    names.iter().map(describe).collect()
}

/// The tenths of `count` in `total`, rounded.
fn tenths(count: usize, total: usize) -> usize {
    (10 * count + total / 2) / total
}

/// The names of the shapes of the segments that hold at least a hundredth of the sites.
fn shapes(pipeline: &Pipeline) -> surfseg::Result<String> {
    let least = pipeline.sites()?.len() as u32 / 100;
    let large = pipeline
        .segmentation()?
        .segments
        .iter()
        .filter(|segment| segment.points >= least);
    let mut kinds: Vec<_> = large.map(|segment| segment.shape.kind()).collect();
    kinds.sort();
    let counted: Vec<_> = kinds
        .chunk_by(|a, b| a == b)
        .map(|same| format!("{} {}", same.len(), same[0]))
        .collect();
    Ok(counted.join(", "))
}

#[test]
fn load() {
    let line = |pipeline: &Pipeline| {
        let sites = pipeline.sites()?;
        let parts = sites.adjacency().components(|_, _| true).count;
        Ok(format!(
            "{} sites, {} triangles, {parts} part",
            sites.len(),
            sites.triangles().len()
        ))
    };
    assert_snapshot!(describe(&["cube", "house", "part"], Method::Auto, line));
}

#[test]
fn features() {
    let line = |pipeline: &Pipeline| {
        let planes = &pipeline.local_planes()?.planes;
        let upright = planes
            .iter()
            .filter(|plane| plane.normal[2].abs() > 0.8)
            .count();
        let fits = &pipeline.hessians()?.fits;
        let known = fits.iter().filter(|fit| fit.is_known()).count();
        let noise = (1000.0 * pipeline.paper_features()?.noise.sigma).round();
        let [upright, known] = [upright, known].map(|count| tenths(count, planes.len()));
        Ok(format!(
            "{upright}/10 level, {known}/10 with curvature, noise {noise}/1000"
        ))
    };
    assert_snapshot!(describe(&["cube", "stair"], Method::Auto, line));
}

#[test]
fn march() {
    let line = |pipeline: &Pipeline| {
        let (sites, partition) = (pipeline.sites()?, pipeline.partition()?);
        let same_cell =
            |a: u32, b: u32| partition.labels[a as usize] == partition.labels[b as usize];
        let connected = sites.adjacency().components(same_cell).count == partition.seeds.len();
        let size = (sites.len() as f64 / partition.seeds.len() as f64)
            .log10()
            .round();
        Ok(format!(
            "cells of about 10^{size} sites, connected: {connected}"
        ))
    };
    assert_snapshot!(describe(&["cube", "part"], Method::Auto, line));
    assert_snapshot!("march_paper", describe(&["cube"], Method::Paper, line));
}

#[test]
fn mdl() {
    assert_snapshot!(describe(&["cube", "stair", "part"], Method::Auto, shapes));
    assert_snapshot!("mdl_paper", describe(&["cube"], Method::Paper, shapes));
}

#[test]
fn relax() {
    let line = |pipeline: &Pipeline| {
        let labels = &pipeline.curvature()?.labels;
        let count = |class: Class| labels.iter().filter(|&&own| own == class as i32).count();
        // The classes of these scenes hold either under 1 % of the sites or over 6 %.
        let common = Class::ALL
            .into_iter()
            .filter(|&class| 40 * count(class) > labels.len());
        let common: Vec<_> = common.map(Class::name).collect();
        Ok(common.join(", "))
    };
    assert_snapshot!(describe(
        &["ellipsoid", "damped-cosine"],
        Method::Auto,
        line
    ));
    assert_snapshot!(
        "relax_paper",
        describe(&["damped-cosine"], Method::Paper, line)
    );
}
