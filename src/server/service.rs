//! The RPCs of `KnightService`.

use std::{future::poll_fn, sync::Arc};

use futures_util::{StreamExt, stream::BoxStream};
use tonic::{Request, Response, Status, Streaming};
use tracing::info;

use super::{
    batch::Batch,
    call::busy,
    connection::Peer,
    metrics::Metrics,
    ordered::{Job, Ordered},
    queries::Queries,
};
use crate::{
    engine::{Chunk, Engine},
    model::{Error, Exact, Limits, Question, TableOrder},
    proto::{
        self, Answer, DistributionRequest, Info, InfoRequest, Query, QueryBatch, TableChunk,
        TableRequest, knight_service_server::KnightService,
    },
};

type Reply<T> = Result<Response<T>, Status>;
type TableChunks = BoxStream<'static, Result<TableChunk, Status>>;

pub struct Service {
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
}

#[tonic::async_trait]
impl KnightService for Service {
    type SolveStream = Ordered<Queries>;
    type SolveBatchStream = Ordered<Batch>;
    type GetTablesStream = TableChunks;
    type GetDistributionStream = TableChunks;

    async fn solve(&self, request: Request<Streaming<Query>>) -> Reply<Self::SolveStream> {
        self.ordered(request)
    }

    async fn solve_batch(
        &self,
        request: Request<Streaming<QueryBatch>>,
    ) -> Reply<Self::SolveBatchStream> {
        self.ordered(request)
    }

    async fn solve_one(&self, request: Request<Query>) -> Reply<Answer> {
        let (peer, query) = open(request)?;
        let outcome = match query.validate() {
            Err(error) => Err(error),
            Ok((group, square)) => {
                let caller = peer.client.call(&self.engine);
                let mut sorted = caller.expect(1);
                sorted.take_in(|intake| intake.ask(&group, square));
                let place = sorted.is_cold().then(|| peer.queue.try_acquire());
                let _place = place.transpose().map_err(|_| self.queue_is_full())?;
                let mut answers = sorted.submit();
                poll_fn(|context| answers.poll_slot(0, context)).await
            }
        };
        self.metrics.queries.inc();
        let answer = outcome.map_err(|error| failed(&self.metrics, &error))?;
        Ok(Response::new(Answer::new(query.id, Ok(answer))))
    }

    async fn get_tables(&self, request: Request<TableRequest>) -> Reply<TableChunks> {
        let (peer, request) = open(request)?;
        self.tables("GetTables", &peer, request.validate(), request.with_log)
    }

    async fn get_distribution(&self, request: Request<DistributionRequest>) -> Reply<TableChunks> {
        let (peer, request) = open(request)?;
        self.tables("GetDistribution", &peer, request.validate(), request.with_log)
    }

    async fn get_info(&self, _: Request<InfoRequest>) -> Reply<Info> {
        let limits = self.engine.limits;
        Ok(Response::new(Info {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            limits: Some(proto::Limits {
                request_bytes: Limits::REQUEST_BYTES as i64,
                batch_queries: Limits::BATCH_QUERIES as i64,
                moves: Limits::MOVES as i64,
                jump: Limits::JUMP.into(),
                id_bytes: Limits::ID_BYTES as i64,
                work: limits.work.cast_signed(),
                memory_bytes: limits.memory_bytes.cast_signed(),
                table_values: limits.table_values.cast_signed(),
                exact_digits: limits.exact_digits.cast_signed(),
            }),
            queries: self.metrics.queries.get().cast_signed(),
            groups_solved: self.engine.stats.groups_solved.get().cast_signed(),
        }))
    }
}

impl Service {
    fn queue_is_full(&self) -> Status {
        self.metrics.count_refusal("queue");
        let cause = "too many calls of this connection wait for tables (--max-queued)";
        busy(format!("{cause}; streams may wait"))
    }

    fn ordered<J: Job>(&self, request: Request<Streaming<J::Request>>) -> Reply<Ordered<J>> {
        let (peer, requests) = open(request)?;
        let caller = peer.client.call(&self.engine);
        Ok(Response::new(Ordered::new(caller, self.metrics.clone(), peer.span.clone(), requests)))
    }

    fn tables(
        &self,
        rpc: &str,
        peer: &Peer,
        order: Result<TableOrder, Error>,
        with_log: bool,
    ) -> Reply<TableChunks> {
        let metrics = self.metrics.clone();
        let order = order.map_err(|error| failed(&metrics, &error))?;
        let (board, k, has_k) =
            (order.group.board, order.group.k, order.group.question != Question::ExpectedMoves);
        let chunks = peer
            .client
            .call(&self.engine)
            .tables(order)
            .map_err(|error| failed(&metrics, &error))?;
        info!(parent: &peer.span, rpc, rows = board.rows, columns = board.columns, k, "streaming tables");

        let message = move |Chunk { k, region, values, exact }| TableChunk {
            k: has_k.then_some(k.cast_signed()),
            region: Some(region.to_message()),
            values: values.iter().map(|value| value.number()).collect(),
            log_values: if with_log {
                values.iter().map(|value| value.log()).collect()
            } else {
                Vec::new()
            },
            exact: exact.into_iter().map(Exact::into_message).collect(),
        };
        Ok(Response::new(
            chunks
                .map(move |chunk| chunk.map(message).map_err(|error| failed(&metrics, &error)))
                .boxed(),
        ))
    }
}

fn open<T>(request: Request<T>) -> Result<(Arc<Peer>, T), Status> {
    let (_, mut extensions, message) = request.into_parts();
    Ok((
        extensions.remove().ok_or_else(|| Status::internal("the call has no connection"))?,
        message,
    ))
}

fn failed(metrics: &Metrics, error: &Error) -> Status {
    metrics.count_error(error, 1);
    error.to_status()
}
