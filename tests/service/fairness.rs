use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::harness::*;

#[tokio::test]
async fn long_builds_on_every_worker_hold_up_nobody_else() {
    let server = server().await;
    let mut greedy = server.client().await;
    let mut hogs = Vec::new();
    for stream in 0..4 {
        hogs.push(
            Conversation::asking(
                &mut greedy,
                (0..10).map(|index| endless_query(10 * stream + index)),
            )
            .await,
        );
    }
    server.until("knight_queue_depth", 40.0).await;

    // From another client, and from another call of the same one.
    for (n, mut client) in [(20, server.client().await), (21, greedy)] {
        assert_right(
            &query(n, 50, 0, 0),
            client.solve_one(query(n, 50, 0, 0)).await.unwrap().get_ref(),
        );
    }
    assert_right(&slow_query(), &server.solve(vec![slow_query()]).await[0]);
    HealthClient::new(channel(server.address).await)
        .check(HealthCheckRequest::default())
        .await
        .unwrap();
    assert_eq!(server.groups_solved().await, 3, "a long build finished first");
}

#[tokio::test]
async fn a_table_that_is_last_in_one_queue_is_built_for_whoever_else_asks() {
    let server = server().await;
    let queries = (0..4).map(endless_query).chain([slow_query()]);
    let _hog = Conversation::asking(&mut server.client().await, queries).await;
    server.until("knight_queue_depth", 5.0).await;
    assert_right(&slow_query(), &server.solve(vec![slow_query()]).await[0]);
    assert_eq!(server.groups_solved().await, 1);
}

#[tokio::test]
async fn stalled_table_streams_hold_no_worker_and_compute_no_further() {
    let server = server_with(|config| config.threads = Some(1)).await;
    let mut reader = server.client().await;
    let request = TableRequest { n: 60, k: Some(0), last_k: Some(200_000), ..Default::default() };
    let _stalled = [
        reader.get_tables(request.clone()).await.unwrap(),
        reader.get_tables(request).await.unwrap(),
    ];
    assert_right(&slow_query(), &server.solve(vec![slow_query()]).await[0]);
    assert!(server.groups_solved().await < 1000);
}

#[tokio::test]
async fn a_build_that_waits_for_memory_holds_up_no_smaller_one() {
    let server = server_with(|config| config.limits.memory_limit = 64 << 20).await;
    // Two of these do not fit together.
    let large =
        |n| Query { rules: rules(n, &[(-9, 0), (0, -9), (9, 9)]), ..query(n, 20_000, 0, 0) };
    let _hog = Conversation::asking(&mut server.client().await, [large(1300), large(1301)]).await;
    server.until("knight_queue_depth", 2.0).await;
    assert_right(&query(1000, 1000, 0, 0), &server.solve(vec![query(1000, 1000, 0, 0)]).await[0]);
    assert_eq!(server.groups_solved().await, 1);
}
