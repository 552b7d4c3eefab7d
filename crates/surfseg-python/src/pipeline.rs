//! A [`surfseg::Pipeline`] as a Python object.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use surfseg::artifact::Artifact;
use surfseg::{
    Cache, Goal, Grid, Needs, Options, Per, PictureParams, ReadOptions, SaveOptions, Station,
    Surface,
};

use crate::call::{self, Error, exception};
use crate::report::{self, rows};

/// Options by name, each spelled as on the command line.
type Words = BTreeMap<String, String>;

/// A stage's name, or the row that a geodesic starts from.
#[derive(FromPyObject)]
enum Wanted {
    Stage(String),
    Geodesic(u32),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arrays<'py> {
    points: PyReadonlyArray2<'py, f64>,
    faces: Option<PyReadonlyArray2<'py, u32>>,
    colors: Option<PyReadonlyArray2<'py, u8>>,
    normals: Option<PyReadonlyArray2<'py, f32>>,
    uncertainty: Option<PyReadonlyArray1<'py, f32>>,
    viewpoint: Option<[f64; 3]>,
    /// Height and width.
    grid: Option<[u32; 2]>,
}

#[pyclass(frozen, module = "surfseg._native")]
pub struct Pipeline {
    inner: Arc<surfseg::Pipeline>,
    /// Zero for one per core.
    threads: usize,
}

#[pymethods]
impl Pipeline {
    #[staticmethod]
    fn from_arrays(py: Python<'_>, arrays: Arrays<'_>) -> PyResult<Self> {
        let surface = Surface {
            points: triples(arrays.points)?,
            triangles: arrays.faces.map(triples).transpose()?.unwrap_or_default(),
            colors: arrays.colors.map(triples).transpose()?,
            normals: arrays.normals.map(triples).transpose()?,
            uncertainty: arrays.uncertainty.map(|values| values.as_array().to_vec()),
            stations: Vec::from_iter(arrays.viewpoint.map(|position| Station {
                first_row: 0,
                position,
            })),
            grid: arrays.grid.map(|[height, width]| Grid { width, height }),
        };
        Self::start(py, move || {
            surface.validate()?;
            surfseg::Pipeline::new(surface, Options::default())
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, paths: Vec<PathBuf>, options: Words) -> PyResult<Self> {
        let read = ReadOptions {
            classes: parse(&options, "classes")?,
            columns: parse(&options, "columns")?,
            intrinsics: parse(&options, "intrinsics")?,
            depth_scale: parse(&options, "depth_scale")?,
            pixel_size: parse(&options, "pixel_size")?,
            viewpoint: parse(&options, "viewpoint")?,
            ..ReadOptions::default()
        };
        Self::start(py, move || {
            surfseg::Pipeline::open(&paths, &read, Options::default())
        })
    }

    #[staticmethod]
    fn from_artifacts(py: Python<'_>, artifacts: Vec<Vec<u8>>) -> PyResult<Self> {
        Self::start(py, move || {
            let artifacts = artifacts
                .into_iter()
                .map(|bytes| Artifact::from_bytes("pickle", bytes));
            let artifacts = artifacts.collect::<Result<Vec<_>, _>>()?;
            surfseg::Pipeline::from_artifacts(&artifacts, Options::default())
        })
    }

    fn vary(&self, options: Words, cache: Option<PathBuf>, threads: usize) -> PyResult<Self> {
        let mut typed = Options::default();
        options
            .iter()
            .try_for_each(|(name, value)| typed.set(name, value))
            .map_err(exception)?;
        let mut varied = self.inner.vary(typed).map_err(exception)?;
        if let Some(folder) = cache {
            varied = varied.with_cache(Cache::new(folder));
        }
        Ok(Self {
            inner: Arc::new(varied),
            threads,
        })
    }

    fn title(&self) -> &str {
        self.inner.title()
    }

    fn options(&self) -> BTreeMap<&str, String> {
        let set = |name| Some((name, self.inner.options().get(name)?));
        Options::NAMES.into_iter().filter_map(set).collect()
    }

    /// The numbers of points and of triangles.
    fn counts(&self) -> (usize, usize) {
        let surface = self.inner.surface();
        (surface.points.len(), surface.triangles.len())
    }

    fn array<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let surface = self.inner.surface();
        Ok(match (name, &surface.colors, &surface.normals) {
            ("points", ..) => Some(rows(py, &surface.points)?.into_any()),
            ("faces", ..) if !surface.triangles.is_empty() => {
                Some(rows(py, &surface.triangles)?.into_any())
            }
            ("colors", Some(colors), _) => Some(rows(py, colors)?.into_any()),
            ("normals", _, Some(normals)) => Some(rows(py, normals)?.into_any()),
            _ => None,
        })
    }

    /// The name of each finished step, whether it came from the cache, and its seconds.
    fn history(&self) -> Vec<(String, bool, f64)> {
        let steps = self.inner.history().into_iter();
        steps
            .map(|done| (done.step.to_string(), done.reused, done.time.as_secs_f64()))
            .collect()
    }

    fn remarks(&self) -> Vec<String> {
        self.inner.remarks()
    }

    fn report<'py>(
        &self,
        py: Python<'py>,
        goal: Wanted,
        parts: Vec<String>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let wants = |name: &str| parts.iter().any(|part| part == name);
        let needs = Needs {
            columns: wants("columns"),
            faces: wants("faces"),
            table: wants("table"),
            planes: wants("outlines"),
            outlines: wants("outlines"),
            lines: wants("lines"),
            ..Needs::default()
        };
        let goal = goal.typed()?;
        report::to_dict(
            py,
            self.run(py, move |pipeline| pipeline.report(goal, needs))?,
        )
    }

