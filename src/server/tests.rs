use futures_util::{StreamExt, stream};
use tonic::{Code, transport::Endpoint};

use super::*;
use crate::{
    engine::PANICKING_K,
    proto::{ErrorCode, Query, TableRequest, knight_service_client::KnightServiceClient},
};

#[tokio::test]
async fn a_build_that_panics_fails_only_its_own_queries() {
    let config = ServerConfig {
        listen: vec![([127, 0, 0, 1], 0).into()],
        threads: Some(1),
        ..Default::default()
    };
    let server = Server::bind(config).await.unwrap();
    let endpoint = Endpoint::new(format!("http://{}", server.local_addrs()[0])).unwrap();
    tokio::spawn(server.run(std::future::pending()));
    let mut client = KnightServiceClient::new(endpoint.connect().await.unwrap());

    let query = |n, k| Query { n, k: Some(k), row: Some(0), column: Some(0), ..Query::default() };
    let cursed = PANICKING_K.cast_signed();
    let answers = client
        .solve(stream::iter([query(8, cursed), query(3, 2), query(8, cursed)]))
        .await
        .unwrap();
    let codes: Vec<_> = answers
        .into_inner()
        .map(|answer| answer.unwrap().error.map(|error| error.code()))
        .collect()
        .await;
    assert_eq!(codes, [Some(ErrorCode::Internal), None, Some(ErrorCode::Internal)]);

    let range =
        TableRequest { n: 8, k: Some(cursed), last_k: Some(cursed + 1), ..Default::default() };
    let status = client.get_tables(range).await.unwrap().into_inner().message().await.unwrap_err();
    assert_eq!(status.code(), Code::Internal);
    assert_eq!(client.solve_one(query(4, 1)).await.unwrap().into_inner().value, Some(0.25));
}
