use tokio::net::{TcpListener, TcpStream};

use crate::harness::*;

/// Waits until nothing is left of an endless build.
async fn until_idle(server: &TestServer) {
    for gauge in ["knight_queue_depth", "knight_open_streams", "knight_leased_bytes"] {
        server.until(gauge, 0.0).await;
    }
    assert_eq!(server.groups_solved().await, 0);
}

#[tokio::test]
async fn cancelling_stops_running_and_queued_builds() {
    let server = server_with(|config| config.limits.memory_limit = 8 << 20).await;
    let mut client = server.client().await;
    let stream = Conversation::asking(&mut client, (0..10).map(endless_query)).await;
    let unary = tokio::spawn(async move { client.solve_one(endless_query(10)).await });
    let Query { n, k, rules, .. } = endless_query(11);
    let table =
        server.client().await.get_tables(TableRequest { n, k, rules, ..Default::default() }).await;
    server.until("knight_queue_depth", 12.0).await;
    drop((stream, table));
    unary.abort();
    until_idle(&server).await;
}

#[tokio::test]
async fn a_client_that_dies_stops_its_build() {
    let server = server().await;
    let (relay, address) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), server.address);
    let relay_address = relay.local_addr().unwrap();
    let wire = tokio::spawn(async move {
        let (mut near, mut far) =
            (relay.accept().await.unwrap().0, TcpStream::connect(address).await.unwrap());
        tokio::io::copy_bidirectional(&mut near, &mut far).await
    });
    let _stream = Conversation::asking(&mut connect(relay_address).await, [endless_query(0)]).await;
    server.until("knight_queue_depth", 1.0).await;
    wire.abort();
    until_idle(&server).await;
}

#[tokio::test]
async fn a_deadline_ends_a_stream_and_its_build() {
    let server = server().await;
    let mut request = Request::new(stream::iter([query(3, 0, 0, 0), endless_query(0)]));
    request.set_timeout(Duration::from_secs(1));
    let (answers, status) =
        drain(server.client().await.solve(request).await.unwrap().into_inner()).await;
    assert_eq!(answers.len(), 1);
    assert_status(&status.unwrap(), Code::DeadlineExceeded, "deadline");
    until_idle(&server).await;
}

#[tokio::test]
async fn a_build_outlives_the_caller_who_started_it() {
    let server = server().await;
    let query = Query { k: Some(60_000), ..slow_query() };
    let first = Conversation::asking(&mut server.client().await, [query.clone()]).await;
    server.until("knight_queue_depth", 1.0).await;
    let mut second = Conversation::asking(&mut server.client().await, [query.clone()]).await;
    server.until("knight_cache_misses_total", 2.0).await;
    drop(first);
    assert_right(&query, &second.answer().await);
    assert_eq!(server.groups_solved().await, 1);
}

#[tokio::test]
async fn a_storm_of_cancelled_streams_spares_a_long_one() {
    let server = server().await;
    let mut client = server.client().await;
    let mut survivor = Conversation::asking(&mut client, [slow_query()]).await;
    let storm: Vec<_> = (0..500)
        .map(|variant| {
            let (mut client, queries) = (
                client.clone(),
                stream::iter([endless_query(variant % 20)]).chain(stream::pending()),
            );
            tokio::spawn(async move { client.solve(queries).await.map(drop) })
        })
        .collect();
    tokio::task::yield_now().await;
    storm.iter().step_by(2).for_each(|call| call.abort());
    join_all(storm).await;
    assert_right(&slow_query(), &survivor.answer().await);
    survivor.send(query(3, 2, 0, 0));
    assert_eq!(survivor.answer().await.value, Some(0.0625));
}
