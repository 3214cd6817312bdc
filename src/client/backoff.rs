use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::{Instant, sleep};
use tonic::Status;

use super::{ClientError, error};

/// Jitter, which up to doubles a pause, keeps a restarted server's clients from returning at once.
const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_max_delay(Duration::from_millis(1500))
    .without_max_times()
    .with_jitter();

/// Pauses that double, until a budget has passed since the first failure with no progress.
///
/// An attempt that is under way is never cut short: it may simply be a long build.
#[derive(Debug)]
pub(super) struct Backoff {
    budget: Duration,
    first_failure: Option<Instant>,
    pauses: ExponentialBackoff,
}

impl Backoff {
    pub fn new(budget: Duration) -> Self {
        Self { budget, first_failure: None, pauses: PAUSES.build() }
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
        let pause = self.pauses.next().unwrap_or(left).saturating_add(least_pause).min(left);
        tracing::warn!(cause = error::describe(&status), ?pause, "retrying");
        sleep(pause).await;
        Ok(())
    }
}
