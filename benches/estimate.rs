//! The work estimate against measured time, and time against n and k.
//!
//! Part `estimate` has chosen cases, `search` seeded random ones, and `growth` writes CSV for
//! `plot.py`.

mod support;

use fastrand::Rng;
use knight_service::{
    Walk,
    client::v1::Client,
    server::{ServerConfig, embed},
    v1::{DistributionRequest, Move, Quantity, Region, Rules, Square, TableRequest},
};
use support::{
    is_chosen, median, medians,
    reference::{Jump, KNIGHT, leaper},
    time, timed,
};
use tokio::runtime::Runtime;

const DRIFTING: [Jump; 3] = [(-1, 0), (0, -1), (1, 1)];
const SEARCHED_GROUPS: usize = 200;
/// In seconds of estimated work. Shorter ones drown in the cost of a call.
const SEARCHED_WORK: std::ops::Range<f64> = 0.005..0.5;

#[derive(Clone, Copy, Debug)]
enum Ask {
    Table(Quantity, Option<i64>),
    Exact(Quantity, Option<i64>),
    /// From square (0, column).
    Distribution {
        k: i64,
        column: i64,
    },
}

struct Bench {
    runtime: Runtime,
    /// `Estimate` takes no distribution, but a server that allows no work tells its estimate too.
    refusing: Client,
    working: Client,
}

impl Bench {
    fn new() -> Self {
        let runtime = Runtime::new().unwrap();
        let [refusing, working] =
            [0, ServerConfig::default().limits.work_limit].map(|work_limit| {
                let mut config = ServerConfig::default();
                (config.threads, config.cache_size, config.limits.work_limit) =
                    (Some(1), 0, work_limit);
                Client::from_channel(runtime.block_on(async { embed(config) }).unwrap())
            });
        Self { runtime, refusing, working }
    }

    /// Asks about the corner, and returns the refusal if there is one.
    fn ask(&self, client: &Client, n: i64, rules: &Rules, ask: Ask) -> Option<String> {
        let mut chunks = match ask {
            Ask::Distribution { k, column } => {
                let mut request = DistributionRequest::new(n, k, 0, column);
                (request.rules, request.region) =
                    (Some(rules.clone()), Some(Region::new(0, 0, 1, 1)));
                client.distribution(request)
            }
            _ => client.tables(table_request(n, rules, ask)?),
        };
        self.runtime.block_on(chunks.next()).err().map(|error| error.to_string())
    }

    /// In seconds.
    fn estimate(&self, n: i64, rules: &Rules, ask: Ask) -> Option<f64> {
        if let Some(request) = table_request(n, rules, ask) {
            return Some(self.runtime.block_on(self.working.estimate(request)).ok()?.work / 1e9);
        }
        let refusal = self.ask(&self.refusing, n, rules, ask)?;
        Some(refusal.split_once("work is ")?.1.split(' ').next()?.parse::<f64>().ok()? / 1e9)
    }

    fn measure(&self, n: i64, rules: &Rules, ask: Ask) -> (f64, Option<String>) {
        timed(|| self.ask(&self.working, n, rules, ask))
    }
}

fn table_request(n: i64, rules: &Rules, ask: Ask) -> Option<TableRequest> {
    let (Ask::Table(quantity, k) | Ask::Exact(quantity, k)) = ask else { return None };
    let mut request = TableRequest::new(n, k);
    (request.quantity, request.exact) = (quantity.into(), matches!(ask, Ask::Exact(..)));
    (request.rules, request.region) = (Some(rules.clone()), Some(Region::new(0, 0, 1, 1)));
    Some(request)
}

fn rules(width: i64, moves: &[Jump]) -> Rules {
    let mut rules = Rules::default();
    rules.width = Some(width);
    rules.moves = moves.iter().map(|&(row, column)| Move::new(row, column)).collect();
    rules
}

fn estimates(bench: &Bench) {
    let wide_set: Vec<Jump> = (0..64).map(|index| (index / 8 * 2 - 7, index % 8 * 2 - 7)).collect();
    let survival = |k| Ask::Table(Quantity::Survival, Some(k));
    let expected = Ask::Table(Quantity::ExpectedMoves, None);
    let from = |column, k| Ask::Distribution { k, column };
    let cases: [(_, _, &[Jump], _); 18] = [
        ("knight", (256, 256), &KNIGHT, survival(1000)),
        ("camel", (1000, 1000), &leaper(1, 3), survival(1000)),
        ("64 moves", (600, 600), &wide_set, survival(300)),
        ("3 moves", (2000, 2000), &DRIFTING, survival(300)),
        ("3 moves", (1, 10_000), &[(0, 1), (0, 2), (0, -1)], survival(20_000)),
        ("7 moves", (8, 8), &KNIGHT[..7], survival(1_000_000_000)),
        ("7 moves", (25, 25), &KNIGHT[..7], survival(i64::MAX)),
        ("camel", (500, 500), &leaper(1, 3), survival(1_000_000_000)),
        ("knight", (4, 5000), &KNIGHT, survival(1_000_000_000)),
        ("knight", (10_000, 10_000), &KNIGHT, survival(100_000)),
        ("knight", (1400, 1400), &KNIGHT, from(0, 900)),
        ("knight", (500, 500), &KNIGHT, from(0, 100_000)),
        ("knight", (1600, 1600), &KNIGHT, from(1, 80_000)),
        ("knight", (25, 25), &KNIGHT, Ask::Exact(Quantity::Survival, Some(1000))),
        ("knight", (1000, 1000), &KNIGHT, expected),
        ("7 moves", (300, 300), &KNIGHT[..7], expected),
        ("3 moves", (1, 2000), &[(0, 1), (0, 2), (0, -3)], expected),
        ("knight", (50, 50), &KNIGHT, Ask::Exact(Quantity::ExpectedMoves, None)),
    ];
    println!("| Work | Estimate | Measured | Ratio |\n|---|---|---|---|");
    for (name, (n, width), moves, ask) in cases {
        let rules = rules(width, moves);
        let estimate = bench.estimate(n, &rules, ask).unwrap();
        let (measured, refusal) = bench.measure(n, &rules, ask);
        let ratio = refusal.unwrap_or(format!("{:.2}", measured / estimate));
        println!(
            "| {name}, {n} x {width}, {ask:?} | {} | {} | {ratio} |",
            time(estimate),
            time(measured)
        );
    }
}

