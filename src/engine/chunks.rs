//! Cuts one table's region into chunks.

use crate::{
    model::{Exact, Group, Region, Value},
    solver::{self, Table, View},
};

/// About the size of a chunk, unless one exact number is larger.
pub const CHUNK_BYTES: u64 = 128 << 10;
/// A value and its logarithm.
const SQUARE_BYTES: u64 = 16;
pub const CHUNK_SQUARES: u64 = CHUNK_BYTES / SQUARE_BYTES;
/// The most cells whose logarithms are taken once, for all the squares that they stand for.
const MOST_LOGGED_CELLS: usize = 1 << 17;

/// Part of the table for one k.
pub struct Chunk {
    pub k: u64,
    pub region: Region,
    pub values: Vec<f64>,
    pub log_values: Vec<f64>,
    pub exact: Vec<Exact>,
}

/// What is asked of one table.
pub struct Excerpt {
    /// As it was asked, not reduced.
    pub group: Group,
    pub view: View,
    pub region: Region,
    pub with_log: bool,
}

impl Chunk {
    pub fn bytes(&self) -> u64 {
        let exact = self.exact.iter().map(|exact| 64 + 3 * exact.denominator.len()).sum::<usize>();
        (size_of::<Self>() + exact) as u64 + SQUARE_BYTES * self.values.len() as u64
    }
}

impl Excerpt {
    pub fn chunks<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = Chunk> + 'a {
        let (cells, exact) = (table.cells(), self.group.exact);
        let repeats = cells.len() <= MOST_LOGGED_CELLS && self.region.area() > cells.len() as u128;
        let logs: Option<Vec<_>> =
            (self.with_log && repeats).then(|| cells.iter().map(|cell| cell.log()).collect());
        let squares = match (exact, table.is_listed()) {
            (true, _) => CHUNK_BYTES / (64 + 3 * table.digits()),
            (false, true) => CHUNK_SQUARES,
            // A chunk is made without a pause.
            (false, false) => CHUNK_SQUARES / 8,
        };
        self.region.pieces(squares.max(1)).map(move |region| {
            let squares = || region.squares().map(|square| self.view.locate(square));
            if !table.is_listed() {
                return self.chunk(
                    region,
                    squares().map(|square| table.value(square)).collect(),
                    None,
                );
            }
            let logs =
                logs.as_ref().map(|logs| table.spread(logs, f64::NEG_INFINITY, self.view, region));
            let mut chunk =
                self.chunk(region, table.spread(cells, Value::ZERO, self.view, region), logs);
            if exact {
                chunk.exact = squares().map(|square| table.fraction(square)).collect();
            }
            chunk
        })
    }

    /// The chunk for a table's `values` in `region`, whose logarithms may be known.
    pub fn chunk(
        &self,
        region: Region,
        mut values: Vec<Value>,
        mut logs: Option<Vec<f64>>,
    ) -> Chunk {
        // As a query would have them.
        if let Some(Region { corner, height, width }) = solver::certain_region(&self.group, region)
        {
            for row in corner.row..corner.row + height {
                let first = (row - region.corner.row) * region.width
                    + (corner.column - region.corner.column);
                let run = first as usize..(first + width) as usize;
                values[run.clone()].fill(Value::ONE);
                logs.iter_mut().for_each(|logs| logs[run.clone()].fill(0.0));
            }
        }
        let log_values = logs
            .or_else(|| self.with_log.then(|| values.iter().map(|value| value.log()).collect()));
        let values = values.into_iter().map(Value::number).collect();
        Chunk {
            k: self.group.k,
            region,
            values,
            log_values: log_values.unwrap_or_default(),
            exact: Vec::new(),
        }
    }
}
