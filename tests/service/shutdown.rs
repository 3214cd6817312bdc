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
        assert_eq!(answers.iter().filter(|answer| answer.value() > 0.0).count(), answered);
        assert_status(&status.unwrap(), Code::Unavailable, "shutting down");
    }
    stopped.await.unwrap();
}

#[tokio::test]
async fn work_that_outlasts_the_grace_is_ended_and_health_answers_meanwhile() {
    let server = server_with(|config| config.shutdown_grace = Duration::from_secs(3)).await;
    let (address, metrics, mut client) = (server.address, server.metrics, server.client().await);
    let idle = Conversation::open(&mut client).await;
    let endless = Conversation::asking(&mut client, [endless_query(0)]).await;
    server.until("knight_queue_depth", 1.0).await;

    let stopped = server.stop();
    drain(idle.answers).await;
    let request = HealthCheckRequest { service: "knight.v1.KnightService".into() };
    let report = HealthClient::new(channel(address).await).check(request).await.unwrap();
    assert_eq!(report.into_inner().status(), ServingStatus::NotServing);
    assert!(http_get(metrics, "/healthz").await.starts_with("HTTP/1.1 503"));
    assert_status(
        &client.solve_one(query(3, 2, 0, 0)).await.unwrap_err(),
        Code::Unavailable,
        "shutting down",
    );
    assert_status(&drain(endless.answers).await.1.unwrap(), Code::Unavailable, "shutting down");
    stopped.await.unwrap();
}
