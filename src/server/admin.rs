//! The plain HTTP port, for Prometheus and for load balancers that cannot speak gRPC.

use std::{convert::Infallible, future::ready, sync::Arc, time::Duration};

use http::{Request, Response, StatusCode};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpStream, time::timeout};
use tonic::body::Body;

use super::{shared::Shared, text::respond};

pub const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(10);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Answers one request.
pub async fn serve(shared: Arc<Shared>, socket: TcpStream) {
    let service = service_fn(|request| ready(Ok::<_, Infallible>(answer(&shared, &request))));
    let connection =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
    // A probe that hangs up early is routine.
    let _ = timeout(PATIENCE, connection).await;
}

fn answer(shared: &Shared, request: &Request<Incoming>) -> Response<Body> {
    let plain = |status, line: &str| respond(status, "text/plain", format!("{line}\n"));
    match request.uri().path() {
        "/metrics" => respond(StatusCode::OK, OPEN_METRICS, shared.metrics.render(&shared.engine)),
        "/healthz" if shared.shutdown.draining.is_cancelled() => {
            plain(StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING")
        }
        "/healthz" => plain(StatusCode::OK, "SERVING"),
        _ => plain(StatusCode::NOT_FOUND, "try /metrics or /healthz"),
    }
}
