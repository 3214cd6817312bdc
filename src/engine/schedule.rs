//! From a caller's missing groups to their answers: plan, join, wait for memory, build, serve.

use std::{future::poll_fn, pin::pin, task::Poll};

use foldhash::HashMap;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::{
    build::Build,
    call::Call,
    memory::{Lease, Purpose, UNLEASED_BYTES},
    pool::LONG_WORK,
    registry::Joined,
    state::Engine,
    waiter::{Delivery, Replies, Slot, Waiter},
};
use crate::{
    model::{Board, Error, Group, Square},
    solver::{self, Family, Plan, Wanted, slices::pause},
};

/// Work for all the tables of a build that is too little to be worth saving.
const SLIGHT_WORK: f64 = 1e6;
/// Work to plan one group and join those who wait for it.
const JOIN_WORK: f64 = 1e3;

/// What one caller lacks of one reduced group.
pub struct Missing {
    pub real_board: Board,
    /// None at all asks for the table itself.
    pub squares: Vec<(Slot, Square)>,
}

impl Call {
    /// Sees to it that everything `missing` is delivered. Dropping the receiver cancels that.
    pub(super) fn request(&self, missing: Vec<(Group, Missing)>) -> UnboundedReceiver<Delivery> {
        let (replies, deliveries) = mpsc::unbounded_channel();
        // Never ranked as long, since every join that comes before a long build may save another.
        let work = (JOIN_WORK * missing.len() as f64).min(LONG_WORK);
        // Detached, because it must not be dropped half way.
        self.spawn(work, join_all(self.clone(), missing, replies)).detach();
        deliveries
    }
}

async fn join_all(call: Call, missing: Vec<(Group, Missing)>, replies: Replies) {
    let engine = &call.engine;
    // Each family with its first group's place, and the most that any of its groups needs.
    let mut builds = HashMap::<Family, (usize, f64, f64)>::default();
    for (place, (group, Missing { real_board, squares })) in missing.into_iter().enumerate() {
        let waiter = Waiter { replies: replies.clone(), squares };
        if waiter.has_left() {
            break;
        }
        match join(engine, &group, real_board, waiter) {
            Joined::Serve(waiter, outcome) => waiter.serve(&group, &outcome, None).await,
            Joined::QueueBuild(family, Plan { cost, .. }) => {
                let (_, work, memory) = builds.entry(family).or_insert((place, 0.0, 0.0));
                (*work, *memory) = (work.max(cost.work), memory.max(cost.memory));
            }
            Joined::Wait => {}
        }
        pause().await;
    }

    let mut builds: Vec<_> = builds.into_iter().collect();
    builds.sort_unstable_by_key(|&(_, (place, ..))| place);
    for (family, (_, work, memory)) in builds {
        call.spawn(work, claim_and_build(call.clone(), family, memory as u64, replies.clone()))
            .detach();
        pause().await;
    }
}

/// Plans `group` unless that has been done, and with no lock held.
fn join(engine: &Engine, group: &Group, real_board: Board, waiter: Waiter) -> Joined {
    let registry = engine.registry.read();
    if let Some(outcome) = registry.cached(group) {
        return Joined::Serve(waiter, outcome.clone());
    }
    let known = registry.plan(group);
    drop(registry);
    match known.map_or_else(|| solver::plan(group, &engine.limits), Ok) {
        Ok(plan) => engine.registry.write().join(group, real_board, plan, waiter),
        Err(refusal) => Joined::Serve(waiter, Err(refusal)),
    }
}

async fn claim_and_build(call: Call, family: Family, memory: u64, replies: Replies) {
    let engine = &call.engine;
    let lease = tokio::select! {
        biased;
        () = replies.closed() => None,
        lease = engine.memory.lease(&call.account, Purpose::Build, memory) => Some(lease),
    };
    drop(replies);
    // From here on the build belongs to all who wait for it, whoever queued it.
    let room = lease.as_ref().map(|_| memory.max(UNLEASED_BYTES));
    let mut groups = engine.registry.write().claim(&family, room);
    let Some(lease) = lease.filter(|_| !groups.is_empty()) else { return };

    let place_of = |k| groups.binary_search_by_key(&k, |(group, _)| group.k).ok();
    let wanted = Wanted::Only(groups.iter().map(|(group, _)| group.k).collect());
    let build =
        Build::new(engine.clone(), family, wanted, (lease, memory), |k| place_of(k).is_some());
    // A resumed run cannot go back, so the smaller k come after it, from a fresh one.
    let resumed = build.heading().and_then(place_of);
    groups.rotate_left(resumed.unwrap_or(0));
    // Boxed, so that builds that are only queued stay small.
    Box::pin(build_all(engine, build, &groups)).await;
}

async fn build_all(engine: &Engine, mut build: Build, groups: &[(Group, Plan)]) {
    for (done, (group, plan)) in groups.iter().enumerate() {
        let Some(advanced) =
            unless_abandoned(engine, &groups[done..], build.advance(group.k)).await
        else {
            return;
        };
        let is_last = done + 1 == groups.len();
        // Along a curve, tables would cost far more than the moves between them.
        if advanced.is_ok() && !is_last && groups.len() as f64 * plan.cost.table > SLIGHT_WORK {
            let waiters = engine.registry.write().finish_without_table(group, build.elapsed());
            if let Some(waiters) = waiters {
                serve_squares(&mut build, group, waiters).await;
                continue;
            }
        }
        let outcome = async {
            advanced?;
            build.table(group).await
        }
        .await;
        let waiters = engine.registry.write().finish(group, &outcome);
        let bytes = outcome.as_ref().map_or(0, |table| table.bytes());
        let lease = if is_last {
            Some(build.finish().for_table(bytes))
        } else if bytes > UNLEASED_BYTES && waiters.iter().any(Waiter::wants_table) {
            engine.memory.try_lease(bytes).inspect(|_| engine.paused.make_room())
        } else {
            Some(Lease::default())
        };
        for waiter in waiters {
            waiter.serve(group, &outcome, lease.as_ref()).await;
        }
    }
}

async fn serve_squares(build: &mut Build, group: &Group, waiters: Vec<Waiter>) {
    let asked = waiters.iter().flat_map(|waiter| &waiter.squares);
    let squares: Vec<_> = asked.map(|&(_, square)| square).collect();
    let mut values = build.values(group, &squares).await.map(Vec::into_iter);
    for waiter in waiters {
        waiter.serve_values(values.as_mut().map_err(|error| Error::clone(error)));
    }
}

/// Runs `work` for as long as someone waits for one of `groups`.
async fn unless_abandoned<T>(
    engine: &Engine,
    groups: &[(Group, Plan)],
    work: impl Future<Output = T>,
) -> Option<T> {
    let (mut work, groups) = (pin!(work), groups.iter().map(|(group, _)| group));
    poll_fn(|context| {
        let is_wanted = engine.registry.read().is_any_wanted(groups.clone());
        if !is_wanted && engine.registry.write().abandon_if_unwanted(groups.clone()) {
            return Poll::Ready(None);
        }
        work.as_mut().poll(context).map(Some)
    })
    .await
}
