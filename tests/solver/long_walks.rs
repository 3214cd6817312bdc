use super::*;
use crate::support::reference::{assert_close, leaper};

fn log(n: i64, k: i64, row: i64, column: i64) -> f64 {
    Walk::on_board(n).survival(k).unwrap().log_value(row, column).unwrap()
}

#[test]
fn boards_that_fall_into_parts_or_are_very_uneven_are_right() {
    check_survival(2, 9, &KNIGHT, &[5000, 5001, 60_000]);
    check_survival(3, 3, &KNIGHT, &[50_000, 50_001]);
    check_survival(7, 7, &leaper(1, 3), &[5000, 5001, 60_000]);
    check_survival(100, 100, &[(1, 2), (2, 1), (-1, -2), (-2, -1)], &[5000]);
    check_survival(64, 64, &leaper(20, 21), &[2000]);
}

#[test]
fn the_chessboard_decays_at_its_published_rate() {
    // OEIS A025600.
    let rate = 36.128_040_644_502_96f64 / 64.0;
    assert_close((log(8, 10_002, 0, 0) - log(8, 10_000, 0, 0)).exp(), rate, 1e-11);
    assert_close(log(8, i64::MAX, 0, 0), i64::MAX as f64 / 2.0 * rate.ln(), 1e-14);
    assert_close(log(8, 100_000, 0, 0), -28_592.0, 1e-4);
    assert_eq!(Walk::on_board(8).survival(100_000).unwrap().value(0, 0), Some(0.0));
}

#[test]
fn the_longest_walks_continue_the_line_of_shorter_ones() {
    let pieces = [
        KNIGHT.to_vec(),
        leaper(1, 3),
        leaper(2, 3),
        leaper(0, 1),
        [leaper(0, 1), leaper(1, 1)].concat(),
    ];
    for (moves, (rows, columns)) in pieces.iter().flat_map(|moves| {
        (1..=26)
            .map(|n| (n, n))
            .chain([(51, 51), (2, 30), (3, 17), (4, 25)])
            .map(move |board| (moves, board))
    }) {
        let table = |k| walk(rows, columns, moves).survival(k).unwrap();
        let (near, far) = (table(1_000_000_000), table(2_000_000_000));
        for k in [1_000_000_000_000_000_000, i64::MAX - 1, i64::MAX] {
            let longest = table(k);
            for (row, column) in [(0, 0), (rows / 2, columns / 2), (rows - 1, columns / 3)] {
                let [near, far, longest] =
                    [&near, &far, &longest].map(|table| table.log_value(row, column).unwrap());
                if near == f64::NEG_INFINITY {
                    assert_eq!(longest, near);
                } else {
                    assert!(
                        (longest - (far - near) / 1e9 * k as f64).abs() <= 4e-15 * k as f64,
                        "{rows} x {columns}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_set_that_must_leave_is_answered_at_any_k() {
    check_survival(9, 9, &[(1, 2), (2, 1)], &[4, 5, 6]);
    for (rows, columns, moves) in [
        (1_000_000, 1_000_000, &[(1, 2), (2, -1), (-1, 3)][..]),
        (1, 1 << 40, &DRIFTING),
        (1, 50, &[(0, 40), (0, -41)]),
        (2, 2, &KNIGHT),
    ] {
        let table = walk(rows, columns, moves).survival(i64::MAX).unwrap();
        assert_eq!(table.log_value(0, 1), Some(f64::NEG_INFINITY));
    }
    assert_eq!(walk(900, 900, &DRIFTING).survival(i64::MAX).unwrap_err().field(), "work");
}
