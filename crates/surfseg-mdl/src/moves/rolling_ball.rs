//! The geometry of a ball that rolls between two surfaces.

use surfseg_mesh::Vector;
use surfseg_shapes::Shape;

/// A position relative to two support surfaces, each with its positive side toward the ball.
#[derive(Clone, Copy)]
pub struct SurfaceOffsets {
    heights: [f64; 2],
    normals: [Vector; 2],
    /// Of the angle between the normals.
    pub cosine: f64,
}

impl SurfaceOffsets {
    pub fn new(supports: &[Shape; 2], position: &Vector) -> Self {
        let normals = supports.each_ref().map(|shape| shape.normal(position));
        Self {
            heights: supports.each_ref().map(|shape| shape.distance(position)),
            normals,
            cosine: normals[0].dot(&normals[1]),
        }
    }

    /// Returns the vector to the ball's centre, in multiples of the two normals. Both are positive where
    /// the blend is the nearest surface.
    fn compute_center_offset(&self, radius: f64) -> [f64; 2] {
        let [a, b] = self.heights.map(|height| radius - height);
        [a - self.cosine * b, b - self.cosine * a].map(|part| part / (1.0 - self.cosine.powi(2)))
    }

    /// Returns the distance from the blend and its normal, if this position is beside it.
    pub fn project_on_blend(&self, radius: f64) -> Option<(f64, Vector)> {
        let [a, b] = self.compute_center_offset(radius);
        let offset = self.normals[0] * a + self.normals[1] * b;
        (a > 0.0 && b > 0.0).then(|| (radius - offset.norm(), offset.normalize()))
    }

    /// Returns the index of the support on this position's side of the blend.
    pub fn find_nearer_support(&self, radius: f64) -> usize {
        let [a, b] = self.compute_center_offset(radius);
        usize::from(b > a)
    }

    /// Returns the distance from the two supports joined by the blend.
    pub fn compute_distance(&self, radius: f64) -> f64 {
        let on_support = || self.heights[self.find_nearer_support(radius)];
        self.project_on_blend(radius)
            .map_or_else(on_support, |(distance, _)| distance)
    }

    /// Returns the radius of the blend that passes through this position.
    pub fn compute_radius(&self) -> f64 {
        let [a, b] = self.heights;
        (a + b + (2.0 * (a * b).max(0.0) * (1.0 + self.cosine)).sqrt()) / (1.0 - self.cosine)
    }
}
