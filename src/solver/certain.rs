//! Answers that need no table: walks that cannot leave, and walks that cannot stay.

use super::reduce::is_small;
use crate::model::{Axis, Board, Group, MoveSet, Question, Square, Value};

/// A chance of leaving under `e^-42` rounds away.
const NEGLIGIBLE_LOG: f64 = 42.0;

/// The chance of survival from `square`, where it is plainly 0 or 1.
///
/// For an exact group, 1 means that no edge is in reach, not that it rounds to 1.
#[inline]
pub fn certain_survival(group: &Group, square: Square) -> Option<Value> {
    let Board { rows, columns } = group.board;
    let nearest_edge =
        square.row.min(rows - 1 - square.row).min(square.column).min(columns - 1 - square.column);
    if group.question != Question::Survival || (group.k > nearest_edge && is_small(group.board)) {
        return None;
    }
    against_each_edge(group, square)
}

fn against_each_edge(group: &Group, square: Square) -> Option<Value> {
    let k = i128::from(group.k);
    let mut stays = true;
    for axis in Axis::BOTH {
        let (at, length) =
            axis.pick((square.row, group.board.rows), (square.column, group.board.columns));
        for (sign, room) in [(-1, at), (1, length - 1 - at)] {
            let room = i128::from(room);
            let (mut least, mut most, mut total) = (i64::MAX, i64::MIN, 0);
            for towards in group.moves.iter().map(|jump| sign * jump.along(axis)) {
                (least, most, total) = (least.min(towards), most.max(towards), total + towards);
            }
            if k * i128::from(least) > room {
                return Some(Value::ZERO);
            }
            // Hoeffding's maximal inequality, around the drift.
            let too_unlikely = || {
                let slack =
                    (room - k * i128::from(total.max(0)) / group.moves.len() as i128 - 1) as f64;
                let range = (most - least) as f64;
                slack > 0.0 && 2.0 * slack * slack >= NEGLIGIBLE_LOG * k as f64 * range * range
            };
            stays = stays && (k * i128::from(most) <= room || (!group.exact && too_unlikely()));
        }
    }
    stays.then_some(Value::ONE)
}

/// A length that no walk on `board` exceeds, if all its moves advance in some direction.
pub fn longest_walk(board: Board, moves: &MoveSet) -> Option<u128> {
    let moves = moves.fitting(board);
    if moves.is_empty() {
        return Some(0);
    }
    if moves.has_opposites() {
        return None;
    }
    let points: Vec<_> =
        moves.iter().map(|jump| (i64::from(jump.row), i64::from(jump.column))).collect();
    // The tightest direction is an axis or is square to an edge of the moves' convex hull.
    let normals = points.iter().flat_map(|a| points.iter().map(move |b| (a.1 - b.1, b.0 - a.0)));
    let bound = |(down, across): (i64, i64)| {
        let gains = points.iter().map(|point| point.0 * down + point.1 * across);
        let least_gain = gains
            .into_iter()
            .try_fold(i64::MAX, |least, gain| (gain > 0).then_some(least.min(gain)))?;
        let span =
            |weight: i64, side: u64| u128::from(weight.unsigned_abs()) * u128::from(side - 1);
        Some((span(down, board.rows) + span(across, board.columns)) / least_gain as u128)
    };
    normals.chain([(1, 0), (-1, 0), (0, 1), (0, -1)]).filter_map(bound).min()
}
