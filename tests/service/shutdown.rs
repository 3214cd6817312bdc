use tokio::net::TcpStream;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use crate::harness::*;

#[tokio::test]
async fn accepted_work_is_answered_and_open_streams_end() {
    let server = server_with(|config| config.shutdown_grace = Duration::from_secs(600)).await;
    let mut client = server.client().await;
    let idle = Conversation::open(&mut client).await;
    let busy = Conversation::asking(&mut client, [slow_query()]).await;
    let mut health = HealthClient::new(channel(server.address).await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let _silent = TcpStream::connect(server.address).await.unwrap();
    server.until("knight_cache_misses_total", 1.0).await;

    let stopped = server.stop();
    let (reports, status) = drain(watch).await;
    assert_eq!(reports[0].status(), ServingStatus::NotServing);
    assert_status(&status.unwrap(), Code::Unavailable, "shutting down");
    for (conversation, answered) in [(idle, 0), (busy, 1)] {
        let (answers, status) = drain(conversation.answers).await;
        assert_eq!(answers.len(), answered);
        answers.iter().for_each(|answer| assert_right(&slow_query(), answer));
        assert_status(&status.unwrap(), Code::Unavailable, "shutting down");
    }
    stopped.await.unwrap();
}

#[tokio::test]
async fn clients_are_sent_away_at_once_and_work_that_outlasts_the_grace_is_ended() {
    let server = server_with(|config| config.shutdown_grace = Duration::from_secs(3)).await;
    let (address, metrics, mut client) = (server.address, server.metrics, server.client().await);
    let endless = Conversation::asking(&mut client, [endless_query(0)]).await;
    let (_sender, bystander) =
        h2::client::handshake(TcpStream::connect(address).await.unwrap()).await.unwrap();
    server.until("knight_open_connections", 2.0).await;
    server.until("knight_queue_depth", 1.0).await;
    let bystander = tokio::spawn(bystander);
    tokio::time::sleep(Duration::from_millis(50)).await;

    let stopped = server.stop();
    // Its connection ends with GOAWAY while the endless call is still being served.
    bystander.await.unwrap().unwrap();
    assert_eq!(metric(metrics, "knight_queue_depth").await, 1.0);
    assert!(http_get(metrics, "/healthz").await.starts_with("HTTP/1.1 503"));
    assert!(TcpStream::connect(address).await.is_err());
    assert_status(&drain(endless.answers).await.1.unwrap(), Code::Unavailable, "shutting down");
    stopped.await.unwrap();
}
