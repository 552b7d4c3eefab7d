//! glTF 2.0 and GLB: every instance of every mesh in the scene, with the node transforms applied.

mod accessor;
mod schema;

use std::path::Path;

use nalgebra::{Matrix3, Matrix4, Point3, Quaternion, UnitQuaternion, Vector3};
use surfseg_mesh::Surface;

use self::accessor::Buffers;
use self::schema::{Document, Node, Primitive, item};
use crate::error::{Fault, Parsed};
use crate::input::{check_count, check_face_count, records};
use crate::polygons::{bad_corner, corner, strip_triangles};
use crate::scalar::{Order, Scalar};
use crate::scan::Scan;
use crate::text::decode;

const POINTS: u8 = 0;
const TRIANGLES: u8 = 4;
const STRIP: u8 = 5;
const FAN: u8 = 6;

/// Other extensions change only materials, lights and the like.
const UNSUPPORTED: [&str; 4] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];

pub(crate) fn read(file: &[u8], folder: &Path) -> Parsed<Scan> {
    let (json, binary) = if file.starts_with(b"glTF") {
        chunks(file)?
    } else {
        (file, &[][..])
    };
    let document: Document = serde_json::from_slice(&decode(json)).map_err(|error| {
        let cause = if error.is_eof() {
            "is truncated"
        } else {
            "is damaged, or is not glTF 2.0"
        };
        Fault::new(format!("the file {cause}: {error}"))
    })?;
    if let Some(name) = document
        .extensions_used
        .iter()
        .find(|name| UNSUPPORTED.contains(&name.as_str()))
    {
        return Err(Fault::new(format!(
            "the extension {name} is not supported; export the file without it"
        )));
    }
    let buffers = Buffers::load(&document, binary, folder)?;
    let mut surface = Surface {
        colors: Some(Vec::new()),
        normals: Some(Vec::new()),
        ..Surface::default()
    };
    let mut has_color = false;
    for (mesh, transform) in instances(&document)? {
        for primitive in &item(&document.meshes, mesh, "mesh")?.primitives {
            has_color |= primitive.attributes.contains_key("COLOR_0");
            append(&mut surface, primitive, &transform, &buffers)?;
        }
    }
    if surface.points.is_empty() {
        return Err(Fault::new("the scene has no triangles and no points"));
    }
    surface.colors.take_if(|_| !has_color);
    surface
        .normals
        .take_if(|normals| normals.len() != surface.points.len());
    Ok(surface.into())
}

/// The JSON and the binary chunk of a GLB.
fn chunks(file: &[u8]) -> Parsed<(&[u8], &[u8])> {
    let chunk = |at: usize| {
        let length = Scalar::U32.decode(
            records(file, at, 8, 1, "bytes of chunk header")?,
            Order::Little,
        );
        records(file, at + 8, length as usize, 1, "bytes of a chunk")
    };
    let json = chunk(12)?;
    let next = 20 + json.len();
    Ok((json, if next < file.len() { chunk(next)? } else { &[] }))
}

/// Each mesh of the scene with its place in the world, in the order of a walk through the nodes.
fn instances(document: &Document) -> Parsed<Vec<(usize, Matrix4<f64>)>> {
    if document.scenes.is_empty() {
        return Ok((0..document.meshes.len())
            .map(|mesh| (mesh, Matrix4::identity()))
            .collect());
    }
    let roots = &item(&document.scenes, document.scene, "scene")?.nodes;
    let mut waiting: Vec<_> = roots
        .iter()
        .rev()
        .map(|&root| (root, Matrix4::identity()))
        .collect();
    let (mut instances, mut seen) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&document.nodes, index, "node")?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(Fault::new(format!(
                "node {index} has two parents, or is its own ancestor"
            )));
        }
        let transform = parent * local_transform(node);
        instances.extend(node.mesh.map(|mesh| (mesh, transform)));
        waiting.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(instances)
}

fn local_transform(node: &Node) -> Matrix4<f64> {
    if let Some(columns) = node.matrix {
        return Matrix4::from_column_slice(&columns);
    }
    let rotation = node
        .rotation
        .and_then(|xyzw| UnitQuaternion::try_new(Quaternion::from(xyzw), 0.0));
    Matrix4::new_translation(&node.translation.into())
        * rotation.unwrap_or_default().to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&node.scale.unwrap_or([1.0; 3]).into())
}

fn append(
    surface: &mut Surface,
    primitive: &Primitive,
    transform: &Matrix4<f64>,
    buffers: &Buffers,
) -> Parsed<()> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let triples = |name: &str| {
        primitive
            .attributes
            .get(name)
            .map(|&accessor| buffers.read::<3>(accessor))
            .transpose()
    };
    let Some(positions) =
        triples("POSITION")?.filter(|_| matches!(mode, POINTS | TRIANGLES | STRIP | FAN))
    else {
        return Ok(());
    };
    let (first, count) = (surface.points.len(), positions.len());
    check_count(first + count, "points")?;
    let placed =
        |&point: &[f64; 3]| -> [f64; 3] { transform.transform_point(&Point3::from(point)).into() };
    surface.points.extend(positions.iter().map(placed));

    let linear: Matrix3<f64> = transform.fixed_view::<3, 3>(0, 0).into();
    if let (Some(all), Some(own)) = (&mut surface.normals, triples("NORMAL")?) {
        let turn = linear.try_inverse().unwrap_or(linear).transpose();
        all.extend(
            own.iter()
                .map(|&n| <[f32; 3]>::from((turn * Vector3::from(n)).normalize().cast::<f32>())),
        );
    }
    if let Some(all) = &mut surface.colors {
        all.extend(
            triples("COLOR_0")?
                .iter()
                .flatten()
                .map(|color| color.map(srgb)),
        );
        all.resize(first + count, [u8::MAX; 3]);
    }

    let row = |&[index]: &[f64; 1]| {
        corner(index, count).ok_or_else(|| Fault::new(bad_corner(index, count)))
    };
    let corners: Vec<u32> = match primitive.indices {
        Some(accessor) => buffers
            .read::<1>(accessor)?
            .iter()
            .map(row)
            .collect::<Parsed<_>>()?,
        None => (0..count as u32).collect(),
    };
    let triangles = match mode {
        TRIANGLES => corners.as_chunks().0.to_vec(),
        STRIP => strip_triangles(&corners).collect(),
        FAN => corners
            .windows(2)
            .skip(1)
            .map(|edge| [corners[0], edge[0], edge[1]])
            .collect(),
        _ => Vec::new(),
    };
    // A mirroring transform would turn the surface inside out.
    let is_mirrored = linear.determinant() < 0.0;
    let wound = |[a, b, c]: [u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    surface.triangles.extend(
        triangles
            .into_iter()
            .map(|triangle| wound(triangle).map(|row| row + first as u32)),
    );
    check_face_count(surface.triangles.len(), "triangles").map(drop)
}

/// glTF's vertex colours are linear.
fn srgb(linear: f64) -> u8 {
    let encoded = if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    };
    (255.0 * encoded + 0.5) as u8
}
