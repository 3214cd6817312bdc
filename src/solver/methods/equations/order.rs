//! Orders cells so that a move stays near the diagonal of the matrix.

use crate::{
    model::{Axis, Group},
    solver::{
        operator::{At, Stencil},
        shortcuts::Fold,
    },
};

/// How far apart two linked cells lie, at most.
pub fn band_bound(group: &Group) -> f64 {
    let stencil = Stencil::of(group);
    band_along(slow_axis(&stencil), &stencil).min(stencil.cells() - 1.0)
}

/// Line by line. Lines that wrap are taken from both ends in turn, which closes the seam.
pub fn cells(group: &Group, fold: Fold) -> impl Iterator<Item = At> {
    let slow = slow_axis(&Stencil::of(group));
    let lines = slow.pick(fold.height(), fold.width());
    let line = move |index: usize| match fold.wraps[slow as usize] {
        true if index % 2 == 1 => lines - 1 - index / 2,
        true => index / 2,
        false => index,
    };
    (0..lines).map(line).flat_map(move |line| {
        let length = slow.pick(fold.row_length(line), fold.height());
        (0..length).map(move |at| slow.pick((line, at), (at, line)))
    })
}

fn slow_axis(stencil: &Stencil) -> Axis {
    let [by_rows, by_columns] = Axis::BOTH.map(|axis| band_along(axis, stencil));
    if by_rows <= by_columns || stencil.fold.board.rows == stencil.fold.board.columns {
        Axis::Rows
    } else {
        Axis::Columns
    }
}

fn band_along(slow: Axis, Stencil { fold, moves, .. }: &Stencil) -> f64 {
    let (fast, length) = slow.pick((Axis::Columns, fold.width()), (Axis::Rows, fold.height()));
    let lines = moves.reach(slow) * if fold.wraps[slow as usize] { 2 } else { 1 };
    let within = if fold.wraps[fast as usize] { length as u64 } else { moves.reach(fast) };
    lines as f64 * length as f64 + within as f64
}
