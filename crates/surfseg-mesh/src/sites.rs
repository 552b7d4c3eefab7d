//! The cleaned form of a surface that every stage works on.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::curve::{Depth, Order};
use crate::parallel::{JOB, gather};
use crate::triangles::Mesh;
use crate::{
    Adjacency, Lists, NONE, Station, Surface, SurfaceError, Vector, cloud, curve, triangles,
};

/// The distinct valid points of a surface, with areas and one neighbour graph.
///
/// Sites follow a space-filling curve, whatever the order of the input's rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sites {
    origin: Vector,
    positions: Vec<Vector>,
    areas: Vec<f32>,
    adjacency: Adjacency,
    triangles: Vec<[u32; 3]>,
    colors: Option<Vec<[u8; 3]>>,
    file_normals: Option<Vec<[f32; 3]>>,
    uncertainty: Option<Vec<f32>>,
    stations: Vec<Station>,
    depths: Vec<Depth>,
    row_of_site: Vec<u32>,
    site_of_row: Vec<u32>,
    triangle_of_face: Vec<u32>,
    dirt: Dirt,
    #[serde(skip)]
    triangle_neighbours: OnceLock<Vec<[u32; 3]>>,
    #[serde(skip)]
    triangles_around: OnceLock<Lists>,
}

/// What was wrong with a surface, and has been dealt with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dirt {
    /// Rows with a coordinate that is not finite, or 1e38 or more in size. They have no site.
    pub missing_points: usize,
    /// Rows that share the site of an earlier row.
    pub repeated_points: usize,
    /// Vertices of a mesh that no triangle uses. They have no site.
    pub loose_vertices: usize,
    /// Triangles without area. Those with a missing corner, or two at one place, are dropped. Those
    /// with three corners on a line stay, since they join their neighbours.
    pub degenerate_triangles: usize,
    /// Triangles with the corners of an earlier one, which they share.
    pub repeated_triangles: usize,
    /// Triangles that were turned over to agree with their neighbours.
    pub flipped_triangles: usize,
    /// Edges with more than two triangles.
    pub non_manifold_edges: usize,
}

impl Sites {
    /// Welds, cleans, orders and connects a surface. A mesh with no usable triangle becomes a cloud.
    ///
    /// # Errors
    /// Fails as [`Surface::validate`] does.
    pub fn new(surface: &Surface) -> Result<Self, SurfaceError> {
        surface.validate()?;
        if surface.triangles.is_empty() {
            return Ok(Self::of_cloud(surface, true));
        }
        let used = used_rows(surface);
        let sites = Self::of_mesh(surface, |row| used[row].load(Ordering::Relaxed));
        let is_linked = |site: u32| site != NONE && !sites.adjacency.neighbours(site).is_empty();
        Ok(if sites.triangles.is_empty() {
            let mut cloud = Self::of_cloud(surface, true);
            cloud.dirt.degenerate_triangles = surface.triangles.len();
            Self {
                triangle_of_face: sites.triangle_of_face,
                ..cloud
            }
        } else if sites.dirt.degenerate_triangles == 0 || (0..sites.len() as u32).all(is_linked) {
            sites
        } else {
            // Only welding shows which triangles go, and so which vertices they leave loose.
            Self::of_mesh(surface, |row| is_linked(sites.site_of_row[row]))
        })
    }

    /// Connects `points` to their nearest neighbours and, if they `may_have_scan_lines`, across those.
    pub fn of_points(points: Vec<[f64; 3]>, may_have_scan_lines: bool) -> Self {
        Self::of_cloud(
            &Surface {
                points,
                ..Surface::default()
            },
            may_have_scan_lines,
        )
    }

    fn of_cloud(surface: &Surface, may_have_scan_lines: bool) -> Self {
        let order = curve::order(&surface.points, |_| true);
        let (origin, positions) = centred(&surface.points, &order.row_of_site);
        let (adjacency, areas) = cloud::connect(surface, &order, &positions, may_have_scan_lines);
        Self {
            adjacency,
            areas,
            ..Self::unconnected(surface, order, origin, positions)
        }
    }

    fn of_mesh(surface: &Surface, is_used: impl Fn(usize) -> bool + Sync) -> Self {
        let order = curve::order(&surface.points, is_used);
        let (origin, positions) = centred(&surface.points, &order.row_of_site);
        let mut sites = Self::unconnected(surface, order, origin, positions);
        let Mesh {
            triangles,
            triangle_of_face,
            adjacency,
            areas,
        } = triangles::connect(
            &surface.triangles,
            &sites.site_of_row,
            &sites.positions,
            &mut sites.dirt,
        );
        Self {
            triangles,
            triangle_of_face,
            adjacency,
            areas,
            ..sites
        }
    }

