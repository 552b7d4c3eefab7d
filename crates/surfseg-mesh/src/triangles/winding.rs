//! Makes neighbouring triangles wind the same way.

use super::Triangle;
use crate::NONE;

/// Turns over the minority of each part that hangs together by manifold edges, and returns how many
/// that was. A one-sided part, such as a Möbius strip, keeps a seam.
pub(super) fn agree(triangles: &mut [Triangle], sites: usize) -> usize {
    let neighbours = super::neighbours(triangles, sites);
    let mut against_first: Vec<Option<bool>> = vec![None; triangles.len()];
    let (mut part, mut flipped) = (Vec::new(), 0);
    for first in 0..triangles.len() {
        if against_first[first].is_some() {
            continue;
        }
        against_first[first] = Some(false);
        part.push((first as u32, false));
        let mut done = 0;
        while let Some(&(triangle, against)) = part.get(done) {
            done += 1;
            let [a, b, c] = triangles[triangle as usize];
            for (other, edge) in
                neighbours[triangle as usize]
                    .into_iter()
                    .zip([(a, b), (b, c), (c, a)])
            {
                if other != NONE && against_first[other as usize].is_none() {
                    let against = against != runs_along(triangles[other as usize], edge);
                    against_first[other as usize] = Some(against);
                    part.push((other, against));
                }
            }
        }
        let majority = 2 * part.iter().filter(|member| member.1).count() > part.len();
        for (triangle, _) in part.drain(..).filter(|member| member.1 != majority) {
            triangles[triangle as usize].swap(1, 2);
            flipped += 1;
        }
    }
    flipped
}

fn runs_along([a, b, c]: Triangle, edge: (u32, u32)) -> bool {
    [(a, b), (b, c), (c, a)].contains(&edge)
}
