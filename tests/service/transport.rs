use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::codec::CompressionEncoding;

use crate::harness::*;

#[tokio::test]
async fn replies_are_compressed_for_those_who_compress() {
    let server = server().await;
    for (encoding, name) in
        [(CompressionEncoding::Gzip, "gzip"), (CompressionEncoding::Zstd, "zstd")]
    {
        let accepting = server.client().await.accept_compressed(encoding);
        for (mut client, expected) in
            [(accepting.clone(), None), (accepting.send_compressed(encoding), Some(name))]
        {
            let response = client.solve_one(query(3, 2, 0, 0)).await.unwrap();
            assert_eq!(
                response.metadata().get("grpc-encoding").map(|name| name.to_str().unwrap()),
                expected
            );
            assert_eq!(response.into_inner().value, Some(0.0625));
        }
    }
}

#[tokio::test]
async fn a_peer_that_answers_no_ping_is_dropped() {
    let server = server_with(|config| config.keepalive = Duration::from_millis(100)).await;
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").await.unwrap();
    assert!(socket.read_to_end(&mut Vec::new()).await.unwrap() > 0);
    server.until("knight_open_connections", 0.0).await;
}

#[tokio::test]
async fn a_client_may_ping_as_often_as_it_likes() {
    let server = server().await;
    let endpoint = tonic::transport::Endpoint::new(format!("http://{}", server.address)).unwrap();
    let channel =
        endpoint.http2_keep_alive_interval(Duration::from_millis(2)).connect().await.unwrap();
    assert_right(
        &slow_query(),
        Client::new(channel).solve_one(slow_query()).await.unwrap().get_ref(),
    );
}

macro_rules! reflection_test {
    ($version:ident) => {
        #[tokio::test]
        async fn $version() {
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest,
                server_reflection_response::MessageResponse,
            };
            let server = server().await;
            let message_request =
                Some(MessageRequest::FileContainingSymbol("knight.v1.KnightService".into()));
            let requests =
                stream::iter([ServerReflectionRequest { host: String::new(), message_request }]);
            let mut client = ServerReflectionClient::new(channel(server.address).await);
            let reply =
                all(client.server_reflection_info(requests).await).await.remove(0).message_response;
            let Some(MessageResponse::FileDescriptorResponse(files)) = reply else {
                panic!("{reply:?}")
            };
            assert!(
                String::from_utf8_lossy(&files.file_descriptor_proto[0])
                    .contains("walks at random on a board")
            );
        }
    };
}

mod reflection_has_the_comments {
    use crate::harness::*;

    reflection_test!(v1);
    reflection_test!(v1alpha);
}
