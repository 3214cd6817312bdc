use std::{num::NonZero, sync::Arc, thread};

use futures_util::FutureExt;
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use tonic::{codec::CompressionEncoding, service::Routes};
use tonic_health::{ServingStatus, server::HealthReporter};

use super::{
    ServerConfig, ServerError, auth::Tokens, inbox, metrics::Metrics, service::Service,
    shutdown::Shutdown, tls,
};
use crate::{
    engine::Engine,
    model::Limits,
    proto::{
        DESCRIPTOR,
        knight_service_server::{KnightServiceServer, SERVICE_NAME},
    },
};

/// Everything that a server's connections have in common.
pub struct Shared {
    pub config: ServerConfig,
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
    pub routes: Routes,
    pub tls: Option<TlsAcceptor>,
    pub tokens: Option<Tokens>,
    pub inbox_pages: Arc<Semaphore>,
    pub shutdown: Shutdown,
    health: HealthReporter,
}

impl Shared {
    pub fn new(config: ServerConfig) -> Result<Arc<Self>, ServerError> {
        let tls = tls::acceptor(&config)?;
        let tokens = config.token_file.as_deref().map(Tokens::read).transpose()?;
        let threads = config
            .threads
            .unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get));
        let engine = Engine::new(config.limits.to_limits(), config.cache_size, threads).map_err(
            |cause| {
                ServerError::new(format_args!("cannot start {threads} worker threads: {cause}"))
            },
        )?;
        let metrics = Arc::<Metrics>::default();

        let mut knight =
            KnightServiceServer::new(Service { engine: engine.clone(), metrics: metrics.clone() })
                .max_decoding_message_size(Limits::REQUEST_BYTES);
        for encoding in [CompressionEncoding::Gzip, CompressionEncoding::Zstd] {
            knight = knight.accept_compressed(encoding).send_compressed(encoding);
        }
        let (health, health_service) = tonic_health::server::health_reporter();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let routes = Routes::new(knight)
            .add_service(health_service)
            .add_service(reflection().build_v1().map_err(ServerError::new)?)
            .add_service(reflection().build_v1alpha().map_err(ServerError::new)?)
            .prepare();

        let (inbox_pages, shutdown) =
            (Arc::new(Semaphore::new(inbox::SHARED_PAGES)), Shutdown::default());
        let shared =
            Self { config, engine, metrics, routes, tls, tokens, inbox_pages, shutdown, health };
        // Nobody else can hold the reporter's lock yet, so this never waits.
        tokio::task::unconstrained(shared.report(ServingStatus::Serving)).now_or_never();
        Ok(Arc::new(shared))
    }

    /// Sets the health of the whole server and of its one service.
    pub async fn report(&self, status: ServingStatus) {
        for service in ["", SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }
}
