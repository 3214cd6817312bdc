use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use knight_service::{client::v1::Client, v1::AnswerBatch};

use super::{asked::Row, block::Block, layout::Layout, queries::Share};
use crate::cli::magnitude;

/// Bounds the copies of the rules that are held at once.
const ASKED_SINGLY_AT_ONCE: usize = 256;

/// The outcome of each row of a block.
pub struct Answers {
    values: Vec<f64>,
    logs: Vec<f64>,
    fractions: BTreeMap<usize, String>,
    /// By row, each starting with its place in the input.
    pub errors: BTreeMap<usize, String>,
}

impl Answers {
    /// Only the block's faults, so far.
    pub fn new(block: &Block) -> Self {
        let unknown = vec![f64::NAN; block.len()];
        let errors = block.faults.iter().map(|(&row, fault)| (row, block.placed(row, fault)));
        let (errors, fractions) = (errors.collect(), BTreeMap::new());
        Self { values: unknown.clone(), logs: unknown, fractions, errors }
    }

    pub async fn add(
        &mut self,
        share: &Share,
        reply: AnswerBatch,
        block: &Block,
        layout: &Layout,
        client: &Client,
    ) -> Result<()> {
        let open = if layout.settings.exact {
            share.rows.clone()
        } else {
            self.take(share, reply, block)?
        };
        for rows in open.chunks(ASKED_SINGLY_AT_ONCE) {
            let queries = rows.iter().map(|&index| share.single(&Row { layout, block, index }));
            let queries = queries.collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?;
            for (&row, answer) in rows.iter().zip(client.solve(&queries).await?) {
                (self.values[row], self.logs[row]) = (answer.value(), answer.log_value());
                self.fractions.extend(answer.exact.map(|exact| (row, magnitude::fraction(&exact))));
                self.errors.extend(answer.error.map(|e| (row, block.placed(row, &e.message))));
            }
        }
        Ok(())
    }

    /// A reply words only the first failure of each kind. Returns the rows of the others.
    fn take(&mut self, share: &Share, reply: AnswerBatch, block: &Block) -> Result<Vec<usize>> {
        let count = share.rows.len();
        ensure!(
            reply.values.len() == count && reply.log_values.len() == count,
            "the server's reply has gaps"
        );
        for ((&row, value), log) in share.rows.iter().zip(reply.values).zip(reply.log_values) {
            (self.values[row], self.logs[row]) = (value, log);
        }
        let mut unexplained = Vec::new();
        for failures in reply.failures {
            let mut message = failures.error.map(|error| error.message);
            for index in failures.indices {
                let row =
                    *share.rows.get(index as usize).context("the server names an unknown row")?;
                match message.take() {
                    Some(message) => drop(self.errors.insert(row, block.placed(row, &message))),
                    None => unexplained.push(row),
                }
            }
        }
        Ok(unexplained)
    }

    /// The value and its logarithm, or the error.
    #[inline]
    pub fn get(&self, row: usize) -> Result<(f64, f64), &str> {
        match self.errors.get(&row) {
            Some(message) => Err(message),
            None => Ok((self.values[row], self.logs[row])),
        }
    }

    pub fn fraction(&self, row: usize) -> Option<&str> {
        self.fractions.get(&row).map(String::as_str)
    }
}