fn random_group(rng: &mut Rng) -> (i64, Rules, Ask) {
    let mut spread = |most: f64| most.powf(rng.f64()) as i64;
    let (n, width, k) = (spread(3000.0), spread(3000.0), spread(1e4) * spread(1e4));
    let mut moves: Vec<_> =
        (0..rng.usize(2..6)).map(|_| (rng.i32(-3..=3), rng.i32(-3..=3))).collect();
    match rng.u8(..3) {
        0 => moves = leaper(moves[0].0, moves[0].1),
        1 => {
            moves =
                moves.iter().flat_map(|&(row, column)| [(row, column), (-row, -column)]).collect()
        }
        _ => {}
    }
    moves.retain(|&jump| jump != (0, 0));
    moves.sort_unstable();
    moves.dedup();
    let mut rules = rules(width, &moves);
    if rng.bool() {
        (rules.edges, rules.wrap_rows, rules.wrap_columns) =
            (rng.i32(1..=3), rng.u8(..4) == 0, rng.u8(..4) == 0);
        rules.targets = vec![Square::new(rng.i64(0..n), rng.i64(0..width))];
    }
    let asks = [
        Ask::Table(Quantity::Survival, Some(k)),
        Ask::Distribution { k, column: rng.i64(0..width) },
        Ask::Table(Quantity::ExpectedMoves, None),
        Ask::Table(Quantity::MovesVariance, None),
        Ask::Table(Quantity::ReturnMoves, None),
        Ask::Table(Quantity::Arrival, Some(k)),
        Ask::Table(Quantity::Arrival, None),
    ];
    (n, rules, asks[rng.usize(..asks.len())])
}

/// Prints each group that is refused after it was admitted, or runs far over its estimate.
fn search(bench: &Bench) {
    let (mut rng, mut ratios) = (Rng::with_seed(1), Vec::new());
    while ratios.len() < SEARCHED_GROUPS {
        let (n, rules, ask) = random_group(&mut rng);
        let Some(estimate) =
            bench.estimate(n, &rules, ask).filter(|work| SEARCHED_WORK.contains(work))
        else {
            continue;
        };
        let (measured, refusal) = bench.measure(n, &rules, ask);
        if refusal.is_some() || measured > 4.0 * estimate {
            let moves: Vec<_> = rules.moves.iter().map(|jump| (jump.row, jump.column)).collect();
            let others = (rules.edges, rules.wrap_rows, rules.wrap_columns, &rules.targets);
            println!(
                "{} for {}: {n} x {} {ask:?} {moves:?} {others:?} {refusal:?}",
                time(measured),
                time(estimate),
                rules.width()
            );
        }
        ratios.push(measured / estimate);
    }
    let over = ratios.iter().filter(|&&ratio| ratio > 4.0).count();
    println!(
        "{over} of {SEARCHED_GROUPS} ran over 4 times the estimate; the median is {:.2}",
        median(ratios)
    );
}

fn growth() {
    let powers = |first: u32, last: u32| {
        (first..=last).map(|power| 10_i64.pow(power)).flat_map(|x| [x, 3 * x])
    };
    let by_n = [100, 10_000, 1_000_000_000]
        .into_iter()
        .flat_map(|k| powers(1, 9).map(move |n| ("n", n, k)));
    let by_k =
        [25, 1000, 1_000_000].into_iter().flat_map(|n| powers(1, 12).map(move |k| ("k", n, k)));
    println!("varying,n,k,seconds");
    for (varying, n, k) in by_n.chain(by_k) {
        let mut solve = || {
            timed(|| {
                assert!(Walk::on_board(n).survival(k).unwrap().log_value(0, 0).unwrap().is_finite())
            })
            .0
        };
        println!("{varying},{n},{k},{}", medians(1, [&mut solve])[0]);
    }
}

fn main() {
    support::allocator::return_memory_promptly();
    if is_chosen("estimate") {
        estimates(&Bench::new());
    }
    if is_chosen("search") {
        search(&Bench::new());
    }
    if is_chosen("growth") {
        growth();
    }
}
