//! The work estimate against measured time (part `estimate`), and time against n and k (`growth`).
//!
//! `growth` writes CSV for `plot.py`.

mod support;

use knight_service::{
    Walk,
    proto::{DistributionRequest, Quantity, Query, Region},
    server::{ServerConfig, embed},
};
use support::{
    is_chosen, medians,
    reference::{Jump, KNIGHT, leaper},
    time, timed,
    wire::{Client, drain, query, rules},
};
use tokio::runtime::Runtime;

const DRIFTING: [Jump; 3] = [(-1, 0), (0, -1), (1, 1)];

#[derive(Clone, Copy)]
enum Ask {
    Survival(i64),
    Exact(i64),
    Distribution(i64),
    Expected,
    ExactExpected,
}

/// Asks about the corner, and returns the refusal if there is one.
async fn ask(
    mut client: Client,
    (n, width): (i64, i64),
    moves: &[Jump],
    ask: Ask,
) -> Option<String> {
    let survival = |k| Query { rules: rules(width, moves), ..query(n, k, 0, 0) };
    let expected = Query { k: None, quantity: Quantity::ExpectedMoves.into(), ..survival(0) };
    let query = match ask {
        Ask::Survival(k) => survival(k),
        Ask::Exact(k) => Query { exact: true, ..survival(k) },
        Ask::Expected => expected,
        Ask::ExactExpected => Query { exact: true, ..expected },
        Ask::Distribution(k) => {
            let (Query { k, row, column, rules, .. }, region) =
                (survival(k), Some(Region { row: 0, column: 0, height: 1, width: 1 }));
            let request =
                DistributionRequest { n, k, row, column, rules, region, ..Default::default() };
            let status = match client.get_distribution(request).await {
                Ok(chunks) => drain(chunks.into_inner()).await.1,
                Err(status) => Some(status),
            };
            return status.map(|status| status.message().to_owned());
        }
    };
    client.solve_one(query).await.err().map(|status| status.message().to_owned())
}

fn estimates() {
    let runtime = Runtime::new().unwrap();
    let _inside = runtime.enter();
    let server = |work_limit| {
        let mut config = ServerConfig::default();
        (config.threads, config.cache_size) = (Some(1), 0);
        config.limits.work_limit = work_limit;
        Client::new(embed(config).unwrap())
    };
    // A server that allows no work tells its estimate for everything.
    let (refusing, working) = (server(0), server(u64::MAX));
    let wide_set: Vec<Jump> = (0..64).map(|index| (index / 8 * 2 - 7, index % 8 * 2 - 7)).collect();
    let cases: [(_, _, &[Jump], _); 23] = [
        ("Step: knight, n=256, k=1000", (256, 256), &KNIGHT, Ask::Survival(1000)),
        ("Step: knight, n=10^18, k=4000", (1 << 60, 1 << 60), &KNIGHT, Ask::Survival(4000)),
        ("Step: camel, n=1000, k=1000", (1000, 1000), &leaper(1, 3), Ask::Survival(1000)),
        ("Step: 64 moves, n=600, k=300", (600, 600), &wide_set, Ask::Survival(300)),
        ("Step: 3 moves, n=8, k=10^6", (8, 8), &DRIFTING, Ask::Survival(1_000_000)),
        ("Step: 3 moves, n=2000, k=300", (2000, 2000), &DRIFTING, Ask::Survival(300)),
        ("Step: 3 moves, 10^4 x 3, k=600", (10_000, 3), &DRIFTING, Ask::Survival(600)),
        (
            "Step, an exponent per square: 3 moves, 1 x 10^4, k=20,000",
            (1, 10_000),
            &[(0, 1), (0, 2), (0, -1)],
            Ask::Survival(20_000),
        ),
        (
            "Step: 3 moves, 1 x 10^4, k=5000",
            (1, 10_000),
            &[(0, 1), (0, 2), (0, -1)],
            Ask::Survival(5000),
        ),
        ("Step: distribution, n=700, k=900", (700, 700), &KNIGHT, Ask::Distribution(900)),
        (
            "Step, an exponent per square: distribution, n=1400, k=900",
            (1400, 1400),
            &KNIGHT,
            Ask::Distribution(900),
        ),
        ("Lanczos: knight, n=100, k=10^18", (100, 100), &KNIGHT, Ask::Survival(1 << 60)),
        ("Lanczos: knight, n=2000, k=10^6", (2000, 2000), &KNIGHT, Ask::Survival(1_000_000)),
        ("Lanczos: camel, n=500, k=10^9", (500, 500), &leaper(1, 3), Ask::Survival(1_000_000_000)),
        ("Lanczos: knight, 4 x 5000, k=10^9", (4, 5000), &KNIGHT, Ask::Survival(1_000_000_000)),
        ("Lanczos: distribution, n=300, k=10^6", (300, 300), &KNIGHT, Ask::Distribution(1_000_000)),
        ("Count: knight, n=25, k=1000", (25, 25), &KNIGHT, Ask::Exact(1000)),
        ("Count: knight, n=8, k=30,000", (8, 8), &KNIGHT, Ask::Exact(30_000)),
        ("Iterate: knight, n=1000", (1000, 1000), &KNIGHT, Ask::Expected),
        ("Iterate: 3 moves without drift, n=200", (200, 200), &DRIFTING, Ask::Expected),
        ("Iterate: 7 knight moves, n=300", (300, 300), &KNIGHT[..7], Ask::Expected),
        ("Eliminate: knight, n=50", (50, 50), &KNIGHT, Ask::ExactExpected),
        ("Eliminate: 7 knight moves, n=25", (25, 25), &KNIGHT[..7], Ask::ExactExpected),
    ];
    println!("| Work | Estimate | Measured | Ratio |\n|---|---|---|---|");
    for (name, board, moves, question) in cases {
        let refusal = runtime.block_on(ask(refusing.clone(), board, moves, question)).unwrap();
        let estimate = refusal.split(' ').find_map(|word| word.parse::<f64>().ok()).unwrap() / 1e9;
        let mut solve = || {
            timed(|| {
                assert_eq!(runtime.block_on(ask(working.clone(), board, moves, question)), None)
            })
            .0
        };
        let [measured] = medians(3, [&mut solve]);
        println!(
            "| {name} | {} | {} | {:.2} |",
            time(estimate),
            time(measured),
            estimate / measured
        );
    }
}

fn growth() {
    let powers =
        |last: i32| (2..=2 * last).map(|half| 10f64.powf(f64::from(half) / 2.0).round() as i64);
    let by_n = [100, 1000, 10_000].into_iter().flat_map(|k| powers(8).map(move |n| ("n", n, k)));
    let by_k = [25, 200, 1000].into_iter().flat_map(|n| powers(12).map(move |k| ("k", n, k)));
    println!("varying,n,k,seconds");
    for (varying, n, k) in by_n.chain(by_k) {
        let mut solve = || {
            timed(|| {
                assert!(Walk::on_board(n).survival(k).unwrap().log_value(0, 0).unwrap().is_finite())
            })
            .0
        };
        println!("{varying},{n},{k},{}", medians(3, [&mut solve])[0]);
    }
}

fn main() {
    if is_chosen("estimate") {
        estimates();
    }
    if is_chosen("growth") {
        growth();
    }
}
