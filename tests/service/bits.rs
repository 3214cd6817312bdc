//! A square has the same bits however it is asked.

use crate::harness::*;

/// Every value and logarithm of a table request, in order.
async fn read(client: &mut Client, request: TableRequest) -> Vec<(f64, f64)> {
    let chunks = all(client.get_tables(TableRequest { with_log: true, ..request }).await).await;
    chunks.into_iter().flat_map(|chunk| chunk.values.into_iter().zip(chunk.log_values)).collect()
}

#[tokio::test]
async fn a_query_a_batch_a_walk_and_any_region_agree() {
    let server = server().await;
    let mut client = server.client().await;
    let six = [(1, 2), (-1, -2), (2, 1), (-2, -1), (0, 1), (0, -1)];
    for (n, k, moves) in [
        (100_000, 100, &six[..]),
        (900, 300, &leaper(0, 3)),
        (65, 30, &six[..5]),
        (400, 150, &six[1..]),
    ] {
        let (rules, middle) = (rules(n, moves), n / 2);
        let columns: Vec<_> = (0..n.min(700)).chain([middle]).collect();
        let queries: Vec<_> = columns
            .iter()
            .map(|&column| Query { rules: rules.clone(), ..query(n, k, middle, column) })
            .collect();
        let answers = server.solve(queries.clone()).await;
        let expected: Vec<_> =
            answers.iter().map(|answer| (answer.value(), answer.log_value())).collect();
        assert_eq!(queries.iter().map(solved).collect::<Vec<_>>(), expected);

        let batch = QueryBatch {
            column: columns.clone(),
            rules: rules.clone(),
            ..batch(&[[n, k, middle, 0]])
        };
        let values = all(client.solve_batch(stream::iter([batch])).await).await.remove(0).values;
        assert!(values.into_iter().eq(expected.iter().map(|pair| pair.0)));

        for (first, last_k) in [(0, k), (0, k + 1), (middle, k)] {
            let region = Some(Region { row: middle, column: first, height: 1, width: n - first });
            let request = TableRequest {
                n,
                k: Some(k),
                last_k: Some(last_k),
                rules: rules.clone(),
                region,
                ..Default::default()
            };
            let row = read(&mut client, request).await;
            for (column, expected) in
                columns.iter().zip(&expected).filter(|(column, _)| **column >= first)
            {
                assert_eq!(row[(column - first) as usize], *expected, "n={n}, column {column}");
            }
        }
    }
}

/// Each range crosses a change of method, of board or of anchor.
#[tokio::test]
async fn every_point_of_a_curve_has_the_bits_of_a_query_alone() {
    let mut random = fastrand::Rng::with_seed(8);
    let curves = [
        (200, KNIGHT.to_vec(), 0..=8000),
        (8, KNIGHT.to_vec(), 0..=9000),
        (30, leaper(1, 3), 0..=9000),
        (1000, KNIGHT.to_vec(), 0..=600),
        (25, KNIGHT.to_vec(), i64::MAX - 3000..=i64::MAX),
    ];
    for (n, moves, ks) in curves {
        let (server, rules) = (server_with(|config| config.cache_size = 0).await, rules(n, &moves));
        let (mut client, region) =
            (server.client().await, Some(Region { row: 1, column: 2, height: 1, width: 1 }));
        let range = |first| TableRequest {
            n,
            k: Some(first),
            last_k: Some(*ks.end()),
            rules: rules.clone(),
            region,
            ..Default::default()
        };
        let curve = read(&mut client, range(*ks.start())).await;
        let at = |k: i64| curve[(k - ks.start()) as usize];

        let later = ks.start().midpoint(*ks.end()) + 7;
        assert!(
            read(&mut client, range(later)).await.into_iter().eq((later..=*ks.end()).map(at)),
            "n={n}"
        );

        let mut shuffled: Vec<_> = ks.clone().filter(|_| random.u8(..5) > 0).collect();
        random.shuffle(&mut shuffled);
        let batch = QueryBatch {
            k: shuffled.clone(),
            rules: rules.clone(),
            with_log: true,
            ..batch(&[[n, 0, 1, 2]])
        };
        let reply = all(client.solve_batch(stream::iter([batch])).await).await.remove(0);
        assert!(
            reply.values.into_iter().zip(reply.log_values).eq(shuffled.iter().copied().map(at)),
            "n={n}"
        );

        for &k in &shuffled[..12] {
            let alone = client
                .solve_one(Query { rules: rules.clone(), ..query(n, k, 1, 2) })
                .await
                .unwrap()
                .into_inner();
            assert_eq!((alone.value(), alone.log_value()), at(k), "n={n}, k={k}");
        }
    }
}
