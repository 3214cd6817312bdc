use dashu_int::UBig;

use crate::harness::*;

/// Exact path counts, rounded once: indexed by k, then by square.
fn exact_probabilities(n: i64) -> Vec<Vec<f64>> {
    let mut paths = vec![UBig::ONE; (n * n) as usize];
    let mut tables = Vec::new();
    for k in 0..=100 {
        tables.push(paths.iter().map(|count| count.to_f64().value() / 8f64.powi(k)).collect());
        let onward = |square: i64| {
            let landings = KNIGHT.map(|(down, across)| {
                (square / n + i64::from(down), square % n + i64::from(across))
            });
            let on_board = landings
                .into_iter()
                .filter(|(row, column)| (0..n).contains(row) && (0..n).contains(column));
            on_board.map(|(row, column)| &paths[(row * n + column) as usize]).sum()
        };
        paths = (0..n * n).map(onward).collect();
    }
    tables
}

#[tokio::test(flavor = "multi_thread")]
async fn all_558025_queries_match_exact_integers_with_the_same_bits_on_both_rpcs() {
    let exact: Vec<_> = (1..=25).map(exact_probabilities).collect();
    let queries = classic_queries();
    assert_eq!(queries.len(), 558_025);

    let singles = queries.iter().map(|&[n, k, row, column]| query(n, k, row, column)).collect();
    let answers = server().await.solve(singles).await;
    assert_eq!(answers.len(), queries.len());
    for (&[n, k, row, column], answer) in queries.iter().zip(&answers) {
        let expected = exact[n as usize - 1][k as usize][(row * n + column) as usize];
        assert_close(answer.value.unwrap(), expected, 1e-14);
        assert_close(answer.log_value.unwrap().exp(), expected, 1e-13);
    }

    let server = server().await;
    for cache in ["cold", "warm"] {
        let batches: Vec<_> = queries.chunks(131_072).map(batch).collect();
        let replies = all(server.client().await.solve_batch(stream::iter(batches)).await).await;
        let values = replies.into_iter().flat_map(|reply| reply.values);
        assert!(values.eq(answers.iter().map(Answer::value)), "{cache}");
    }
    // One table for each (n, k), except that k = 0 needs none.
    assert_eq!(server.groups_solved().await, 25 * 100);
}
