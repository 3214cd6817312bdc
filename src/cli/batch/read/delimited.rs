//! Reads CSV, TSV and their relatives.

use anyhow::Result;
use arrow_schema::{DataType, Field};
use encoding_rs::Encoding;

use super::{Input, Opened, Rows, header, lines::Lines, record::Record};
use crate::cli::{
    batch::{
        block::{Block, Cell, excerpt},
        layout::Layout,
    },
    integer::Point,
    progress,
    question::Quantity,
};

struct DelimitedRows {
    lines: Lines,
    record: Record,
    width: usize,
    is_pipe: bool,
}

pub fn open(
    input: Input,
    encoding: Option<&'static Encoding>,
    quantity: Quantity,
) -> Result<Opened> {
    let bytes = input.bytes();
    let progress = progress::of_bytes(bytes);
    let mut lines = Lines::new(progress.wrap_read(input.into_stream()), encoding)?;
    let header = header::find(&mut lines, quantity.needs_k())?;
    let fields = header.names.iter().map(|name| Field::new(name, DataType::Utf8, true));
    let mut layout = Layout::new(fields.collect(), quantity)?;
    if header.delimiter == b';' {
        layout.point = Point::MayGroup;
    }
    let record = Record::new(header.delimiter);
    let rows = DelimitedRows { lines, record, width: header.names.len(), is_pipe: bytes.is_none() };
    Ok(Opened { layout, rows: Box::new(rows), progress })
}

impl Rows for DelimitedRows {
    fn fill(&mut self, block: &mut Block) -> Result<()> {
        // Rows that have come through a pipe are not held back for those still to come.
        while !(block.is_full() || self.is_pipe && block.len() > 0 && self.lines.is_drained()) {
            let Some(line) = self.record.read(&mut self.lines)? else { break };
            let used = self.record.used();
            if used > 0 {
                block.push_row(line, self.record.cells().map(Cell::text));
            }
            if used > self.width {
                let surplus: Vec<_> = self.record.cells().skip(self.width).collect();
                block.fail_last_row(format!(
                    "the row has {} cells for {} columns; left over: {}",
                    self.record.len(),
                    self.width,
                    excerpt(&surplus.join(","))
                ));
            }
        }
        Ok(())
    }

    fn note(&self) -> Option<String> {
        self.lines.note()
    }
}
