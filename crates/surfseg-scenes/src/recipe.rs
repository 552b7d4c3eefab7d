//! Scenes by name, as an experiment file gives them.

use serde::{Deserialize, Serialize, de::IntoDeserializer};

use crate::{Noise, Scene};

/// The generators. Each parses from its name in kebab case, such as `colored-cube`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Name {
    #[default]
    Cube,
    Stair,
    Ellipsoid,
    ColoredCube,
    House,
    Town,
    Body,
    Part,
    DampedCosine,
    Sphere,
    Plane,
    Torus,
}

impl std::str::FromStr for Name {
    /// Its message lists the names that exist.
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

/// All that determines a scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub name: Name,
    /// Met roughly.
    pub points: usize,
    /// The standard deviation of the noise, in the scene's units.
    pub sigma: f64,
    pub noise: Noise,
    /// Drops the triangles.
    pub cloud: bool,
    /// Draws the noise, and the town's houses.
    pub seed: u64,
    /// Of the stair's step.
    pub height: f64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: Name::Cube,
            points: 6000,
            sigma: 0.0,
            noise: Noise::White,
            cloud: false,
            seed: 0,
            height: 0.05,
        }
    }
}

impl Recipe {
    pub fn build(&self) -> Scene {
        let clean = match self.name {
            Name::Cube => crate::cube(self.points),
            Name::Stair => crate::stair(self.height, self.points),
            Name::Ellipsoid => crate::ellipsoid(self.points),
            Name::ColoredCube => crate::colored_cube(self.points),
            Name::House => crate::house(self.points),
            // Another stream than the noise's, so that the two are independent.
            Name::Town => crate::town(self.points, !self.seed),
            Name::Body => crate::body(self.points),
            Name::Part => crate::part(self.points),
            Name::DampedCosine => crate::damped_cosine(self.points),
            Name::Sphere => crate::sphere(self.points),
            Name::Plane => crate::plane(self.points),
            Name::Torus => crate::torus(self.points),
        };
        let noisy = clean.with_noise(self.noise, self.sigma, self.seed);
        if self.cloud {
            noisy.into_cloud()
        } else {
            noisy
        }
    }
}
