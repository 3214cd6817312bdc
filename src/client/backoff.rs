use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tokio::time::{Instant, sleep};
use tonic::Status;

use super::{ClientError, error};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// Pauses that double, until a budget has passed since the first failure with no progress.
///
/// An attempt that is under way is never cut short: it may simply be a long build.
#[derive(Debug)]
pub(super) struct Backoff {
    budget: Duration,
    first_failure: Option<Instant>,
    paused: Duration,
}

impl Backoff {
    pub fn new(budget: Duration) -> Self {
        Self { budget, first_failure: None, paused: Duration::ZERO }
    }

    /// Records progress, which earns a fresh budget.
    pub fn reset(&mut self) {
        *self = Self::new(self.budget);
    }

    /// Returns when it is time for the next attempt, or with the reason not to make one.
    pub async fn wait_after(&mut self, status: Status) -> Result<(), ClientError> {
        let Some(least_pause) = error::retry_delay(&status) else {
            return Err(ClientError::Failed(status));
        };
        let left = self
            .budget
            .saturating_sub(self.first_failure.get_or_insert_with(Instant::now).elapsed());
        if left <= least_pause {
            return Err(ClientError::GaveUp(status));
        }
        // Jitter keeps the clients of a restarted server from all returning at once.
        let jitter = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
        let pause = self.paused.clamp(FIRST_PAUSE, LONGEST_PAUSE).mul_f64(jitter);
        let pause = pause.saturating_add(least_pause).min(left);
        tracing::warn!(cause = error::describe(&status), ?pause, "retrying");
        self.paused = self.paused.saturating_add(pause);
        sleep(pause).await;
        Ok(())
    }
}
