//! The reports of features, of a partition and of geodesic distances.

use rayon::prelude::*;
use surfseg_features::hessian::Hessian;
use surfseg_io::Needs;
use surfseg_march::Partition;
use surfseg_mesh::report::{Cell, Column, Meaning, Report, Table, Values};
use surfseg_mesh::{NONE, Sites};

use super::{count, normal_columns, number, quantity};
use crate::{Method, PaperFeatures, Pipeline, Result};

pub(super) fn features(pipeline: &Pipeline, needs: Needs) -> Result<Report> {
    let sites = pipeline.sites()?;
    let mut report = Report::default();
    let with_normals = needs.columns || needs.normals;
    let (main, normals) = match pipeline.options().method() {
        Method::Auto => {
            let planes = &pipeline.local_planes()?.planes;
            let roughness = |site: usize| Some(planes[site].roughness).filter(|r| r.is_finite());
            (
                quantity(sites, "roughness", Meaning::Magnitude, |site| {
                    roughness(site).unwrap_or(f32::NAN)
                }),
                with_normals.then(|| normal_columns(sites, |site| planes[site].normal)),
            )
        }
        Method::Paper => {
            let PaperFeatures { normals, noise } = pipeline.paper_features()?;
            report.summary.push(number("noise", noise.sigma));
            (
                quantity(sites, "curvature", Meaning::Magnitude, |site| {
                    normals.curvature[site]
                }),
                with_normals.then(|| normal_columns(sites, |site| normals.at(site as u32).into())),
            )
        }
    };
    report.columns.push(main);
    if needs.columns {
        let fits = &pipeline.hessians()?.fits;
        let of_fits = |name, meaning, pick: fn(&Hessian) -> f32| {
            quantity(sites, name, meaning, |site| pick(&fits[site]))
        };
        report.columns.extend([
            of_fits("k1", Meaning::Signed, |fit| fit.curvatures[0]),
            of_fits("k2", Meaning::Signed, |fit| fit.curvatures[1]),
            of_fits("scale", Meaning::Magnitude, |fit| fit.scale),
        ]);
    }
    report.columns.extend(normals.into_iter().flatten());
    Ok(report)
}

pub(super) fn partition(sites: &Sites, partition: &Partition, needs: Needs) -> Report {
    let Partition {
        seeds,
        labels,
        distances,
    } = partition;
    let signed: Vec<i32> = labels.iter().map(|&label| label as i32).collect();
    let touching = (0..sites.len() as u32).flat_map(|site| {
        let around = sites.adjacency().neighbours(site).iter();
        around.map(move |&other| (labels[site as usize], labels[other as usize]))
    });
    let colors = match needs.colors {
        true => surfseg_render::region_colors(touching, seeds.len()),
        false => Vec::new(),
    };
    let faces = (needs.faces && !sites.triangle_of_face().is_empty())
        .then(|| sites.to_faces(&sites.triangle_labels(&signed, |_, _| 0.0), -1));
    let cells = Column {
        name: "cell".to_owned(),
        meaning: Meaning::Regions { colors },
        points: Values::I32(sites.to_rows(&signed, -1)),
        faces: faces.map(Values::I32),
    };
    let distance = |site: usize| {
        if labels[site] == NONE {
            f32::NAN
        } else {
            distances[site]
        }
    };
    Report {
        summary: vec![count("cells", seeds.len())],
        columns: vec![
            cells,
            quantity(sites, "distance", Meaning::Magnitude, distance),
        ],
        table: if needs.table {
            cell_table(sites, partition)
        } else {
            Table::default()
        },
        ..Report::default()
    }
}

fn cell_table(sites: &Sites, partition: &Partition) -> Table {
    let mut sizes = vec![0; partition.seeds.len()];
    for &label in partition.labels.iter().filter(|&&label| label != NONE) {
        sizes[label as usize] += 1;
    }
    let row = |(id, (&seed, size)): (usize, (&u32, i64))| {
        let seed_row = sites.row_of_site()[seed as usize];
        [id as i64, size, seed_row.into()].map(Cell::Integer).into()
    };
    Table {
        headings: ["id", "points", "seed_row"].map(str::to_owned).into(),
        rows: partition
            .seeds
            .iter()
            .zip(sizes)
            .enumerate()
            .map(row)
            .collect(),
    }
}

pub(super) fn distances(sites: &Sites, distances: &[f64], needs: Needs) -> Report {
    let rows = sites.to_rows(distances, f64::INFINITY);
    let reached = || rows.par_iter().copied().filter(|far| far.is_finite());
    let summary = vec![
        number("largest_distance", reached().reduce(|| 0.0, f64::max)),
        count("unreached_points", rows.len() - reached().count()),
    ];
    let faces = (needs.faces && !sites.triangle_of_face().is_empty()).then(|| {
        let mean = |corners: &[u32; 3]| {
            corners
                .iter()
                .map(|&site| distances[site as usize] / 3.0)
                .sum()
        };
        let means: Vec<f64> = sites.triangles().par_iter().map(mean).collect();
        Values::F64(sites.to_faces(&means, f64::INFINITY))
    });
    let (name, meaning, points) = ("distance".to_owned(), Meaning::Magnitude, Values::F64(rows));
    Report {
        summary,
        columns: vec![Column {
            name,
            meaning,
            points,
            faces,
        }],
        ..Report::default()
    }
}
