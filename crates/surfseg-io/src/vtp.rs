//! VTK's XML PolyData for ParaView, with raw appended arrays and positions in double precision.

use std::io::{self, Write};

use crate::attribute::Attribute;
use crate::emit::{rgb, write_rows, xyz};
use crate::format::Per;
use crate::output::{Output, Series, append_fields};
use crate::scalar::{Order, Scalar};
use crate::scan::{Field, is_present};

struct Array<'a> {
    name: String,
    components: Vec<Attribute<'a>>,
}

pub(crate) fn write(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let surface = output.surface;
    let positions = output.positions();
    let [point_parts, cell_parts] =
        [Per::Point, Per::Face].map(|per| (output.fields(per), output.colors(per)));
    let mut point_data = data_arrays(output, Per::Point, &point_parts.0, point_parts.1.as_deref());
    point_data.extend(
        surface
            .colors
            .iter()
            .map(|colors| Array::new("input_color", rgb(colors))),
    );
    let normals = surface
        .normals
        .iter()
        .map(|normals| Attribute::triple([""; 3], Scalar::F32, normals));
    point_data.extend(normals.map(|normals| Array::new("input_normal", normals)));

    // The points of a cloud are drawn only if they are in a cell.
    let present: Vec<u32>;
    let (cells, corners, cell_size, cell_data) = if surface.triangles.is_empty() {
        present = (0..)
            .zip(&*positions)
            .filter(|(_, point)| is_present(point))
            .map(|(row, _)| row)
            .collect();
        ("Verts", present.as_slice(), 1, Vec::new())
    } else {
        let cell_data = data_arrays(output, Per::Face, &cell_parts.0, cell_parts.1.as_deref());
        ("Polys", surface.triangles.as_flattened(), 3, cell_data)
    };
    let ends: Vec<u64> = (1..=corners.len() as u64 / cell_size)
        .map(|cell| cell * cell_size)
        .collect();
    let indices = |name, scalar: Scalar, bytes| {
        Array::new(
            name,
            [Attribute::packed(
                name,
                scalar,
                Order::NATIVE,
                bytes,
                0,
                scalar.size(),
            )],
        )
    };
    let topology = vec![
        indices("connectivity", Scalar::U32, bytemuck::cast_slice(corners)),
        indices("offsets", Scalar::I64, bytemuck::cast_slice(&ends)),
    ];
    let points = vec![Array::new("Points", xyz(&positions))];
    let sections = [
        ("PointData", point_data),
        ("CellData", cell_data),
        ("Points", points),
        (cells, topology),
    ];

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
    )?;
    writeln!(
        out,
        r#"<PolyData><Piece NumberOfPoints="{}" NumberOf{cells}="{}">"#,
        positions.len(),
        ends.len()
    )?;
    let mut offset = 0;
    for (section, arrays) in &sections {
        match arrays.first().filter(|_| section.ends_with("Data")) {
            Some(shown) => writeln!(out, r#"<{section} Scalars="{}">"#, escaped(&shown.name))?,
            None => writeln!(out, "<{section}>")?,
        }
        for array in arrays {
            let (name, kind, components) = (
                escaped(&array.name),
                array.type_name(),
                array.components.len(),
            );
            write!(
                out,
                r#"<DataArray Name="{name}" type="{kind}" NumberOfComponents="{components}" "#
            )?;
            writeln!(out, r#"format="appended" offset="{offset}"/>"#)?;
            offset += size_of::<u64>() + array.bytes();
        }
        writeln!(out, "</{section}>")?;
    }
    write!(
        out,
        "</Piece></PolyData>\n<AppendedData encoding=\"raw\">\n_"
    )?;
    for array in sections.iter().flat_map(|(_, arrays)| arrays) {
        out.write_all(&(array.bytes() as u64).to_le_bytes())?;
        let put = |row, bytes: &mut Vec<u8>| {
            array
                .components
                .iter()
                .for_each(|part| part.put(row, bytes))
        };
        write_rows(out, array.components[0].rows(), put)?;
    }
    writeln!(out, "\n</AppendedData>\n</VTKFile>")
}

fn data_arrays<'a>(
    output: &Output<'a>,
    per: Per,
    fields: &'a [Field],
    colors: Option<&'a [[u8; 3]]>,
) -> Vec<Array<'a>> {
    let mut columns = output.results(per).map(Series::result).collect();
    append_fields(
        &mut columns,
        fields
            .iter()
            .filter(|field| field.starts.is_none())
            .map(Series::of_field),
    );
    let arrays = columns
        .into_iter()
        .map(|column| Array::new(&column.values.name.clone(), [column.values]));
    arrays
        .chain(colors.map(|colors| Array::new("result_color", rgb(colors))))
        .collect()
}

impl<'a> Array<'a> {
    fn new(name: &str, components: impl Into<Vec<Attribute<'a>>>) -> Self {
        Array {
            name: name.to_owned(),
            components: components.into(),
        }
    }

    fn bytes(&self) -> usize {
        self.components
            .iter()
            .map(|part| part.rows() * part.declared.size())
            .sum()
    }

    fn type_name(&self) -> String {
        let scalar = self.components[0].declared;
        let family = match scalar {
            Scalar::F32 | Scalar::F64 => "Float",
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => "Int",
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => "UInt",
        };
        format!("{family}{}", 8 * scalar.size())
    }
}

fn escaped(name: &str) -> String {
    let name = name.replace(char::is_control, " ").replace('&', "&amp;");
    name.replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
