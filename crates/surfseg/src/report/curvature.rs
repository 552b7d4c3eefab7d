//! The report of the curvature classes.

use surfseg_features::hessian::{Hessian, Hessians};
use surfseg_io::Needs;
use surfseg_mesh::report::{Category, Cell, Column, Meaning, Report, Table, Values};
use surfseg_mesh::{Sites, Vector};
use surfseg_relax::{Class, CurvatureLabels, Region, UNKNOWN, parabolic_lines, regions};

use super::{count, normal_columns, number, quantity, slice, text};

/// In the order of [`Class::ALL`]: from red for convex to blue for hollow, with saddles pale.
const CLASS_COLORS: [[u8; 3]; Class::ALL.len()] = [
    [215, 62, 50],
    [246, 150, 70],
    [252, 222, 140],
    [236, 234, 226],
    [130, 195, 130],
    [58, 92, 180],
    [96, 165, 220],
    [182, 226, 236],
];

const HEADINGS: &str = "id class elements area centroid_x centroid_y centroid_z mean_curvature \
    gaussian_curvature k1 k2 shape_index scale neighbours";

pub(super) fn report(
    sites: &Sites,
    hessians: &Hessians,
    labels: &CurvatureLabels,
    needs: Needs,
) -> Report {
    let column = |name: &str, meaning, points: &[i32], faces: Option<&[i32]>| Column {
        name: name.to_owned(),
        meaning,
        points: Values::I32(sites.to_rows(points, UNKNOWN)),
        faces: (faces.filter(|_| needs.faces))
            .map(|faces| Values::I32(sites.to_faces(faces, UNKNOWN))),
    };
    let category = |(class, color): (Class, _)| Category {
        name: class.name().to_owned(),
        color,
    };
    let categories = Class::ALL.into_iter().zip(CLASS_COLORS).map(category);
    let (points, faces) = (
        slice(&labels.labels),
        labels.triangle_labels.as_ref().map(slice),
    );
    let mut report = Report {
        summary: summary(sites, hessians, labels),
        columns: vec![column(
            "class",
            Meaning::Categories(categories.collect()),
            points,
            faces,
        )],
        ..Report::default()
    };
    if needs.columns || needs.table {
        let found = regions(sites, hessians, labels);
        let colors = found
            .regions
            .iter()
            .map(|region| CLASS_COLORS[region.class as usize])
            .collect();
        report.columns.push(column(
            "region",
            Meaning::Regions { colors },
            &found.labels,
            found.triangle_labels.as_deref(),
        ));
        if needs.table {
            report.table = table(&found.regions, sites.origin());
        }
    }
    if needs.columns {
        let of_fits = |name, meaning, pick: fn(&Hessian) -> f32| {
            quantity(sites, name, meaning, |site| pick(&hessians.fits[site]))
        };
        report.columns.extend([
            of_fits("mean_curvature", Meaning::Signed, Hessian::mean),
            of_fits("gaussian_curvature", Meaning::Signed, Hessian::gaussian),
            of_fits("k1", Meaning::Signed, |fit| fit.curvatures[0]),
            of_fits("k2", Meaning::Signed, |fit| fit.curvatures[1]),
            of_fits("shape_index", Meaning::Signed, Hessian::shape_index),
            of_fits("scale", Meaning::Magnitude, |fit| fit.scale),
            of_fits(
                "mean_curvature_error",
                Meaning::Magnitude,
                Hessian::mean_error,
            ),
        ]);
    }
    // They show which side of a cloud was taken for the outside.
    if needs.normals && sites.triangles().is_empty() && sites.file_normals().is_none() {
        report
            .columns
            .extend(normal_columns(sites, |site| hessians.fits[site].normal));
    }
    if needs.lines {
        let placed =
            |line: Vec<Vector>| line.iter().map(|at| (at + sites.origin()).into()).collect();
        report.lines = parabolic_lines(sites, hessians, labels)
            .into_iter()
            .map(placed)
            .collect();
    }
    report
}

fn summary(sites: &Sites, hessians: &Hessians, labels: &CurvatureLabels) -> Vec<(String, Cell)> {
    let mut counts = [0; Class::ALL.len() + 1];
    for &site in sites.site_of_row() {
        let label = labels.labels.get(site as usize).unwrap_or(&UNKNOWN);
        counts[(label - UNKNOWN) as usize] += 1;
    }
    let names = ["unknown"].into_iter().chain(Class::ALL.map(Class::name));
    let found = names.zip(counts).filter(|&(_, points)| points > 0);
    let mut summary: Vec<_> = found
        .map(|(name, points)| count(&format!("{}_points", name.replace(' ', "_")), points))
        .collect();
    match hessians
        .usual(|fit| fit.scale)
        .zip(hessians.usual(Hessian::mean_error))
    {
        Some((scale, error)) => summary.extend([
            number("median_scale", scale.into()),
            number("curvature_noise", error.into()),
            count("forbidden_pairs_before", labels.forbidden_pairs[0]),
            count("forbidden_pairs", labels.forbidden_pairs[1]),
        ]),
        None => summary.push(text(
            "note",
            "the points form no surface, or too coarse a one, so all are unknown",
        )),
    }
    if is_inside_out(sites) {
        summary.push(text(
            "winding",
            "the mesh is closed and faces inward, so what looks convex from outside is a cup",
        ));
    }
    summary
}

/// Whether a mesh is all but closed and has a negative volume, by a sample of its triangles.
fn is_inside_out(sites: &Sites) -> bool {
    let triangles = sites.triangles();
    let (mut area, mut opening, mut volume) = (0.0, Vector::zeros(), 0.0);
    // An odd step takes both halves of quadrilaterals.
    for index in (0..triangles.len()).step_by((triangles.len() / 20_000) | 1) {
        let vector = sites.area_vector(index as u32);
        (area, opening) = (area + vector.norm(), opening + vector);
        volume += vector.dot(&sites.positions()[triangles[index][0] as usize]);
    }
    opening.norm() < 0.05 * area && volume < 0.0
}

fn table(regions: &[Region], origin: Vector) -> Table {
    let row = |(region, id): (&Region, i64)| {
        let ([k1, k2, gaussian, shape_index, scale], at) = (region.means, region.centroid + origin);
        let numbers = [
            region.area,
            at.x,
            at.y,
            at.z,
            0.5 * (k1 + k2),
            gaussian,
            k1,
            k2,
            shape_index,
            scale,
        ];
        let mut row = vec![
            Cell::Integer(id),
            Cell::Text(region.class.name().to_owned()),
            Cell::Integer(region.elements as i64),
        ];
        row.extend(numbers.map(|x| {
            if x.is_finite() {
                Cell::Number(x)
            } else {
                Cell::Empty
            }
        }));
        row.push(Cell::Integers(
            region.neighbours.iter().map(|&id| id.into()).collect(),
        ));
        row
    };
    Table {
        headings: HEADINGS.split(' ').map(str::to_owned).collect(),
        rows: regions.iter().zip(0..).map(row).collect(),
    }
}
