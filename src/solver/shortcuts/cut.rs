//! Shrinks a board to the part that a walk can feel. `docs/methods.md` derives the bounds.
//!
//! Valid where every square has the same moves, so that only the distance to an edge counts.

use std::f64::consts::E;

use super::view::View;
use crate::model::{Axis, Board, Group, MoveSet, Question, Square};

/// No cut leaves fewer squares than this between an edge and the middle.
const LEAST_MARGIN: u64 = 32;

/// A walk counts as impossible once its chance, relative to the answer, is under `e^-36`.
const NEGLIGIBLE_LOG: f64 = 36.0;

/// Whether the board is too small for any cut.
#[inline]
pub fn is_small(board: Board) -> bool {
    board.rows.max(board.columns) <= 2 * LEAST_MARGIN + 1
}

/// The smallest group that answers `group`, and where its squares lie in that one.
pub fn reduce(group: &Group) -> (Group, View) {
    let from = group.board;
    let to = match group.question {
        Question::Survival => felt_board(from, &group.rules.moves, group.k, group.exact),
        Question::Unbounded => Board { rows: 1, columns: 1 },
        Question::ExpectedMoves if group.exact => from,
        Question::ExpectedMoves => {
            // Each stretch of e times the mean is survived with chance under 1/e (Markov).
            let horizon = (NEGLIGIBLE_LOG + 9.0) * E * mean_exit_bound(from, &group.rules.moves);
            felt_board(from, &group.rules.moves, horizon as u64, false)
        }
        Question::Distribution(start) => return crop(group, start),
    };
    (Group { board: to, ..group.clone() }, View::Squeezed { from, to })
}

/// Keeps only the squares that `k` moves from `start` can reach.
fn crop(group: &Group, start: Square) -> (Group, View) {
    let [(top, rows), (left, columns)] = Axis::BOTH.map(|axis| {
        let (at, length) =
            axis.pick((start.row, group.board.rows), (start.column, group.board.columns));
        let [back, ahead] = [-1, 1].map(|sign| {
            let longest =
                group.rules.moves.iter().map(|jump| sign * jump.along(axis)).fold(0, i64::max);
            group.k.saturating_mul(longest as u64)
        });
        let first = at.saturating_sub(back);
        (first, at.saturating_add(ahead).min(length - 1) - first + 1)
    });
    let to = Board { rows, columns };
    let question =
        Question::Distribution(Square { row: start.row - top, column: start.column - left });
    let view = View::Cropped { corner: Square { row: top, column: left }, to };
    (Group { board: to, question, ..group.clone() }, view)
}

/// The board whose survival table after `k` moves stands for that of `board`.
///
/// It never shrinks as `k` grows, and a felt board has the same history as the real one, so a
/// run to a large `k` gives every smaller `k` the bits that it would get alone.
fn felt_board(board: Board, moves: &MoveSet, k: u64, exact: bool) -> Board {
    if is_small(board) {
        return board;
    }
    let mirrors = Axis::BOTH.map(|axis| !exact && moves.mirrors(axis));
    let side = |axis: Axis, step_variance: Option<f64>| {
        let reach = moves.reach(axis);
        let tail = step_variance.map_or(u64::MAX, |variance| {
            let log_odds = NEGLIGIBLE_LOG + ((k as f64 + 1.0) * (reach * reach + 1) as f64).ln();
            (2.0 * k as f64 * variance * log_odds).sqrt().ceil() as u64
        });
        2 * round_up(k.saturating_mul(reach).min(tail)) + 1
    };
    let worst_variance = |axis| moves.reach(axis).pow(2) as f64;

    if mirrors == [true, true] {
        let [rows, columns] = Axis::BOTH
            .map(|axis| side(axis, Some(moves.mean_square(axis).max(worst_variance(axis) / 3.0))));
        if rows <= board.rows && columns <= board.columns {
            return Board { rows, columns };
        }
    }
    // On a strip the survivors may favour the longest jumps, so only their signs stay random.
    let [rows, columns] =
        Axis::BOTH.map(|axis| side(axis, mirrors[axis as usize].then(|| worst_variance(axis))));
    Board { rows: rows.min(board.rows), columns: columns.min(board.columns) }
}

/// Rounds a margin up to one of at most eight sizes per doubling, so that boards change rarely.
fn round_up(margin: u64) -> u64 {
    let margin = margin.clamp(LEAST_MARGIN, 1 << 62);
    margin.next_multiple_of(16.max(1 << (margin.ilog2() - 3)))
}

/// The board on which a run makes its move number `k`.
pub fn board_at(group: &Group, k: u64) -> Board {
    match group.question {
        Question::Survival => felt_board(group.board, &group.rules.moves, k, group.exact),
        _ => group.board,
    }
}

/// The board of move `done + 1`, and the last move up to `k` that has the same one.
pub fn stage_of(group: &Group, done: u64, k: u64) -> (Board, u64) {
    let felt = |k| board_at(group, k);
    let stage = felt(done + 1);
    if stage == group.board || stage == felt(k) {
        return (stage, k);
    }
    let (mut same, mut larger) = (done + 1, k);
    while larger - same > 1 {
        let middle = same.midpoint(larger);
        *(if felt(middle) == stage { &mut same } else { &mut larger }) = middle;
    }
    (stage, same)
}

/// An upper bound on the mean number of moves made, from any square (Wald's identities).
pub fn mean_exit_bound(board: Board, moves: &MoveSet) -> f64 {
    let [by_rows, by_columns] = Axis::BOTH.map(|axis| {
        let span = axis.pick(board.rows, board.columns) as f64 + 2.0 * moves.reach(axis) as f64;
        match moves.drift(axis).abs() {
            0.0 => span * span / 4.0 / moves.mean_square(axis),
            drift => span / drift,
        }
    });
    by_rows.min(by_columns)
}
