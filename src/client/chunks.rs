use tonic::{Status, Streaming};

use super::{Backoff, Client, ClientError};
use crate::proto::{DistributionRequest, TableChunk, TableRequest};

#[derive(Debug)]
pub(super) enum TableCall {
    Tables(TableRequest),
    Distribution(DistributionRequest),
}

/// The reply to [`Client::tables`] or [`Client::distribution`]: each value exactly once.
///
/// After a lost connection the same request is sent again and the values already delivered are
/// skipped. Asking only for the rest could change the server's method, and so the last bits.
#[derive(Debug)]
pub struct TableChunks {
    client: Client,
    call: TableCall,
    replies: Option<Streaming<TableChunk>>,
    delivered: u64,
    to_skip: u64,
    backoff: Backoff,
}

impl TableChunks {
    pub(super) fn new(client: Client, call: TableCall) -> Self {
        let backoff = client.backoff();
        Self { client, call, replies: None, delivered: 0, to_skip: 0, backoff }
    }

    /// Returns the next chunk, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<TableChunk>, ClientError> {
        loop {
            match self.attempt().await {
                Ok(chunk) => {
                    self.backoff.reset();
                    return Ok(chunk);
                }
                Err(status) => {
                    self.replies = None;
                    self.to_skip = self.delivered;
                    self.backoff.wait_after(status).await?;
                }
            }
        }
    }

    async fn attempt(&mut self) -> Result<Option<TableChunk>, Status> {
        let replies = match &mut self.replies {
            Some(replies) => replies,
            None => {
                let mut stub = self.client.stub();
                let response = match &self.call {
                    TableCall::Tables(request) => stub.get_tables(request.clone()).await,
                    TableCall::Distribution(request) => {
                        stub.get_distribution(request.clone()).await
                    }
                };
                self.replies.insert(response?.into_inner())
            }
        };
        while let Some(chunk) = replies.message().await? {
            let values = chunk.values.len() as u64;
            if self.to_skip == 0 {
                self.delivered += values;
                return Ok(Some(chunk));
            }
            self.to_skip = self.to_skip.checked_sub(values).ok_or_else(|| {
                Status::aborted("the server cuts its tables differently since it came back")
            })?;
        }
        Ok(None)
    }
}
