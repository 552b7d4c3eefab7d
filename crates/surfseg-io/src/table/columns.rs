//! Which column of a table holds what.

use super::dialect::{Dialect, is_blank, is_comment};
use crate::options::{Columns, ReadOptions};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The headings of each axis, as [`key`] gives them, the surest first.
const AXIS_HEADINGS: [&[&str]; 3] = [
    &["x", "easting", "east", "e", "rechtswert", "points0"],
    &["y", "northing", "north", "n", "hochwert", "points1"],
    &[
        "z",
        "elevation",
        "elev",
        "height",
        "h",
        "altitude",
        "alt",
        "level",
        "höhe",
        "hoehe",
        "points2",
    ],
];
/// Words in a heading such as `x_coord` or `Position X (m)` that do not change its meaning.
const FILLERS: [&str; 14] = [
    "m",
    "mm",
    "cm",
    "ft",
    "in",
    "coord",
    "coords",
    "coordinate",
    "pos",
    "position",
    "point",
    "pt",
    "vertex",
    "value",
];

/// A column to read.
pub(super) struct Column {
    pub name: String,
    pub index: usize,
    pub is_position: bool,
}

/// The headings and their line, among the lines `above` the first row of points.
pub(super) fn headings<'a>(
    above: &[&'a [u8]],
    dialect: &Dialect,
) -> (Vec<String>, Option<&'a [u8]>) {
    let split = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        // A lone # before a comma heads the column of point numbers.
        let is_heading =
            dialect.separator != b' ' && line.as_bytes().get(1) == Some(&dialect.separator);
        let is_marked = is_comment(line.as_bytes()) && !is_heading;
        let line = if is_marked {
            line.trim_start_matches(['#', '%', '/'])
        } else {
            &line
        };
        let mut cells: Vec<String> = dialect
            .cells(line.as_bytes())
            .map(|cell| String::from_utf8_lossy(cell).into())
            .collect();
        if dialect.separator == b' ' {
            cells.retain(|cell| !cell.starts_with(['(', '[']));
        }
        cells
    };
    let candidates = || {
        above
            .iter()
            .rev()
            .filter(|line| !is_blank(line))
            .map(|&line| (split(line), Some(line)))
    };
    let names_axes = |headings: &[String]| (0..3).all(|axis| find_axis(headings, axis).is_some());
    // A line that names no axes is a header only if it has a heading for every column; else a title.
    let fills_the_row = |(headings, line): &(Vec<String>, Option<&[u8]>)| {
        let is_number = |heading: &String| heading.parse::<f64>().is_ok();
        headings.len() == dialect.width()
            && headings
                .iter()
                .skip(1)
                .all(|heading| !heading.is_empty() && !is_number(heading))
            && (!line.is_some_and(is_comment) || headings.iter().any(|heading| is_angle(heading)))
    };
    let found = candidates().find(|(headings, _)| names_axes(headings));
    found
        .or_else(|| candidates().next().filter(fills_the_row))
        .unwrap_or_default()
}

/// Names the columns of numbers, in the file's order. `seen` has some values of each such column.
pub(super) fn name_columns(
    headings: &[String],
    seen: &[Option<Vec<f64>>],
    options: &ReadOptions,
) -> Result<Vec<Column>, String> {
    let mut names = vec![String::new(); seen.len()];
    for (name, heading) in names.iter_mut().zip(headings) {
        name.clone_from(heading);
    }
    match &options.columns {
        Some(columns) => name_as_given(&mut names, headings, columns)?,
        None if headings.is_empty() => name_by_values(&mut names, seen)?,
        None => name_by_headings(&mut names, headings, seen)?,
    }
    let columns = names.into_iter().enumerate().filter_map(|(index, name)| {
        let is_position = AXES.contains(&name.as_str());
        let is_read = is_position || seen[index].is_some() && name != "_";
        let name = if name.is_empty() {
            format!("column_{}", index + 1)
        } else {
            name
        };
        is_read.then_some(Column {
            name,
            index,
            is_position,
        })
    });
    Ok(columns.collect())
}

fn name_as_given(
    names: &mut [String],
    headings: &[String],
    Columns(given): &Columns,
) -> Result<(), String> {
    for name in names.iter_mut().filter(|name| {
        given
            .iter()
            .any(|(wanted, _)| wanted.eq_ignore_ascii_case(name))
    }) {
        name.insert_str(0, "input_");
    }
    for (name, column) in given {
        let by_heading = headings
            .iter()
            .position(|heading| heading.to_lowercase() == column.to_lowercase());
        let index = by_heading.or_else(|| column.parse::<usize>().ok()?.checked_sub(1));
        let width = names.len();
        *index
            .and_then(|index| names.get_mut(index))
            .ok_or_else(|| {
                let known = if headings.is_empty() {
                    format!("{width} columns")
                } else {
                    format!("{headings:?}")
                };
                format!("--columns asks for column {column:?}, but the file has {known}")
            })? = name.to_lowercase();
    }
    Ok(())
}

