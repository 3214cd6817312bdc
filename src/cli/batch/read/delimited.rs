//! Reads CSV, TSV and their relatives.

use anyhow::Result;
use arrow_schema::Field;

use super::{Opened, Rows, Stream, header, lines::Lines, record::Record};
use crate::cli::{
    batch::{
        block::{Block, Cell, excerpt},
        columns::Columns,
        layout::{self, K, Layout},
        settings::Settings,
    },
    integer::Point,
};

struct DelimitedRows {
    lines: Lines,
    record: Record,
    width: usize,
    is_pipe: bool,
}

/// `partition` has the columns that the file need not have itself.
pub fn open(stream: Stream, partition: &[Field], settings: Settings) -> Result<Opened> {
    let mut lines = Lines::new(stream.bytes, settings.encoding)?;
    let excused = partition.iter().filter_map(|field| layout::role(field.name()));
    let excused: Vec<_> = excused.chain((!settings.needs_k()).then_some(K)).collect();
    let header = header::find(&mut lines, &excused)?;
    let mut columns = Columns::of_text(&header.names);
    if header.delimiter == b';' {
        columns.point = Point::MayGroup;
    }
    let (record, width) = (Record::new(header.delimiter), header.names.len());
    let rows = DelimitedRows { lines, record, width, is_pipe: stream.is_pipe };
    Ok(Opened { columns, rows: Box::new(rows) })
}

impl Rows for DelimitedRows {
    fn fill(&mut self, block: &mut Block, _: &Layout) -> Result<()> {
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
