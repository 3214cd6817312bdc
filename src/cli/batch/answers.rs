use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use knight_service::{client::v1::Client, v1::AnswerBatch};

use super::{block::Block, layout::Layout, queries::Share};

/// Bounds the copies of the rules that are held at once.
const ASKED_AGAIN_AT_ONCE: usize = 256;

/// The outcome of each row of a block.
pub struct Answers {
    values: Vec<f64>,
    logs: Vec<f64>,
    /// By row, each starting with its place in the input.
    pub errors: BTreeMap<usize, String>,
}

impl Answers {
    /// Only the block's faults, so far.
    pub fn new(block: &Block, layout: &Layout) -> Self {
        let unknown = vec![f64::NAN; block.len()];
        let errors =
            block.faults.iter().map(|(&row, fault)| (row, placed(fault, block, layout, row)));
        Self { values: unknown.clone(), logs: unknown, errors: errors.collect() }
    }

    pub async fn add(
        &mut self,
        share: &Share,
        reply: AnswerBatch,
        block: &Block,
        layout: &Layout,
        client: &Client,
    ) -> Result<()> {
        let count = share.rows.len();
        ensure!(
            reply.values.len() == count && reply.log_values.len() == count,
            "the server's reply has gaps"
        );
        for ((&row, value), log) in share.rows.iter().zip(reply.values).zip(reply.log_values) {
            (self.values[row], self.logs[row]) = (value, log);
        }

        // A reply words only the first failure of each kind, so the others are asked again singly.
        let mut unexplained = Vec::new();
        for failures in reply.failures {
            let mut message = failures.error.map(|error| error.message);
            for index in failures.indices {
                let row =
                    *share.rows.get(index as usize).context("the server names an unknown row")?;
                match message.take() {
                    Some(message) => {
                        drop(self.errors.insert(row, placed(&message, block, layout, row)))
                    }
                    None => unexplained.extend(layout.query_of(block, row).map(|q| (row, q))),
                }
            }
        }
        for rows in unexplained.chunks(ASKED_AGAIN_AT_ONCE) {
            let queries: Vec<_> =
                rows.iter().map(|&(_, asked)| share.single(asked, layout.quantity)).collect();
            for (&(row, _), answer) in rows.iter().zip(client.solve(&queries).await?) {
                (self.values[row], self.logs[row]) = (answer.value(), answer.log_value());
                self.errors.extend(
                    answer.error.map(|error| (row, placed(&error.message, block, layout, row))),
                );
            }
        }
        Ok(())
    }

    /// The value and its logarithm, or the error.
    #[inline]
    pub fn get(&self, row: usize) -> Result<(f64, f64), &str> {
        match self.errors.get(&row) {
            Some(message) => Err(message),
            None => Ok((self.values[row], self.logs[row])),
        }
    }
}

fn placed(message: &str, block: &Block, layout: &Layout, row: usize) -> String {
    let unit = if layout.is_typed { "record" } else { "line" };
    format!("{unit} {}: {message}", block.line(row))
}
