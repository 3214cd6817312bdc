//! From a caller's missing groups to their tables: plan, join, wait for memory, build, serve.

use std::{
    future::poll_fn, panic::AssertUnwindSafe, pin::pin, sync::Arc, task::Poll, time::Instant,
};

use foldhash::HashMap;
use futures_util::FutureExt;
use tracing::{debug, error};

use super::{
    Caller, Engine,
    memory::{Lease, UNLEASED_BYTES},
    registry::{Family, Joined},
    waiter::{Outcome, Replies, Slot, Waiter},
};
use crate::{
    model::{Board, Error, Group, Square},
    solver::{self, Build, Method, Plan, pace::pause},
};

/// Building a table for this k panics, so that tests can watch the server survive it.
#[cfg(test)]
pub const PANICKING_K: u64 = 1313;

/// What one caller wants of one reduced group.
pub struct Wish {
    pub real_board: Board,
    pub squares: Vec<(Slot, Square)>,
}

/// Sees to it that every wish is answered on `replies`.
pub async fn request(caller: Caller, mut wishes: Vec<(Group, Wish)>, replies: Replies) {
    let engine = &caller.engine;
    wishes.sort_by_cached_key(|(_, wish)| wish.squares.first().map(|&(slot, _)| slot));

    // Each family with its first wish's place, and the most that any of its wishes needs.
    let mut passes = HashMap::<Family, (usize, Plan)>::default();
    for (place, (group, Wish { real_board, squares })) in wishes.into_iter().enumerate() {
        let waiter = Waiter { replies: replies.clone(), squares };
        if waiter.has_left() {
            break;
        }
        let known = engine.registry.read().plan(&group);
        let joined = match known.map_or_else(|| solver::plan(&group, &engine.limits), Ok) {
            Ok(plan) => engine.registry.write().join(&group, real_board, plan, waiter),
            Err(refusal) => Joined::Serve(waiter, Err(refusal)),
        };
        match joined {
            Joined::Serve(waiter, outcome) => {
                waiter.serve(&group, &outcome, &Lease::default()).await
            }
            Joined::QueuePass(family, plan) => {
                let (_, most) = passes.entry(family).or_insert((place, plan));
                (most.work, most.memory) = (most.work.max(plan.work), most.memory.max(plan.memory));
            }
            Joined::Wait => {}
        }
        pause().await;
    }

    let mut passes: Vec<_> = passes.into_iter().collect();
    passes.sort_unstable_by_key(|&(_, (place, _))| place);
    for (family, (_, plan)) in passes {
        caller
            .spawn(plan.work, pass(caller.clone(), family, plan.memory, replies.clone()))
            .detach();
        pause().await;
    }
}

async fn pass(caller: Caller, family: Family, memory: u64, replies: Replies) {
    let engine = &caller.engine;
    let lease = tokio::select! {
        biased;
        () = replies.closed() => None,
        lease = engine.memory.lease(&caller.client, memory) => Some(lease),
    };
    drop(replies);
    // From here on the pass belongs to all who wait for it, whoever queued it.
    let groups =
        engine.registry.write().claim(&family, lease.as_ref().map(|_| memory.max(UNLEASED_BYTES)));
    if let Some(lease) = lease {
        // Boxed, so that passes that are only queued stay small.
        Box::pin(build(engine, &groups, family.method, &lease)).await;
    }
}

async fn build(engine: &Engine, groups: &[Group], method: Method, lease: &Lease) {
    let Some(largest) = groups.last() else { return };
    let ks: Vec<u64> = groups.iter().map(|group| group.k).collect();
    let mut build = Build::new(largest.clone(), method, ks.into_iter(), engine.limits);
    let mut fault = None;
    for (done, group) in groups.iter().enumerate() {
        let outcome = if let Some(fault) = &fault {
            Err(Error::clone(fault))
        } else {
            let next = next_table(engine, &mut build, largest, method);
            match unless_abandoned(engine, &groups[done..], next).await {
                None => return debug!(k = group.k, "build abandoned"),
                Some(Ok(outcome)) => outcome,
                Some(Err(panicked)) => Err(fault.insert(panicked).clone()),
            }
        };
        let waiters = engine.registry.write().land(group, &outcome);
        for waiter in waiters {
            waiter.serve(group, &outcome, lease).await;
        }
        pause().await;
    }
}

/// Runs `work` for as long as someone waits for one of `groups`.
async fn unless_abandoned<T>(
    engine: &Engine,
    groups: &[Group],
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| {
        if engine.registry.write().abandon_if_unwanted(groups) {
            return Poll::Ready(None);
        }
        work.as_mut().poll(context).map(Some)
    })
    .await
}

/// The next outcome of `build`. An error outside it means that the build is broken for good.
pub async fn next_table<K: Iterator<Item = u64>>(
    engine: &Engine,
    build: &mut Build<K>,
    largest: &Group,
    method: Method,
) -> Result<Outcome, Error> {
    let started = Instant::now();
    let next = async {
        #[cfg(test)]
        assert_ne!(largest.k, PANICKING_K);
        build.next().await
    };
    let Ok(Some((k, table))) = AssertUnwindSafe(next).catch_unwind().await else {
        error!(group = ?largest, "a build failed");
        return Err(Error::internal(
            "the server failed while building this table; its log has the cause",
        ));
    };
    if table.is_ok() {
        engine.stats.record_table(largest, k, method, started.elapsed());
    }
    Ok(table.map(Arc::new))
}
