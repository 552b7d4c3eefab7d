//! Picks the writer of an output, and gives all writers one view of the result.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;
use std::path::Path;

use rayon::prelude::*;
use surfseg_mesh::report::{Column, Report, Values};
use surfseg_mesh::{Palette, Surface};

use crate::atomic::write_atomically;
use crate::attribute::Attribute;
use crate::error::{Error, Fault};
use crate::format::{Format, Per};
use crate::scalar::Scalar;
use crate::scan::{Field, Scan};
use crate::{dxf, geojson, image, las, npy, obj, off, ply, regions, stl, table, vg, vtp};

/// Writes `report` about `scan` in the format that the extension of `path` names. With an empty
/// report, the geometry formats hold the bare surface.
///
/// Returns a remark that the user should see, if there is one.
///
/// # Errors
/// Fails if the format is unknown or cannot hold the result, or if the file cannot be written. An
/// earlier file at `path` then stays as it was.
pub fn write(path: &Path, scan: &Scan, report: &Report, per: Per) -> Result<Option<String>, Error> {
    let refused = |cause: String| Fault::new(cause).in_file(path);
    let known = Format::EXTENSIONS.join(", ");
    let format = Format::of(path)
        .ok_or_else(|| refused(format!("unknown output extension; use one of {known}")))?;
    if !report.columns.is_empty() {
        format.check(path, &scan.surface, per)?;
    }
    let output = Output::new(scan, report, per).map_err(refused)?;
    let mut remark = None;
    write_atomically(path, |out| match format {
        Format::Npy => npy::write(out, &output),
        Format::Ply => ply::write(out, &output),
        Format::Las => las::write(out, &output, las::Packing::Plain),
        Format::Laz => las::write(out, &output, las::Packing::Compressed),
        Format::Vtp => vtp::write(out, &output),
        Format::Obj => obj::write(out, &output),
        Format::Off => off::write(out, &output),
        Format::Stl => stl::write(out, &scan.surface),
        Format::Xyz => table::write(out, &output),
        Format::Csv => regions::write_csv(out, report),
        Format::Json => regions::write_json(out, report),
        Format::GeoJson => geojson::write(out, &output),
        Format::Dxf => dxf::write(out, report),
        Format::Vg => vg::write(out, &output).map(|shift| remark = shift),
        Format::LabelPng => image::write_png(out, &output),
        Format::LabelTiff => image::write_tiff(out, &output),
    })?;
    if format.needs().outlines
        && report.lines.is_empty()
        && report.planes.iter().all(|p| p.outline.is_empty())
    {
        remark = Some("it is empty: the result has no outlines and no lines".into());
    }
    Ok(remark)
}

pub(crate) const NORMAL_NAMES: [&str; 3] = ["nx", "ny", "nz"];

/// A scan and a report that fit each other.
pub(crate) struct Output<'a> {
    pub scan: &'a Scan,
    pub surface: &'a Surface,
    pub report: &'a Report,
    pub per: Per,
}

/// A column to write beside the geometry.
pub(crate) struct Series<'a> {
    pub values: Attribute<'a>,
    /// Set if each row is a list of `values`, as in [`Field`].
    pub starts: Option<&'a [usize]>,
    pub is_result: bool,
}

impl<'a> Series<'a> {
    pub fn measured(values: Attribute<'a>) -> Self {
        Series {
            values,
            starts: None,
            is_result: false,
        }
    }

    pub fn result(values: Attribute<'a>) -> Self {
        Series {
            values,
            starts: None,
            is_result: true,
        }
    }

    pub fn of_field(field: &'a Field) -> Self {
        Series {
            values: Attribute::of_field(field),
            starts: field.starts.as_deref(),
            is_result: field.is_result,
        }
    }
}

