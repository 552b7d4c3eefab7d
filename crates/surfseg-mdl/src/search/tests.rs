//! Under the default weights and a fixed noise model, no move raises the energy.

use surfseg_features::planes;
use surfseg_march::supervoxels;
use surfseg_scenes::{self as scenes, Noise, Scene};

use super::*;

const MOVES: [Move; 6] = [
    Move::Reassign,
    Move::Expand(SeedKind::Misfits),
    Move::Merge,
    Move::Expand(SeedKind::Patches),
    Move::Remove,
    Move::Blend,
];

/// Applies every move several times, and returns what each gained.
fn measure_gains(scene: &Scene, color: bool) -> [f64; MOVES.len()] {
    let sites = Sites::new(&scene.surface).unwrap();
    let noise = NoiseModel::estimate(&sites, &planes::fit(&sites), None);
    let params = SegmentParams {
        color,
        ..Default::default()
    };
    let input = SearchInput::new(&sites, &noise, &supervoxels::grow(&sites, &noise), &params);
    let mut search = Search::new(&input);
    let mut gains = [0.0; MOVES.len()];
    for round in 0..3 {
        search.update_noise();
        // Blends are the last move: the others do not know their boundary cost.
        for (&kind, gain) in MOVES
            .iter()
            .zip(&mut gains)
            .filter(|entry| *entry.0 != Move::Blend || round == 2)
        {
            let before = search.state.compute_total(&search.energy);
            search.apply(kind);
            let after = search.state.compute_total(&search.energy);
            assert!(after <= before + 1e-3, "{kind:?}: from {before} to {after}");
            *gain += before - after;
        }
    }
    gains
}

#[test]
fn no_move_raises_the_energy_and_each_lowers_some() {
    let mut gains = [0.0; MOVES.len()];
    for seed in 0..3 {
        let add_noise = |scene: Scene, noise, spacings: f64| {
            let sigma = spacings * scene.spacing();
            scene.with_noise(noise, sigma, seed)
        };
        for (scene, color) in [
            (
                add_noise(scenes::house(5000), Noise::Correlated, 0.1),
                false,
            ),
            (
                add_noise(scenes::town(12_000, seed), Noise::White, 0.25).into_cloud(),
                false,
            ),
            (add_noise(scenes::part(5000), Noise::White, 0.1), false),
            (
                add_noise(scenes::body(4000), Noise::White, 0.0).into_cloud(),
                false,
            ),
            (
                add_noise(scenes::cube(6000), Noise::White, 2.0).into_cloud(),
                false,
            ),
            (
                add_noise(scenes::colored_cube(3000), Noise::White, 0.1),
                true,
            ),
        ] {
            for (sum, gain) in gains.iter_mut().zip(measure_gains(&scene, color)) {
                *sum += gain;
            }
        }
    }
    assert!(gains.iter().all(|&gain| gain > 1.0), "{gains:?}");
}

#[test]
fn a_large_form_error_costs_more_than_the_noise_even_at_no_distance() {
    let scene = scenes::cube(600);
    let sigma = 0.1 * scene.spacing();
    let sites = Sites::new(&scene.with_noise(Noise::White, sigma, 1).surface).unwrap();
    let noise = NoiseModel::estimate(&sites, &planes::fit(&sites), None);
    let params = SegmentParams::default();
    let input = SearchInput::new(&sites, &noise, &supervoxels::grow(&sites, &noise), &params);
    let energy = Search::new(&input).energy;
    assert_eq!(energy.compute_distance_cost(0, 0.0, 0.0), 0.0);
    // The noise costs half a nat per node.
    assert!(energy.compute_distance_cost(0, 0.0, 100.0 * sigma) > 0.5);
}
