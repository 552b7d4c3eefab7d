//! The output formats, and what each needs.

use std::path::Path;

use serde::{Deserialize, Serialize};
use surfseg_mesh::Surface;

use crate::error::{Error, Fault};
use crate::input::extension;

/// A format that [`write`](crate::write) knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Npy,
    Ply,
    Las,
    Laz,
    Vtp,
    Obj,
    Off,
    /// Holds only a bare surface.
    Stl,
    /// A table of points.
    Xyz,
    /// A table of segments or regions.
    Csv,
    Json,
    GeoJson,
    Dxf,
    /// PolyFit's vertex groups.
    Vg,
    /// `NAME.labels.png`, since `NAME.png` is a picture.
    LabelPng,
    LabelTiff,
}

/// Whether a result is given for each input row or for each input triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    #[default]
    Point,
    Face,
}

/// The parts of a report and a scan that a format uses, besides the report's first column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The other columns.
    pub columns: bool,
    /// The colours of regions.
    pub colors: bool,
    /// Values per triangle, even if the result is asked for per point.
    pub faces: bool,
    /// A normal for each row of a cloud.
    pub normals: bool,
    pub table: bool,
    pub planes: bool,
    /// The outlines of the planes.
    pub outlines: bool,
    pub lines: bool,
    /// Unless this is set, the input may be read with `surface_only`.
    pub passthrough: bool,
}

impl std::ops::BitOr for Needs {
    type Output = Needs;

    fn bitor(self, other: Needs) -> Needs {
        Needs {
            columns: self.columns | other.columns,
            colors: self.colors | other.colors,
            faces: self.faces | other.faces,
            normals: self.normals | other.normals,
            table: self.table | other.table,
            planes: self.planes | other.planes,
            outlines: self.outlines | other.outlines,
            lines: self.lines | other.lines,
            passthrough: self.passthrough | other.passthrough,
        }
    }
}

impl Format {
    /// The extensions that can hold a result, for messages.
    pub const EXTENSIONS: &[&str] = &[
        "npy",
        "ply",
        "las",
        "laz",
        "vtp",
        "obj",
        "off",
        "xyz",
        "csv",
        "json",
        "geojson",
        "dxf",
        "vg",
        "labels.png",
        "tif",
    ];

    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: &Path) -> Option<Format> {
        Some(match extension(path).as_str() {
            "npy" => Format::Npy,
            "ply" => Format::Ply,
            "las" => Format::Las,
            "laz" => Format::Laz,
            "vtp" => Format::Vtp,
            "obj" => Format::Obj,
            "off" => Format::Off,
            "stl" => Format::Stl,
            "xyz" | "txt" => Format::Xyz,
            "csv" => Format::Csv,
            "json" => Format::Json,
            "geojson" => Format::GeoJson,
            "dxf" => Format::Dxf,
            "vg" => Format::Vg,
            "png" if extension(path.file_stem()?.as_ref()) == "labels" => Format::LabelPng,
            "tif" | "tiff" => Format::LabelTiff,
            _ => return None,
        })
    }

    pub fn needs(self) -> Needs {
        let none = Needs::default();
        let fields = Needs {
            columns: true,
            passthrough: true,
            ..none
        };
        let drawing = Needs {
            planes: true,
            outlines: true,
            lines: true,
            ..none
        };
        match self {
            Format::Npy | Format::Stl | Format::LabelPng | Format::LabelTiff => none,
            Format::Ply => Needs {
                colors: true,
                normals: true,
                faces: true,
                ..fields
            },
            Format::Vtp => Needs {
                colors: true,
                faces: true,
                ..fields
            },
            Format::Las | Format::Laz | Format::Xyz => fields,
            Format::Obj => Needs {
                colors: true,
                faces: true,
                lines: true,
                ..none
            },
            Format::Off => Needs {
                colors: true,
                ..none
            },
            Format::Csv | Format::Json => Needs {
                table: true,
                ..none
            },
            // The coordinate system comes from the input.
            Format::GeoJson => Needs {
                table: true,
                passthrough: true,
                ..drawing
            },
            Format::Dxf => drawing,
            Format::Vg => Needs {
                colors: true,
                normals: true,
                planes: true,
                ..none
            },
        }
    }

    /// Checks, before the work starts, that this format can hold a result for `surface`.
    ///
    /// # Errors
    /// Names `path` and says what to write instead.
    pub fn check(self, path: &Path, surface: &Surface, per: Per) -> Result<(), Error> {
        let cause = match self {
            _ if per == Per::Face && surface.triangles.is_empty() => {
                "a point cloud has no faces; use --per point"
            }
            Format::Stl => "STL cannot hold a result; write .obj or .ply",
            Format::LabelPng | Format::LabelTiff if surface.grid.is_none() => {
                "a label image needs a range image or an organised cloud as input; write .npy or .ply"
            }
            _ => return Ok(()),
        };
        Err(Fault::new(cause).in_file(path))
    }
}
