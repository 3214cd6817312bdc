//! Answers that need no table: walks that cannot leave, and walks that cannot stay.
//!
//! Valid for survival under plain rules.

use std::ops::Range;

use super::{
    cut::{is_small, reduce},
    view::View,
};
use crate::model::{Axis, Board, Group, Question, Region, Square, Value};

/// A chance of leaving under `e^-42` rounds away.
const NEGLIGIBLE_LOG: f64 = 42.0;

/// How the moves advance towards one edge.
struct Edge<'a> {
    group: &'a Group,
    least: i64,
    most: i64,
    total: i64,
}

/// The chance of survival from `square`, where it is plainly 0 or 1.
///
/// For an exact group, 1 means that no edge is in reach, not that it rounds to 1.
#[inline]
pub fn certain_survival(group: &Group, square: Square) -> Option<Value> {
    let Board { rows, columns } = group.board;
    let rooms = [square.row, rows - 1 - square.row, square.column, columns - 1 - square.column];
    let nearest = rooms[0].min(rooms[1]).min(rooms[2].min(rooms[3]));
    // A small table is quicker to read than the edges are to test.
    if group.question != Question::Survival || (group.k > nearest && is_small(group.board)) {
        return None;
    }
    against_each_edge(group, rooms)
}

fn against_each_edge(group: &Group, rooms: [u64; 4]) -> Option<Value> {
    if !group.rules.is_plain() {
        return None;
    }
    let mut stays = true;
    for (edge, room) in Edge::all(group).into_iter().zip(rooms) {
        if i128::from(group.k) * i128::from(edge.least) > room.into() {
            return Some(Value::ZERO);
        }
        stays = stays && edge.is_out_of_reach(room);
    }
    stays.then_some(Value::ONE)
}

/// The squares of `region` whose survival is plainly 1. A table may have them a rounding lower.
pub fn certain_region(group: &Group, region: Region) -> Option<Region> {
    if group.question != Question::Survival || !group.rules.is_plain() {
        return None;
    }
    let (Board { rows, columns }, [top, bottom, left, right]) = (group.board, Edge::all(group));
    let between = |before: Edge, after: Edge, side: u64, lines: Range<u64>| {
        let start = first_where(lines.clone(), |line| before.is_out_of_reach(line));
        let end = first_where(start..lines.end, |line| !after.is_out_of_reach(side - 1 - line));
        (start < end).then_some((start, end - start))
    };
    let Square { row, column } = region.corner;
    let (row, height) = between(top, bottom, rows, row..row + region.height)?;
    let (column, width) = between(left, right, columns, column..column + region.width)?;
    Some(Region { corner: Square { row, column }, height, width })
}

/// [`reduce`], for a table of which only `region` is read.
pub fn reduce_region(group: &Group, region: Region) -> (Group, View) {
    if certain_region(group, region) == Some(region) {
        return reduce(&Group { question: Question::Unbounded, ..group.clone() });
    }
    reduce(group)
}

impl<'a> Edge<'a> {
    /// Top, bottom, left and right.
    fn all(group: &'a Group) -> [Self; 4] {
        [(Axis::Rows, -1), (Axis::Rows, 1), (Axis::Columns, -1), (Axis::Columns, 1)].map(
            |(axis, sign)| {
                let (mut least, mut most, mut total) = (i64::MAX, i64::MIN, 0);
                for towards in group.rules.moves.iter().map(|jump| sign * jump.along(axis)) {
                    (least, most, total) = (least.min(towards), most.max(towards), total + towards);
                }
                Self { group, least, most, total }
            },
        )
    }

    /// Whether a walk with `room` squares between it and this edge is sure not to cross it.
    fn is_out_of_reach(&self, room: u64) -> bool {
        let Self { group, least, most, total } = *self;
        let (k, room) = (i128::from(group.k), i128::from(room));
        // Hoeffding's maximal inequality, around the drift.
        let too_unlikely = || {
            let drift = k * i128::from(total.max(0)) / group.rules.moves.len() as i128;
            let (slack, range) = ((room - drift - 1) as f64, (most - least) as f64);
            slack > 0.0 && 2.0 * slack * slack >= NEGLIGIBLE_LOG * k as f64 * range * range
        };
        (k <= room || !is_small(group.board))
            && (k * i128::from(most) <= room || (!group.exact && too_unlikely()))
    }
}

/// The first of `lines` from which on `holds` is true, or their end.
fn first_where(Range { mut start, mut end }: Range<u64>, holds: impl Fn(u64) -> bool) -> u64 {
    while start < end {
        let middle = start.midpoint(end);
        (start, end) = if holds(middle) { (start, middle) } else { (middle + 1, end) };
    }
    start
}
