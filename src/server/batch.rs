//! How `SolveBatch` turns its requests into replies.

use std::{
    future::{self, poll_fn},
    mem, panic,
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::task::yield_now;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::{
    metrics::Metrics,
    ordered::{Job, WINDOW_BYTES},
};
use crate::{
    engine::{Caller, Pending},
    model::{Error, Limits},
    proto::{AnswerBatch, QueryBatch, QueryFailures, echoed},
};

/// A query, its slot and its share of a wish, where groups have a few queries each.
const QUERY_BYTES: usize = 256;

/// Queries that are taken in at a time.
const RUN: usize = 1024;

/// How long a batch may keep a thread from the sockets that it serves.
const TURN: Duration = Duration::from_millis(1);

/// One batch.
pub struct Batch {
    id: String,
    with_log: bool,
    /// `None` once answered.
    answers: Option<BoxFuture<'static, Pending>>,
}

impl Job for Batch {
    type Request = QueryBatch;
    type Reply = AnswerBatch;

    const RPC: &'static str = "SolveBatch";
    const TOGETHER: usize = 1;

    fn bytes(batch: &QueryBatch, _: &Limits) -> usize {
        // Two always fit, so that one is answered while the other arrives.
        (QUERY_BYTES * batch.query_count()).min(WINDOW_BYTES / 2) + batch.id.len()
    }

    fn start(caller: &Caller, mut batches: Vec<QueryBatch>) -> Result<Self, Status> {
        let batch = batches.pop().unwrap_or_default();
        batch.check_lengths()?;
        let (id, with_log) = (echoed(batch.id.clone()), batch.with_log);
        let (is_long, answers) = (batch.query_count() > RUN, answer(caller.clone(), batch));
        // A long batch is looked up beside the stream, which decodes the next one meanwhile.
        let answers = if is_long { on_its_own_task(answers).boxed() } else { started(answers) };
        Ok(Self { id, with_log, answers: Some(answers) })
    }

    fn poll_reply(
        &mut self,
        metrics: &Metrics,
        context: &mut Context,
    ) -> Poll<Option<(AnswerBatch, usize)>> {
        let Some(answers) = &mut self.answers else { return Poll::Ready(None) };
        let answers = ready!(answers.poll_unpin(context));
        self.answers = None;
        let values = answers.values();
        let reply = AnswerBatch {
            id: mem::take(&mut self.id),
            values: values.iter().map(|value| value.number()).collect(),
            log_values: if self.with_log {
                values.iter().map(|value| value.log()).collect()
            } else {
                Vec::new()
            },
            failures: failures(&answers, metrics),
        };
        Poll::Ready(Some((reply, values.len())))
    }
}

async fn answer(caller: Caller, batch: QueryBatch) -> Pending {
    let mut answers = take_in(&caller, batch).await;
    poll_fn(|context| answers.poll_all(context)).await;
    answers
}

async fn take_in(caller: &Caller, batch: QueryBatch) -> Pending {
    let (count, mut template) = (batch.query_count(), batch.template());
    let (mut sorted, mut turn_started) = (caller.expect(count), Instant::now());
    // Only the first error of each kind is reported, so the others need not be kept.
    let mut firsts = Vec::<Error>::new();
    for first in (0..count).step_by(RUN) {
        if first > 0 && turn_started.elapsed() > TURN {
            yield_now().await;
            turn_started = Instant::now();
        }
        let run = first..count.min(first + RUN);
        sorted.take_in(|intake| match &mut template {
            Err(error) => run.for_each(|_| intake.refuse(error.clone())),
            Ok(group) => {
                for index in run {
                    match batch.fill(index, group) {
                        Ok(square) => intake.ask(group, square),
                        Err(error) => {
                            let alike = |first: &Error| is_alike(first, &error);
                            intake.refuse(place_of(&mut firsts, alike, || error.clone()).clone());
                        }
                    }
                }
            }
        });
    }
    sorted.submit()
}

/// Runs `work` up to its first wait, so that it goes on while earlier batches are pending.
fn started(work: impl Future<Output = Pending> + Send + 'static) -> BoxFuture<'static, Pending> {
    let mut work = work.boxed();
    (&mut work).now_or_never().map_or(work, |answers| future::ready(answers).boxed())
}

/// Starts `work` at once. Otherwise it is as if awaited in place: a drop stops it, and a panic
/// carries over.
fn on_its_own_task(
    work: impl Future<Output = Pending> + Send + 'static,
) -> impl Future<Output = Pending> {
    AbortOnDropHandle::new(tokio::spawn(work))
        .map(|joined| joined.unwrap_or_else(|fault| panic::resume_unwind(Box::new(fault))))
}

fn failures(answers: &Pending, metrics: &Metrics) -> Vec<QueryFailures> {
    let mut kinds = Vec::<(&Error, Vec<i32>)>::new();
    for (index, error) in answers.errors() {
        place_of(&mut kinds, |(first, _)| is_alike(first, error), || (error, Vec::new()))
            .1
            .push(index as i32);
    }
    let report = |(first, indices): (&Error, Vec<i32>)| {
        metrics.count_error(first, indices.len());
        QueryFailures { indices, error: Some(first.to_message()) }
    };
    kinds.into_iter().map(report).collect()
}

fn is_alike(one: &Error, other: &Error) -> bool {
    one.kind() == other.kind() && one.field() == other.field()
}

/// The first of `items` that matches, after adding a new one if none does.
fn place_of<T>(
    items: &mut Vec<T>,
    matches: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> &mut T {
    let index = items.iter().position(matches).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    });
    &mut items[index]
}
