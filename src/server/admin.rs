//! The plain HTTP port, for Prometheus and for load balancers that cannot speak gRPC.

use std::{convert::Infallible, future::ready, sync::Arc, time::Duration};

use http::{HeaderValue, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpStream, time::timeout};

use super::shared::Shared;

pub const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(10);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Answers one request.
pub async fn serve(shared: Arc<Shared>, socket: TcpStream) {
    let service = service_fn(|request| ready(Ok::<_, Infallible>(respond(&shared, &request))));
    let connection =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
    // A probe that hangs up early is routine.
    let _ = timeout(PATIENCE, connection).await;
}

fn respond(shared: &Shared, request: &Request<Incoming>) -> Response<String> {
    let (status, content_type, body) = match request.uri().path() {
        "/metrics" => (StatusCode::OK, OPEN_METRICS, shared.metrics.render(&shared.engine)),
        "/healthz" if shared.shutdown.draining.is_cancelled() => {
            (StatusCode::SERVICE_UNAVAILABLE, "text/plain", "NOT_SERVING\n".to_owned())
        }
        "/healthz" => (StatusCode::OK, "text/plain", "SERVING\n".to_owned()),
        _ => (StatusCode::NOT_FOUND, "text/plain", "try /metrics or /healthz\n".to_owned()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
