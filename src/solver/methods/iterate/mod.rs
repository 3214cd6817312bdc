//! Expected moves: the solution t of (m - S) t = S 1, where S sums over the m moves.
//!
//! Iterative solvers only propose corrections. The solution is kept in fixed point, where its
//! residual is exact, and it is returned only once that residual proves it accurate.

mod krylov;

use krylov::{Solver, System, product_work};

use crate::{
    model::{Error, Group, Limits, Question, Value},
    solver::{
        method::{Cost, Method, OVERHEAD, PER_CELL, each_alone, reduced_board},
        operator::{Grid, Layer, Layers, Operator, Stencil},
        shortcuts::mean_exit_bound,
        slices::pause,
        table::Table,
    },
};

pub static METHOD: Method = Method {
    name: "iterate",
    cost,
    board: reduced_board,
    start: |group, limits| {
        each_alone(group, move |group| async move { solve(&group, &limits).await })
    },
};

/// 1 in fixed point.
const UNIT: i128 = 1 << 64;
/// A larger correction is nonsense, and could overflow.
const LARGEST_CORRECTION: f64 = 1e14;

fn cost(group: &Group, _: &Limits) -> Option<Cost> {
    if group.exact || group.question != Question::ExpectedMoves {
        return None;
    }
    let stencil = Stencil::of(group);
    let per_iteration = match (stencil.moves.has_opposites(), group.rules.moves.drifts()) {
        (true, _) => 1.0,
        (false, true) => 2.0,
        (false, false) => 7.0,
    };
    let products = per_iteration * expected_iterations(group);
    let work = products * product_work(&stencil) + 40.0 * PER_CELL * stencil.cells() + OVERHEAD;
    Some(Cost { work, memory: stencil.memory(13.0 * 8.0), ..Cost::default() })
}

fn expected_iterations(group: &Group) -> f64 {
    let exit = mean_exit_bound(group.board, &group.rules.moves);
    30.0 + if group.rules.moves.drifts() { exit } else { 3.0 * exit.sqrt() }
}

async fn solve(group: &Group, limits: &Limits) -> Result<Table, Error> {
    // Each cell holds 1 + t, so that one sum over the moves gives S t + S 1.
    let mut solution = Layers::new(Grid::new(Stencil::of(group)), |_| UNIT).await;
    let (fold, moves) = (solution.grid.fold, group.rules.moves.len());
    let mut system = System::new(Grid::new(Stencil::of(group)), moves, limits.work as f64).await;

    // The relative error is at most the largest residual times (m + 1) / m: see docs/methods.md.
    let goal = if group.board.rows.max(group.board.columns) <= 25 { 1e-17 } else { 1e-10 };
    let patience = 8.0 * expected_iterations(group) + 200.0;
    let mut solver = if solution.grid.moves.has_opposites() {
        Solver::ConjugateGradients
    } else {
        Solver::BiCgStab
    };
    let (mut residual, mut largest) = residual_of(&solution, moves).await;
    while largest > goal {
        let reduction = (goal / largest / 8.0).clamp(1e-12, 1e-2);
        let correction = system.solve(solver, &residual, reduction, patience).await;
        if correction.iter().all(|entry| entry.abs() < LARGEST_CORRECTION) {
            correct(&mut solution, &correction, 1).await;
            let (new_residual, new_largest) = residual_of(&solution, moves).await;
            if new_largest < largest / 2.0 {
                (residual, largest) = (new_residual, new_largest);
                continue;
            }
            correct(&mut solution, &correction, -1).await;
        }
        if solver == Solver::Stepping {
            let limit = limits.work as f64;
            let message = format_args!(
                "expected moves did not converge within the work limit of {limit:.2e} (--work-limit)"
            );
            return Err(Error::over_limit("work", message));
        }
        solver = Solver::Stepping;
    }
    Ok(Table::new(
        fold,
        solution.read(|entry| Value::new((entry - UNIT) as f64 / UNIT as f64)).await,
    ))
}

async fn correct(solution: &mut Layers<i128>, correction: &[f64], sign: i128) {
    for (entries, corrections) in
        solution.current.chunks_mut(1 << 16).zip(correction.chunks(1 << 16))
    {
        for (entry, correction) in entries.iter_mut().zip(corrections) {
            *entry += sign * (correction * UNIT as f64) as i128;
        }
        pause().await;
    }
}

/// The exact residual, rounded, and its largest magnitude.
async fn residual_of(solution: &Layers<i128>, moves: usize) -> (Layer<f64>, f64) {
    let Layers { grid, current, .. } = solution;
    let mut sums = Layer::zeros(grid.len()).await;
    Operator::Stencil(grid).apply(current, &mut sums, grid.wide_work()).await;

    let (mut residual, mut largest) = (Layer::zeros(grid.len()).await, 0.0f64);
    for rows in grid.row_runs() {
        for index in rows.flat_map(|row| grid.row(row)) {
            residual[index] =
                (sums[index] - moves as i128 * (current[index] - UNIT)) as f64 / UNIT as f64;
            largest = largest.max(residual[index].abs());
        }
        pause().await;
    }
    grid.mirror(&mut residual);
    (residual, largest)
}
