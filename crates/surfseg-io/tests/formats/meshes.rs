//! PLY, OBJ, OFF, STL and glTF.

use serde_json::json;
use surfseg_mesh::Surface;
use surfseg_mesh::report::Report;

use crate::samples::{
    SQUARE, TEXT_PLY, TEXT_STL, big_endian_ply, embedded_gltf, glb, gltf, square,
};
use crate::{assert_refused, surface, written};

fn bare_square() -> Surface {
    Surface {
        colors: None,
        ..square()
    }
}

#[test]
fn a_large_mesh_at_map_coordinates_reads_back_exactly() {
    let rows = 20_000_u32;
    let mesh = Surface {
        points: (0..rows)
            .map(f64::from)
            .map(|i| [5e5 + i / 7.0, 5.4e6 + i.sin(), -i * 1e-9])
            .collect(),
        triangles: (2..rows).map(|i| [i - 2, i, i / 3]).collect(),
        colors: Some((0..rows).map(|i| [i as u8, (i / 3) as u8, 9]).collect()),
        ..Surface::default()
    };
    for extension in ["ply", "obj", "off"] {
        let bytes = written(extension, &mesh.clone().into(), &Report::default());
        assert!(surface(extension, bytes) == mesh, "{extension}");
    }
}

#[test]
fn one_square_in_many_spellings() {
    let vertices = "0 0 0.5\n1 0 0.5\n1 1 0.5\n0 1 0.5\n";
    let obj: String = vertices.lines().map(|line| format!("v {line}\n")).collect();
    for (extension, text) in [
        ("ply", TEXT_PLY.to_owned()),
        ("obj", format!("{obj}vt 0 0\nf 1/1 2/1/1 3//1 4 # quad")),
        (
            "obj",
            format!("# C:\\scans\\2\\\n{obj}f -4 -3 \\\n -2 -1\n"),
        ),
        ("obj", format!("f 1 2 3 4\n{}", obj.replace('.', ","))),
        (
            "off",
            format!("OFF\n# remark\n4 1 0\n\n{vertices}4 0 1 2 3 255 0 0\n"),
        ),
        ("off", format!("OFF4 1 0\n{vertices}4 0 1 2 3")),
    ] {
        let utf16: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(
                surface(extension, text.replace('\n', ending)),
                bare_square(),
                "{text}"
            );
        }
        assert_eq!(surface(extension, utf16), bare_square(), "{text}");
    }
}

#[test]
fn big_endian_ply_with_strips() {
    let read = surface("ply", big_endian_ply());
    assert_eq!(
        (read.points, read.triangles),
        (SQUARE.to_vec(), vec![[0, 1, 3], [3, 1, 2]])
    );
}

#[test]
fn text_floats_keep_their_digits_unless_they_print_singles() {
    let x = |text: &str| {
        let header = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z";
        surface("ply", format!("{header}\nend_header\n{text} 0 0\n")).points[0][0]
    };
    assert_eq!(x("5400000.123"), 5_400_000.123);
    assert_eq!(x("0.100000001"), f64::from(0.1_f32));
}

#[test]
fn a_concave_polygon_keeps_its_area() {
    let ell = surface(
        "obj",
        "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6",
    );
    let areas = ell.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|row| ell.points[row as usize]);
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
    });
    assert_eq!(areas.len(), 4);
    assert_eq!(
        (areas.clone().sum::<f64>(), areas.map(f64::abs).sum::<f64>()),
        (3.0, 3.0)
    );
}

#[test]
fn binary_stl_may_call_itself_solid() {
    let mut file = written("stl", &square().into(), &Report::default());
    file[..6].copy_from_slice(b"solid ");
    assert_eq!(
        surface("stl", &file).points[..3],
        surface("STL", TEXT_STL).points
    );
    assert_refused("stl", &file[..150], "truncated");
}

#[test]
fn gltf_places_each_instance_and_keeps_its_outside() {
    let read = surface("glb", glb(&gltf()));
    assert_eq!(read.points[..4], SQUARE);
    assert_eq!(read.points[4..], SQUARE.map(|[x, y, z]| [10.0 - x, y, z]));
    assert_eq!(read.triangles, [[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6]]);
}

#[test]
fn gltf_refusals_name_the_cause() {
    for (member, value, cause) in [
        (
            "extensionsUsed",
            json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        ("nodes", json!([{ "children": [0] }, {}]), "own ancestor"),
        (
            "buffers",
            json!([{ "uri": "../other.bin" }]),
            "outside the file's folder",
        ),
        (
            "buffers",
            json!([{ "uri": "my%20scan.bin" }]),
            "my scan.bin",
        ),
    ] {
        let mut document = gltf();
        document[member] = value;
        assert_refused("glb", glb(&document), cause);
    }
}

#[test]
fn a_buffer_inside_a_gltf_reads_as_that_of_a_glb() {
    assert_eq!(
        surface("gltf", embedded_gltf()),
        surface("glb", glb(&gltf()))
    );
}

#[test]
fn broken_meshes_name_the_place_and_the_cause() {
    assert_refused(
        "ply",
        TEXT_PLY.replace("property short", "property\u{a0}short"),
        "line 10: \"property\\u{a0}short flags\" has stray characters",
    );
    assert_refused(
        "ply",
        TEXT_PLY.replace("0 1 2 3", "0 1 2 4"),
        "line 21: a face has the vertex index 4",
    );
    assert_refused(
        "ply",
        TEXT_PLY.replace("1 0 0.5", "1 o 0.5"),
        "line 18: \"o\" is not a number",
    );
    assert_refused(
        "ply",
        TEXT_PLY.replace("vertex 4", "vertex 200000000"),
        "truncated",
    );
    assert_refused(
        "ply",
        TEXT_PLY.replace("vertex 4", "vertex 250000001"),
        "past the limit of 250000000",
    );
    assert_refused(
        "ply",
        TEXT_PLY.replace("face 1", "face 0"),
        "more rows than its header says",
    );
    assert_refused(
        "obj",
        "v 0 0 0\r\nf 0 1 1\r\n",
        "line 2: a face has the vertex index 0",
    );
    let binary = written("ply", &bare_square().into(), &Report::default());
    assert_refused(
        "ply",
        [&binary[..binary.len() - 4], &[0xff; 4]].concat(),
        "byte 230: a face has the vertex index -1",
    );
    assert_refused("obj", "hello", "no vertices");
    assert_refused("off", "OFF\n3 1 0\n0 0 0\n", "truncated");
    assert_refused(
        "stl",
        TEXT_STL.replace("vertex 1 1 0.5\n", ""),
        "line 6: this facet",
    );
    assert_refused("stl", TEXT_STL.replace("endsolid", ""), "ends");
    assert_refused("dwg", "x", "unknown input extension");
}
