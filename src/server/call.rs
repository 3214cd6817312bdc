//! What surrounds every RPC: access, admission, deadlines and the watch on streams.

use std::{future::pending, sync::Arc, time::Duration};

use http::{HeaderMap, Request, Response};
use hyper::body::Incoming;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, body::Body};
use tonic_types::{ErrorDetails, StatusExt};
use tower::ServiceExt;
use tracing::{Instrument, info};

use super::{
    Shared,
    connection::Peer,
    inbox::Inbox,
    metrics::Open,
    outbox::{Outbox, OutboxHandle},
    shutdown::Shutdown,
};

const RETRY_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Unary,
    /// Queries in, answers out.
    Queries,
    Tables,
    /// Open for as long as the client likes, with nothing to finish: health watches, reflection.
    Standing,
}

impl Kind {
    fn of(path: &str) -> Self {
        match path.rsplit('/').next() {
            Some("Solve" | "SolveBatch") => Self::Queries,
            Some("GetTables" | "GetDistribution") => Self::Tables,
            Some("Watch" | "ServerReflectionInfo") => Self::Standing,
            _ => Self::Unary,
        }
    }
}

pub async fn handle(
    shared: Arc<Shared>,
    peer: Arc<Peer>,
    mut request: Request<Incoming>,
) -> Response<Body> {
    let is_health = request.uri().path().starts_with("/grpc.health.v1.Health/");
    let place = match (!is_health).then(|| admit(&shared, request.headers())).transpose() {
        Ok(place) => (place, shared.shutdown.calls.token()),
        Err(status) => return status.into_http(),
    };
    let kind = Kind::of(request.uri().path());
    let deadline =
        timeout_of(request.headers()).and_then(|timeout| Instant::now().checked_add(timeout));
    compress_only_in_kind(request.headers_mut());
    request.extensions_mut().insert(peer.clone());

    let finished = (kind != Kind::Unary).then(CancellationToken::new);
    let request = request.map(|body| match &finished {
        Some(finished) if kind == Kind::Queries => {
            Body::new(Inbox::drain(body, &shared, finished.clone()))
        }
        _ => Body::new(body),
    });
    let finished = finished.map(|token| (token.clone(), token.drop_guard()));
    let response = tokio::select! {
        biased;
        Ok(response) = shared.routes.clone().oneshot(request) => response,
        status = cut_short(&shared, deadline) => return status.into_http(),
    };
    let Some((finished, on_drop)) =
        finished.filter(|_| !response.headers().contains_key(Status::GRPC_STATUS))
    else {
        return response;
    };
    response.map(|body| {
        let (outbox, handle) = Outbox::new(body, on_drop);
        let watch = async move {
            finished.run_until_cancelled(watch(&shared, kind, deadline, &handle)).await;
            drop(place);
        };
        tokio::spawn(watch.instrument(peer.span.clone()));
        Body::new(outbox)
    })
}

/// Lets a call in, and returns what holds its place.
fn admit(shared: &Shared, headers: &HeaderMap) -> Result<Open, Status> {
    let refuse = |cause, status| {
        shared.metrics.count_refusal(cause);
        status
    };
    if let Some(tokens) = &shared.tokens {
        tokens.check(headers).map_err(|status| refuse("unauthenticated", status))?;
    }
    if shared.shutdown.draining.is_cancelled() {
        return Err(refuse("shutdown", Shutdown::status()));
    }
    let (place, most) = (Open::count(&shared.metrics.open_streams), shared.config.max_streams);
    if shared.metrics.open_streams.get() > most as i64 {
        return Err(refuse(
            "streams",
            busy(format!("the server has its limit of {most} calls open (--max-streams)")),
        ));
    }
    Ok(place)
}

/// A refusal that is worth retrying.
pub fn busy(message: String) -> Status {
    Status::with_error_details(
        Code::ResourceExhausted,
        message,
        ErrorDetails::with_retry_info(Some(RETRY_DELAY)),
    )
}

/// Waits for a reason to end a call that has not finished.
async fn cut_short(shared: &Shared, deadline: Option<Instant>) -> Status {
    let expiry = async {
        match deadline {
            Some(deadline) => sleep_until(deadline).await,
            None => pending().await,
        }
    };
    if shared.shutdown.closing.run_until_cancelled(expiry).await.is_none() {
        return Shutdown::status();
    }
    shared.metrics.count_refusal("deadline");
    Status::deadline_exceeded("the deadline passed before the call was answered")
}

/// Ends a stream when its time is up. A task of its own, since a blocked stream is not polled.
async fn watch(shared: &Shared, kind: Kind, deadline: Option<Instant>, outbox: &OutboxHandle) {
    let patience = shared.config.stall_timeout;
    let status = tokio::select! {
        biased;
        () = shared.shutdown.draining.cancelled(), if kind == Kind::Standing => {
            return outbox.end_when_idle(Shutdown::status());
        }
        status = cut_short(shared, deadline) => status,
        () = outbox.stalled_for(patience) => {
            shared.metrics.count_refusal("stalled");
            info!(?patience, "ending a stream whose client does not read");
            Status::resource_exhausted(format!(
                "no answer was read for {patience:?} (--stall-timeout); read answers while sending queries"
            ))
        }
    };
    outbox.end_now(status);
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

/// Most clients accept gzip without wanting it, and it costs more than answering. So replies are
/// compressed only for those who compress their requests.
fn compress_only_in_kind(headers: &mut HeaderMap) {
    if headers.get("grpc-encoding").is_none_or(|encoding| encoding == "identity") {
        headers.remove("grpc-accept-encoding");
    }
}