impl<'a> Output<'a> {
    fn new(scan: &'a Scan, report: &'a Report, per: Per) -> Result<Self, String> {
        let output = Output {
            scan,
            surface: &scan.surface,
            report,
            per,
        };
        let Surface {
            points,
            triangles,
            colors,
            normals,
            ..
        } = &scan.surface;
        let rows_of = |field: &Field| {
            field
                .starts
                .as_ref()
                .map_or(Attribute::of_field(field).rows(), |s| s.len() - 1)
        };
        let fits = |per, fields: &[Field], rows| {
            output.results(per).all(|result| result.rows() == rows)
                && fields.iter().all(|f| rows_of(f) == rows)
        };
        let others = [
            colors.as_ref().map(Vec::len),
            normals.as_ref().map(Vec::len),
            scan.passthrough.las.as_ref().map(las::Las::rows),
        ];
        let all_fit = fits(Per::Point, &scan.passthrough.fields, points.len())
            && fits(Per::Face, &scan.passthrough.face_fields, triangles.len())
            && others
                .into_iter()
                .flatten()
                .all(|rows| rows == points.len())
            && triangles
                .as_flattened()
                .iter()
                .max()
                .is_none_or(|&row| (row as usize) < points.len());
        all_fit
            .then_some(output)
            .ok_or_else(|| "the result and the scan have different numbers of rows".into())
    }

    /// The main result.
    pub fn main(&self, per: Per) -> io::Result<&'a Values> {
        let values = self
            .report
            .columns
            .first()
            .and_then(|column| values_of(column, per));
        values.ok_or_else(|| io::Error::other("there is no such result to write"))
    }

    /// The main result, if it is segments or classes.
    pub fn labels(&self, per: Per) -> Option<&'a [i32]> {
        match self.main(per) {
            Ok(Values::I32(labels)) => Some(labels),
            _ => None,
        }
    }

    /// The report's columns, but for the normals.
    pub fn results(&self, per: Per) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let columns = self
            .report
            .columns
            .iter()
            .filter(|column| !NORMAL_NAMES.contains(&column.name.as_str()));
        columns.filter_map(move |column| {
            Some(Attribute::of_values(&column.name, values_of(column, per)?))
        })
    }

    /// The input's normals, or else those of the report.
    pub fn normals(&self) -> Option<[Series<'a>; 3]> {
        if let Some(normals) = &self.surface.normals {
            return Some(
                Attribute::triple(NORMAL_NAMES, Scalar::F32, normals).map(Series::measured),
            );
        }
        let find = |name| {
            let column = self
                .report
                .columns
                .iter()
                .find(|column| column.name == name)?;
            let values = Attribute::of_values(name, &column.points);
            (values.rows() == self.surface.points.len()).then_some(Series::result(values))
        };
        Some([find("nx")?, find("ny")?, find("nz")?])
    }

    /// Every row's position, also of the rows that were left out by their class.
    pub fn positions(&self) -> Cow<'a, [[f64; 3]]> {
        match &self.scan.passthrough.las {
            Some(las) => Cow::Owned(las.positions()),
            None => Cow::Borrowed(&self.surface.points),
        }
    }

    /// The input's own properties.
    pub fn fields(&self, per: Per) -> Cow<'a, [Field]> {
        let passthrough = &self.scan.passthrough;
        match (per, &passthrough.las) {
            (Per::Face, _) => Cow::Borrowed(&passthrough.face_fields),
            (Per::Point, None) => Cow::Borrowed(&passthrough.fields),
            (Per::Point, Some(las)) => Cow::Owned(las.fields()),
        }
    }

    /// The colours that show the main result.
    pub fn colors(&self, per: Per) -> Option<Vec<[u8; 3]>> {
        let column = self.report.columns.first()?;
        let (values, palette) = (values_of(column, per)?, Palette::of(column));
        Some(
            (0..values.len())
                .into_par_iter()
                .map(|row| palette.color(values.number(row)))
                .collect(),
        )
    }
}

/// Adds the input's `fields` to `columns`, under names that are free in any letter case. A field
/// whose name is taken gets the prefix `input_`, unless it is an earlier result, which is dropped.
pub(crate) fn append_fields<'a>(
    columns: &mut Vec<Series<'a>>,
    fields: impl IntoIterator<Item = Series<'a>>,
) {
    let mut taken: HashSet<String> = columns
        .iter()
        .map(|column| column.values.name.to_lowercase())
        .collect();
    for mut field in fields {
        let name = &mut field.values.name;
        if field.is_result && taken.contains(&name.to_lowercase()) {
            continue;
        }
        while !taken.insert(name.to_lowercase()) {
            name.insert_str(
                if name.starts_with("scalar_") {
                    "scalar_".len()
                } else {
                    0
                },
                "input_",
            );
        }
        columns.push(field);
    }
}

fn values_of(column: &Column, per: Per) -> Option<&Values> {
    match per {
        Per::Point => Some(&column.points),
        Per::Face => column.faces.as_ref(),
    }
}
