//! How `Solve` and `SolveBatch` turn their requests into replies.

use std::{
    mem,
    task::{Context, Poll, ready},
    vec,
};

use tonic::Status;

use super::{metrics::Metrics, ordered::Job};
use crate::{
    engine::{Caller, Pending},
    model::{Error, Limits},
    proto::{Answer, AnswerBatch, Query, QueryBatch, QueryFailures, echoed},
};

/// A slot and its place in a wish. A query with a group of its own holds about ten times that.
const QUERY_BYTES: usize = 64;

/// Single queries that arrived together.
pub struct Queries {
    ids: vec::IntoIter<String>,
    next: usize,
    answers: Pending,
}

impl Job for Queries {
    type Request = Query;
    type Reply = Answer;

    const RPC: &'static str = "Solve";
    const TOGETHER: usize = 4096;

    #[inline]
    fn bytes(query: &Query, limits: &Limits) -> usize {
        let moves = query.rules.as_ref().map_or(0, |rules| size_of_val(&*rules.moves));
        // Three numbers, of under two digits a move; without a k, assume the worst.
        let digits = query
            .k
            .map_or(u64::MAX, |k| k.unsigned_abs().saturating_mul(2))
            .min(limits.exact_digits);
        2 * QUERY_BYTES
            + query.id.len()
            + moves
            + if query.exact { 256 + 3 * digits as usize } else { 0 }
    }

    fn start(caller: &Caller, mut queries: Vec<Query>) -> Result<Self, Status> {
        let mut ids = Vec::with_capacity(queries.len());
        let sorted = caller.take_in(queries.len(), |intake| {
            for query in &mut queries {
                match query.validate() {
                    Ok((group, square)) => intake.ask(&group, square),
                    Err(error) => intake.refuse(error),
                }
                ids.push(echoed(mem::take(&mut query.id)));
            }
        });
        Ok(Self { ids: ids.into_iter(), next: 0, answers: sorted.submit() })
    }

    #[inline]
    fn poll_reply(
        &mut self,
        metrics: &Metrics,
        context: &mut Context,
    ) -> Poll<Option<(Answer, usize)>> {
        if self.ids.len() == 0 {
            return Poll::Ready(None);
        }
        let outcome = ready!(self.answers.poll_slot(self.next, context))
            .inspect_err(|error| metrics.count_error(error, 1));
        self.next += 1;
        Poll::Ready(self.ids.next().map(|id| (Answer::new(id, outcome), 1)))
    }
}

/// One batch.
pub struct Batch {
    id: String,
    with_log: bool,
    /// `None` once answered.
    answers: Option<Pending>,
}

impl Job for Batch {
    type Request = QueryBatch;
    type Reply = AnswerBatch;

    const RPC: &'static str = "SolveBatch";
    const TOGETHER: usize = 1;

    fn bytes(batch: &QueryBatch, _: &Limits) -> usize {
        QUERY_BYTES
            * [&batch.n, &batch.k, &batch.row, &batch.column]
                .map(Vec::len)
                .into_iter()
                .fold(1, usize::max)
    }

    fn start(caller: &Caller, mut batches: Vec<QueryBatch>) -> Result<Self, Status> {
        let batch = batches.pop().unwrap_or_default();
        let queries = batch.queries()?;
        let sorted = caller.take_in(queries.len, |intake| match queries.template() {
            Err(error) => (0..queries.len).for_each(|_| intake.refuse(error.clone())),
            Ok(mut group) => {
                // Only the first error of each kind is reported, so the others need not be kept.
                let mut firsts = Vec::<Error>::new();
                for index in 0..queries.len {
                    match queries.fill(index, &mut group) {
                        Ok(square) => intake.ask(&group, square),
                        Err(error) => {
                            let place = place_of(
                                &mut firsts,
                                |first| is_alike(first, &error),
                                || error.clone(),
                            );
                            intake.refuse(place.clone());
                        }
                    }
                }
            }
        });
        Ok(Self { answers: Some(sorted.submit()), id: echoed(batch.id), with_log: batch.with_log })
    }

    fn poll_reply(
        &mut self,
        metrics: &Metrics,
        context: &mut Context,
    ) -> Poll<Option<(AnswerBatch, usize)>> {
        if let Some(answers) = &mut self.answers {
            ready!(answers.poll_all(context));
        }
        let Some(answers) = self.answers.take() else { return Poll::Ready(None) };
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
