//! How `Solve` turns its requests into replies.

use std::{
    mem,
    task::{Context, Poll, ready},
    vec,
};

use tonic::Status;

use super::{metrics::Metrics, ordered::Job};
use crate::{
    engine::{Caller, Pending},
    model::Limits,
    proto::{Answer, Query, echoed},
};

/// An id, a slot and its place in a wish. A query with a group of its own holds four times that.
const QUERY_BYTES: usize = 128;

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
        QUERY_BYTES
            + query.id.len()
            + moves
            + if query.exact { 256 + 3 * digits as usize } else { 0 }
    }

    fn start(caller: &Caller, mut queries: Vec<Query>) -> Result<Self, Status> {
        let mut ids = Vec::with_capacity(queries.len());
        let mut sorted = caller.expect(queries.len());
        sorted.take_in(|intake| {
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
