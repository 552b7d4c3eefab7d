//! A report as Python objects.

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use surfseg::report::{Cell, Meaning, Polygon, Report, Values};

/// The `Report` of `_native.pyi`. Columns are handed over without a copy.
pub fn to_dict(py: Python<'_>, report: Report) -> PyResult<Bound<'_, PyDict>> {
    let [summary, points, faces, categories, table, outlines] = [(); 6].map(|()| PyDict::new(py));
    for (name, value) in &report.summary {
        summary.set_item(name, cell(py, value)?)?;
    }
    for column in report.columns {
        points.set_item(&column.name, array(py, column.points))?;
        if let Some(values) = column.faces {
            faces.set_item(&column.name, array(py, values))?;
        }
        if let Meaning::Categories(list) = column.meaning {
            let names: Vec<_> = list.into_iter().map(|category| category.name).collect();
            categories.set_item(&column.name, names)?;
        }
    }
    for (at, heading) in report.table.headings.iter().enumerate() {
        let cells = report.table.rows.iter().map(|row| cell(py, &row[at]));
        table.set_item(heading, cells.collect::<PyResult<Vec<_>>>()?)?;
    }
    let lines = |lines: Vec<Vec<[f64; 3]>>| -> PyResult<Vec<_>> {
        lines.iter().map(|line| rows(py, line)).collect()
    };
    for plane in report.planes {
        let polygon = |Polygon { outer, holes }| Ok((rows(py, &outer)?, lines(holes)?));
        let polygons = plane.outline.into_iter().map(polygon);
        outlines.set_item(plane.id, polygons.collect::<PyResult<Vec<_>>>()?)?;
    }
    let dict = PyDict::new(py);
    dict.set_item("lines", lines(report.lines)?)?;
    let names = [
        "summary",
        "points",
        "faces",
        "categories",
        "table",
        "outlines",
    ];
    for (name, part) in names
        .into_iter()
        .zip([summary, points, faces, categories, table, outlines])
    {
        dict.set_item(name, part)?;
    }
    Ok(dict)
}

/// A copy, of shape (n, 3).
pub fn rows<'py, T: numpy::Element>(
    py: Python<'py>,
    rows: &[[T; 3]],
) -> PyResult<Bound<'py, PyArray2<T>>> {
    numpy::PyArray1::from_slice(py, rows.as_flattened()).reshape([rows.len(), 3])
}

fn array(py: Python<'_>, values: Values) -> Bound<'_, PyAny> {
    match values {
        Values::I32(values) => values.into_pyarray(py).into_any(),
        Values::F32(values) => values.into_pyarray(py).into_any(),
        Values::F64(values) => values.into_pyarray(py).into_any(),
    }
}

fn cell<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Cell::Empty => Ok(py.None().into_bound(py)),
        Cell::Integer(value) => value.into_bound_py_any(py),
        Cell::Number(value) => value.into_bound_py_any(py),
        Cell::Text(text) => text.into_bound_py_any(py),
        Cell::Integers(values) => values.into_bound_py_any(py),
    }
}
