//! Runs `KnightService`, on sockets with [`Server`] or inside this process with [`embed`].

mod admin;
mod auth;
mod batch;
mod call;
mod config;
mod connection;
mod error;
mod inbox;
mod listener;
mod metrics;
mod ordered;
mod outbox;
mod queries;
mod service;
mod shared;
mod shutdown;
#[cfg(test)]
mod tests;
mod tls;

use std::{fmt, future::ready, io, net::SocketAddr, sync::Arc};

pub use config::{LimitsConfig, ServerConfig};
pub use error::ServerError;
use hyper_util::rt::TokioIo;
use listener::Listener;
use shared::Shared;
use tokio::sync::Semaphore;
use tonic::transport::{Channel, Endpoint};
use tonic_health::ServingStatus;
use tracing::{info, warn};

use crate::solver;

/// A server whose sockets are bound.
///
/// ```
/// use knight_service::proto::{Query, knight_service_client::KnightServiceClient};
/// use knight_service::server::{Server, ServerConfig};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut config = ServerConfig::default();
/// config.listen = vec!["127.0.0.1:0".parse()?];
/// let server = Server::bind(config).await?;
/// let url = format!("http://{}", server.local_addrs()[0]);
/// tokio::spawn(server.run(std::future::pending()));
///
/// let channel = tonic::transport::Endpoint::new(url)?.connect().await?;
/// let query = Query { n: 3, k: Some(2), row: Some(0), column: Some(0), ..Query::default() };
/// let answer = KnightServiceClient::new(channel).solve_one(query).await?.into_inner();
/// assert_eq!(answer.value, Some(0.0625));
/// # Ok(())
/// # }
/// ```
pub struct Server {
    shared: Arc<Shared>,
    listeners: Vec<Listener>,
    addresses: Vec<SocketAddr>,
    admin: Option<Listener>,
}

impl Server {
    /// Reads the files that `config` names, starts the workers and binds the sockets.
    pub async fn bind(config: ServerConfig) -> Result<Self, ServerError> {
        let shared = Shared::new(config)?;
        let listeners = Listener::bind_all(&shared.config.listen)?;
        let admin = shared.config.metrics_listen.map(Listener::bind).transpose()?;
        Ok(Self {
            addresses: listeners.iter().map(|listener| listener.address).collect(),
            shared,
            listeners,
            admin,
        })
    }

    /// Where gRPC is served, with the real port wherever 0 was asked for.
    pub fn local_addrs(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// Where metrics are served, if anywhere.
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

    /// Serves until `stop` completes, then finishes accepted work within the shutdown grace.
    ///
    /// Dropping the future instead closes every connection at once.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        self.announce();
        let Self { shared, listeners, admin, .. } = self;
        let _on_drop = [&shared.shutdown.closing, &shared.shutdown.closed]
            .map(|step| step.clone().drop_guard());

        let places = Arc::new(Semaphore::new(shared.config.max_connections));
        for listener in listeners {
            shared.shutdown.connections.spawn(listener.accept(
                shared.clone(),
                places.clone(),
                connection::serve_socket,
            ));
        }
        if let Some(listener) = admin {
            let places = Arc::new(Semaphore::new(admin::MOST_CONNECTIONS));
            shared.shutdown.connections.spawn(listener.accept(
                shared.clone(),
                places,
                admin::serve,
            ));
        }

        stop.await;
        info!(grace = ?shared.config.shutdown_grace, "shutting down");
        shared.report(ServingStatus::NotServing).await;
        shared.shutdown.run(shared.config.shutdown_grace).await;
    }

    fn announce(&self) {
        let Shared { tls, tokens, .. } = &*self.shared;
        for address in &self.addresses {
            info!(%address, tls = tls.is_some(), instructions = %solver::instruction_set(), "listening");
            if !address.ip().is_loopback() && tls.is_none() && tokens.is_none() {
                warn!(%address, "listening beyond loopback with neither TLS nor tokens: anyone who can connect is served");
            }
        }
        if let Some(address) = self.metrics_addr() {
            info!("metrics at http://{address}/metrics");
        }
        if let Some(address) = self.addresses.first() {
            let transport = if tls.is_some() { "-cacert CA.pem" } else { "-plaintext" };
            let token = if tokens.is_some() { " -H 'authorization: Bearer TOKEN'" } else { "" };
            let query = r#"{"n":3,"k":2,"row":0,"column":0}"#;
            info!(
                "try: grpcurl {transport}{token} -d '{query}' {address} knight.v1.KnightService/Solve"
            );
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Server").field("addresses", &self.addresses).finish_non_exhaustive()
    }
}

/// Starts a server that only the returned channel reaches, through memory and without a port.
///
/// It stops when the last clone of the channel is dropped. Call this inside a tokio runtime.
/// The addresses, TLS, keepalive and stall timeout of `config` do not apply.
///
/// ```
/// use knight_service::proto::{Query, knight_service_client::KnightServiceClient};
/// use knight_service::server::{ServerConfig, embed};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut client = KnightServiceClient::new(embed(ServerConfig::default())?);
/// let query = Query { n: 3, k: Some(2), row: Some(0), column: Some(0), ..Query::default() };
/// assert_eq!(client.solve_one(query).await?.into_inner().value, Some(0.0625));
/// # Ok(())
/// # }
/// ```
pub fn embed(mut config: ServerConfig) -> Result<Channel, ServerError> {
    const PIPE_BYTES: usize = 1 << 20;
    // The only client may pause for as long as it likes, behind a pager for instance.
    (config.stall_timeout, config.keepalive) = (config::LONGEST_TIME, config::LONGEST_TIME);
    let shared = Shared::new(config)?;
    let connect = tower::service_fn(move |_| {
        let (near, far) = tokio::io::duplex(PIPE_BYTES);
        let shared = shared.clone();
        tokio::spawn(async move { connection::serve(&shared, far).await });
        ready(io::Result::Ok(TokioIo::new(near)))
    });
    let endpoint = Endpoint::from_static("http://embedded")
        .initial_connection_window_size(connection::CONNECTION_WINDOW);
    Ok(endpoint.connect_with_connector_lazy(connect))
}
