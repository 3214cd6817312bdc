use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use knight_service::{
    client::Client,
    proto::{AnswerBatch, Query, QueryBatch},
};

use super::{block::Block, layout::Layout};

/// The outcome of each row of a block.
pub struct Answers {
    values: Vec<f64>,
    logs: Vec<f64>,
    /// By row, each starting with its place in the input.
    pub errors: BTreeMap<usize, String>,
}

impl Answers {
    /// Lines up `reply`, which skips the rows that could not be asked, with `block`.
    pub async fn join(
        block: &Block,
        reply: AnswerBatch,
        layout: &Layout,
        template: &QueryBatch,
        client: &Client,
    ) -> Result<Self> {
        let count = block.len() - block.faults.len();
        let (mut values, mut logs) = (reply.values, reply.log_values);
        ensure!(values.len() == count && logs.len() == count, "the server's reply has gaps");
        if block.faults.is_empty() && reply.failures.is_empty() {
            return Ok(Self { values, logs, errors: BTreeMap::new() });
        }

        let asked: Vec<_> = (0..block.len()).filter(|i| !block.faults.contains_key(i)).collect();
        for list in [&mut values, &mut logs] {
            let mut spread = vec![f64::NAN; block.len()];
            asked.iter().zip(&*list).for_each(|(&row, &value)| spread[row] = value);
            *list = spread;
        }
        let mut errors = block.faults.clone();

        // A reply words only the first failure of each kind, so the others are asked again singly.
        let mut unexplained = Vec::new();
        for failures in reply.failures {
            let mut message = failures.error.map(|error| error.message);
            for index in failures.indices {
                let row = *asked.get(index as usize).context("the server names an unknown row")?;
                match message.take() {
                    Some(message) => drop(errors.insert(row, message)),
                    None => unexplained.extend(layout.query_of(block, row).map(|q| (row, q))),
                }
            }
        }
        let queries: Vec<_> = unexplained.iter().map(|&(_, q)| single(q, template)).collect();
        for (&(row, _), answer) in unexplained.iter().zip(client.solve(&queries).await?) {
            (values[row], logs[row]) = (answer.value(), answer.log_value());
            errors.extend(answer.error.map(|error| (row, error.message)));
        }

        let unit = if layout.is_typed { "record" } else { "line" };
        for (&row, message) in &mut errors {
            *message = format!("{unit} {}: {message}", block.line(row));
        }
        Ok(Self { values, logs, errors })
    }

    /// The probability and its logarithm, or the error.
    #[inline]
    pub fn get(&self, row: usize) -> Result<(f64, f64), &str> {
        match self.errors.get(&row) {
            Some(message) => Err(message),
            None => Ok((self.values[row], self.logs[row])),
        }
    }
}

fn single([n, k, row, column]: [i64; 4], template: &QueryBatch) -> Query {
    let rules = template.rules.clone();
    Query { n, k: Some(k), row: Some(row), column: Some(column), rules, ..Query::default() }
}
