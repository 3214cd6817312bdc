//! What the planner and the engine know of a method.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};

use super::table::Table;
use crate::model::{Board, Error, Group, Limits, Square, Value};

/// Allocating and planning, whatever the size.
pub const OVERHEAD: f64 = 2_000.0;
/// Laying out one cell, or turning it into an answer.
pub const PER_CELL: f64 = 4.0;
/// A method is given up for a later, less accurate one only if that is this much quicker.
const CLEAR_GAIN: f64 = 1.5;

/// One way to compute tables.
#[derive(Debug)]
pub struct Method {
    /// As logs and metrics have it.
    pub name: &'static str,
    /// What it needs for a reduced group, or `None` if it does not apply.
    pub cost: fn(&Group, &Limits) -> Option<Cost>,
    /// The board to run on for a reduced group and its real board. One run serves every k that
    /// has the same.
    pub board: fn(&Group, Board) -> Board,
    /// Starts a run for the group on that board. Its k means nothing.
    pub start: fn(Group, Limits) -> Box<dyn Run>,
}

/// The needs of one table. Work is in about nanoseconds of one core, fitted by `benches/estimate`.
///
/// Everything is a double, because a group is not yet known to be of sensible size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub work: f64,
    pub memory: f64,
    /// In the longest exact number.
    pub digits: f64,
    /// The work of going on to the next k, on average.
    pub next_k: f64,
    /// The work of [`Run::table`], and of one square of [`Run::values`].
    pub table: f64,
    pub square: f64,
    /// The work of reading one value from the table, if that is more than a copy.
    pub value: f64,
}

/// A method that fits the limits, and what it needs.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: &'static Method,
    pub cost: Cost,
}

/// A method at work. Every answer has the bits that it would have from a run of its own.
pub trait Run: Send {
    /// Does the work for `k`, which is more than last time.
    fn advance(&mut self, k: u64, later: Wanted) -> BoxFuture<'_, Result<(), Error>>;

    /// The table for that k. It is read once, by this or by [`Self::values`].
    fn table(&mut self) -> BoxFuture<'_, Table>;

    /// Some squares of it, which a method may find without the rest.
    fn values<'a>(&'a mut self, squares: &'a [Square]) -> BoxFuture<'a, Vec<Value>> {
        Box::pin(async move { self.table().await.values(squares).await })
    }
}

/// The k that a run will be asked for, so that it can share work between them.
#[derive(Clone, Debug)]
pub enum Wanted {
    UpTo(u64),
    /// In ascending order.
    Only(Arc<[u64]>),
}

/// The best of `methods` for `group`. If none fits the limits, the error is that of the cheapest.
pub fn cheapest(
    methods: &[&'static Method],
    group: &Group,
    limits: &Limits,
) -> Result<Plan, Error> {
    let best = best_of(methods, group, limits)?;
    best.cost.admit(limits).map(|()| best)
}

/// The same, whether or not it fits.
pub fn best_of(methods: &[&'static Method], group: &Group, limits: &Limits) -> Result<Plan, Error> {
    let plans = methods
        .iter()
        .filter_map(|&method| Some(Plan { method, cost: (method.cost)(group, limits)? }));
    let best = plans.reduce(|best, other| {
        let is_better = match [best, other].map(|plan| plan.cost.fits(limits)) {
            [true, true] => CLEAR_GAIN * other.cost.work < best.cost.work,
            [false, false] => other.cost.work < best.cost.work,
            [_, fits] => fits,
        };
        if is_better { other } else { best }
    });
    best.ok_or_else(|| Error::over_limit("work", "no method applies to this question"))
}

impl Cost {
    pub fn fits(&self, limits: &Limits) -> bool {
        self.work <= limits.work as f64 && self.memory <= limits.memory_bytes as f64
    }

    pub fn admit(&self, limits: &Limits) -> Result<(), Error> {
        limits.check_digits(self.digits)?;
        limits.check_work(self.work)?;
        limits.check_memory(self.memory)
    }
}

impl Wanted {
    pub fn after(&self, k: u64) -> Option<u64> {
        match self {
            Self::UpTo(last) => (k < *last).then_some(k + 1),
            Self::Only(ks) => ks.get(ks.partition_point(|&other| other <= k)).copied(),
        }
    }
}

/// For [`Method::board`], where a run cannot change its board.
pub fn reduced_board(group: &Group, _: Board) -> Board {
    group.board
}

/// The run of a method that starts afresh for each k.
pub fn each_alone<F>(group: Group, solve: impl Fn(Group) -> F + Send + 'static) -> Box<dyn Run>
where
    F: Future<Output = Result<Table, Error>> + Send + 'static,
{
    struct Alone<S>(Group, S, Option<Table>);

    impl<S: Fn(Group) -> F + Send, F> Run for Alone<S>
    where
        F: Future<Output = Result<Table, Error>> + Send + 'static,
    {
        fn advance(&mut self, k: u64, _: Wanted) -> BoxFuture<'_, Result<(), Error>> {
            let solved = self.1(Group { k, ..self.0.clone() });
            solved.map(|table| table.map(|table| self.2 = Some(table))).boxed()
        }

        fn table(&mut self) -> BoxFuture<'_, Table> {
            async { self.2.take().expect("a run advances before it is read") }.boxed()
        }
    }
    Box::new(Alone(group, solve, None))
}
