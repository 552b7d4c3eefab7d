//! From a result to the files that were asked for.

use std::io::Write;
use std::path::Path;

use surfseg_io::{Format, Needs, Per};
use surfseg_mesh::report::{Column, Report, Values};
use surfseg_render::PictureParams;

use crate::artifact::{self, is_artifact};
use crate::{Done, Error, Goal, Part, Pipeline, Result, Stage, Step};

/// The kind of file that an extension asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Numbers or geometry for another program.
    Data(Format),
    /// `.png`
    Picture,
    /// `.html`
    Viewer,
    /// `.surfseg`
    Artifact,
}

/// How [`Pipeline::save`] writes.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    pub per: Per,
    /// The column that `.npy` holds and `.png` shows, if not the main result.
    pub column: Option<String>,
    pub picture: PictureParams,
    /// The command that made the result, for the formats that record it.
    pub command: String,
}

/// What is left of a pipeline after [`Pipeline::finish`].
#[derive(Clone, Debug)]
pub struct Finished {
    /// What the files were written from.
    pub report: Report,
    /// See [`Pipeline::history`].
    pub history: Vec<Done>,
    /// See [`Pipeline::remarks`].
    pub remarks: Vec<String>,
}

impl Output {
    /// # Errors
    /// Fails on an unknown extension, and lists the known ones.
    pub fn of(path: &Path) -> Result<Self> {
        let has = |wanted| (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(wanted));
        match Format::of(path) {
            Some(format) => Ok(Self::Data(format)),
            None if has("png") => Ok(Self::Picture),
            None if has("html") => Ok(Self::Viewer),
            None if is_artifact(path) => Ok(Self::Artifact),
            None => Err(Error::Usage(format!(
                "{}: unknown output extension; use one of {}",
                path.display(),
                Self::extensions()
            ))),
        }
    }

    /// The known extensions, as a list for messages.
    pub fn extensions() -> String {
        [Format::EXTENSIONS, &["png", "html", artifact::EXTENSION]]
            .concat()
            .join(", ")
    }

    /// What all of `paths` together need of a report.
    ///
    /// # Errors
    /// Fails on an unknown extension.
    pub fn needs_of(paths: &[impl AsRef<Path>]) -> Result<Needs> {
        let add = |needs, path: &_| Ok(needs | Self::of(AsRef::as_ref(path))?.needs());
        paths.iter().try_fold(Needs::default(), add)
    }

    /// Why it cannot hold `goal`, whatever the scan.
    fn misfit(self, goal: Goal) -> Option<&'static str> {
        match (self, goal) {
            (Self::Artifact, Goal::Geodesic(_)) => {
                Some("distances are no stage's result; write .npy or .ply")
            }
            (
                Self::Data(Format::Csv),
                Goal::Geodesic(_) | Goal::Stage(Stage::Load | Stage::Features),
            ) => Some("this result has no table; .xyz gives a row for each point"),
            (Self::Data(Format::Vg), _) if goal != Stage::Mdl.into() => {
                Some("this result has no planar segments, which is all that .vg holds")
            }
            _ => None,
        }
    }

    fn needs(self) -> Needs {
        let none = Needs::default();
        match self {
            Self::Data(format) => format.needs(),
            Self::Picture => Needs {
                colors: true,
                faces: true,
                ..none
            },
            Self::Viewer => Needs {
                columns: true,
                colors: true,
                faces: true,
                table: true,
                ..none
            },
            Self::Artifact => Needs {
                passthrough: true,
                ..none
            },
        }
    }
}

impl Pipeline {
    /// Writes a result to each of `paths`, in the format that its extension names, and returns the
    /// report that they were written from. Only what these formats hold is computed.
    ///
    /// # Errors
    /// Refuses unknown and unsuitable formats before any work. A file that cannot be written stays
    /// as it was.
    pub fn save(
        &self,
        goal: impl Into<Goal>,
        paths: &[impl AsRef<Path>],
        options: &SaveOptions,
    ) -> Result<Report> {
        let goal = goal.into();
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let needs = self.check_outputs(goal, &paths, options)?;
        self.write_all(goal, &paths, needs, options)
    }

