//! The surfaces that are timed.

use std::f64::consts::TAU;

use clap::ValueEnum;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use surfseg::{Grid, Surface};
use surfseg_scenes::{Noise, Scene, body, cube, damped_cosine, part, plane, town};

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub enum Input {
    /// Roofs on tilted ground, as a mesh.
    Town,
    TownCloud,
    /// A turned part with curved faces.
    Part,
    PartCloud,
    /// A smooth wave with every class of curvature.
    Wave,
    /// The town as a range image.
    TownImage,
    /// The town with its rows and triangles in random order.
    Shuffled,
    ShuffledCloud,
    /// One huge plane.
    Plane,
    PlaneCloud,
    /// A separate cube for every eight points.
    Crumbs,
    /// A cloud that fills a volume.
    Vegetation,
    /// A free-form body.
    Statue,
    /// Cones whose tips have 10,000 neighbours each.
    Hubs,
    /// Copies of one point, beside a small town.
    Copies,
    /// A plane sampled along lines that are 20 spacings apart.
    ScanLines,
    /// The town with one point in a hundred strewn above it, and one very far away.
    Strays,
}

impl Input {
    pub fn is_awkward(self) -> bool {
        self >= Self::Shuffled
    }

    /// About `points` rows, the same on every run.
    pub fn build(self, points: usize) -> Surface {
        let rng = &mut Pcg64::seed_from_u64(0);
        match self {
            Self::Town => scanned(town(points, 1)),
            Self::Part => scanned(part(points)),
            Self::Wave => scanned(damped_cosine(points)),
            Self::Plane => scanned(plane(points)),
            Self::Statue => scanned(body(points)),
            Self::Shuffled => shuffled(Self::Town.build(points), rng),
            Self::TownCloud => cloud(Self::Town.build(points).points),
            Self::PartCloud => cloud(Self::Part.build(points).points),
            Self::PlaneCloud => cloud(Self::Plane.build(points).points),
            Self::ShuffledCloud => shuffled(Self::TownCloud.build(points), rng),
            Self::TownImage => {
                let town = Self::TownCloud.build(points);
                let side = town.points.len().isqrt() as u32;
                Surface {
                    grid: Some(Grid {
                        width: side,
                        height: side,
                    }),
                    ..town
                }
            }
            Self::Crumbs => copies(&cube(6).surface, points),
            Self::Hubs => copies(&cone(points.min(10_000)), points),
            Self::Vegetation => cloud((0..points).map(|_| rng.random()).collect()),
            Self::Copies => {
                let mut town = Self::TownCloud.build(points / 10);
                town.points.resize(points, town.points[0]);
                town
            }
            Self::ScanLines => {
                let along = (20 * points).isqrt();
                let place = |row| {
                    [
                        (row % along) as f64,
                        (20 * (row / along)) as f64,
                        0.3 * rng.random::<f64>(),
                    ]
                };
                cloud((0..points).map(place).collect())
            }
            Self::Strays => {
                let mut town = Self::TownCloud.build(points);
                for point in town.points.iter_mut().step_by(100) {
                    point[2] += rng.random_range(0.0..100.0);
                }
                town.points[0] = [1e12; 3];
                town
            }
        }
    }
}

/// With noise of a tenth of the spacing, as in the comparison of speed.
fn scanned(scene: Scene) -> Surface {
    let sigma = 0.1 * scene.spacing();
    scene.with_noise(Noise::White, sigma, 0).surface
}

fn cloud(points: Vec<[f64; 3]>) -> Surface {
    Surface {
        points,
        ..Surface::default()
    }
}

fn shuffled(mut surface: Surface, rng: &mut Pcg64) -> Surface {
    let mut new_rows: Vec<u32> = (0..surface.points.len() as u32).collect();
    new_rows.shuffle(rng);
    for (&row, point) in new_rows.iter().zip(surface.points.clone()) {
        surface.points[row as usize] = point;
    }
    for corner in surface.triangles.as_flattened_mut() {
        *corner = new_rows[*corner as usize];
    }
    surface.triangles.shuffle(rng);
    surface
}

fn cone(rim: usize) -> Surface {
    let rim = rim as u32;
    let on_rim = |step| (TAU * f64::from(step) / f64::from(rim)).sin_cos();
    let points = (0..rim)
        .map(on_rim)
        .map(|(y, x)| [x, y, 0.0])
        .chain([[0.0, 0.0, 1.0]]);
    let triangles = (0..rim).map(|step| [rim, step, (step + 1) % rim]).collect();
    Surface {
        triangles,
        ..cloud(points.collect())
    }
}

/// A field of copies of a mesh that is less than 3 wide, with about `points` in all.
fn copies(mesh: &Surface, points: usize) -> Surface {
    let count = (points / mesh.points.len()).max(1);
    let (side, mut field) = (count.isqrt(), Surface::default());
    for copy in 0..count {
        let first = field.points.len() as u32;
        let [dx, dy] = [copy % side, copy / side].map(|place| 3.0 * place as f64);
        field
            .points
            .extend(mesh.points.iter().map(|&[x, y, z]| [x + dx, y + dy, z]));
        field.triangles.extend(
            mesh.triangles
                .iter()
                .map(|triangle| triangle.map(|row| first + row)),
        );
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_input_is_valid_and_about_the_size_asked_for() {
        for input in Input::value_variants() {
            let surface = input.build(4000);
            surface.validate().unwrap();
            assert!((3000..5000).contains(&surface.points.len()));
        }
    }
}
