use std::collections::BTreeMap;

use foldhash::{HashMap, fast::RandomState};
use quick_cache::{
    Weighter,
    unsync::{Cache, DefaultLifecycle},
};

use super::waiter::{Outcome, Waiter};
use crate::{
    model::{Board, ErrorKind, Group, Question},
    solver::{Method, Plan},
};

/// Every table that is cached or on its way, under one lock so that none is built twice.
///
/// A flight starts *unclaimed*. Everyone who joins it then queues a pass of their own, so nobody
/// depends on another's place in the queue, and the first pass to start claims it.
pub struct Registry {
    cache: Cache<Group, Outcome, Bytes, RandomState>,
    flights: HashMap<Group, Flight>,
    /// By k, with the memory that each needs.
    unclaimed: HashMap<Family, BTreeMap<u64, (Group, u64)>>,
}

/// Groups that one pass can build.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Family {
    /// Its k is 0.
    group: Group,
    pub method: Method,
}

struct Flight {
    plan: Plan,
    waiters: Vec<Waiter>,
    /// `None` once claimed.
    family: Option<Family>,
}

/// What a waiter must do after joining.
pub enum Joined {
    /// The outcome is known already.
    Serve(Waiter, Outcome),
    QueuePass(Family, Plan),
    Wait,
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Group, Outcome> for Bytes {
    fn weight(&self, group: &Group, outcome: &Outcome) -> u64 {
        const ENTRY_BYTES: u64 = 256;
        ENTRY_BYTES
            + size_of_val(&*group.moves) as u64
            + outcome.as_ref().map_or(ENTRY_BYTES, |table| table.bytes())
    }
}

impl Family {
    /// The family of a reduced `group` that was asked about `real_board`.
    pub fn new(group: &Group, real_board: Board, method: Method) -> Self {
        // Stepping passes through the reduced board of every smaller k.
        let grows =
            group.question == Question::Survival && matches!(method, Method::Step | Method::Count);
        Self {
            group: Group {
                board: if grows { real_board } else { group.board },
                k: 0,
                ..group.clone()
            },
            method,
        }
    }
}

impl Registry {
    pub fn new(cache_bytes: u64) -> Self {
        let cache =
            Cache::with(cache_bytes, Bytes, RandomState::default(), DefaultLifecycle::default());
        Self { cache, flights: HashMap::default(), unclaimed: HashMap::default() }
    }

    #[inline]
    pub fn cached(&self, group: &Group) -> Option<&Outcome> {
        self.cache.get(group)
    }

    pub fn cache_bytes(&self) -> u64 {
        self.cache.weight()
    }

    pub fn flight_count(&self) -> usize {
        self.flights.len()
    }

    /// The plan of a group that is on its way.
    pub fn plan(&self, group: &Group) -> Option<Plan> {
        self.flights.get(group).map(|flight| flight.plan)
    }

    pub fn join(&mut self, group: &Group, real_board: Board, plan: Plan, waiter: Waiter) -> Joined {
        if let Some(outcome) = self.cache.get(group) {
            return Joined::Serve(waiter, outcome.clone());
        }
        let flight = self.flights.entry(group.clone()).or_insert_with(|| {
            let family = Family::new(group, real_board, plan.method);
            self.unclaimed
                .entry(family.clone())
                .or_default()
                .insert(group.k, (group.clone(), plan.memory));
            Flight { plan, waiters: Vec::new(), family: Some(family) }
        });
        if flight.waiters.len() == flight.waiters.capacity() {
            flight.waiters.retain(|waiter| !waiter.has_left());
        }
        flight.waiters.push(waiter);
        flight.family.clone().map_or(Joined::Wait, |family| Joined::QueuePass(family, plan))
    }

    /// Claims the flights of `family` that fit in `memory`, by k, and forgets the unwanted ones.
    pub fn claim(&mut self, family: &Family, memory: Option<u64>) -> Vec<Group> {
        let Some(members) = self.unclaimed.get_mut(family) else { return Vec::new() };
        let mut claimed = Vec::new();
        members.retain(|_, (group, needs)| {
            match self.flights.get_mut(group).filter(|flight| flight.is_wanted()) {
                Some(_) if memory.is_none_or(|memory| *needs > memory) => return true,
                Some(flight) => {
                    flight.family = None;
                    claimed.push(group.clone());
                }
                None => drop(self.flights.remove(group)),
            }
            false
        });
        if members.is_empty() {
            self.unclaimed.remove(family);
        }
        claimed
    }

    /// Gives up the claimed `groups` if nobody waits for any of them, and says whether it did.
    pub fn abandon_if_unwanted(&mut self, groups: &[Group]) -> bool {
        if groups.iter().rev().any(|group| self.flights.get(group).is_some_and(Flight::is_wanted)) {
            return false;
        }
        for group in groups {
            self.flights.remove(group);
        }
        true
    }

    /// Ends a claimed flight, and returns those who wait for it.
    pub fn land(&mut self, group: &Group, outcome: &Outcome) -> Vec<Waiter> {
        // A refusal found only by trying would cost as much again; a fault may not recur.
        if !outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Internal) {
            self.cache.insert(group.clone(), outcome.clone());
        }
        self.flights.remove(group).map(|flight| flight.waiters).unwrap_or_default()
    }
}

impl Flight {
    fn is_wanted(&self) -> bool {
        self.waiters.iter().any(|waiter| !waiter.has_left())
    }
}
