use std::{num::NonZero, sync::Arc, thread};

use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use tracing::Span;

use super::{
    ServerConfig, ServerError, admission::Admission, metrics::Metrics, shutdown::Shutdown, tls,
    tokens::Tokens,
};
use crate::engine::{Connection, Engine};

/// Pages of unread requests, beyond their own, that all streams share: 64 MiB.
const INBOX_PAGES: usize = 1024;

/// Everything that a server's connections have in common.
pub struct Shared {
    pub config: ServerConfig,
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
    pub tls: Option<TlsAcceptor>,
    pub tokens: Option<Tokens>,
    pub admission: Admission,
    pub inbox_pages: Arc<Semaphore>,
    /// Turns at decoding a large request.
    pub decoders: Arc<Semaphore>,
    pub shutdown: Shutdown,
}

/// What the calls of one connection have in common.
pub struct Peer {
    pub server: Arc<Shared>,
    pub engine: Connection,
    /// Places for unary calls that wait for a table.
    pub queue: Semaphore,
    pub span: Span,
}

impl Shared {
    pub fn new(config: ServerConfig) -> Result<Arc<Self>, ServerError> {
        config.check()?;
        let tls = tls::acceptor(&config)?;
        let tokens = config.token_file.as_deref().map(Tokens::read).transpose()?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let threads = config.threads.unwrap_or(cores);
        let engine = Engine::new(config.limits.to_limits(), config.cache_size, threads).map_err(
            |cause| {
                ServerError::new(format_args!("cannot start {threads} worker threads: {cause}"))
            },
        )?;
        let metrics = Arc::<Metrics>::default();
        Ok(Arc::new(Self {
            admission: Admission::new(&config, metrics.open_streams.clone()),
            inbox_pages: Arc::new(Semaphore::new(INBOX_PAGES)),
            decoders: Arc::new(Semaphore::new(cores)),
            shutdown: Shutdown::default(),
            config,
            engine,
            metrics,
            tls,
            tokens,
        }))
    }

    pub fn new_peer(self: &Arc<Self>) -> Arc<Peer> {
        Arc::new(Peer {
            server: self.clone(),
            engine: Connection::to(&self.engine),
            queue: Semaphore::new(self.config.max_queued),
            span: Span::current(),
        })
    }
}
