//! Reads Parquet.

use std::{
    cell::Cell as Flag,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Once},
};

use anyhow::{Context, Result, anyhow, ensure};
use arrow_array::{Array, RecordBatch};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, FieldRef};
use indicatif::ProgressBar;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};

use super::{Input, Opened, Rows};
use crate::cli::{
    batch::{
        block::{Block, Cell, Kind},
        format::Format,
        layout::Layout,
    },
    progress,
    question::Quantity,
};

/// Keeps a block's text within reach of its 32-bit offsets.
const MOST_BATCH_BYTES: usize = 1 << 30;

struct ParquetRows {
    batches: ParquetRecordBatchReader,
    layout: Layout,
    /// The output is Parquet too, so only the query's columns are needed as text.
    keeps_types: bool,
    rows_read: u64,
    progress: ProgressBar,
}

pub fn open(input: Input, output: Format, quantity: Quantity) -> Result<Opened> {
    let file = input.into_file()?;
    let builder = guarded(|| Ok(ParquetRecordBatchReaderBuilder::try_new(file)?))?;
    let fields = builder.schema().fields().iter().map(|field| (**field).clone());
    let mut layout = Layout::new(fields.collect(), quantity)?;
    layout.is_typed = true;

    let metadata = builder.metadata();
    let progress = progress::of_rows(metadata.file_metadata().num_rows().max(0) as u64);
    let row_bytes = metadata.row_groups().iter().map(|group| {
        // Text in a dictionary is larger decoded than stored, and newer writers say by how much.
        let decoded = group.columns().iter().filter_map(|c| c.unencoded_byte_array_data_bytes());
        decoded.fold(group.total_byte_size(), i64::saturating_add) / group.num_rows().max(1)
    });
    let row_bytes = row_bytes.max().unwrap_or(0).max(0) as usize + 16 * layout.fields.len();
    let batch_rows = (Block::FULL_BYTES / row_bytes).clamp(1, Block::MOST_ROWS);

    let rows = ParquetRows {
        batches: guarded(|| Ok(builder.with_batch_size(batch_rows).build()?))?,
        layout: layout.clone(),
        keeps_types: output == Format::Parquet,
        rows_read: 0,
        progress: progress.clone(),
    };
    Ok(Opened { layout, rows: Box::new(rows), progress })
}

impl Rows for ParquetRows {
    fn fill(&mut self, block: &mut Block) -> Result<()> {
        let Some(batch) = guarded(|| Ok(self.batches.next().transpose()?))? else { return Ok(()) };
        let columns = self.columns_as_text(&batch)?;
        let bytes: usize = columns.iter().flatten().map(|column| column.text.len()).sum();
        ensure!(bytes <= MOST_BATCH_BYTES, "the records after {} are too large", self.rows_read);
        for row in 0..batch.num_rows() {
            self.rows_read += 1;
            let cells = columns.iter().map(|c| c.as_ref().map_or(Cell::ABSENT, |c| c.cell(row)));
            block.push_row(self.rows_read, cells);
        }
        block.typed = self.keeps_types.then_some(batch);
        self.progress.set_position(self.rows_read);
        Ok(())
    }
}

impl ParquetRows {
    fn columns_as_text(&self, batch: &RecordBatch) -> Result<Vec<Option<TextColumn>>> {
        let convert = |index: usize| {
            let name = batch.schema_ref().field(index).name();
            let is_needed = !self.keeps_types || self.layout.is_query(index);
            let column = is_needed.then(|| TextColumn::new(batch.column(index))).transpose();
            column.with_context(|| format!("cannot write column {name} as text"))
        };
        (0..batch.num_columns()).map(convert).collect()
    }
}

struct TextColumn {
    text: String,
    /// Each cell's start, end and kind.
    cells: Vec<(usize, usize, Kind)>,
}

impl TextColumn {
    fn new(array: &dyn Array) -> Result<Self> {
        let array = arrow_cast::cast(array, &in_utc(array.data_type()))?;
        let formatter = ArrayFormatter::try_new(&array, &FormatOptions::new())?;
        let is_literal = array.data_type().is_numeric() || *array.data_type() == DataType::Boolean;
        let nulls = array.logical_nulls();
        let mut text = String::new();
        let mut cells = Vec::with_capacity(array.len());
        for row in 0..array.len() {
            let start = text.len();
            formatter.value(row).write(&mut text)?;
            let kind = match &text[start..] {
                _ if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => Kind::Null,
                "NaN" | "inf" | "-inf" => Kind::Text,
                _ if is_literal => Kind::Json,
                _ => Kind::Text,
            };
            cells.push((start, text.len(), kind));
        }
        Ok(Self { text, cells })
    }

    fn cell(&self, row: usize) -> Cell<'_> {
        let (start, end, kind) = self.cells[row];
        Cell { text: &self.text[start..end], kind }
    }
}

/// The same type with its instants shown in UTC: a named zone would need a time zone database.
fn in_utc(data_type: &DataType) -> DataType {
    let field = |f: &FieldRef| Arc::new((**f).clone().with_data_type(in_utc(f.data_type())));
    match data_type {
        DataType::Timestamp(unit, Some(_)) => DataType::Timestamp(*unit, Some("+00:00".into())),
        DataType::List(item) => DataType::List(field(item)),
        DataType::LargeList(item) => DataType::LargeList(field(item)),
        DataType::Map(entries, sorted) => DataType::Map(field(entries), *sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(field).collect()),
        other => other.clone(),
    }
}

/// Runs the Parquet decoder, which panics on some damaged files, and makes that a quiet error.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_DECODING: Flag<bool> = const { Flag::new(false) });
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                report(panic);
            }
        }));
    });

    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    outcome.unwrap_or_else(|_| Err(anyhow!("it is damaged"))).context("cannot read it as Parquet")
}
