//! Short ways to say things to a server.

use std::net::SocketAddr;

use knight_service::proto::{
    Move, Query, QueryBatch, Rules, knight_service_client::KnightServiceClient,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::{
    Status, Streaming,
    transport::{Channel, Endpoint},
};

use super::reference::Jump;

pub type Client = KnightServiceClient<Channel>;

/// Opens a new connection.
pub async fn channel(address: SocketAddr) -> Channel {
    let endpoint = Endpoint::new(format!("http://{address}")).unwrap();
    let endpoint = endpoint
        .initial_connection_window_size(i32::MAX as u32)
        .initial_stream_window_size(1 << 20);
    endpoint.connect().await.unwrap()
}

pub async fn connect(address: SocketAddr) -> Client {
    Client::new(channel(address).await)
}

pub fn query(n: i64, k: i64, row: i64, column: i64) -> Query {
    Query { n, k: Some(k), row: Some(row), column: Some(column), ..Query::default() }
}

pub fn rules(width: i64, moves: &[Jump]) -> Option<Rules> {
    Some(Rules {
        width: Some(width),
        moves: moves.iter().map(|&(row, column)| Move { row, column }).collect(),
    })
}

pub fn batch(queries: &[[i64; 4]]) -> QueryBatch {
    let [n, k, row, column] =
        [0, 1, 2, 3].map(|field| queries.iter().map(|query| query[field]).collect());
    QueryBatch { n, k, row, column, ..QueryBatch::default() }
}

/// All 558,025 queries with n <= 25 and k <= 100 as [n, k, row, column], in a fixed random order.
pub fn classic_queries() -> Vec<[i64; 4]> {
    let board = |n| {
        (0..=100).flat_map(move |k| (0..n * n).map(move |square| [n, k, square / n, square % n]))
    };
    let mut queries: Vec<_> = (1..=25).flat_map(board).collect();
    fastrand::Rng::with_seed(688).shuffle(&mut queries);
    queries
}

/// Reads a stream to its end, and returns the status too unless that is OK.
pub async fn drain<T>(mut stream: Streaming<T>) -> (Vec<T>, Option<Status>) {
    let mut messages = Vec::new();
    loop {
        match stream.message().await {
            Ok(Some(message)) => messages.push(message),
            end => return (messages, end.err()),
        }
    }
}

/// Reads a stream that must end with OK.
pub async fn all<T>(response: Result<tonic::Response<Streaming<T>>, Status>) -> Vec<T> {
    let (messages, status) = drain(response.unwrap().into_inner()).await;
    assert!(status.is_none(), "{status:?}");
    messages
}

/// The whole response to a plain HTTP request.
pub async fn http_get(address: SocketAddr, path: &str) -> String {
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket
        .write_all(format!("GET {path} HTTP/1.1\r\nhost: test\r\n\r\n").as_bytes())
        .await
        .unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).await.unwrap();
    response
}

/// One series of a metrics page; 0 if it has not appeared yet.
pub async fn metric(address: SocketAddr, series: &str) -> f64 {
    let page = http_get(address, "/metrics").await;
    page.lines()
        .find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
        .unwrap_or(0.0)
}
