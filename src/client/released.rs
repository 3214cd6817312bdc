//! The client for the messages of [`proto`]: a thin layer over [`v1`](super::v1).

use std::mem::take;

use futures_util::{Stream, StreamExt, stream::Map};
use prost::Message;
use tonic::transport::Channel;

use super::{ClientError, ConnectOptions, v1 as current};
use crate::{proto, v1};

type Upgrade = fn(proto::QueryBatch) -> v1::QueryBatch;

/// A connection to one server, or to a load balancer. Clones share it.
///
/// Its methods are those of [`v1::Client`](current::Client), where they are described.
#[derive(Clone, Debug)]
pub struct Client(current::Client);

/// The replies to [`Client::solve_batches`]: exactly one per batch, in order.
#[derive(Debug)]
pub struct AnswerBatches<S>(current::AnswerBatches<Map<S, Upgrade>>);

/// The reply to [`Client::tables`] or [`Client::distribution`]: each value exactly once.
#[derive(Debug)]
pub struct TableChunks(current::TableChunks);

#[allow(missing_docs)]
impl Client {
    pub async fn connect(url: &str, options: &ConnectOptions) -> Result<Self, ClientError> {
        current::Client::connect(url, options).await.map(Self)
    }

    pub fn from_channel(channel: Channel) -> Self {
        Self(current::Client::from_channel(channel))
    }

    pub async fn solve(&self, queries: &[proto::Query]) -> Result<Vec<proto::Answer>, ClientError> {
        let queries: Vec<_> = queries.iter().map(twin).collect();
        Ok(self.0.solve(&queries).await?.iter().map(twin).collect())
    }

    pub fn solve_batches<S>(&self, batches: S) -> AnswerBatches<S>
    where
        S: Stream<Item = proto::QueryBatch> + Unpin,
    {
        let convert = |mut batch: proto::QueryBatch| {
            let [n, k, row, column] =
                [&mut batch.n, &mut batch.k, &mut batch.row, &mut batch.column].map(take);
            v1::QueryBatch { n, k, row, column, ..twin(&batch) }
        };
        AnswerBatches(self.0.solve_batches(batches.map(convert as _)))
    }

    pub fn tables(&self, request: proto::TableRequest) -> TableChunks {
        TableChunks(self.0.tables(twin(&request)))
    }

    pub fn distribution(&self, request: proto::DistributionRequest) -> TableChunks {
        TableChunks(self.0.distribution(twin(&request)))
    }

    pub async fn info(&self) -> Result<proto::Info, ClientError> {
        self.0.info().await.map(|info| twin(&info))
    }

    pub async fn is_serving(&self) -> Result<bool, ClientError> {
        self.0.is_serving().await
    }
}

impl<S: Stream<Item = proto::QueryBatch> + Unpin> AnswerBatches<S> {
    /// Returns the next reply, or `None` when the input has ended and all of it is answered.
    pub async fn next(&mut self) -> Result<Option<proto::AnswerBatch>, ClientError> {
        Ok(self.0.next().await?.map(|mut batch| {
            let [values, log_values] = [&mut batch.values, &mut batch.log_values].map(take);
            proto::AnswerBatch { values, log_values, ..twin(&batch) }
        }))
    }
}

impl TableChunks {
    /// Returns the next chunk, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<proto::TableChunk>, ClientError> {
        Ok(self.0.next().await?.map(|mut chunk| {
            let [values, log_values] = [&mut chunk.values, &mut chunk.log_values].map(take);
            proto::TableChunk { values, log_values, ..twin(&chunk) }
        }))
    }
}

/// The same message in the other module's type. Long lists are better moved across.
fn twin<Twin: Message + Default>(message: &impl Message) -> Twin {
    Twin::decode(&*message.encode_to_vec()).expect("the contracts agree on the wire")
}
