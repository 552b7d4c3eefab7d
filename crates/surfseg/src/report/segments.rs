//! The report of a segmentation.

use surfseg_features::planes::LocalPlanes;
use surfseg_io::Needs;
use surfseg_mdl::{Segment, Segmentation};
use surfseg_mesh::report::{Category, Cell, Column, Meaning, PlanarRegion, Report, Values};
use surfseg_mesh::{Sites, Vector};
use surfseg_shapes::{Kind, Shape};

use super::{count, normal_columns, number, quantity, segment_table, slice, text};

/// In the order of [`Kind::ALL`], from Okabe and Ito's palette for colour-blind readers.
const SHAPE_COLORS: [[u8; 3]; Kind::ALL.len()] = [
    [86, 180, 233],
    [213, 94, 0],
    [230, 159, 0],
    [204, 121, 167],
    [240, 228, 66],
    [0, 158, 115],
];

pub(super) fn report(sites: &Sites, segmentation: &Segmentation, needs: Needs) -> Report {
    let Segmentation {
        labels, segments, ..
    } = segmentation;
    let is_mesh = !sites.triangle_of_face().is_empty();
    let triangle_labels = (is_mesh && (needs.faces || needs.outlines))
        .then(|| segmentation.labels_per_triangle(sites));
    let rows = sites.to_rows(slice(labels), -1);
    let faces = triangle_labels
        .as_ref()
        .map(|labels| sites.to_faces(slice(labels), -1));

    let mut report = Report {
        summary: summary(segmentation, &rows),
        ..Report::default()
    };
    if needs.columns {
        let deviations = segmentation.deviations(sites);
        report.columns = vec![
            shapes(segments, &rows, faces.as_deref()),
            quantity(sites, "deviation", Meaning::Signed, |site| deviations[site]),
        ];
    }
    let colors = if needs.colors {
        colors(segments)
    } else {
        Vec::new()
    };
    let main = Column {
        name: "segment".to_owned(),
        meaning: Meaning::Regions { colors },
        points: Values::I32(rows),
        faces: faces.map(Values::I32),
    };
    report.columns.insert(0, main);
    if needs.table {
        report.table = segment_table::table(sites, segmentation);
    }
    if needs.planes || needs.outlines {
        report.planes = planes(sites, segments);
    }
    if needs.outlines {
        let of_samples = triangle_labels
            .as_ref()
            .filter(|_| !sites.triangles().is_empty());
        sites.outline(slice(of_samples.unwrap_or(labels)), &mut report.planes);
    }
    report
}

/// For a cloud that came without: its segment's normal at each point, and elsewhere that of the local
/// plane, turned toward the scanner or else upward.
pub(super) fn normals(
    sites: &Sites,
    segmentation: &Segmentation,
    local: &LocalPlanes,
) -> [Column; 3] {
    normal_columns(sites, |site| {
        let position = &sites.positions()[site];
        let normal = match usize::try_from(segmentation.labels[site]) {
            Ok(label) => segmentation.segments[label].shape.normal(position),
            Err(_) => {
                let outside =
                    (sites.viewpoint(site as u32)).map_or(Vector::z(), |eye| eye - position);
                let normal = local.planes[site].normal();
                normal * normal.dot(&outside).signum()
            }
        };
        normal.cast().into()
    })
}

fn summary(segmentation: &Segmentation, rows: &[i32]) -> Vec<(String, Cell)> {
    let Segmentation {
        segments,
        noise,
        trace,
        ..
    } = segmentation;
    let mut summary = vec![count("segments", segments.len())];
    for kind in Kind::ALL {
        let found = segments
            .iter()
            .filter(|segment| segment.shape.kind() == kind)
            .count();
        if found > 0 {
            summary.push(count(&format!("{kind}_segments"), found));
        }
    }
    summary.push(count(
        "unassigned_points",
        rows.iter().filter(|&&label| label < 0).count(),
    ));
    if segments.is_empty() {
        summary.push(text(
            "note",
            "the points form no surface, so all are unassigned",
        ));
    } else {
        summary.push(number("noise", *noise));
    }
    if trace.as_ref().is_some_and(|trace| trace.bounded) {
        summary.push(text(
            "search",
            "ended at its bound on seeds, not by the paper's criteria",
        ));
    }
    summary
}

fn colors(segments: &[Segment]) -> Vec<[u8; 3]> {
    let touching = (segments.iter().zip(0..))
        .flat_map(|(segment, id)| segment.neighbours.iter().map(move |&other| (id, other)));
    surfseg_render::region_colors(touching, segments.len())
}

fn shapes(segments: &[Segment], rows: &[i32], faces: Option<&[i32]>) -> Column {
    let kinds: Vec<i32> = segments
        .iter()
        .map(|segment| segment.shape.kind() as i32)
        .collect();
    let kind_of = |&label: &i32| kinds.get(label as usize).copied().unwrap_or(-1);
    let of_labels = |labels: &[i32]| Values::I32(labels.iter().map(kind_of).collect());
    let category = |(kind, color): (Kind, _)| Category {
        name: kind.to_string(),
        color,
    };
    Column {
        name: "shape".to_owned(),
        meaning: Meaning::Categories(
            Kind::ALL
                .into_iter()
                .zip(SHAPE_COLORS)
                .map(category)
                .collect(),
        ),
        points: of_labels(rows),
        faces: faces.map(of_labels),
    }
}

fn planes(sites: &Sites, segments: &[Segment]) -> Vec<PlanarRegion> {
    let region = |(segment, id): (&Segment, u32)| {
        let Shape::Plane(plane) = segment.shape else {
            return None;
        };
        let foot = segment.centroid - plane.normal * plane.distance(&segment.centroid);
        Some(PlanarRegion {
            id,
            normal: plane.normal.into(),
            centroid: (foot + sites.origin()).into(),
            outline: Vec::new(),
        })
    };
    segments.iter().zip(0..).filter_map(region).collect()
}
