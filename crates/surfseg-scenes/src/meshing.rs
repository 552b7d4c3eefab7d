//! Triangulations that several scenes share.

use std::collections::{BTreeMap, HashMap};

use petgraph::unionfind::UnionFind;

use crate::IGNORED;

/// The three directed edges of every triangle.
pub fn edges(triangles: &[[u32; 3]]) -> impl Iterator<Item = (usize, usize)> {
    triangles
        .iter()
        .flat_map(|t| [0, 1, 2].map(|i| (t[i] as usize, t[(i + 1) % 3] as usize)))
}

/// The number of cells along a side that gives about `points` points on `squares` such squares.
pub fn cells_for(points: usize, squares: f64) -> usize {
    ((points as f64 / squares).sqrt().round() as usize).max(1)
}

/// The (row, column) of each point of a grid, in storage order.
pub fn grid_points(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

/// Counter-clockwise from above if x grows with the row and y with the column.
pub fn grid_triangles(rows: usize, columns: usize) -> Vec<[u32; 3]> {
    let index = |row, column| (row * columns + column) as u32;
    grid_points(rows - 1, columns - 1)
        .flat_map(|(r, c)| {
            halves([
                index(r, c),
                index(r + 1, c),
                index(r + 1, c + 1),
                index(r, c + 1),
            ])
        })
        .collect()
}

fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// The closed skin of a square field of columns of unit cubes, `height(x, y)` cubes high.
pub fn columns(size: i32, height: impl Fn(i32, i32) -> i32) -> (Vec<[i32; 3]>, Vec<[u32; 3]>) {
    let (mut points, mut triangles, mut rows) = (Vec::new(), Vec::new(), HashMap::new());
    let mut quad = |corners: [[i32; 3]; 4]| {
        triangles.extend(halves(corners.map(|corner| {
            *rows.entry(corner).or_insert_with(|| {
                points.push(corner);
                points.len() as u32 - 1
            })
        })));
    };
    let top = |x, y| {
        if (0..size).contains(&x) && (0..size).contains(&y) {
            height(x, y)
        } else {
            0
        }
    };
    for (x, y) in (0..size).flat_map(|x| (0..size).map(move |y| (x, y))) {
        let z = top(x, y);
        if z == 0 {
            continue;
        }
        let ring = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
        quad(ring.map(|[x, y]| [x, y, z]));
        quad([0, 3, 2, 1].map(|i| [ring[i][0], ring[i][1], 0]));
        let beside = [top(x, y - 1), top(x + 1, y), top(x, y + 1), top(x - 1, y)];
        for (side, low) in beside.into_iter().enumerate() {
            let ([ax, ay], [bx, by]) = (ring[side], ring[(side + 1) % 4]);
            for z in low..z {
                quad([[ax, ay, z], [bx, by, z], [bx, by, z + 1], [ax, ay, z + 1]]);
            }
        }
    }
    (points, triangles)
}

/// Per point, the segment that all its triangles share, if they do.
pub fn point_truth(points: usize, triangles: &[[u32; 3]], triangle_truth: &[i32]) -> Vec<i32> {
    let mut truth = vec![None; points];
    for (triangle, &segment) in triangles.iter().zip(triangle_truth) {
        for &row in triangle {
            let held = &mut truth[row as usize];
            *held = Some(if held.is_none_or(|held| held == segment) {
                segment
            } else {
                IGNORED
            });
        }
    }
    truth
        .into_iter()
        .map(|segment| segment.unwrap_or(IGNORED))
        .collect()
}

/// Gives each connected piece of a segment its own number, counting from 0.
pub fn connected_pieces(triangles: &[[u32; 3]], truth: &[i32]) -> Vec<i32> {
    let mut pieces = UnionFind::new(truth.len());
    for (a, b) in edges(triangles).filter(|&(a, b)| truth[a] == truth[b]) {
        pieces.union(a, b);
    }
    let roots = pieces.into_labeling().into_iter().zip(truth);
    numbered(roots.map(|(root, &segment)| (segment != IGNORED).then_some(root)))
}

/// Numbers the distinct keys in order of appearance.
pub fn numbered<K: Ord>(keys: impl Iterator<Item = Option<K>>) -> Vec<i32> {
    let mut numbers = BTreeMap::new();
    keys.map(|key| {
        let next = numbers.len() as i32;
        key.map_or(IGNORED, |key| *numbers.entry(key).or_insert(next))
    })
    .collect()
}
