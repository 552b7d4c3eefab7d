//! Generated scenes with known truth, and scoring against it.
//!
//! The CUBE, STAIR, ELLIPSOID and COLORED CUBE follow Schindler and Förstner, the damped cosine
//! follows Wilson and Hancock. Every generator takes the number of points wanted, which it meets
//! roughly, and returns a noise-free mesh wound counter-clockwise seen from outside or above.
//! The functions named `sample_*`, `simulate_*` and `mesh_*` take dimensions instead, and the first
//! two return clouds. The same arguments and seed give the same scene.
//!
//! ```
//! use surfseg_scenes::{Noise, cube, score};
//!
//! let scene = cube(600).with_noise(Noise::White, 0.005, 1);
//! assert_eq!(score(&scene.truth, &scene.truth).quality, 1.0);
//! assert_eq!(score(&scene.truth, &scene.truth).expected, 6);
//! ```

mod manufactured;
mod meshing;
mod polyhedra;
mod random;
mod recipe;
mod revolved;
mod sampling;
mod scene;
mod score;
mod sensors;
mod smooth;
mod stability;
mod town;
mod transform;
mod voxels;

pub use manufactured::{mesh_bore, mesh_turned_part, sample_drilled_plate};
pub use polyhedra::{colored_cube, cube, house, stair};
pub use random::Random;
pub use recipe::{Name, Recipe};
pub use revolved::{PART_SHAPES, part, torus};
pub use sampling::{
    Rectangle, convert_cylindrical, sample_height_field, sample_rectangles, sample_spherical_cap,
};
pub use scene::{Noise, Scene};
pub use score::{IGNORED, Score, score};
pub use sensors::{Lidar, simulate_depth_camera};
pub use smooth::{body, damped_cosine, ellipsoid, plane, sphere};
pub use stability::compute_mean_best_iou;
pub use town::town;
pub use voxels::mesh_voxel_ball;
