use crate::harness::*;

#[tokio::test]
async fn concurrent_streams_share_one_build_even_without_a_cache() {
    let server = server_with(|config| config.cache_size = 0).await;
    let streams = (0..8).map(async |row| {
        let at = move |column| Query { row: Some(row), column: Some(column), ..slow_query() };
        server.solve((0..50).map(at).collect()).await.into_iter().zip((0..50).map(at))
    });
    for (answer, query) in join_all(streams).await.into_iter().flatten() {
        assert_right(&query, &answer);
    }
    assert_eq!(server.groups_solved().await, 1);
    assert_eq!(metric(server.metrics, "knight_cache_bytes").await, 0.0);
}

#[tokio::test]
async fn the_same_rules_in_other_words_are_the_same_group() {
    let server = server().await;
    let mut reversed = KNIGHT;
    reversed.reverse();
    for rules in [None, rules(8, &[]), rules(8, &KNIGHT), rules(8, &reversed)] {
        server.solve(vec![Query { rules, ..query(8, 10, 0, 0) }]).await;
    }
    assert_eq!(server.groups_solved().await, 1);
}

#[tokio::test]
async fn huge_boards_share_a_table_and_their_middles_need_none() {
    let server = server().await;
    let middle =
        server.solve(vec![query(i64::MAX, i64::MAX, 1 << 62, 1 << 62), query(25, 6, 12, 12)]).await;
    assert_eq!(
        (middle[0].value, middle[1].value, server.groups_solved().await),
        (Some(1.0), Some(1.0), 0)
    );

    let corners =
        server.solve([5000, 1 << 40, i64::MAX].map(|n| query(n, 300, n - 1, 0)).into()).await;
    corners.iter().for_each(|answer| assert_right(&query(5000, 300, 0, 0), answer));
    assert_eq!(server.groups_solved().await, 1);
}

#[tokio::test]
async fn bits_depend_on_neither_company_nor_cache_nor_threads() {
    let mut random = fastrand::Rng::with_seed(7);
    let ks = [5, 17, 100, 101, 700, 5000, 5001, 1 << 40];
    let mut queries: Vec<_> =
        [8, 40, 200, 700].into_iter().flat_map(|n| ks.map(|k| query(n, k, 1, 2))).collect();
    random.shuffle(&mut queries);
    let together = server().await.solve(queries.clone()).await;

    let server = server_with(|config| (config.cache_size, config.threads) = (0, Some(1))).await;
    let mut client = server.client().await;
    for (query, answer) in queries.into_iter().zip(together) {
        assert_eq!(client.solve_one(query).await.unwrap().into_inner(), answer);
    }
}

#[tokio::test]
async fn the_cache_stays_within_its_size() {
    let server = server_with(|config| config.cache_size = 100_000).await;
    server.solve((1..400).map(|k| query(40, k, 0, 0)).collect()).await;
    assert!((1.0..=100_000.0).contains(&metric(server.metrics, "knight_cache_bytes").await));
}
