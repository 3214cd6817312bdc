//! Asks one query, for its own k or for each of many.

use anyhow::{Result, bail, ensure};
use futures_util::stream;
use indicatif::{HumanCount, ProgressBar};
use knight_service::{
    client::v1::Client,
    v1::{ExactValue, Query, QueryBatch},
};

use crate::cli::{magnitude::Magnitude, progress, series::Numbers};

const MOST_POINTS: u64 = 1 << 24;
const BATCH_POINTS: usize = 32_768;
const QUERIES_AT_ONCE: usize = 256;

pub struct Point {
    pub k: Option<i64>,
    pub value: Magnitude,
    pub exact: Option<Box<ExactValue>>,
}

pub async fn ask(client: &Client, query: &Query, curve: Option<&Numbers>) -> Result<Vec<Point>> {
    let count = curve.map_or(1, Numbers::count);
    ensure!(
        count <= MOST_POINTS,
        "a curve has at most {} points; give a step, as in 0..1e9:1e6",
        HumanCount(MOST_POINTS)
    );
    let progress = progress::of_values(count);
    match curve {
        // A batch cannot ask for fractions.
        Some(curve) if query.exact => {
            singly(client, query, &curve.values().map(Some).collect::<Vec<_>>(), &progress).await
        }
        Some(curve) => {
            in_batches(client, query, &curve.values().collect::<Vec<_>>(), &progress).await
        }
        None => singly(client, query, &[query.k], &progress).await,
    }
}

async fn singly(
    client: &Client,
    query: &Query,
    moves: &[Option<i64>],
    progress: &ProgressBar,
) -> Result<Vec<Point>> {
    let mut points = Vec::new();
    for moves in moves.chunks(QUERIES_AT_ONCE) {
        let mut queries = vec![query.clone(); moves.len()];
        queries.iter_mut().zip(moves).for_each(|(query, &k)| query.k = k);
        for (&k, answer) in moves.iter().zip(client.solve(&queries).await?) {
            if let Some(error) = answer.error {
                bail!(error.message);
            }
            let value = Magnitude { value: answer.value(), log: answer.log_value() };
            points.push(Point { k, value, exact: answer.exact.map(Box::new) });
        }
        progress.set_position(points.len() as u64);
    }
    Ok(points)
}

async fn in_batches(
    client: &Client,
    query: &Query,
    moves: &[i64],
    progress: &ProgressBar,
) -> Result<Vec<Point>> {
    let batches = moves.chunks(BATCH_POINTS).map(|moves| {
        let mut batch = QueryBatch::default();
        (batch.n, batch.k) = (vec![query.n], moves.to_vec());
        (batch.row, batch.column) = (vec![query.row()], vec![query.column()]);
        (batch.quantity, batch.rules, batch.with_log) = (query.quantity, query.rules.clone(), true);
        batch
    });
    let (mut replies, mut points) = (client.solve_batches(stream::iter(batches)), Vec::new());
    while let Some(reply) = replies.next().await? {
        let moves = &moves[points.len()..];
        if let Some(failures) = reply.failures.into_iter().next() {
            let k = failures.indices.first().and_then(|&index| moves.get(index as usize));
            let place = k.map_or_else(String::new, |k| format!("at k = {k}, "));
            bail!("{place}{}", failures.error.unwrap_or_default().message);
        }
        let values = reply.values.into_iter().zip(reply.log_values);
        points.extend(moves.iter().zip(values).map(|(&k, (value, log))| Point {
            k: Some(k),
            value: Magnitude { value, log },
            exact: None,
        }));
        progress.set_position(points.len() as u64);
    }
    ensure!(points.len() == moves.len(), "the server's replies have gaps");
    Ok(points)
}
