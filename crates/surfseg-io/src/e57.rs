//! ASTM E57: all stations, one after the other, in the file's common frame.

use std::io::Cursor;

use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType};
use nalgebra::{Isometry3, Point3, Quaternion, Translation3, UnitQuaternion};
use rayon::prelude::*;
use surfseg_mesh::{Station, Surface};

use crate::error::{Fault, Parsed};
use crate::input::check_count;
use crate::options::ReadOptions;
use crate::scalar::{Order, Scalar};
use crate::scan::{Field, MISSING, Scan};
use crate::text::in_order;

pub(crate) fn read(file: &[u8], options: &ReadOptions) -> Parsed<Scan> {
    check_header(file)?;
    let clouds = E57Reader::new(Cursor::new(file))
        .map_err(broken)?
        .pointclouds();
    let rows = check_count(
        clouds
            .iter()
            .fold(0, |sum: usize, c| sum.saturating_add(c.records as usize)),
        "points",
    )?;
    let bits = clouds.iter().fold(0, |sum: u64, cloud| {
        sum.saturating_add(cloud.records * record_bits(cloud).max(1))
    });
    if bits / 8 > file.len() as u64 {
        return Err(Fault::truncated(file, format_args!("its {rows} points")));
    }
    // A column that no station has stays empty.
    let has_color = clouds.iter().any(PointCloud::has_color);
    let has_intensity = !options.surface_only && clouds.iter().any(PointCloud::has_intensity);
    let mut points = vec![[0.0; 3]; rows];
    let mut colors = vec![[0; 3]; if has_color { rows } else { 0 }];
    let mut intensities = vec![f32::NAN; if has_intensity { rows } else { 0 }];
    let mut rest = (
        points.as_mut_slice(),
        colors.as_mut_slice(),
        intensities.as_mut_slice(),
    );
    let (mut parts, mut stations) = (Vec::new(), Vec::new());
    for cloud in clouds.iter().filter(|cloud| cloud.records > 0) {
        let own = ..cloud.records as usize;
        let first_row = (rows - rest.0.len()) as u32;
        stations.push(Station {
            first_row,
            position: pose(cloud).translation.into(),
        });
        parts.push(Part {
            cloud,
            points: rest.0.split_off_mut(own).unwrap_or_default(),
            colors: rest.1.split_off_mut(own).unwrap_or_default(),
            intensities: rest.2.split_off_mut(own).unwrap_or_default(),
        });
    }
    // Merged or converted clouds have no pose or the identity, and their origin is no viewpoint.
    let is_a_station = |c: &PointCloud| {
        c.has_spherical() || c.has_row_column() || pose(c) != Isometry3::identity()
    };
    if !clouds.iter().any(is_a_station) {
        stations.clear();
    }
    in_order(
        parts
            .into_par_iter()
            .map(|part| part.fill(file).map_err(broken)),
    )?;

    let mut scan = Scan::from(Surface {
        points,
        colors: has_color.then_some(colors),
        stations,
        ..Surface::default()
    });
    if has_intensity {
        scan.passthrough.fields.push(Field::new(
            "intensity",
            Scalar::F32,
            intensities.into_iter().map(f64::from),
        ));
    }
    Ok(scan)
}

/// The rows of one station.
struct Part<'a> {
    cloud: &'a PointCloud,
    points: &'a mut [[f64; 3]],
    colors: &'a mut [[u8; 3]],
    intensities: &'a mut [f32],
}

impl Part<'_> {
    fn fill(self, file: &[u8]) -> e57::Result<()> {
        let mut reader = E57Reader::new(Cursor::new(file))?;
        let mut records = reader.pointcloud_simple(self.cloud)?;
        records.apply_pose(false);
        records.intensity_to_color(false);
        records.normalize_intensity(false);
        let pose = pose(self.cloud).to_homogeneous();
        for ((row, record), point) in records.enumerate().zip(self.points) {
            let record = record?;
            *point = match record.cartesian {
                // Scanners write a missing return at their own position, often without flagging it.
                CartesianCoordinate::Valid { x, y, z } if [x, y, z] != [0.0; 3] => {
                    pose.transform_point(&Point3::new(x, y, z)).into()
                }
                _ => MISSING,
            };
            if let (Some(slot), Some(color)) = (self.colors.get_mut(row), record.color) {
                *slot =
                    [color.red, color.green, color.blue].map(|level| (level * 255.0 + 0.5) as u8);
            }
            if let (Some(slot), Some(intensity)) = (self.intensities.get_mut(row), record.intensity)
            {
                *slot = intensity;
            }
        }
        Ok(())
    }
}

fn pose(cloud: &PointCloud) -> Isometry3<f64> {
    let e57::Transform {
        rotation: q,
        translation: t,
    } = cloud.transform.clone().unwrap_or_default();
    let rotation =
        UnitQuaternion::try_new(Quaternion::new(q.w, q.x, q.y, q.z), 0.0).unwrap_or_default();
    Isometry3::from_parts(Translation3::new(t.x, t.y, t.z), rotation)
}

fn record_bits(cloud: &PointCloud) -> u64 {
    let bits = cloud.prototype.iter().map(|record| match record.data_type {
        RecordDataType::Single { .. } => 32,
        RecordDataType::Double { .. } => 64,
        RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => {
            u64::from(u64::BITS - max.abs_diff(min).leading_zeros())
        }
    });
    bits.sum()
}

/// The header's sizes are used before its checksum is seen.
fn check_header(file: &[u8]) -> Parsed<()> {
    let Some(header) = file.get(..48) else {
        return Err(Fault::truncated(file, "its header"));
    };
    if !header.starts_with(b"ASTM-E57") {
        return Err(Fault::new(
            "this is not an E57 file: it does not start with \"ASTM-E57\"",
        ));
    }
    let [length, xml_length] = [16, 32].map(|at| Scalar::U64.decode(&header[at..], Order::Little));
    if length.max(xml_length) > file.len() as f64 {
        return Err(Fault::truncated(
            file,
            format_args!("the {length} bytes that its header gives"),
        ));
    }
    Ok(())
}

fn broken(error: e57::Error) -> Fault {
    let source = std::error::Error::source(&error)
        .map(|source| format!(": {source}"))
        .unwrap_or_default();
    Fault::new(format!("the file is damaged: {error}{source}"))
}
