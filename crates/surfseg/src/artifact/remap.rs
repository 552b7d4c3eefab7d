//! The conversion from an artifact's site order and origin to the current ones.

use surfseg_mesh::{NONE, Vector};

use super::container::{Damage, corrupt};
use super::site_map::SiteMap;

/// The default value changes nothing, and accepts arrays of any length.
#[derive(Default)]
pub(crate) struct Remap {
    pub sites: IndexMap,
    pub triangles: IndexMap,
    /// Added to a stored position, it gives the current one.
    pub translation: Vector,
}

/// Relates two numberings of the sites, or of the triangles, through the input's rows or faces.
#[derive(Default)]
pub(crate) struct IndexMap {
    /// The length that stored arrays must have, if it is known.
    stored_count: Option<usize>,
    /// `None` if both numberings are the same.
    tables: Option<IndexTables>,
}

/// Where elements were split or merged, the first row that has both indices decides.
struct IndexTables {
    stored_of_current: Vec<u32>,
    current_of_stored: Vec<u32>,
}

impl Remap {
    pub fn new(stored: &SiteMap<'_>, current: &SiteMap<'_>) -> Result<Self, Damage> {
        Ok(Self {
            sites: IndexMap::new(&stored.site_of_row, &current.site_of_row)?,
            triangles: IndexMap::new(&stored.triangle_of_face, &current.triangle_of_face)?,
            translation: Vector::from(stored.origin) - Vector::from(current.origin),
        })
    }
}

impl IndexMap {
    fn new(stored_of_row: &[u32], current_of_row: &[u32]) -> Result<Self, Damage> {
        let (row_count, stored_count) = (current_of_row.len(), count_indices(stored_of_row));
        if stored_of_row.len() != row_count || stored_count > row_count {
            return Err(corrupt(format!(
                "its site map has {} rows and {stored_count} indices, but the surface has \
                 {row_count} rows",
                stored_of_row.len()
            )));
        }
        let tables = (stored_of_row != current_of_row).then(|| {
            let mut stored_of_current = vec![NONE; count_indices(current_of_row)];
            let mut current_of_stored = vec![NONE; stored_count];
            for (&stored, &current) in stored_of_row.iter().zip(current_of_row).rev() {
                if stored != NONE && current != NONE {
                    stored_of_current[current as usize] = stored;
                    current_of_stored[stored as usize] = current;
                }
            }
            IndexTables {
                stored_of_current,
                current_of_stored,
            }
        });
        Ok(Self {
            stored_count: Some(stored_count),
            tables,
        })
    }

    /// Returns `values` in the current order, with `fill` for elements that were not stored.
    pub fn reorder_values<T: Copy>(&self, values: Vec<T>, fill: T) -> Result<Vec<T>, Damage> {
        if let Some(expected) = self.stored_count.filter(|&count| count != values.len()) {
            let actual = values.len();
            return Err(corrupt(format!(
                "an array has {actual} values instead of {expected}"
            )));
        }
        let Some(tables) = &self.tables else {
            return Ok(values);
        };
        let get_value = |&stored: &u32| values.get(stored as usize).copied().unwrap_or(fill);
        Ok(tables.stored_of_current.iter().map(get_value).collect())
    }

    /// Returns the current index of the element `stored`, if it has one.
    pub fn convert_index(&self, stored: u32) -> Option<u32> {
        let is_in_range = |count| (stored as usize) < count;
        self.stored_count.is_none_or(is_in_range).then_some(())?;
        let get_current = |tables: &IndexTables| tables.current_of_stored[stored as usize];
        Some(self.tables.as_ref().map_or(stored, get_current)).filter(|&index| index != NONE)
    }
}

/// Returns one more than the highest of `indices` other than `NONE`, or 0 if there is none.
fn count_indices(indices: &[u32]) -> usize {
    let counts = indices.iter().map(|index| index.wrapping_add(1));
    counts.max().unwrap_or(0) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_their_rows_through_merged_split_new_and_dropped_sites() {
        let map = IndexMap::new(&[0, 1, 2, 2, NONE, 3], &[3, 3, 0, 1, 2, NONE]).unwrap();
        let actual = map.reorder_values(vec!['a', 'b', 'c', 'd'], '-');
        assert_eq!(actual.unwrap(), ['c', 'c', '-', 'a']);
        let actual = [0, 1, 2, 3, 4].map(|stored| map.convert_index(stored));
        assert_eq!(actual, [Some(3), Some(3), Some(0), None, None]);
    }

    #[test]
    fn wrong_lengths_are_rejected() {
        assert!(IndexMap::new(&[0], &[0, 1]).is_err());
        assert!(IndexMap::new(&[0, 9], &[0, 1]).is_err());
        let map = IndexMap::new(&[0, 1], &[0, 1]).unwrap();
        assert!(map.reorder_values(vec![0; 3], 0).is_err());
    }
}
