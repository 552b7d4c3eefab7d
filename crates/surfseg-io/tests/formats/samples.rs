//! Small files of the formats that this crate reads but does not write, and a result to write.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use e57::{E57Writer, Quaternion, Record, RecordValue, Transform, Translation};
use serde_json::{Value, json};
use surfseg_mesh::Surface;
use surfseg_mesh::report::{Cell, Column, Meaning, PlanarRegion, Polygon, Report, Table, Values};
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

pub const SQUARE: [[f64; 3]; 4] = [
    [0.0, 0.0, 0.5],
    [1.0, 0.0, 0.5],
    [1.0, 1.0, 0.5],
    [0.0, 1.0, 0.5],
];

pub fn square() -> Surface {
    Surface {
        points: SQUARE.to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        colors: Some(vec![[255, 0, 7], [1, 2, 3], [128, 127, 254], [0, 0, 0]]),
        ..Surface::default()
    }
}

/// The first half of the rows is segment 0, a plane, and the rest is unassigned.
pub fn report(surface: &Surface) -> Report {
    let labels = |rows: usize| {
        Values::I32(
            (0..rows)
                .map(|row| if row < rows / 2 { 0 } else { -1 })
                .collect(),
        )
    };
    let rows = surface.points.len();
    Report {
        title: "a <scan>".into(),
        columns: vec![
            Column {
                name: "segment".into(),
                meaning: Meaning::Regions {
                    colors: vec![[10, 20, 30]],
                },
                points: labels(rows),
                faces: Some(labels(surface.triangles.len())),
            },
            Column {
                name: "deviation".into(),
                meaning: Meaning::Signed,
                points: Values::F32(vec![0.25; rows]),
                faces: None,
            },
        ],
        table: Table {
            headings: ["id", "shape", "dip", "neighbours"]
                .map(String::from)
                .to_vec(),
            rows: vec![vec![
                Cell::Integer(0),
                Cell::Text("=1,2".into()),
                Cell::Number(f64::NAN),
                Cell::Integers(vec![3, 4]),
            ]],
        },
        planes: vec![PlanarRegion {
            id: 0,
            normal: [0.0, 0.0, -1.0],
            centroid: surface.points[0],
            outline: vec![Polygon {
                outer: SQUARE.into_iter().rev().collect(),
                holes: Vec::new(),
            }],
        }],
        ..Report::default()
    }
}

pub fn floats(values: &[f64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|&value| (value as f32).to_le_bytes())
        .collect()
}

pub const TEXT_PLY: &str = "ply\nformat ascii 1.0\ncomment made by hand\nelement camera 1\nproperty float focal\n\
    element vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty short flags\n\
    property list uchar int views\nelement face 1\nproperty uchar kind\nproperty list uchar uint vertex_index\n\
    end_header\n35\n0 0 0.5 -1 0\n1 0 0.5 -2 1 7\n1 1 0.5 -3 2 7 8\n0 1 0.5 -4 0\n9 4 0 1 2 3\n";

/// The square as one strip.
pub fn big_endian_ply() -> Vec<u8> {
    let mut file = b"ply\nformat binary_big_endian 1.0\nelement vertex 4\nproperty double x\nproperty double y\n\
        property double z\nelement tristrips 1\nproperty list uchar char vertex_indices\nend_header\n"
        .to_vec();
    file.extend(
        SQUARE
            .as_flattened()
            .iter()
            .flat_map(|value| value.to_be_bytes()),
    );
    file.extend([5, 0, 1, 3, 2, 0xff]);
    file
}

pub const TEXT_STL: &str = "solid vertex\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0.5\nvertex 1 0 0.5\n\
    vertex 1 1 0.5\nendloop\nendfacet\nendsolid vertex\n";

/// A 2 x 2 image whose second pixel is missing, in the colour (1, 2, 3).
pub fn pcd(encoding: &str) -> Vec<u8> {
    let header = format!(
        "# .PCD\nVERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 2\nHEIGHT 2\n\
         VIEWPOINT 0 0 9 1 0 0 0\nPOINTS 4\nDATA {encoding}\n"
    );
    let color = f32::from_bits(0x0001_0203);
    let mut points = SQUARE;
    points[1] = [f64::NAN; 3];
    let body: Vec<u8> = match encoding {
        "ascii" => points
            .iter()
            .flat_map(|[x, y, z]| format!("{x} {y} {z} {color:e}\n").into_bytes())
            .collect(),
        "binary" => points
            .iter()
            .flat_map(|point| [floats(point), color.to_le_bytes().to_vec()].concat())
            .collect(),
        _ => {
            let literal = |bytes: &[u8]| [&[bytes.len() as u8 - 1], bytes].concat();
            let mut packed: Vec<u8> = (0..3)
                .flat_map(|axis| literal(&floats(&points.map(|p| p[axis]))))
                .collect();
            // One colour, then twelve bytes from four back.
            packed.extend(
                literal(&color.to_le_bytes())
                    .into_iter()
                    .chain([7 << 5, 3, 3]),
            );
            [
                &(packed.len() as u32).to_le_bytes()[..],
                &64_u32.to_le_bytes(),
                &packed,
            ]
            .concat()
        }
    };
    [header.into_bytes(), body].concat()
}