fn name_by_headings(
    names: &mut [String],
    headings: &[String],
    seen: &[Option<Vec<f64>>],
) -> Result<(), String> {
    let numbers: Vec<usize> = (0..seen.len())
        .filter(|&index| seen[index].is_some())
        .collect();
    let found = [0, 1, 2].map(|axis| find_axis(headings, axis));
    let axes = match found {
        [Some(x), Some(y), Some(z)] => [x, y, z],
        _ if headings.iter().any(|heading| is_angle(heading)) => {
            return Err("latitude and longitude are angles, not lengths; project the points to a map grid first".into());
        }
        _ if numbers.len() == 3
            && found
                .iter()
                .zip(&numbers)
                .all(|(found, &index)| found.is_none_or(|f| f == index))
            && !counts_rows(&seen[numbers[0]]) =>
        {
            [numbers[0], numbers[1], numbers[2]]
        }
        _ => {
            return Err(format!(
                "the headings {headings:?} do not say which columns are x, y and z; \
                 name them, as in --columns x=2,y=3,z=4"
            ));
        }
    };
    if headings.len() < seen.len() && numbers.last().is_some_and(|&last| last >= headings.len()) {
        return Err(format!(
            "there are {} headings, but {} values in a row; with decimal commas, separate the columns by \
             semicolons, or else name them, as in --columns _,x,y,z",
            headings.len(),
            seen.len()
        ));
    }
    for (index, axis) in axes.into_iter().zip(AXES) {
        if headings
            .iter()
            .filter(|heading| key(heading) == key(&headings[index]))
            .count()
            > 1
            && found != [None; 3]
        {
            return Err(format!(
                "two columns could be {axis}; choose by number, as in --columns x=1,y=2,z=3"
            ));
        }
        *names
            .get_mut(index)
            .ok_or_else(|| format!("the rows have no value under {:?}", headings[index]))? =
            axis.into();
    }
    Ok(())
}

/// The first three columns of numbers are the position; normals and colours are known by their values.
fn name_by_values(names: &mut [String], seen: &[Option<Vec<f64>>]) -> Result<(), String> {
    let numbers: Vec<usize> = (0..seen.len())
        .filter(|&index| seen[index].is_some())
        .collect();
    let Some((position, rest)) = numbers.split_first_chunk::<3>() else {
        return Err("the rows have fewer than three columns of numbers".into());
    };
    if !rest.is_empty() && counts_rows(&seen[position[0]]) {
        return Err("the first column looks like a point number; name the columns, as in --columns _,x,y,z \
                    (_,y,x,z if northing comes first), or x,y,z if it is x"
            .into());
    }
    let values = |index: usize| seen[index].iter().flatten().copied();
    let are_normals = |triple: &&[usize]| {
        let rows = values(triple[0])
            .zip(values(triple[1]))
            .zip(values(triple[2]));
        let lengths = || {
            rows.clone()
                .map(|((x, y), z)| x * x + y * y + z * z)
                .filter(|&length| length > 0.0)
        };
        // Three decimals are the fewest that normals are saved with.
        lengths().next().is_some() && lengths().all(|length| (length - 1.0).abs() < 0.01)
    };
    let are_colors = |triple: &&[usize]| {
        let all = || triple.iter().flat_map(|&index| values(index));
        all().all(|v| (0.0..=1.0).contains(&v))
            || all().all(|v| v.fract() == 0.0 && (0.0..=255.0).contains(&v))
    };
    let mut name = |indices: &[usize], given: &[&str]| {
        indices
            .iter()
            .zip(given)
            .for_each(|(&i, name)| names[i] = (*name).into())
    };
    name(position, &AXES);
    let normals = rest.windows(3).rfind(are_normals).unwrap_or_default();
    name(normals, &["nx", "ny", "nz"]);
    let mut rest: Vec<usize> = rest
        .iter()
        .copied()
        .filter(|index| !normals.contains(index))
        .collect();
    let is_alpha = rest.len() == 4 && values(rest[3]).all(|v| v == 255.0);
    // PTS has its intensity before the colour.
    let colors = match rest.len() {
        4 if !is_alpha => rest.windows(3).rfind(are_colors),
        3 | 4 => rest.windows(3).find(are_colors),
        _ => None,
    };
    let colors = colors.unwrap_or_default().to_vec();
    name(&colors, &["red", "green", "blue"]);
    rest.retain(|index| !colors.contains(index));
    if rest.len() == 1 && !is_alpha {
        name(&rest, &["intensity"]);
    }
    Ok(())
}

fn counts_rows(column: &Option<Vec<f64>>) -> bool {
    column.as_ref().is_some_and(|values| {
        values.len() >= 3
            && values
                .windows(2)
                .all(|pair| pair[0].fract() == 0.0 && pair[0] >= 0.0 && pair[0] < pair[1])
    })
}

fn find_axis(headings: &[String], axis: usize) -> Option<usize> {
    let keys: Vec<String> = headings.iter().map(|heading| key(heading)).collect();
    AXIS_HEADINGS[axis]
        .iter()
        .find_map(|known| keys.iter().position(|key| key == known))
}

fn is_angle(heading: &str) -> bool {
    ["lat", "lon", "lng", "latitude", "longitude"].contains(&key(heading).as_str())
}

/// A heading in lower case, without its unit, punctuation and fillers.
fn key(heading: &str) -> String {
    let heading = heading
        .split(['(', '['])
        .next()
        .unwrap_or(heading)
        .to_lowercase();
    heading
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !FILLERS.contains(word))
        .collect()
}
