//! One HTTP/2 connection, from its first byte to its last.

use std::{
    convert::Infallible,
    io::{self, Cursor, IoSlice},
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::FutureExt;
use hyper::{server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};
use tracing::debug;

use super::{layers, metrics::Open, shared::Shared};

/// h2 ends a connection whose small unread frames outweigh half its window. These three are sized
/// together so that hundreds of stalled streams of single queries stay under that.
pub const CONNECTION_WINDOW: u32 = i32::MAX as u32;
const STREAM_WINDOW: u32 = 256 << 10;
const STREAMS: u32 = 1024;
const FRAME_BYTES: u32 = 64 << 10;

/// For TLS, and again for the HTTP/2 preface. Keepalive starts only after both.
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
const LINGER: Duration = Duration::from_secs(5);
const PREFACE: &[u8; 24] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const HTTP1_REFUSAL: &[u8] =
    b"HTTP/1.1 415 Unsupported Media Type\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

pub async fn serve_socket(shared: Arc<Shared>, socket: TcpStream) {
    let served = async {
        socket.set_nodelay(true)?;
        match &shared.tls {
            Some(tls) => serve(&shared, handshake(&shared, tls.accept(socket)).await?).await,
            None => serve(&shared, socket).await,
        }
    };
    if let Err(cause) = served.await {
        debug!(%cause, "connection failed");
    }
}

pub async fn serve(
    shared: &Arc<Shared>,
    io: impl AsyncRead + AsyncWrite + Send + 'static,
) -> io::Result<()> {
    let _open = Open::count(&shared.metrics.open_connections);
    let (mut reader, mut writer) = tokio::io::split(io);
    let mut preface = [0; PREFACE.len()];
    handshake(shared, reader.read_exact(&mut preface)).await?;
    if preface != *PREFACE {
        writer.write_all(HTTP1_REFUSAL).await?;
        writer.shutdown().await?;
        // Closing with the request unread would reset the connection, and lose the reply.
        return handshake(shared, tokio::io::copy(&mut reader, &mut tokio::io::sink()))
            .await
            .map(drop);
    }
    let io = tokio::io::join(Cursor::new(preface).chain(&mut reader), LeftOpen(&mut writer));
    converse(shared, io).await?;
    if shared.shutdown.draining.is_cancelled() {
        // The peer hangs up first, or a proxy that still holds the last reply may cut it short.
        let mut sink = tokio::io::sink();
        let hung_up = timeout(LINGER, tokio::io::copy(&mut reader, &mut sink));
        shared.shutdown.closing.run_until_cancelled(hung_up).await;
    }
    writer.shutdown().await
}

async fn converse(shared: &Arc<Shared>, io: impl AsyncRead + AsyncWrite + Unpin) -> io::Result<()> {
    let peer = shared.new_peer();
    let service =
        service_fn(|request| layers::handle(peer.clone(), request).map(Ok::<_, Infallible>));
    let mut builder = http2::Builder::new(TokioExecutor::new());
    builder
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW)
        .max_frame_size(FRAME_BYTES)
        .max_concurrent_streams(STREAMS)
        // By default a burst of 20 cancelled calls would end the connection's other calls.
        .max_pending_accept_reset_streams(16 * STREAMS as usize)
        .keep_alive_interval(shared.config.keepalive)
        .keep_alive_timeout(shared.config.keepalive);

    let mut connection = pin!(builder.serve_connection(TokioIo::new(io), service));
    if let Some(result) = shared.shutdown.draining.run_until_cancelled(connection.as_mut()).await {
        return result.map_err(io::Error::other);
    }
    connection.as_mut().graceful_shutdown();
    connection.await.map_err(io::Error::other)
}

async fn handshake<T>(shared: &Shared, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let finished =
        shared.shutdown.draining.run_until_cancelled(timeout(HANDSHAKE_PATIENCE, step)).await;
    finished.ok_or(io::ErrorKind::ConnectionAborted)??
}

/// A writer that hyper cannot shut down.
struct LeftOpen<W>(W);

impl<W: AsyncWrite + Unpin> AsyncWrite for LeftOpen<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