pub fn npy(description: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{{'descr': {description}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n"
    );
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data,
    ]
    .concat()
}

/// The square as a fan, once as it is and once mirrored in x inside a node that is moved.
pub fn gltf() -> Value {
    json!({
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "translation": [10, 0, 0], "children": [2] }, { "mesh": 0, "scale": [-1, 1, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{ "byteLength": 48 }],
    })
}

/// That document with its buffer in a data URI.
pub fn embedded_gltf() -> Vec<u8> {
    let mut document = gltf();
    let data = BASE64_STANDARD.encode(floats(SQUARE.as_flattened()));
    document["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    document.to_string().into()
}

pub fn glb(document: &Value) -> Vec<u8> {
    let chunk =
        |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [
        chunk(b"JSON", document.to_string().as_bytes()),
        chunk(b"BIN\0", &floats(SQUARE.as_flattened())),
    ]
    .concat();
    [
        b"glTF\x02\0\0\0",
        &(chunks.len() as u32 + 12).to_le_bytes()[..],
        &chunks,
    ]
    .concat()
}

/// Two stations that each see (1, 0, 0) and a missing return. The second is moved and half turned.
pub fn e57() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut writer = E57Writer::new(&mut file, "file").unwrap();
    for (x, w, z) in [(0.0, 1.0, 0.0), (5.0, 0.0, 1.0)] {
        let prototype = vec![
            Record::CARTESIAN_X_F64,
            Record::CARTESIAN_Y_F64,
            Record::CARTESIAN_Z_F64,
        ];
        let mut station = writer.add_pointcloud("station", prototype).unwrap();
        let (rotation, translation) = (
            Quaternion {
                w,
                x: 0.0,
                y: 0.0,
                z,
            },
            Translation { x, y: 0.0, z: 0.0 },
        );
        station.set_transform(Some(Transform {
            rotation,
            translation,
        }));
        for point in [[1.0, 0.0, 0.0], [0.0; 3]] {
            station
                .add_point(point.map(RecordValue::Double).to_vec())
                .unwrap();
        }
        station.finalize().unwrap();
    }
    writer.finalize().unwrap();
    drop(writer);
    file.into_inner()
}

pub const LEVELS: [u16; 4] = [1000, 0, 2000, 4000];

pub fn png() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 2);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(LEVELS.map(u16::to_be_bytes).as_flattened())
        .unwrap();
    file
}

/// Pixels of 2 units from the corner (100, 200), with 0 for no data.
pub fn geotiff(compression: Compression) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)
        .unwrap()
        .with_compression(compression);
    let mut image = encoder.new_image::<colortype::Gray16>(2, 2).unwrap();
    image
        .encoder()
        .write_tag(Tag::ModelPixelScaleTag, &[2.0, 2.0, 0.0][..])
        .unwrap();
    image
        .encoder()
        .write_tag(
            Tag::ModelTiepointTag,
            &[0.0, 0.0, 0.0, 100.0, 200.0, 0.0][..],
        )
        .unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "0").unwrap();
    image.write_data(&LEVELS).unwrap();
    file.into_inner()
}

/// LAS 1.2 in format 0 with two undescribed extra bytes, in EPSG 28992. Odd rows are buildings.
pub fn old_las(rows: u32) -> Vec<u8> {
    let keys = [1, 1, 0, 1, 3072, 0, 1, 28992].map(u16::to_le_bytes);
    let mut file = vec![0; 227 + 54];
    let mut put = |at: usize, bytes: &[u8]| file[at..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"LASF");
    put(24, &[1, 2]);
    put(94, &[227, 0, 41, 1, 0, 0, 1, 0, 0, 0, 0, 22, 0]);
    put(107, &rows.to_le_bytes());
    put(
        131,
        [0.5, 0.5, 0.25, 85000.0, 447000.0, 0.0]
            .map(f64::to_le_bytes)
            .as_flattened(),
    );
    put(229, b"LASF_Projection");
    put(245, [34735, 16].map(u16::to_le_bytes).as_flattened());
    file.extend(keys.as_flattened());
    for row in 0..rows {
        file.extend([row, row % 7, 4].map(u32::to_le_bytes).as_flattened());
        file.extend([
            row as u8,
            0,
            9,
            if row % 2 == 1 { 6 } else { 2 },
            0,
            0,
            0,
            0,
            0xab,
            0xcd,
        ]);
    }
    file
}
