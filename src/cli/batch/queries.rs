//! Turns a block's rows into batches: one, unless its rows need different rules.

use std::collections::BTreeMap;

use knight_service::v1::{Query, QueryBatch, Rules};

use super::{
    block::Block,
    layout::{Asked, Layout},
};
use crate::cli::{question::Quantity, rules::Game};

/// The rows of a block that one batch asks about.
pub struct Share {
    pub rows: Vec<usize>,
    rules: Option<Rules>,
}

/// Collects the query of each sound row, and records the fault of each other one.
///
/// There is always a batch, since the replies drive the output.
pub fn of(block: &mut Block, layout: &Layout, game: &Game) -> (Vec<Share>, Vec<QueryBatch>) {
    let (varies, mut kinds) = (game.varies(), BTreeMap::new());
    for row in 0..block.len() {
        if block.faults.contains_key(&row) {
            continue;
        }
        let Some(asked) = layout.query_of(block, row) else {
            block.faults.insert(row, layout.fault_of(block, row));
            continue;
        };
        let kind = (if varies { asked.n } else { 1 }, asked.k.is_some());
        let (rows, batch): &mut (Vec<_>, QueryBatch) = kinds.entry(kind).or_default();
        rows.push(row);
        batch.n.push(asked.n);
        batch.k.extend(asked.k);
        batch.row.push(asked.row);
        batch.column.push(asked.column);
    }

    let (mut shares, mut batches) = (Vec::new(), Vec::new());
    for ((n, _), (rows, mut batch)) in kinds {
        match game.rules(n) {
            Ok(rules) => {
                (batch.quantity, batch.rules, batch.with_log) =
                    (layout.quantity.code(), rules.clone(), true);
                shares.push(Share { rows, rules });
                batches.push(batch);
            }
            Err(error) => block.faults.extend(rows.into_iter().map(|row| (row, error.to_string()))),
        }
    }
    if batches.is_empty() {
        shares.push(Share { rows: Vec::new(), rules: None });
        batches.push(QueryBatch::default());
    }
    (shares, batches)
}

impl Share {
    pub fn single(&self, Asked { n, k, row, column }: Asked, quantity: Quantity) -> Query {
        let mut query = Query::new(n, k, row, column);
        (query.quantity, query.rules) = (quantity.code(), self.rules.clone());
        query
    }
}
