//! The questions without a k on large boards.
//!
//! Iterative solvers only propose corrections. The solution is kept in fixed point, where its
//! residual is exact, and it is returned only once that residual proves it accurate.

mod general;
mod krylov;
mod plain;

use krylov::product_work;

use super::{
    band,
    equations::{self, Equations},
};
use crate::{
    model::{Axis, Error, Group, Limits, Mark, Question},
    solver::{
        method::{Cost, Method, OVERHEAD, PER_CELL, each_alone, reduced_board},
        operator::Stencil,
        shortcuts::{crossing_moves, mean_exit_bound},
        table::Table,
    },
};

pub static METHOD: Method = Method {
    name: "iterate",
    cost,
    board: reduced_board,
    start: |group, limits| each_alone(group, move |group| solve(group, limits)),
};

/// Elimination cannot fail, so up to this much work it is preferred to what might.
const SURE_WORK: f64 = 3e7;

fn is_plain(group: &Group) -> bool {
    group.question == Question::ExpectedMoves && group.rules.is_plain()
}

/// Only conjugate gradients on the plain equations are sure to converge and to prove their result.
fn is_sure(group: &Group) -> bool {
    is_plain(group) && Stencil::of(group).moves.has_opposites()
}

/// What elimination would need, if that fits the limits.
fn in_band(group: &Group, limits: &Limits) -> Option<Cost> {
    (band::METHOD.cost)(group, limits).filter(|cost| cost.fits(limits))
}

fn cost(group: &Group, limits: &Limits) -> Option<Cost> {
    if group.exact || !group.has_no_k() {
        return None;
    }
    let (stencil, drifts) = (Stencil::of(group), group.rules.moves.drifts());
    let per_iteration = match (stencil.moves.has_opposites(), drifts) {
        (true, _) => 1.0,
        (false, true) => 2.0,
        (false, false) => 7.0,
    };
    let solves = match group.question {
        Question::ExpectedMoves => 1.0,
        Question::MovesVariance => 5.0,
        _ => 2.0,
    };
    let products = solves * per_iteration * expected_iterations(group);
    let mut work = products * product_work(&stencil) + 40.0 * PER_CELL * stencil.cells() + OVERHEAD;
    let (mut memory, band) = (stencil.memory(13.0 * 8.0), in_band(group, limits));
    if !is_plain(group) {
        // Drift can take answers past the range of fixed point, unless it leads off the board.
        let may_overflow = drifts
            && (mean_exit_bound(group).is_infinite()
                || group.question == Question::EventualArrival);
        if band.is_some_and(|band| band.work <= SURE_WORK || may_overflow) {
            return None;
        }
        let (setting_up, held) = equations::overhead(&stencil);
        (work, memory) = (work + setting_up, memory + held);
    }
    let memory = memory.max(band.filter(|_| !is_sure(group)).map_or(0.0, |band| band.memory));
    Some(Cost { work, memory, ..Cost::default() })
}

fn expected_iterations(group: &Group) -> f64 {
    let (rules, exit) = (&group.rules, mean_exit_bound(group));
    let crossing = crossing_moves(group, &rules.moves);
    let unfolded = if Axis::BOTH.iter().all(|&axis| rules.moves.mirrors(axis)) { 1.5 } else { 3.0 };
    let winding = if rules.has(Mark::Wall) { 2.0 } else { 1.0 };
    30.0 + match (exit.is_finite(), rules.moves.drifts()) {
        (true, true) => exit,
        // Waves along the longer side converge last.
        (true, false) if rules.is_plain() => {
            (unfolded * crossing).clamp(3.0 * exit.sqrt(), 20.0 * exit.sqrt())
        }
        (true, false) => (3.0 * crossing).clamp(8.0 * exit.sqrt(), 20.0 * exit.sqrt()),
        (false, _) => 6.0 * winding * crossing,
    }
}

async fn solve(group: Group, limits: Limits) -> Result<Table, Error> {
    let band = in_band(&group, &limits).filter(|_| !is_sure(&group));
    let budget = band.map_or(limits.work as f64, |band| band.work);
    let patience = 8.0 * expected_iterations(&group) + 200.0;
    let (iterated, equations) = if is_plain(&group) {
        (plain::solve(&group, budget, patience).await, None)
    } else {
        let equations = Equations::new(&group).await;
        (general::solve(&group, &equations, budget, patience).await, Some(equations))
    };
    match (iterated, band, equations) {
        (Some(table), ..) => return Ok(table),
        (None, Some(_), Some(equations)) => return band::solve(&equations).await,
        (None, Some(_), None) => return band::solve(&Equations::new(&group).await).await,
        (None, None, _) => {}
    }
    let limit = limits.work as f64;
    let message = format_args!(
        "the answer did not converge to the promised accuracy within the work limit of {limit:.2e} (--work-limit), and elimination needs more work or memory (--memory-limit)"
    );
    Err(Error::over_limit("work", message))
}
