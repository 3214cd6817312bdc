use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tonic::Status;

use super::{ClientError, error};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// Pauses that double, until they add up to a budget with no progress in between.
#[derive(Debug)]
pub(super) struct Backoff {
    budget: Duration,
    waited: Duration,
}

impl Backoff {
    pub fn new(budget: Duration) -> Self {
        Self { budget, waited: Duration::ZERO }
    }

    /// Records progress, which earns a fresh budget.
    pub fn reset(&mut self) {
        self.waited = Duration::ZERO;
    }

    /// Returns when it is time for the next attempt, or with the reason not to make one.
    pub async fn wait_after(&mut self, status: Status) -> Result<(), ClientError> {
        if !error::is_worth_retrying(&status) {
            return Err(ClientError::Failed(status));
        }
        if self.waited >= self.budget {
            return Err(ClientError::GaveUp(status));
        }
        // Jitter keeps the clients of a restarted server from all returning at once.
        let jitter = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
        let pause = self.waited.clamp(FIRST_PAUSE, LONGEST_PAUSE).mul_f64(jitter);
        let pause = pause.min(self.budget - self.waited);
        tracing::warn!(cause = error::describe(&status), ?pause, "retrying");
        self.waited += pause;
        tokio::time::sleep(pause).await;
        Ok(())
    }
}
