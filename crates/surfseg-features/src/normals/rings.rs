//! The neighbours of a site, up to some order.

use surfseg_mesh::Adjacency;

/// Ample for three rings of a mesh (37 sites) or a cloud. Without a limit, a vertex with
/// thousands of neighbours would make each of them as costly as itself.
const MOST_SITES: usize = 96;

/// Fills `sites` with `centre` and then its neighbours up to `order` links away, ring by ring.
pub fn gather(adjacency: &Adjacency, centre: u32, order: u8, sites: &mut Vec<u32>) {
    sites.clear();
    sites.push(centre);
    let mut ring = 0..1;
    for _ in 0..order {
        for index in ring.clone() {
            for &next in adjacency.neighbours(sites[index]) {
                if sites.len() == MOST_SITES {
                    return;
                }
                if !sites.contains(&next) {
                    sites.push(next);
                }
            }
        }
        ring = ring.end..sites.len();
    }
}