    /// As [`Self::save`], in less memory: each result is dropped once nothing needs it.
    ///
    /// # Errors
    /// As [`Self::save`].
    pub fn finish(
        mut self,
        goal: impl Into<Goal>,
        paths: &[impl AsRef<Path>],
        options: &SaveOptions,
    ) -> Result<Finished> {
        let goal = goal.into();
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let needs = self.check_outputs(goal, &paths, options)?;
        let is_array = |path: &&Path| Format::of(path) == Some(Format::Npy);
        if goal != Stage::Load.into() && paths.iter().all(is_array) {
            self.release_scan()?;
        }
        if goal == Stage::Mdl.into() {
            self.sites()?;
            self.segmentation()?;
            self.release(Part::Partition);
            // They give the normals of a cloud's unassigned points.
            if !(needs.normals && self.sites()?.triangles().is_empty()) {
                self.release(Part::Planes);
            }
        }
        Ok(Finished {
            report: self.write_all(goal, &paths, needs, options)?,
            history: self.history(),
            remarks: self.remarks(),
        })
    }

    /// Refuses what cannot be written, and returns what the rest needs.
    fn check_outputs(&self, goal: Goal, paths: &[&Path], options: &SaveOptions) -> Result<Needs> {
        for path in paths {
            let output = Output::of(path)?;
            if let Some(cause) = output.misfit(goal) {
                return Err(Error::Usage(format!("{}: {cause}", path.display())));
            }
            // STL holds no result, but does hold a bare surface.
            if let Output::Data(format) = output
                && (format, goal) != (Format::Stl, Stage::Load.into())
            {
                format.check(path, self.surface(), options.per)?;
            }
        }
        let mut needs = Output::needs_of(paths)?;
        needs.faces |= options.per == Per::Face;
        needs.columns |= options.column.is_some();
        Ok(needs)
    }

    fn write_all(
        &self,
        goal: Goal,
        paths: &[&Path],
        needs: Needs,
        options: &SaveOptions,
    ) -> Result<Report> {
        let mut report = self.report(goal, needs)?;
        report.command.clone_from(&options.command);
        let column = self.column(&report, options)?;
        for path in paths {
            self.step(Step::Write, || {
                self.write(goal, path, &report, column, options)
            })?;
        }
        Ok(report)
    }

    fn column(&self, report: &Report, options: &SaveOptions) -> Result<usize> {
        let Some(wanted) = &options.column else {
            return Ok(options.picture.column);
        };
        let names: Vec<_> = report.columns.iter().map(|column| &*column.name).collect();
        let found = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(wanted));
        found.ok_or_else(|| {
            self.unsuitable(format!(
                "the result has no column {wanted:?}, only {names:?}"
            ))
        })
    }

    fn write(
        &self,
        goal: Goal,
        path: &Path,
        report: &Report,
        column: usize,
        options: &SaveOptions,
    ) -> Result<()> {
        let bytes = match (Output::of(path)?, goal) {
            (Output::Data(Format::Npy), _) => {
                return self.write_array(path, report.columns.get(column), options.per);
            }
            (Output::Data(_), _) => {
                let remark = surfseg_io::write(path, self.scan(), report, options.per)?;
                if let Some(remark) = remark {
                    self.remark(format!("{}: {remark}", path.display()));
                }
                return Ok(());
            }
            (Output::Picture, _) => {
                let params = PictureParams {
                    column,
                    ..options.picture.clone()
                };
                surfseg_render::png(self.surface(), report, &params)
            }
            (Output::Viewer, _) => {
                surfseg_render::html(self.surface(), report, options.picture.view).into()
            }
            (Output::Artifact, Goal::Stage(stage)) => self.artifact(stage)?,
            (Output::Artifact, Goal::Geodesic(_)) => unreachable!("the outputs were checked"),
        };
        Ok(surfseg_io::write_atomically(path, |out| {
            out.write_all(&bytes)
        })?)
    }

    /// A scan that has no result yet gives its points, or its triangles.
    fn write_array(&self, path: &Path, column: Option<&Column>, per: Per) -> Result<()> {
        let write = |values: &Values, shape: &[usize]| {
            surfseg_io::write_atomically(path, |out| surfseg_io::write_npy(out, values, shape))
        };
        let Some(column) = column else {
            let surface = self.surface();
            let corners = surface.triangles.as_flattened().iter();
            let values = match per {
                Per::Point => Values::F64(surface.points.as_flattened().to_vec()),
                Per::Face => Values::I32(corners.map(|&row| row as i32).collect()),
            };
            return Ok(write(&values, &[values.len() / 3, 3])?);
        };
        let values = match per {
            Per::Point => &column.points,
            Per::Face => column.faces.as_ref().ok_or_else(|| {
                let name = &column.name;
                self.unsuitable(format!("{name} has no value per face; use --per point"))
            })?,
        };
        Ok(write(values, &[values.len()])?)
    }
}
