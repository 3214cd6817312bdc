//! What stepping and counting share: a run whose board grows as its walk feels more of it.

use crate::{
    model::{Board, Group, Question},
    solver::{method::PER_CELL, operator::Stencil, shortcuts::stage_of},
};

/// A run on the real board passes through the reduced board of every k.
pub fn board(group: &Group, real_board: Board) -> Board {
    if group.question == Question::Survival { real_board } else { group.board }
}

/// Adds up `move_work`, for a stencil and a move's number, over every move.
pub fn work(group: &Group, move_work: impl Fn(&Stencil, f64) -> f64) -> f64 {
    // Stages up to here are a sixteenth of the last one's size at most, and not worth finding.
    let (mut counted, mut done, mut work) = (0, group.k / 16, 0.0);
    while done < group.k {
        let (board, end) = stage_of(group, done, group.k);
        let stencil = Stencil::on(group, board);
        work += (end - counted) as f64 * move_work(&stencil, counted.midpoint(end) as f64)
            + PER_CELL * stencil.cells();
        (counted, done) = (end, end);
    }
    work
}
