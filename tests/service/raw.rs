//! HTTP/2 by hand, for requests that no gRPC library would send.

use std::net::SocketAddr;

use bytes::Bytes;
use h2::{
    SendStream,
    client::{ResponseFuture, SendRequest},
};
use tokio::net::TcpStream;
use tonic::Status;

pub const SOLVE: &str = "/knight.v1.KnightService/Solve";
pub const CHECK: &str = "/grpc.health.v1.Health/Check";

pub struct RawConnection(SendRequest<Bytes>);

/// A call whose request has not ended.
pub struct RawCall {
    pub response: ResponseFuture,
    pub body: SendStream<Bytes>,
}

impl RawConnection {
    pub async fn to(address: SocketAddr) -> Self {
        let (sender, connection) =
            h2::client::handshake(TcpStream::connect(address).await.unwrap()).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    pub async fn open(&self, path: &str, content_type: &str) -> RawCall {
        let request = http::Request::post(format!("http://test{path}"));
        let request = request.header("content-type", content_type).body(()).unwrap();
        let mut sender = self.0.clone().ready().await.unwrap();
        let (response, body) = sender.send_request(request, false).unwrap();
        RawCall { response, body }
    }

    /// Starts a gRPC call with `bytes`, and sends no more.
    pub async fn start(&self, path: &str, bytes: impl Into<Bytes>) -> RawCall {
        let mut call = self.open(path, "application/grpc").await;
        // The server may have refused it already.
        let _ = call.body.send_data(bytes.into(), false);
        call
    }
}

impl RawCall {
    pub async fn status(self) -> Status {
        let (head, mut replies) = self.response.await.unwrap().into_parts();
        if let Some(status) = Status::from_header_map(&head.headers) {
            return status;
        }
        while replies.data().await.is_some() {}
        Status::from_header_map(&replies.trailers().await.unwrap().unwrap()).unwrap()
    }
}

/// A message as gRPC frames it.
pub fn framed(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
}
