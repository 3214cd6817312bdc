//! Huge boards with long walks, and small boards with any moves.

use super::*;
use crate::support::reference::{assert_close, leaper};

/// There, k p tends to a constant.
#[test]
fn the_corner_of_the_largest_board_meets_its_limit() {
    let table = Walk::on_board(i64::MAX).survival(i64::MAX).unwrap();
    assert_close(table.value(0, i64::MAX - 1).unwrap() * i64::MAX as f64, 0.468_171_467, 2e-9);
}

#[test]
fn every_named_piece_is_answered_on_huge_rectangles() {
    let king = [leaper(0, 1), leaper(1, 1)].concat();
    for moves in [leaper(1, 2), king, leaper(0, 1), leaper(2, 3), leaper(1, 4)] {
        // So far from the edges, the walk is a diffusion with the slowest wave alone left.
        let (rows, columns, k) = (100_000_000, 300_000_000, 100_000_000_000_000_000);
        let variance =
            moves.iter().map(|jump| f64::from(jump.0.pow(2))).sum::<f64>() / moves.len() as f64;
        let wave = |side: i64| {
            (4.0 / std::f64::consts::PI).ln()
                - variance / 2.0 * k as f64 * (std::f64::consts::PI / side as f64).powi(2)
        };
        let table = walk(rows, columns, &moves).survival(k).unwrap();
        assert_close(
            table.log_value(rows / 2, columns / 2).unwrap(),
            wave(rows) + wave(columns),
            1e-6,
        );
    }
}

#[test]
fn a_distribution_whose_tails_would_be_lost_is_refused_before_the_work() {
    let refusal = Walk::on_board(1600).distribution(80_000, 0, 1).unwrap_err().to_string();
    assert!(refusal.starts_with("the estimated work"), "{refusal}");
}

/// Once a table has settled, its logarithm falls by the same amount over each span of moves.
#[test]
fn any_moves_on_a_small_board_continue_what_stepping_began() {
    for (side, moves) in [(8, &KNIGHT[..7]), (9, &DRIFTING[..])] {
        let mut reference = Reference::survival(side, side, moves);
        let [early, late] = [6000, 12_000].map(|k| reference.advance_to(k).at(4, 4).log());
        for spans in [200_000, 1 << 50] {
            let table = walk(side, side, moves).survival(12_000 + 6000 * spans).unwrap();
            assert_close(
                table.log_value(4, 4).unwrap(),
                late + (late - early) * spans as f64,
                1e-13,
            );
        }
    }
}
