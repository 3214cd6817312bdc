//! Reads Parquet: through Arrow where text is needed, and leaf by leaf for a Parquet output.

mod guard;
mod printable;
mod text;

use std::{fs::File, ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};
use arrow_array::RecordBatch;
use indicatif::ProgressBar;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{
            ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
            ParquetRecordBatchReaderBuilder,
        },
    },
    column::reader::ColumnReader,
    file::{
        metadata::RowGroupMetaData,
        reader::{FileReader, SerializedFileReader},
    },
    schema::types::{ColumnDescPtr, SchemaDescriptor},
};

use self::{guard::guarded, text::TextColumn};
use super::{Opened, Rows};
use crate::cli::batch::{
    block::{Block, Cell},
    columns::{Columns, Stored},
    format::Format,
    layout::Layout,
    leaf,
};

/// Keeps a block's text within reach of its 32-bit offsets.
const MOST_BATCH_BYTES: usize = 1 << 30;

struct ParquetRows {
    file: File,
    stored: SerializedFileReader<File>,
    /// The same footer, under the schema of [`printable::schema`].
    for_text: ArrowReaderMetadata,
    /// The leaves under each column.
    leaves: Vec<Vec<ColumnDescPtr>>,
    groups_left: Range<usize>,
    group: Option<Group>,
    rows_read: u64,
    progress: ProgressBar,
}

/// A row group that is being read.
struct Group {
    batches: ParquetRecordBatchReader,
    /// The columns that a batch has.
    as_text: Vec<usize>,
    copied: Vec<ColumnReader>,
    stored_bytes_per_row: f64,
}

pub fn open(file: File, progress: &ProgressBar) -> Result<Opened> {
    guarded(|| {
        let stored = SerializedFileReader::new(file.try_clone()?)?;
        let footer = stored.metadata().file_metadata();
        let schema = footer.schema_descr();
        let arrow = parquet::arrow::parquet_to_arrow_schema(schema, footer.key_value_metadata())?;
        let types = schema.root_schema().get_fields().to_vec();
        ensure!(arrow.fields().len() == types.len(), "it has a column that holds no values");

        let mut leaves = vec![Vec::new(); types.len()];
        for (index, leaf) in schema.columns().iter().enumerate() {
            leaves[schema.get_column_root_idx(index)].push(leaf.clone());
        }
        let mut columns = Columns::new(arrow.fields().iter().map(|field| (**field).clone()));
        let metadata = footer.key_value_metadata().cloned().unwrap_or_default();
        columns.stored = Some(Stored { types, metadata });

        let printable = SchemaDescriptor::new(printable::schema(&schema.root_schema_ptr())?);
        let options = ArrowReaderOptions::new().with_parquet_schema(Arc::new(printable));
        let rows = ParquetRows {
            for_text: ArrowReaderMetadata::load(&file, options)?,
            groups_left: 0..stored.num_row_groups(),
            group: None,
            rows_read: 0,
            progress: progress.clone(),
            file,
            stored,
            leaves,
        };
        Ok(Opened { columns, rows: Box::new(rows) })
    })
}

impl Rows for ParquetRows {
    fn fill(&mut self, block: &mut Block, layout: &Layout) -> Result<()> {
        let Some((batch, as_text)) = guarded(|| self.next_batch(block, layout))? else {
            return Ok(());
        };
        let mut columns: Vec<_> = self.leaves.iter().map(|_| None).collect();
        for (column, array) in as_text.into_iter().zip(batch.columns()) {
            let (field, leaves) = (&layout.columns.fields[column], &self.leaves[column]);
            let (name, text) =
                (field.name(), TextColumn::new(array, field, leaves, layout.is_read(column)));
            columns[column] =
                Some(text.with_context(|| format!("cannot write column {name} as text"))?);
        }
        let bytes: usize = columns.iter().flatten().map(TextColumn::bytes).sum();
        ensure!(bytes <= MOST_BATCH_BYTES, "the records after {} are too large", self.rows_read);
        for row in 0..batch.num_rows() {
            self.rows_read += 1;
            let cells = columns.iter().map(|c| c.as_ref().map_or(Cell::ABSENT, |c| c.cell(row)));
            block.push_row(self.rows_read, cells);
        }
        Ok(())
    }
}

impl ParquetRows {
    /// Returns the next rows and which columns they have, and gives `block` their leaves.
    fn next_batch(
        &mut self,
        block: &mut Block,
        layout: &Layout,
    ) -> Result<Option<(RecordBatch, Vec<usize>)>> {
        loop {
            if let Some(group) = &mut self.group
                && let Some(batch) = group.batches.next().transpose()?
            {
                let rows = batch.num_rows();
                for (reader, leaf) in group.copied.iter_mut().zip(self.leaves.iter().flatten()) {
                    block.leaves.push(leaf::read(reader, leaf, rows)?);
                }
                self.progress.inc((rows as f64 * group.stored_bytes_per_row) as u64);
                return Ok(Some((batch, group.as_text.clone())));
            }
            let Some(index) = self.groups_left.next() else { return Ok(None) };
            block.starts_group = true;
            self.group = Some(self.open_group(index, layout)?);
        }
    }

    fn open_group(&self, index: usize, layout: &Layout) -> Result<Group> {
        let (stored, copies) =
            (self.stored.get_row_group(index)?, layout.settings.output == Format::Parquet);
        let as_text: Vec<_> =
            (0..self.leaves.len()).filter(|&column| !copies || layout.is_read(column)).collect();
        let (metadata, for_text) = (stored.metadata(), self.for_text.clone());
        let batch_rows = Block::FULL_BYTES / decoded_bytes_per_row(metadata);
        let projection = ProjectionMask::roots(for_text.parquet_schema(), as_text.clone());
        let batches =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.file.try_clone()?, for_text)
                .with_row_groups(vec![index])
                .with_projection(projection)
                .with_batch_size(batch_rows.clamp(1, layout.settings.block_rows()))
                .build()?;
        let copied = (0..stored.num_columns()).filter(|_| copies);
        let copied = copied.map(|leaf| stored.get_column_reader(leaf)).collect::<Result<_, _>>()?;
        let stored_bytes_per_row = metadata.compressed_size() as f64 / metadata.num_rows() as f64;
        Ok(Group { batches, as_text, copied, stored_bytes_per_row })
    }
}

fn decoded_bytes_per_row(group: &RowGroupMetaData) -> usize {
    // Text in a dictionary is larger decoded than stored, and newer writers say by how much.
    let text = group.columns().iter().filter_map(|column| column.unencoded_byte_array_data_bytes());
    let bytes = text.fold(group.total_byte_size(), i64::saturating_add) / group.num_rows().max(1);
    bytes.max(1) as usize + 16 * group.num_columns()
}
