//! Curvature classes by dictionary-based relaxation labelling (Wilson and Hancock, 1997).
//!
//! ```
//! use surfseg_features::hessian;
//! use surfseg_mesh::Sites;
//! use surfseg_relax::{Class, label};
//!
//! let sites = Sites::new(&surfseg_scenes::sphere(2000).surface)?;
//! let hessians = hessian::fit(&sites, &Default::default());
//! let classes = label(&sites, &hessians, &Default::default());
//! assert!(classes.labels.iter().all(|&label| label == Class::Dome as i32));
//! # Ok::<(), surfseg_mesh::SurfaceError>(())
//! ```

mod class;
mod dictionary;
mod elements;
mod evidence;
mod lines;
mod methods;
mod regions;
mod relaxation;

use ndarray::Array1;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use surfseg_features::hessian::Hessians;
use surfseg_mesh::Sites;

pub use class::{Class, UNKNOWN};
pub use dictionary::dictionary;
pub use lines::parabolic_lines;
pub use regions::{Region, Regions, regions};

use elements::Elements;

/// Where the initial probabilities come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// The range of the curvatures over each element.
    #[default]
    Auto,
    /// The curvatures at each element's middle. Goes with Hessians of `Scale::Neighbours`.
    Paper,
}

/// Controls [`label`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelaxParams {
    pub method: Method,
    /// Zero gives the initial labelling.
    pub iterations: usize,
}

impl Default for RelaxParams {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            iterations: 6,
        }
    }
}

/// Each label is the number of a [`Class`], or [`UNKNOWN`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvatureLabels {
    /// One per site.
    pub labels: Array1<i32>,
    /// One per cleaned triangle; none for a cloud.
    pub triangle_labels: Option<Array1<i32>>,
    /// The number of neighbouring pairs that the dictionary forbids, before and after relaxation.
    pub forbidden_pairs: [usize; 2],
}

/// Gives a class to every triangle of a mesh or point of a cloud, from the Hessians of its sites.
pub fn label(sites: &Sites, hessians: &Hessians, params: &RelaxParams) -> CurvatureLabels {
    let elements = Elements::new(sites, hessians);
    let (classes, forbidden_pairs) = match params.method {
        Method::Auto => methods::auto(&elements, params.iterations),
        Method::Paper => methods::paper(&elements, params.iterations),
    };
    let number = |class: Option<Class>| class.map_or(UNKNOWN, |class| class as i32);
    let labels: Vec<i32> = classes.par_iter().copied().map(number).collect();
    if sites.triangles().is_empty() {
        return CurvatureLabels {
            labels: labels.into(),
            triangle_labels: None,
            forbidden_pairs,
        };
    }
    let of_site = |site: u32| number(elements.class_of_vertex(site, &classes));
    let of_sites: Vec<i32> = (0..sites.len() as u32)
        .into_par_iter()
        .map(of_site)
        .collect();
    CurvatureLabels {
        labels: of_sites.into(),
        triangle_labels: Some(labels.into()),
        forbidden_pairs,
    }
}
