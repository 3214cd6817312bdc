//! Whole tables, in chunks, at the pace of their reader.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use async_task::Task;
use futures_util::Stream;
use tokio::sync::mpsc;

use super::{
    Caller,
    memory::Lease,
    pass::{self, Wish},
    waiter::Delivery,
};
use crate::{
    model::{Error, Exact, Group, Question, Region, Square, TableOrder, Value},
    solver::{self, Build, Plan, Table, View, pace::pause},
};

/// About the size of a chunk, unless one exact number is larger.
const CHUNK_BYTES: u64 = 128 << 10;
/// A value and its logarithm.
const SQUARE_BYTES: u64 = 16;
/// Chunks that may be ready before the reader takes one.
const CHUNKS_AHEAD: usize = 8;

/// Part of the table for one k.
pub struct Chunk {
    pub k: u64,
    pub region: Region,
    pub values: Vec<Value>,
    pub exact: Vec<Exact>,
}

/// The chunks of one order. Dropping it stops the work.
pub struct Chunks {
    /// `None` marks the end, so that a lost task cannot pass for a finished one.
    receiver: mpsc::Receiver<Option<Result<Chunk, Error>>>,
    _task: Task<()>,
}

struct Producer {
    caller: Caller,
    order: TableOrder,
    reduced: Group,
    view: View,
    sender: mpsc::Sender<Option<Result<Chunk, Error>>>,
}

impl Caller {
    /// Starts on `order`, unless it is past a limit.
    pub fn tables(&self, mut order: TableOrder) -> Result<Chunks, Error> {
        let limits = &self.engine.limits;
        let values =
            order.region.area().saturating_mul(u128::from(order.group.k - order.first_k) + 1);
        limits.check_table_values(values)?;
        if is_out_of_reach(&order) {
            order.group.question = Question::Unbounded;
        }
        let (reduced, view) = solver::reduce(&order.group);
        let plan = solver::plan_range(&reduced, order.first_k, values, limits)?;

        let (sender, receiver) = mpsc::channel(CHUNKS_AHEAD);
        let producer = Producer { caller: self.clone(), order, reduced, view, sender };
        let task = self.spawn(0, async move {
            let is_range = producer.order.first_k < producer.reduced.k;
            let result = if is_range {
                Box::pin(producer.range(plan)).await
            } else {
                producer.single().await
            };
            producer.send(result.err().map(Err)).await;
        });
        Ok(Chunks { receiver, _task: task })
    }
}

/// Whether no square of the region can feel an edge. Its corners are the nearest to them.
fn is_out_of_reach(TableOrder { group, region, .. }: &TableOrder) -> bool {
    let far = Square {
        row: region.corner.row + region.height - 1,
        column: region.corner.column + region.width - 1,
    };
    [region.corner, far]
        .into_iter()
        .all(|corner| solver::certain_survival(group, corner) == Some(Value::ONE))
}

impl Producer {
    /// One table, shared with everyone else who wants it.
    async fn single(&self) -> Result<(), Error> {
        let (table, _lease) = match self.cached().await {
            Some(held) => held,
            None => self.built().await?,
        };
        self.send_table(self.reduced.k, &table).await;
        Ok(())
    }

    /// The cache may drop a table while it is being sent, so the reader leases its memory.
    async fn cached(&self) -> Option<(Arc<Table>, Lease)> {
        let engine = &self.caller.engine;
        let look_up = || engine.registry.read().cached(&self.reduced)?.clone().ok();
        // One chunk of doubles never waits for its reader.
        if !self.reduced.exact && self.order.region.area() <= (CHUNK_BYTES / SQUARE_BYTES).into() {
            return Some((look_up()?, Lease::default()));
        }
        let bytes = look_up()?.bytes();
        let lease = engine.memory.lease(&self.caller.client, bytes).await;
        Some((look_up()?, lease))
    }

    async fn built(&self) -> Result<(Arc<Table>, Lease), Error> {
        let (replies, mut deliveries) = mpsc::unbounded_channel();
        let wishes = vec![(
            self.reduced.clone(),
            Wish { real_board: self.order.group.board, squares: Vec::new() },
        )];
        // A task of its own, because it must not be dropped half way.
        self.caller.spawn(0, pass::request(self.caller.clone(), wishes, replies)).detach();
        match deliveries.recv().await {
            Some(Delivery::Table(table, lease)) => Ok((table, lease)),
            Some(Delivery::Failed(_, error)) => Err(error),
            _ => Err(Error::lost()),
        }
    }

    /// A private pass, since it must stop whenever the reader does.
    async fn range(&self, plan: Plan) -> Result<(), Error> {
        let engine = &self.caller.engine;
        let _lease = engine.memory.lease(&self.caller.client, plan.memory).await;
        let ks = self.order.first_k..=self.reduced.k;
        let mut build = Build::new(self.reduced.clone(), plan.method, ks.clone(), engine.limits);
        for k in ks {
            let table = pass::next_table(engine, &mut build, &self.reduced, plan.method).await??;
            self.send_table(k, &table).await;
        }
        Ok(())
    }

    async fn send_table(&self, k: u64, table: &Table) {
        let view = self.view.onto(table.board());
        let bytes_per_square =
            if self.reduced.exact { 64 + 3 * table.digits() } else { SQUARE_BYTES };
        for region in self.order.region.pieces((CHUNK_BYTES / bytes_per_square).max(1)) {
            let squares = || region.squares().map(|square| view.locate(square));
            let values = squares().map(|square| table.value(square)).collect();
            let exact = if self.reduced.exact {
                squares().map(|square| table.fraction(square)).collect()
            } else {
                Vec::new()
            };
            self.send(Some(Ok(Chunk { k, region, values, exact }))).await;
            pause().await;
        }
    }

    async fn send(&self, item: Option<Result<Chunk, Error>>) {
        // Without a reader this task is being dropped, and stops at its next pause.
        let _ = self.sender.send(item).await;
    }
}

impl Stream for Chunks {
    type Item = Result<Chunk, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        Poll::Ready(
            ready!(self.receiver.poll_recv(context)).unwrap_or_else(|| Some(Err(Error::lost()))),
        )
    }
}
