//! What a file does not say about itself.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use surfseg_mesh::{Station, Surface};

/// Settings for [`read`](crate::read). Each applies to the formats that it names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// LAS and LAZ: the classes to use. Other points become missing rows.
    pub classes: Option<Classes>,
    /// Text tables and `.npy`: what each column holds.
    pub columns: Option<Columns>,
    /// Images: the pixels are depths seen by this camera.
    pub intrinsics: Option<Intrinsics>,
    /// Images: the length of one unit of a pixel's value, such as 0.001 for millimetres to metres.
    /// 1 if not given.
    pub depth_scale: Option<f64>,
    /// Images: the pixels are heights, on a grid of this spacing.
    pub pixel_size: Option<f64>,
    /// All formats: the sensor's position. It replaces the file's stations.
    pub viewpoint: Option<Viewpoint>,
    /// Leaves [`Scan::passthrough`](crate::Scan) empty, which saves time and memory when no output
    /// [needs](crate::Needs) it.
    pub surface_only: bool,
}

/// ASPRS class codes. Parses from a list of numbers or names, such as `building,2`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classes(pub Vec<u8>);

const CLASS_NAMES: [(&str, &[u8]); 12] = [
    ("unclassified", &[0, 1]),
    ("ground", &[2]),
    ("vegetation", &[3, 4, 5]),
    ("low-vegetation", &[3]),
    ("medium-vegetation", &[4]),
    ("high-vegetation", &[5]),
    ("building", &[6]),
    ("noise", &[7, 18]),
    ("water", &[9]),
    ("rail", &[10]),
    ("road", &[11]),
    ("bridge", &[17]),
];

impl FromStr for Classes {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut codes = Vec::new();
        for word in list.split(',').map(|word| word.trim().to_lowercase()) {
            let named = CLASS_NAMES
                .iter()
                .find(|(name, _)| *name == word.trim_end_matches('s'));
            match (word.parse(), named) {
                (Ok(code), _) => codes.push(code),
                (_, Some((_, named))) => codes.extend(*named),
                _ => {
                    let names = CLASS_NAMES.map(|(name, _)| name).join(", ");
                    return Err(format!(
                        "{word:?} is no class; give 0 to 255, or one of {names}"
                    ));
                }
            }
        }
        Ok(Classes(codes))
    }
}

/// The meaning of a table's columns. Parses from a list such as `id,y,x,z,_,red,green,blue`, which
/// names the columns from the left (`_` skips one), or such as `x=East,y=North,z=4`, which picks
/// them by heading or by number from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Columns(pub(crate) Vec<(String, String)>);

impl FromStr for Columns {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let pairs: Vec<(String, String)> = (list.split(',').enumerate())
            .map(|(index, item)| match item.split_once('=') {
                Some((name, column)) => (name.trim().to_owned(), column.trim().to_owned()),
                None => (item.trim().to_owned(), (index + 1).to_string()),
            })
            .collect();
        let once = |axis| {
            pairs
                .iter()
                .filter(|(name, _)| name.eq_ignore_ascii_case(axis))
                .count()
                == 1
        };
        if !["x", "y", "z"].into_iter().all(once) {
            return Err("name x, y and z once each, as in _,x,y,z or x=East,y=North,z=4".into());
        }
        Ok(Columns(pairs))
    }
}

/// A pinhole camera, in pixels. Parses from `fx,fy,cx,cy`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intrinsics {
    pub fx: f64,
    pub fy: f64,
    pub cx: f64,
    pub cy: f64,
}

impl FromStr for Intrinsics {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        match parse_numbers(list) {
            Some([fx, fy, cx, cy]) => Ok(Intrinsics { fx, fy, cx, cy }),
            _ => Err("give four numbers fx,fy,cx,cy in pixels, such as 525,525,319.5,239.5".into()),
        }
    }
}

/// The position of the sensor, in the input's frame and units. Parses from `x,y,z`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint(pub [f64; 3]);

impl Viewpoint {
    /// Replaces the stations of `surface` with one at this position.
    pub fn replace_stations(self, surface: &mut Surface) {
        surface.stations = vec![Station {
            first_row: 0,
            position: self.0,
        }];
    }
}

impl FromStr for Viewpoint {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let position =
            parse_numbers(list).filter(|position| position.iter().all(|x| x.is_finite()));
        position.map(Self).ok_or_else(|| {
            "expected three finite numbers x,y,z in the input's frame, such as 0,-2.5,1.6".into()
        })
    }
}

/// Parses exactly `N` comma-separated numbers.
fn parse_numbers<const N: usize>(list: &str) -> Option<[f64; N]> {
    let numbers = list.split(',').map(|word| word.trim().parse().ok());
    numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
}
