//! Uses what release 0.1.0 published and its own tests and examples leave out. It is only compiled.

#![allow(dead_code)]

use std::{error, fmt::Debug, hash::Hash, net::SocketAddr, path::PathBuf, time::Duration};

use futures_util::stream::Empty;
use knight_service::{
    Error, ErrorKind, Table, Walk,
    client::{AnswerBatches, Client, ClientError, ConnectOptions, TableChunks},
    proto,
    server::{LimitsConfig, Server, ServerConfig, ServerError},
};

fn shared<T: Send + Sync + Unpin + Debug + 'static>() {}
fn cloned<T: Clone>() {}
fn error<T: error::Error + Send + Sync>() {}
fn key<T: Copy + Eq + Hash>() {}
fn flags<T: clap::Args + Default + Clone>() {}
fn sent<T>(_: impl Future<Output = T> + Send) {}

fn traits() {
    (
        shared::<Walk>(),
        shared::<Table>(),
        shared::<Error>(),
        shared::<Server>(),
        shared::<Client>(),
    );
    (shared::<TableChunks>(), shared::<AnswerBatches<Empty<proto::QueryBatch>>>());
    (cloned::<Walk>(), cloned::<Error>(), cloned::<Client>(), cloned::<ConnectOptions>());
    (error::<Error>(), error::<ClientError>(), error::<ServerError>(), key::<ErrorKind>());
    (flags::<ServerConfig>(), flags::<LimitsConfig>());
}

fn calls(client: &Client, server: Server, mut batches: AnswerBatches<Empty<proto::QueryBatch>>) {
    sent::<Result<Client, ClientError>>(Client::connect("", &ConnectOptions::default()));
    sent::<Result<Vec<proto::Answer>, _>>(client.solve(&[proto::Query::default()]));
    sent::<Result<Option<proto::AnswerBatch>, _>>(batches.next());
    sent::<Result<Option<proto::TableChunk>, _>>(
        client.tables(proto::TableRequest::default()).next(),
    );
    sent::<Result<Option<proto::TableChunk>, _>>(
        client.distribution(proto::DistributionRequest::default()).next(),
    );
    sent::<Result<proto::Info, _>>(client.info());
    sent::<Result<bool, _>>(client.is_serving());
    sent::<()>(server.run(async {}));
}

fn errors(error: &Error, failure: ClientError) {
    let _: (&str, bool) = (error.field(), error == error);
    let _ = [ErrorKind::InvalidArgument, ErrorKind::OverLimit, ErrorKind::Internal];
    match failure {
        ClientError::Options(text) => drop::<String>(text),
        ClientError::Connect { url, cause, .. } => drop::<[String; 2]>([url, cause]),
        ClientError::Failed(status) | ClientError::GaveUp(status) => drop::<tonic::Status>(status),
        _ => {}
    }
}

fn settings(config: ServerConfig, options: ConnectOptions) {
    let _: (Vec<SocketAddr>, Option<SocketAddr>, Option<usize>) =
        (config.listen, config.metrics_listen, config.threads);
    let LimitsConfig { work_limit, memory_limit, table_values, exact_digits, .. } = config.limits;
    let _: [u64; 5] = [config.cache_size, work_limit, memory_limit, table_values, exact_digits];
    let _: [usize; 3] = [config.max_connections, config.max_streams, config.max_queued];
    let _: [Duration; 4] =
        [config.stall_timeout, config.keepalive, config.shutdown_grace, options.retry_for];
    let _: [Option<PathBuf>; 4] =
        [config.tls_cert, config.tls_key, config.tls_client_ca, config.token_file];
    let _: [Option<PathBuf>; 3] = [options.tls_ca, options.client_cert, options.client_key];
    let _: [Option<String>; 2] = [options.token, options.tls_domain];
}

fn main() {}
