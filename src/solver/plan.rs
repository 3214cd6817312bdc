use super::{
    Fold,
    certain::longest_walk,
    cost::{self, Cost},
    lanczos,
};
use crate::model::{Error, Group, Limits, Question};

/// How a table is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// No edge is in reach.
    Certain,
    /// No walk is that long.
    Impossible,
    /// Too long to step, but the board is small enough to see whether every walk ends.
    DieOut,
    Step,
    /// Step on exact integers.
    Count,
    /// Leap over the moves, and step after all where that cannot be shown accurate.
    Lanczos,
    /// Expected moves by an iterative solver.
    Iterate,
    /// Expected moves by exact elimination.
    Eliminate,
}

/// A method that fits the limits, and what it needs.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: Method,
    pub work: u64,
    pub memory: u64,
}

/// Stepping is the more accurate, so it is given up only for a clear gain.
const LEAST_GAIN: f64 = 1.5;
/// The most work to spend on finding out whether every walk ends.
const DIE_OUT_WORK: f64 = 20e6;

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Certain => "certain",
            Self::Impossible => "impossible",
            Self::DieOut => "die_out",
            Self::Step => "step",
            Self::Count => "count",
            Self::Lanczos => "lanczos",
            Self::Iterate => "iterate",
            Self::Eliminate => "eliminate",
        }
    }
}

/// Picks the cheapest method for a reduced group. It depends on nothing else, so bits repeat.
pub fn plan(group: &Group, limits: &Limits) -> Result<Plan, Error> {
    plan_range(group, group.k, 0, limits)
}

/// Plans one table for each k from `first_k` to `group.k`, of which `values` values are read.
pub fn plan_range(
    group: &Group,
    first_k: u64,
    values: u128,
    limits: &Limits,
) -> Result<Plan, Error> {
    let admit = |method, cost: Cost| {
        let reading = if group.exact { values as f64 * cost::fraction(cost.digits) } else { 0.0 };
        limits.check_digits(cost.digits)?;
        limits.check_work(cost.work + reading)?;
        limits.check_memory(cost.memory)?;
        Ok(Plan { method, work: (cost.work + reading) as u64, memory: cost.memory as u64 })
    };
    let tables = (group.k - first_k) as f64 + 1.0;
    match group.question {
        Question::ExpectedMoves if group.exact => {
            return admit(Method::Eliminate, cost::eliminating(group));
        }
        Question::ExpectedMoves => return admit(Method::Iterate, cost::iterating(group)),
        Question::Unbounded if group.exact => {
            return admit(Method::Count, cost::counting(group, tables));
        }
        Question::Unbounded => return admit(Method::Certain, Cost::default()),
        Question::Survival | Question::Distribution(_) => {}
    }
    if longest_walk(group.board, &group.moves).is_some_and(|longest| u128::from(first_k) > longest)
    {
        return admit(Method::Impossible, Cost::default());
    }
    if group.exact {
        return admit(Method::Count, cost::counting(group, tables));
    }

    let stepping = cost::stepping(group, tables);
    let stepped = admit(Method::Step, stepping);
    let (fold, moves) = Fold::of(group, group.board);
    if lanczos::applies(group, &moves) {
        let leaping = cost::leaping(group, tables);
        if leaping.work * if stepped.is_ok() { LEAST_GAIN } else { 1.0 } < stepping.work {
            return admit(Method::Lanczos, leaping).or_else(|refusal| stepped.map_err(|_| refusal));
        }
    }
    let trial = fold.cell_count() * cost::step(fold, &moves);
    if stepped.is_err()
        && !moves.has_opposites()
        && trial <= DIE_OUT_WORK
        && first_k as f64 >= fold.cell_count()
    {
        return admit(Method::DieOut, Cost { work: trial, ..stepping }).or(stepped);
    }
    stepped
}
