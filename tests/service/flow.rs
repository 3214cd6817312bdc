//! Clients that send much and read late, or never.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tokio::{sync::oneshot, time::sleep};

use crate::harness::*;

fn numbered(index: usize) -> Query {
    Query { id: index.to_string(), ..query(3, 2, 0, 0) }
}

fn assert_in_order(answers: &[Answer]) {
    assert!(
        answers
            .iter()
            .enumerate()
            .all(|(index, answer)| answer.id == index.to_string() && answer.value() == 0.0625)
    );
}

/// Queries without end, and how many the connection has taken.
fn flood() -> (impl stream::Stream<Item = Query>, Arc<AtomicUsize>) {
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    (stream::repeat_with(move || numbered(counter.fetch_add(1, Ordering::Relaxed))), sent)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_may_send_100000_queries_before_it_reads() {
    let server = server().await;
    let (all_sent, is_sent) = oneshot::channel();
    let end = stream::once(async { all_sent.send(()).unwrap() }).filter_map(async |()| None);
    // A small window, so that answers cannot hide in the client's buffer.
    let endpoint = tonic::transport::Endpoint::new(format!("http://{}", server.address)).unwrap();
    let mut client =
        Client::new(endpoint.initial_stream_window_size(65_535).connect().await.unwrap());
    let response = client.solve(stream::iter(0..100_000).map(numbered).chain(end)).await;
    is_sent.await.unwrap();
    let answers = all(response).await;
    assert_eq!(answers.len(), 100_000);
    assert_in_order(&answers);
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_of_tiny_frames_behind_a_slow_query_keep_their_connection() {
    let server = server().await;
    let client = server.client().await;
    let streams = (0..32).map(async |_| {
        // Yielding makes tonic send each query in a frame of its own.
        let trickle = stream::iter(0..5000).then(async |index| {
            tokio::task::yield_now().await;
            numbered(index)
        });
        all(client.clone().solve(stream::iter([slow_query()]).chain(trickle)).await).await
    });
    for answers in join_all(streams).await {
        assert_eq!(answers.len(), 5001);
        assert_in_order(&answers[1..]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_does_not_read_is_paused_until_it_does() {
    let server = server().await;
    let (mut client, (queries, sent)) = (server.client().await, flood());
    let answers = client.solve(queries).await.unwrap().into_inner();
    let mut paused_at = 0;
    while paused_at != sent.load(Ordering::Relaxed) || paused_at == 0 {
        paused_at = sent.load(Ordering::Relaxed);
        assert!(paused_at < 1_000_000, "the server reads without bound");
        sleep(Duration::from_millis(200)).await;
    }
    assert_eq!(client.solve_one(query(3, 2, 0, 0)).await.unwrap().into_inner().value, Some(0.0625));
    assert_in_order(
        &answers.take(paused_at + 100_000).map(Result::unwrap).collect::<Vec<_>>().await,
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_stream_ends_with_advice_and_an_idle_one_does_not() {
    let server = server_with(|config| config.stall_timeout = Duration::from_millis(200)).await;
    let mut idle = Conversation::asking(&mut server.client().await, [query(3, 2, 0, 0)]).await;
    let answers = server.client().await.solve(flood().0).await.unwrap().into_inner();
    server.until("knight_refusals_total{cause=\"stalled\"}", 1.0).await;
    server.until("knight_open_streams", 1.0).await;

    let (answers, status) = drain(answers).await;
    assert_in_order(&answers);
    assert_status(&status.unwrap(), Code::ResourceExhausted, "read answers while sending");
    idle.send(query(3, 2, 0, 0));
    assert_eq!(
        (idle.answer().await.value, idle.answer().await.value),
        (Some(0.0625), Some(0.0625))
    );
}
