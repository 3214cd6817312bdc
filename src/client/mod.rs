//! Calls a server, and resends what a lost connection left unanswered.
//!
//! ```
//! use knight_service::{client::Client, proto::Query, server};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // For a server elsewhere, use `Client::connect`.
//! let client = Client::from_channel(server::embed(Default::default())?);
//! let query = Query { n: 3, k: Some(2), row: Some(0), column: Some(0), ..Query::default() };
//! let answers = client.solve(&[query]).await?;
//! assert_eq!(answers[0].value, Some(0.0625));
//! # Ok(())
//! # }
//! ```

mod backoff;
mod batches;
mod chunks;
mod error;
mod options;

use std::time::Duration;

use futures_util::{Stream, stream};
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::Channel,
};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use self::{backoff::Backoff, chunks::TableCall};
pub use self::{
    batches::AnswerBatches, chunks::TableChunks, error::ClientError, options::ConnectOptions,
};
use crate::proto::{
    Answer, DistributionRequest, Info, InfoRequest, Query, QueryBatch, TableRequest,
    knight_service_client::KnightServiceClient,
};

/// A connection to one server, or to a load balancer. Clones share it.
#[derive(Clone, Debug)]
pub struct Client {
    channel: Channel,
    bearer: Bearer,
    retry_for: Duration,
}

impl Client {
    /// Connects to `http://host:port`, `https://host:port` or `host:port`.
    ///
    /// This first contact is not retried, so that a wrong address or certificate shows at once.
    pub async fn connect(url: &str, options: &ConnectOptions) -> Result<Self, ClientError> {
        let client = Self {
            channel: options.endpoint(url)?.connect_lazy(),
            bearer: Bearer(options.authorization()?),
            retry_for: options.retry_for,
        };
        // A refused client certificate, or plain text on a TLS port, shows only in a first call.
        let cause = match tokio::time::timeout(options::CONNECT_TIMEOUT, client.health()).await {
            Ok(Err(status)) if error::is_transport_failure(&status) => error::describe(&status),
            Ok(_) => return Ok(client),
            Err(_) => format!("no reply within {:?}", options::CONNECT_TIMEOUT),
        };
        Err(ClientError::Connect { url: url.to_owned(), cause })
    }

    /// Uses a channel made elsewhere, such as by [`server::embed`](crate::server::embed).
    pub fn from_channel(channel: Channel) -> Self {
        Self { channel, bearer: Bearer(None), retry_for: ConnectOptions::default().retry_for }
    }

    /// Returns one answer per query, in order. A bad query has its error in its answer.
    pub async fn solve(&self, queries: &[Query]) -> Result<Vec<Answer>, ClientError> {
        let mut answers = Vec::with_capacity(queries.len());
        let mut backoff = self.backoff();
        while answers.len() < queries.len() {
            let answered = answers.len();
            let outcome = self.collect(queries[answered..].to_vec(), &mut answers).await;
            if answers.len() > answered {
                backoff.reset();
            }
            if let Err(status) = outcome {
                backoff.wait_after(status).await?;
            }
        }
        Ok(answers)
    }

    /// Answers a stream of batches in order, reading only a few ahead: the way for bulk work.
    pub fn solve_batches<S>(&self, batches: S) -> AnswerBatches<S>
    where
        S: Stream<Item = QueryBatch> + Unpin,
    {
        AnswerBatches::new(self.clone(), batches)
    }

    /// Streams the answer for every start square, for one k or a range of them.
    pub fn tables(&self, request: TableRequest) -> TableChunks {
        TableChunks::new(self.clone(), TableCall::Tables(request))
    }

    /// Streams the probability of standing on each square after k moves.
    pub fn distribution(&self, request: DistributionRequest) -> TableChunks {
        TableChunks::new(self.clone(), TableCall::Distribution(request))
    }

    /// Returns the server's version, limits and counters.
    pub async fn info(&self) -> Result<Info, ClientError> {
        let mut backoff = self.backoff();
        loop {
            match self.stub().get_info(InfoRequest {}).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => backoff.wait_after(status).await?,
            }
        }
    }

    /// Asks the health service, once, whether the server takes work.
    pub async fn is_serving(&self) -> Result<bool, ClientError> {
        Ok(self.health().await.map_err(ClientError::Failed)? == ServingStatus::Serving)
    }

    async fn health(&self) -> Result<ServingStatus, Status> {
        let mut health = HealthClient::new(self.channel.clone());
        Ok(health.check(HealthCheckRequest::default()).await?.into_inner().status())
    }

    /// One attempt at `queries`, which keeps the answers that came before a failure.
    async fn collect(&self, queries: Vec<Query>, answers: &mut Vec<Answer>) -> Result<(), Status> {
        let count = queries.len();
        let mut replies = self.stub().solve(stream::iter(queries)).await?.into_inner();
        for _ in 0..count {
            answers.push(replies.message().await?.ok_or_else(error::ended_early)?);
        }
        // Dropping the stream before its end would count as a cancellation on the server.
        let _ = replies.message().await;
        Ok(())
    }

    fn stub(&self) -> KnightServiceClient<InterceptedService<Channel, Bearer>> {
        KnightServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    fn backoff(&self) -> Backoff {
        Backoff::new(self.retry_for)
    }
}

/// Adds the `authorization` header, if there is one, to each call.
#[derive(Clone, Debug)]
struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
