use super::*;
use crate::support::reference::{assert_close, leaper};

#[track_caller]
fn check_distribution(rows: i64, columns: i64, moves: &[Jump], k: i64, start: (i64, i64)) -> Table {
    let table = walk(rows, columns, moves).distribution(k, start.0, start.1).unwrap();
    check(&table, Reference::distribution(rows, columns, moves, start).advance_to(k));
    table
}

#[test]
fn it_matches_the_reference_and_adds_up_to_survival() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let moves = if random.bool() {
            random_moves(&mut random, 8, 3)
        } else {
            leaper(random.i32(0..3), 2)
        };
        let rows = random.i64(1..=25);
        let (columns, k) =
            (if random.bool() { rows } else { random.i64(1..=25) }, random.i64(0..30));
        let on_diagonal = random.i64(0..rows.min(columns));
        let starts = [
            (rows / 2, columns / 2),
            (on_diagonal, on_diagonal),
            (random.i64(0..rows), random.i64(0..columns)),
        ];
        let start = random.choice(starts).unwrap();

        let table = check_distribution(rows, columns, &moves, k, start);
        let sum = (0..rows * columns)
            .map(|square| table.value(square / columns, square % columns).unwrap())
            .sum();
        let survival = walk(rows, columns, &moves).survival(k).unwrap();
        assert_close(sum, survival.value(start.0, start.1).unwrap(), 1e-13);
    }
}

#[test]
fn far_squares_keep_their_logarithm() {
    check_distribution(3, 3001, &KNIGHT, 1500, (0, 0));
    check_distribution(1, 2500, &leaper(0, 1), 2400, (0, 3));
}

#[test]
fn a_huge_board_costs_only_what_is_in_reach() {
    let (n, middle) = (i64::MAX, 1 << 60);
    let table = Walk::on_board(n).distribution(10, middle, n - 2).unwrap();
    let mut reference = Reference::distribution(61, 30, &KNIGHT, (30, 28));
    for (row, column) in reference.advance_to(10).squares() {
        let square = (middle - 30 + row, n - 30 + column);
        reference.check(
            row,
            column,
            table.value(square.0, square.1).unwrap(),
            table.log_value(square.0, square.1).unwrap(),
        );
    }
    assert_eq!(table.value(0, 0), Some(0.0));
}

#[test]
fn long_walks_stay_on_their_colour() {
    for k in [20_000, 20_001] {
        check_distribution(8, 8, &KNIGHT, k, (0, 1));
        check_distribution(7, 7, &leaper(1, 3), k, (3, 3));
        check_distribution(5, 6, &leaper(1, 1), k, (0, 0));
    }
    for k in [i64::MAX - 1, i64::MAX] {
        let table = Walk::on_board(25).distribution(k, 0, 3).unwrap();
        for (row, column) in (0..625).map(|square| (square / 25, square % 25)) {
            assert_eq!(
                table.log_value(row, column).unwrap().is_finite(),
                (row + column + 3) % 2 == k % 2
            );
        }
    }
}
