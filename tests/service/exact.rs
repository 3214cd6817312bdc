use dashu_int::{UBig, ops::Gcd};

use crate::harness::*;

fn exact(query: Query) -> Query {
    Query { exact: true, ..query }
}

fn expected_moves(n: i64, rules: Option<Rules>) -> Query {
    exact(Query { k: None, quantity: Quantity::ExpectedMoves.into(), rules, ..query(n, 0, 0, 0) })
}

fn parts(exact: &ExactValue) -> [&str; 3] {
    [&exact.numerator, &exact.denominator, &exact.paths]
}

#[tokio::test]
async fn fractions_are_in_lowest_terms() {
    let cases = [
        (exact(query(3, 2, 0, 0)), ["1", "16", "4"]),
        (exact(query(3, 1, 1, 1)), ["0", "1", "0"]),
        (exact(query(1, 0, 0, 0)), ["1", "1", "1"]),
        (exact(query(2, i64::MAX, 0, 0)), ["0", "1", "0"]),
        (exact(query(i64::MAX, 3, 1 << 40, 1 << 40)), ["1", "1", "512"]),
        (expected_moves(1, None), ["0", "1", ""]),
        // OEIS A376736/A376737 and A376606/A376607, less the move that leaves.
        (expected_moves(8, None), ["49437", "51901", ""]),
        (expected_moves(12, None), ["271345651432139", "212520825762723", ""]),
        (expected_moves(5, rules(5, &leaper(0, 1))), ["73", "26", ""]),
    ];
    let answers = server().await.solve(cases.iter().map(|case| case.0.clone()).collect()).await;
    for ((_, expected), answer) in cases.iter().zip(answers) {
        assert_eq!(&parts(answer.exact.as_ref().unwrap()), expected);
        assert_close(
            answer.value(),
            expected[0].parse::<f64>().unwrap() / expected[1].parse::<f64>().unwrap(),
            1e-15,
        );
    }
}

#[tokio::test]
async fn one_call_gives_an_oeis_sequence() {
    let server = server().await;
    let mut client = server.client().await;
    let region = Some(Region { row: 0, column: 0, height: 1, width: 1 });
    let king = [leaper(0, 1), leaper(1, 1)].concat();
    for (oeis, n, moves, k, paths) in [
        ("A025599", 8, &KNIGHT[..], 22, "41502080416224764"),
        ("A151331", i64::MAX, &king, 23, "20782807250217463750"),
        ("A151265", i64::MAX, &[(-1, 0), (0, -1), (1, 1)], 29, "4048204328607"),
    ] {
        let request = TableRequest {
            n,
            k: Some(0),
            last_k: Some(60),
            rules: rules(n, moves),
            region,
            exact: true,
            ..Default::default()
        };
        let chunks = all(client.get_tables(request).await).await;
        assert_eq!((chunks.len(), chunks[k].exact[0].paths.as_str()), (61, paths), "{oeis}");
    }
    let request = DistributionRequest {
        n: 8,
        k: Some(30),
        row: Some(0),
        column: Some(0),
        region,
        exact: true,
        ..Default::default()
    };
    assert_eq!(
        all(client.get_distribution(request).await).await[0].exact[0].paths,
        "774978877336933136632",
        "A025600"
    );
}

#[tokio::test]
async fn the_promised_sizes_fit_the_default_limits_and_agree_with_the_doubles() {
    let mut random = fastrand::Rng::with_seed(8);
    let jumps = (-24..=24).flat_map(|row| (-24..=24).map(move |column| (row, column)));
    let wild = rules(25, &random.choose_multiple(jumps.filter(|&jump| jump != (0, 0)), 64));
    let mut queries = vec![];
    for rules in [None, rules(25, &KNIGHT[..7]), wild] {
        queries.extend([
            exact(Query { rules: rules.clone(), ..query(25, 1000, 3, 4) }),
            expected_moves(25, rules),
        ]);
    }
    let server = server().await;
    let doubles = server
        .solve(queries.iter().map(|query| Query { exact: false, ..query.clone() }).collect())
        .await;
    for (answer, double) in server.solve(queries.clone()).await.into_iter().zip(doubles) {
        assert_eq!(answer.error, None);
        assert!((answer.log_value() - double.log_value()).abs() <= 1e-12);
        let ExactValue { numerator, denominator, .. } = answer.exact.unwrap();
        assert_eq!(
            numerator.parse::<UBig>().unwrap().gcd(denominator.parse::<UBig>().unwrap()),
            UBig::ONE
        );
    }
    let solved = server.groups_solved().await;
    server.solve(queries).await;
    assert_eq!(server.groups_solved().await, solved);
}
