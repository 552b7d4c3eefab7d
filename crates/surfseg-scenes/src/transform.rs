//! Builds scenes from points and from other scenes.
//!
//! The results have points, triangles and truth, and no other attribute.

use surfseg_mesh::Vector;

use crate::{IGNORED, Scene};

/// Collects positions with their true segments into a cloud.
impl FromIterator<(Vector, i32)> for Scene {
    fn from_iter<I: IntoIterator<Item = (Vector, i32)>>(samples: I) -> Self {
        let (points, truth) = samples
            .into_iter()
            .map(|(point, segment)| (<[f64; 3]>::from(point), segment))
            .unzip();
        Self::new(points, Vec::new(), truth)
    }
}

impl Scene {
    /// Yields the position and the true segment of each row.
    pub fn iterate_samples(&self) -> impl Iterator<Item = (Vector, i32)> + Clone {
        let points = self.surface.points.iter().map(|&point| point.into());
        points.zip(self.truth.iter().copied())
    }

    /// Returns the scene with every point mapped by `transform`.
    pub fn transform_points(&self, mut transform: impl FnMut(Vector) -> Vector) -> Self {
        let mut scene: Self = self
            .iterate_samples()
            .map(|(point, segment)| (transform(point), segment))
            .collect();
        scene.surface.triangles.clone_from(&self.surface.triangles);
        scene
    }

    /// Returns the scene rotated about the origin. The length of `axis_angle` is in radians.
    pub fn rotate(&self, axis_angle: [f64; 3]) -> Self {
        let rotation = nalgebra::Rotation3::new(Vector::from(axis_angle));
        self.transform_points(|point| rotation * point)
    }

    pub fn translate(&self, offset: [f64; 3]) -> Self {
        self.transform_points(|point| point + Vector::from(offset))
    }

    /// Returns the rows of `self` and then those of `other`, whose segments get new numbers.
    pub fn concatenate(&self, other: &Self) -> Self {
        let segment_count = self.truth.iter().max().map_or(0, |last| last + 1);
        let renumbered = other
            .iterate_samples()
            .map(|(point, segment)| match segment {
                IGNORED => (point, IGNORED),
                _ => (point, segment + segment_count),
            });
        let mut scene: Self = self.iterate_samples().chain(renumbered).collect();
        let row_count = self.truth.len() as u32;
        let shifted = (other.surface.triangles.iter()).map(|rows| rows.map(|row| row + row_count));
        scene.surface.triangles = self
            .surface
            .triangles
            .iter()
            .copied()
            .chain(shifted)
            .collect();
        scene
    }

    /// Returns the rows for which `is_retained` holds, in order, and the triangles among them.
    pub fn crop(&self, is_retained: impl Fn(Vector) -> bool) -> Self {
        let mut next_row = 0..;
        let new_rows: Vec<Option<u32>> = self
            .iterate_samples()
            .map(|(point, _)| is_retained(point).then(|| next_row.next())?)
            .collect();
        let mut scene: Self = self
            .iterate_samples()
            .filter(|&(point, _)| is_retained(point))
            .collect();
        scene.surface.triangles = (self.surface.triangles.iter())
            .filter_map(|rows| {
                let [a, b, c] = rows.map(|row| new_rows[row as usize]);
                Some([a?, b?, c?])
            })
            .collect();
        scene
    }
}
