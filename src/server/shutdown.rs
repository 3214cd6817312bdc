use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::Status;
use tracing::warn;

/// The most of the grace period that is kept for telling clients, closing and exiting.
const RESERVE: Duration = Duration::from_millis(400);

/// The steps of stopping, in order, and what each waits for.
#[derive(Default)]
pub struct Shutdown {
    /// New calls and new queries are refused. Health is still answered.
    pub draining: CancellationToken,
    /// Calls that are still open end, and connections are asked to close.
    pub closing: CancellationToken,
    /// Connections that are still open are dropped.
    pub closed: CancellationToken,
    pub calls: TaskTracker,
    pub connections: TaskTracker,
}

impl Shutdown {
    /// Goes through the steps, within `grace`.
    pub async fn run(&self, grace: Duration) {
        let (end, reserve) = (Instant::now() + grace, RESERVE.min(grace / 4));
        self.draining.cancel();
        self.calls.close();
        if timeout_at(end - reserve, self.calls.wait()).await.is_err() {
            warn!(calls = self.calls.len(), "ending the calls that did not finish in time");
        }
        self.closing.cancel();
        self.connections.close();
        // A peer that never acknowledges the goodbye is simply dropped.
        let _ = timeout_at(end - reserve / 2, self.connections.wait()).await;
        self.closed.cancel();
    }

    pub fn status() -> Status {
        Status::unavailable("the server is shutting down; send what is unanswered again")
    }
}
