//! Typed results as named columns, a table and lines, in the input's frame and row order.

mod curvature;
mod intermediate;
mod segment_table;
mod segments;

use ndarray::Array1;
use rayon::prelude::*;
use surfseg_io::{Needs, Per};
use surfseg_mesh::Sites;
pub use surfseg_mesh::report::{
    Category, Cell, Column, Meaning, PlanarRegion, Polygon, Report, Table, Values,
};

use crate::{Goal, Method, Pipeline, Result, Stage, Step};

impl Pipeline {
    /// A result in the neutral form that writers and pictures take. Beyond the summary and the main
    /// column, it holds only what `needs` asks for.
    ///
    /// # Errors
    /// Fails as computing the result does.
    pub fn report(&self, goal: impl Into<Goal>, needs: Needs) -> Result<Report> {
        let build = |build: &dyn Fn() -> Report| self.step(Step::Report, || Ok(build()));
        let [points, triangles] = self.rows();
        let mut summary = vec![count("points", points), count("triangles", triangles)];
        let goal = goal.into();
        let mut report = match goal {
            Goal::Stage(Stage::Load) => Report::default(),
            Goal::Stage(Stage::Features) => intermediate::features(self, needs)?,
            Goal::Stage(Stage::March) => {
                let (sites, partition) = (self.sites()?, self.partition()?);
                build(&|| intermediate::partition(sites, partition, needs))?
            }
            Goal::Stage(Stage::Mdl) => {
                let (sites, segmentation) = (self.sites()?, self.segmentation()?);
                let mut report = build(&|| segments::report(sites, segmentation, needs))?;
                if needs.normals && sites.triangles().is_empty() && sites.file_normals().is_none() {
                    report.columns.extend(segments::normals(
                        sites,
                        segmentation,
                        self.local_planes()?,
                    ));
                }
                report
            }
            Goal::Stage(Stage::Relax) => {
                let (sites, hessians, labels) =
                    (self.sites()?, self.hessians()?, self.curvature()?);
                build(&|| curvature::report(sites, hessians, labels, needs))?
            }
            Goal::Geodesic(from) => {
                let (distances, sites) = (self.distances(from)?, self.sites()?);
                build(&|| intermediate::distances(sites, slice(&distances), needs))?
            }
        };
        if goal != Goal::Stage(Stage::Load) {
            summary.extend(dirt(self.sites()?));
        }
        if self.options().method() == Method::Paper {
            summary.push(text("method", Method::Paper));
        }
        report.summary.splice(0..0, summary);
        report.title = self.title().to_owned();
        Ok(report)
    }

    /// One label per input row or triangle: the segment for [`Stage::Mdl`], the [class](crate::Class)
    /// for [`Stage::Relax`], the cell for [`Stage::March`]. -1 means none.
    ///
    /// # Errors
    /// Fails as computing the result does, for the other stages, and for the faces of a cloud.
    pub fn labels(&self, stage: Stage, per: Per) -> Result<Array1<i32>> {
        let faces = per == Per::Face;
        if faces && self.surface().triangles.is_empty() {
            return Err(self.unsuitable("a point cloud has no faces; use --per point"));
        }
        let report = self.report(
            stage,
            Needs {
                faces,
                ..Needs::default()
            },
        )?;
        let main = report.columns.into_iter().next();
        match main.and_then(|main| if faces { main.faces } else { Some(main.points) }) {
            Some(Values::I32(labels)) => Ok(labels.into()),
            _ => Err(self.unsuitable(format!("the stage {stage} gives no labels"))),
        }
    }
}

/// The kinds of dirt that occur.
fn dirt(sites: &Sites) -> Vec<(String, Cell)> {
    let counts = serde_json::to_value(sites.dirt()).unwrap_or_default();
    let counts = counts.as_object().into_iter().flatten();
    let found = counts.filter_map(|(name, times)| Some((name, times.as_u64().filter(|&n| n > 0)?)));
    found
        .map(|(name, times)| count(name, times as usize))
        .collect()
}

fn count(name: &str, count: usize) -> (String, Cell) {
    (name.to_owned(), Cell::Integer(count as i64))
}

fn number(name: &str, number: f64) -> (String, Cell) {
    (name.to_owned(), Cell::Number(number))
}

fn text(name: &str, text: impl ToString) -> (String, Cell) {
    (name.to_owned(), Cell::Text(text.to_string()))
}

/// A quantity per input row, from its value at each site.
fn quantity(
    sites: &Sites,
    name: &str,
    meaning: Meaning,
    at: impl Fn(usize) -> f32 + Sync,
) -> Column {
    let values: Vec<f32> = (0..sites.len()).into_par_iter().map(&at).collect();
    let points = Values::F32(sites.to_rows(&values, f32::NAN));
    Column {
        name: name.to_owned(),
        meaning,
        points,
        faces: None,
    }
}

/// The three columns of a normal, under the names that other programs look for.
fn normal_columns(sites: &Sites, at: impl Fn(usize) -> [f32; 3] + Sync) -> [Column; 3] {
    let normals: Vec<_> = (0..sites.len()).into_par_iter().map(&at).collect();
    [("nx", 0), ("ny", 1), ("nz", 2)]
        .map(|(name, axis)| quantity(sites, name, Meaning::Signed, |site| normals[site][axis]))
}

fn slice<T>(array: &Array1<T>) -> &[T] {
    array.as_slice().expect("stages return contiguous arrays")
}
