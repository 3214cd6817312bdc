//! `knight serve`: the server, with its logs and signals.

use std::{
    env,
    io::{self, IsTerminal},
};

use anyhow::Context;
use clap::{Args, ValueEnum};
use knight_service::server::{Server, ServerConfig};
use tracing_subscriber::EnvFilter;

/// For the listeners, the metrics port and the runtime.
const SPARE_DESCRIPTORS: u64 = 128;

#[derive(Args, Debug)]
pub struct ServeArgs {
    #[command(flatten)]
    server: ServerConfig,

    /// How to write logs, which go to standard error.
    #[arg(long, env = "KNIGHT_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,

    /// What to log: a level, or directives such as knight_service=debug.
    #[arg(long, env = "KNIGHT_LOG_LEVEL", value_name = "FILTER", default_value = "info")]
    log_level: String,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub async fn run(args: ServeArgs) -> anyhow::Result<()> {
    start_logging(args.log_format, &args.log_level)?;
    // Before the server is announced, so that a prompt signal already stops it cleanly.
    let stop = stop_signal().context("cannot listen for signals")?;
    let descriptors = args.server.max_connections as u64 + SPARE_DESCRIPTORS;
    let server = Server::bind(args.server).await?;
    let limit = rlimit::increase_nofile_limit(descriptors);
    server
        .run(async {
            if let Some(limit) = limit.ok().filter(|&limit| limit < descriptors) {
                tracing::warn!(
                    limit,
                    "too few files may be open for --max-connections; see ulimit -Hn"
                );
            }
            stop.await;
        })
        .await;
    Ok(())
}

fn start_logging(format: LogFormat, filter: &str) -> anyhow::Result<()> {
    let filter = EnvFilter::try_new(filter)
        .map_err(|cause| anyhow::anyhow!("bad --log-level {filter:?}: {cause}"))?;
    // Reporting that the log is closed, on that same log, would panic.
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .log_internal_errors(false);
    let coloured =
        io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    match format {
        LogFormat::Text => logs.with_target(false).with_ansi(coloured).init(),
        LogFormat::Json => logs.json().flatten_event(true).with_span_list(false).init(),
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