    fn artifact(&self, py: Python<'_>, stage: &str) -> PyResult<Vec<u8>> {
        let stage = value("stage", stage)?;
        self.run(py, move |pipeline| pipeline.artifact(stage))
    }

    /// Refuses to write over any of `inputs`.
    fn save(
        &self,
        py: Python<'_>,
        goal: Wanted,
        paths: Vec<PathBuf>,
        inputs: Vec<PathBuf>,
        options: Words,
    ) -> PyResult<()> {
        let per = match options.get("per").map(String::as_str) {
            None | Some("point") => Per::Point,
            Some("face") => Per::Face,
            Some(other) => {
                return Err(Error::new_err(format!(
                    "{other:?} is no value for per: give point or face"
                )));
            }
        };
        let usual = PictureParams::default();
        let options = SaveOptions {
            per,
            column: parse(&options, "column")?,
            command: parse(&options, "command")?.unwrap_or_default(),
            picture: PictureParams {
                view: parse(&options, "view")?,
                width: parse(&options, "width")?.unwrap_or(usual.width),
                height: parse(&options, "height")?.unwrap_or(usual.height),
                ..usual
            },
        };
        let goal = goal.typed()?;
        self.run(py, move |pipeline| {
            paths
                .iter()
                .try_for_each(|path| surfseg_io::check_output(path, &inputs))?;
            pipeline.save(goal, &paths, &options).map(drop)
        })
    }
}

impl Pipeline {
    fn start(
        py: Python<'_>,
        make: impl FnOnce() -> surfseg::Result<surfseg::Pipeline> + Send + 'static,
    ) -> PyResult<Self> {
        let inner = Arc::new(call::run(py, 0, make)?.with_observer(call::observer));
        Ok(Self { inner, threads: 0 })
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&surfseg::Pipeline) -> surfseg::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let inner = self.inner.clone();
        call::run(py, self.threads, move || work(&inner))
    }
}

impl Wanted {
    fn typed(self) -> PyResult<Goal> {
        Ok(match self {
            Self::Stage(name) => Goal::Stage(value("stage", &name)?),
            Self::Geodesic(row) => Goal::Geodesic(row),
        })
    }
}

fn triples<T: numpy::Element + Copy>(array: PyReadonlyArray2<'_, T>) -> PyResult<Vec<[T; 3]>> {
    Ok(array.as_slice()?.as_chunks().0.to_vec())
}

fn parse<T: FromStr<Err: Display>>(options: &Words, name: &str) -> PyResult<Option<T>> {
    options.get(name).map(|text| value(name, text)).transpose()
}

fn value<T: FromStr<Err: Display>>(name: &str, text: &str) -> PyResult<T> {
    text.parse()
        .map_err(|why| Error::new_err(format!("{text:?} is no value for {name}: {why}")))
}
