//! The client's own limit on a call's time.

use std::{future::pending, time::Duration};

use http::HeaderMap;
use tokio::time::sleep;

use crate::server::refusal::Refusal;

/// Waits for the deadline, if the call has one.
pub fn passed(headers: &HeaderMap) -> impl Future<Output = Refusal> + use<> {
    let expiry = timeout_of(headers).map(sleep);
    async move {
        let Some(expiry) = expiry else { return pending().await };
        expiry.await;
        Refusal::Deadline
    }
}

/// Parses `grpc-timeout`. A malformed one counts as none.
fn timeout_of(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (amount, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(amount.parse().ok()?)
}
