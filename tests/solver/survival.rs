use super::*;
use crate::support::reference::{assert_close, leaper};

/// Walks every path, one by one.
fn paths(n: i32, moves: &[Jump], k: u32, (row, column): Jump) -> u32 {
    if !(0..n).contains(&row) || !(0..n).contains(&column) {
        return 0;
    }
    if k == 0 {
        1
    } else {
        moves.iter().map(|jump| paths(n, moves, k - 1, (row + jump.0, column + jump.1))).sum()
    }
}

#[test]
fn every_knight_subset_matches_enumerating_the_paths() {
    for moves in knight_subsets() {
        for (n, k) in [(3, 2), (4, 3), (5, 4), (6, 3)] {
            let table = walk(n.into(), n.into(), &moves).survival(k.into()).unwrap();
            for (row, column) in (0..n * n).map(|square| (square / n, square % n)) {
                let expected = f64::from(paths(n, &moves, k, (row, column)))
                    / (moves.len() as f64).powi(k as i32);
                assert_close(table.value(row.into(), column.into()).unwrap(), expected, 1e-15);
            }
        }
    }
}

#[test]
fn a_move_goes_in_its_own_direction() {
    let table = walk(3, 3, &[(1, 2)]).survival(1).unwrap();
    assert_eq!(
        (table.value(0, 0), table.value(2, 2), table.value(3, 0)),
        (Some(1.0), Some(0.0), None)
    );
}

#[test]
fn random_move_sets_keep_the_classic_promise() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let moves = random_moves(&mut random, 64, 4);
        check_survival(random.i64(1..=25), random.i64(1..=25), &moves, &[1, 37, 100]);
    }
}

#[test]
fn the_order_of_moves_changes_no_bit() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut moves = leaper(2, 3);
    moves.push((1, 0));
    let first = walk(20, 17, &moves).survival(90).unwrap();
    random.shuffle(&mut moves);
    let second = walk(20, 17, &moves).survival(90).unwrap();
    assert!((0..20).all(|row| first.value(row, 3) == second.value(row, 3)));
}

#[test]
fn knight_boards_of_every_shape_are_right() {
    for (rows, columns) in (1..=36).flat_map(|rows| (1..=36).map(move |columns| (rows, columns))) {
        check_survival(rows, columns, &KNIGHT, &[0, 9]);
    }
}

#[test]
fn the_longest_jumps_are_right() {
    check_survival(150, 140, &leaper(63, 64), &[1, 2, 7]);
    check_survival(131, 131, &leaper(1, 64), &[1, 2, 7]);
    check_survival(65, 200, &[(64, -64), (-64, 1), (0, 64)], &[1, 2, 7]);
}

#[test]
fn every_square_has_its_logarithm_where_a_table_spans_more_than_a_double() {
    check_survival(2, 5, &KNIGHT, &[3000, 3001]);
    check_survival(1, 4002, &DRIFTING, &[1000]);
    check_survival(1, 3000, &[(0, 1), (0, 2), (0, 3), (0, 4), (0, 5)], &[900, 2000, 2999, 3000]);
    check_survival(
        3,
        12,
        &[(0, 1), (0, -1), (0, 2), (0, -2), (0, 3), (0, -3), (1, 0), (1, 20)],
        &[4000],
    );
    check_survival(2, 7, &[(1, 2), (-1, -2), (1, -2), (-1, 2), (0, 6)], &[30_000]);
}

#[test]
fn published_values_are_reproduced() {
    // From the LeetCodeDataset's cases for problem 688.
    for (n, k, row, column, expected) in [
        (16, 4, 8, 8, 0.9921875),
        (20, 30, 10, 10, 0.3188507083330616),
        (25, 10, 0, 0, 0.04390144161880016),
    ] {
        assert_close(
            Walk::on_board(n).survival(k).unwrap().value(row, column).unwrap(),
            expected,
            1e-14,
        );
    }
}
