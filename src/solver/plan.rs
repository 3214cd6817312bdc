//! Picks each group's method. That depends on the group alone, so its bits repeat.

use std::hash::{Hash, Hasher};

use super::{
    method::{Cost, Method, OVERHEAD, PER_CELL, Plan, Run, best_of, cheapest},
    methods::*,
    shortcuts::reduce_region,
    table::fraction_work,
};
use crate::model::{Board, Error, Group, Limits, TableRange};

/// The more accurate come first, and are given up only for a clear gain.
static METHODS: &[&Method] = &[
    &certain::METHOD,
    &impossible::METHOD,
    &balance::METHOD,
    &count::METHOD,
    &eliminate::METHOD,
    &step::METHOD,
    &square::METHOD,
    &lanczos::METHOD,
    &die_out::METHOD,
    &iterate::METHOD,
    &band::METHOD,
    &graded::METHOD,
];

/// Groups that one run can answer, in order of k.
#[derive(Clone, Debug)]
pub struct Family {
    /// Its k is 0.
    group: Group,
    pub method: &'static Method,
}

/// Plans a reduced group.
pub fn plan(group: &Group, limits: &Limits) -> Result<Plan, Error> {
    cheapest(METHODS, group, limits)
}

/// What a range of tables needs, where each k is planned as if it were alone, and the last method.
///
/// It may not fit the limits.
pub fn plan_range(range: &TableRange, limits: &Limits) -> Result<Plan, Error> {
    let (mut total, mut last_family) = (Cost::default(), None);
    let (mut from, mut k) = (range.first_k, range.first_k);
    let squares = range.region.area() as f64;
    loop {
        // The plan of a stretch's last k stands for all of it.
        let group = reduce_region(&Group { k, ..range.group.clone() }, range.region).0;
        let plan @ Plan { method, cost } = best_of(METHODS, &group, limits)?;
        let family = Some(plan.family(&group, range.group.board));
        let (tables, starts_afresh) = ((k - from + 1) as f64, family != last_family);
        let per_value =
            if group.exact { fraction_work(cost.digits) } else { PER_CELL + cost.value };
        let reading = cost.table.min(squares * cost.square) + squares * per_value + OVERHEAD;
        total.work += if starts_afresh { (cost.work - cost.next_k).max(0.0) } else { 0.0 };
        total.work += tables * (cost.next_k + reading);
        (total.memory, total.digits) =
            (total.memory.max(cost.memory), total.digits.max(cost.digits));
        if k == range.group.k {
            return Ok(Plan { method, cost: total });
        }
        (from, k, last_family) = (k + 1, range.group.k.min(k + 1 + k / 8), family);
    }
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
