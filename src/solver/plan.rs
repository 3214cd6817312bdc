//! Picks each group's method. That depends on the group alone, so its bits repeat.

use std::hash::{Hash, Hasher};

use super::{
    method::{Cost, Method, OVERHEAD, PER_CELL, Run},
    methods::{certain, count, die_out, eliminate, impossible, iterate, lanczos, step},
    shortcuts::reduce_region,
    table::fraction_work,
};
use crate::model::{Board, Error, Group, Limits, TableRange};

/// The more accurate come first, and are given up only for a clear gain.
static METHODS: &[&Method] = &[
    &certain::METHOD,
    &impossible::METHOD,
    &count::METHOD,
    &eliminate::METHOD,
    &step::METHOD,
    &lanczos::METHOD,
    &die_out::METHOD,
    &iterate::METHOD,
];
const CLEAR_GAIN: f64 = 1.5;

/// A method that fits the limits, and what it needs.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: &'static Method,
    pub cost: Cost,
}

/// Groups that one run can answer, in order of k.
#[derive(Clone, Debug)]
pub struct Family {
    /// Its k is 0.
    group: Group,
    pub method: &'static Method,
}

/// Plans a reduced group. If no method fits the limits, the error is that of the cheapest.
pub fn plan(group: &Group, limits: &Limits) -> Result<Plan, Error> {
    let plans = METHODS
        .iter()
        .filter_map(|&method| Some(Plan { method, cost: (method.cost)(group, limits)? }));
    let best = plans.reduce(|best, other| {
        let is_better = match [best, other].map(|plan| limits.fit(plan.cost.work, plan.cost.memory))
        {
            [true, true] => CLEAR_GAIN * other.cost.work < best.cost.work,
            [false, false] => other.cost.work < best.cost.work,
            [_, fits] => fits,
        };
        if is_better { other } else { best }
    });
    let best = best.ok_or_else(|| Error::internal("no method applies to this question"))?;
    admit(best.cost, limits).map(|()| best)
}

/// What a range of tables needs, where each k is planned as if it were alone.
pub fn plan_range(range: &TableRange, limits: &Limits) -> Result<Cost, Error> {
    let (mut total, mut last_family) = (Cost::default(), None);
    let (mut from, mut k) = (range.first_k, range.first_k);
    let squares = range.region.area() as f64;
    loop {
        // The plan of a stretch's last k stands for all of it.
        let group = reduce_region(&Group { k, ..range.group.clone() }, range.region).0;
        let plan @ Plan { cost, .. } = plan(&group, limits)?;
        let family = Some(plan.family(&group, range.group.board));
        let (tables, starts_afresh) = ((k - from + 1) as f64, family != last_family);
        let per_value = if group.exact { fraction_work(cost.digits) } else { PER_CELL };
        let reading = cost.table.min(squares * cost.square) + squares * per_value + OVERHEAD;
        total.work += if starts_afresh { cost.work - cost.next_k } else { 0.0 };
        total.work += tables * (cost.next_k + reading);
        total.memory = total.memory.max(cost.memory);
        if k == range.group.k {
            return admit(total, limits).map(|()| total);
        }
        (from, k, last_family) = (k + 1, range.group.k.min(k + 1 + k / 8), family);
    }
}

fn admit(cost: Cost, limits: &Limits) -> Result<(), Error> {
    limits.check_digits(cost.digits)?;
    limits.check_work(cost.work)?;
    limits.check_memory(cost.memory)
}

impl Plan {
    /// The family of the reduced `group` that this is the plan of.
    pub fn family(&self, group: &Group, real_board: Board) -> Family {
        let board = (self.method.board)(group, real_board);
        Family { group: Group { board, k: 0, ..group.clone() }, method: self.method }
    }
}

impl Family {
    pub fn start(&self, limits: Limits) -> Box<dyn Run> {
        (self.method.start)(self.group.clone(), limits)
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.group == other.group && self.method.name == other.method.name
    }
}

impl Eq for Family {}

impl Hash for Family {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.group.hash(state);
    }
}