    fn unconnected(
        surface: &Surface,
        order: Order,
        origin: Vector,
        positions: Vec<Vector>,
    ) -> Self {
        let Order {
            row_of_site,
            site_of_row,
            depths,
            repeated,
        } = order;
        let without_site = surface.points.len() - row_of_site.len() - repeated;
        let missing = match without_site {
            0 => 0,
            _ => surface
                .points
                .par_iter()
                .filter(|point| !curve::is_valid(point))
                .count(),
        };
        Self {
            origin,
            positions,
            areas: Vec::new(),
            adjacency: Adjacency::default(),
            triangles: Vec::new(),
            colors: surface
                .colors
                .as_ref()
                .map(|rows| gather(rows, &row_of_site, [0; 3])),
            file_normals: surface
                .normals
                .as_ref()
                .map(|rows| gather(rows, &row_of_site, [0.0; 3])),
            uncertainty: surface
                .uncertainty
                .as_ref()
                .map(|rows| gather(rows, &row_of_site, 0.0)),
            stations: surface.stations.clone(),
            depths,
            row_of_site,
            site_of_row,
            triangle_of_face: Vec::new(),
            dirt: Dirt {
                missing_points: missing,
                repeated_points: repeated,
                loose_vertices: without_site - missing,
                ..Dirt::default()
            },
            triangle_neighbours: OnceLock::new(),
            triangles_around: OnceLock::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Add it to a position to return to the input's frame.
    pub fn origin(&self) -> Vector {
        self.origin
    }

    /// About [`Self::origin`], in the input's units.
    #[inline]
    pub fn positions(&self) -> &[Vector] {
        &self.positions
    }

    /// The share of the surface that each site stands for.
    #[inline]
    pub fn areas(&self) -> &[f32] {
        &self.areas
    }

    #[inline]
    pub fn adjacency(&self) -> &Adjacency {
        &self.adjacency
    }

    /// Corners as sites, each connected part wound as its majority was. Empty for a cloud.
    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// A triangle's normal times its area. It is zero if the corners lie on a line.
    #[inline]
    pub fn area_vector(&self, triangle: u32) -> Vector {
        let [a, b, c] = self.triangles[triangle as usize].map(|site| self.positions[site as usize]);
        (b - a).cross(&(c - a)) / 2.0
    }

    /// For each triangle, the one across the edge from corner `i` to the next; [`NONE`] at a border
    /// or where more than two meet. Computed on first use.
    pub fn triangle_neighbours(&self) -> &[[u32; 3]] {
        on_demand::<Vec<_>>(&self.triangle_neighbours, || {
            triangles::neighbours(&self.triangles, self.len())
        })
    }

    /// For each site, its triangles in rising order. Computed on first use.
    pub fn triangles_around(&self) -> &Lists {
        on_demand(&self.triangles_around, || {
            triangles::around(&self.triangles, self.len())
        })
    }

    pub fn colors(&self) -> Option<&[[u8; 3]]> {
        self.colors.as_deref()
    }

    /// The file's normals, which only say which side is outside.
    pub fn file_normals(&self) -> Option<&[[f32; 3]]> {
        self.file_normals.as_deref()
    }

    /// Standard deviations, in the input's units.
    pub fn uncertainty(&self) -> Option<&[f32]> {
        self.uncertainty.as_deref()
    }

    /// Where the scanner stood when it saw a site, about [`Self::origin`].
    pub fn viewpoint(&self, site: u32) -> Option<Vector> {
        let row = self.row_of_site[site as usize];
        let started = self
            .stations
            .partition_point(|station| station.first_row <= row);
        Some(Vector::from(self.stations[..started].last()?.position) - self.origin)
    }

    pub fn dirt(&self) -> &Dirt {
        &self.dirt
    }

    /// Cuts the sites into runs of at most `most_sites`, by halving space along each axis in turn.
    ///
    /// Each run is all the sites within one box. A box that only clips the surface holds few.
    pub fn blocks(&self, most_sites: usize) -> Vec<Range<u32>> {
        curve::cells(&self.depths, 0..self.len() as u32, most_sites)
    }

    /// The site of each input row, or [`NONE`].
    pub fn site_of_row(&self) -> &[u32] {
        &self.site_of_row
    }

    /// The first input row of each site.
    pub fn row_of_site(&self) -> &[u32] {
        &self.row_of_site
    }

    /// The cleaned triangle of each input triangle, or [`NONE`].
    pub fn triangle_of_face(&self) -> &[u32] {
        &self.triangle_of_face
    }

    /// Turns one value per site into one per input row, with `fill` where a row has no site.
    pub fn to_rows<T: Copy + Send + Sync>(&self, values: &[T], fill: T) -> Vec<T> {
        gather(values, &self.site_of_row, fill)
    }

    /// Turns one value per cleaned triangle into one per input triangle, with `fill` for the dropped.
    pub fn to_faces<T: Copy + Send + Sync>(&self, values: &[T], fill: T) -> Vec<T> {
        gather(values, &self.triangle_of_face, fill)
    }
}

fn used_rows(surface: &Surface) -> Vec<AtomicBool> {
    let used: Vec<_> = surface
        .points
        .iter()
        .map(|_| AtomicBool::new(false))
        .collect();
    surface
        .triangles
        .as_flattened()
        .par_chunks(JOB)
        .for_each(|rows| {
            let used = used.as_slice();
            rows.iter()
                .for_each(|&row| used[row as usize].store(true, Ordering::Relaxed));
        });
    used
}

/// An origin amid the sites, and their positions about it. The origin is a median, since the centre
/// of the bounds would follow a far outlier and cost all other points their digits.
fn centred(points: &[[f64; 3]], row_of_site: &[u32]) -> (Vector, Vec<Vector>) {
    const SAMPLES: usize = 255;
    let sample = row_of_site.iter().step_by(row_of_site.len() / SAMPLES + 1);
    let origin = Vector::from_fn(|axis, _| {
        let mut values: Vec<f64> = sample
            .clone()
            .map(|&row| points[row as usize][axis])
            .collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    });
    let position = |&row: &u32| Vector::from(points[row as usize]) - origin;
    (
        origin,
        row_of_site
            .par_iter()
            .with_min_len(JOB)
            .map(position)
            .collect(),
    )
}

/// Computes outside the lock: a rayon thread that waits inside it may take up a job that asks for
/// the same value, and would then wait for itself.
fn on_demand<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
