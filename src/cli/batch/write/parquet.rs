//! Writes Parquet.

use std::sync::Arc;

use anyhow::Result;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};

use super::Writer;
use crate::cli::{
    batch::{answers::Answers, block::Block, layout::Layout},
    output::{Output, from_parquet},
};

/// A row group is held in memory until it is complete.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct ParquetWriter<'a> {
    layout: Layout,
    schema: SchemaRef,
    writer: ArrowWriter<&'a mut Output>,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(layout: Layout, output: &'a mut Output) -> Result<Self> {
        let names = layout.distinct_names();
        let mut fields: Vec<_> =
            layout.fields.iter().zip(names).map(|(f, name)| f.clone().with_name(name)).collect();
        if !layout.is_typed {
            (0..fields.len())
                .filter(|&column| layout.is_query(column))
                .for_each(|column| fields[column].set_data_type(DataType::Int64));
        }
        let types = [DataType::Float64, DataType::Float64, DataType::Utf8];
        fields.extend(
            layout
                .answer_columns()
                .into_iter()
                .zip(types)
                .map(|(name, t)| Field::new(name, t, true)),
        );

        let schema = Arc::new(Schema::new(fields));
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
            .build();
        let writer = ArrowWriter::try_new(output, schema.clone(), Some(properties));
        Ok(Self { layout, schema, writer: writer.map_err(from_parquet)? })
    }

    fn column_from_text(&self, block: &Block, column: usize) -> Result<ArrayRef> {
        let rows = 0..block.len();
        if self.layout.is_query(column) {
            let integers = rows.map(|row| self.layout.integer(block, row, column));
            return Ok(Arc::new(Int64Array::from_iter(integers)));
        }
        let cells = rows.map(|row| block.cell(row, column));
        let text = StringArray::from_iter(cells.map(|cell| cell.has_value().then_some(cell.text)));
        Ok(arrow_cast::cast(&text, self.schema.field(column).data_type())?)
    }
}

impl Writer for ParquetWriter<'_> {
    fn write(&mut self, block: &Block, answers: &Answers) -> Result<()> {
        let mut columns = match &block.typed {
            Some(batch) => batch.columns().to_vec(),
            None => (0..self.layout.fields.len())
                .map(|column| self.column_from_text(block, column))
                .collect::<Result<_>>()?,
        };
        let outcomes = || (0..block.len()).map(|row| answers.get(row));
        columns.push(Arc::new(Float64Array::from_iter(outcomes().map(|o| Some(o.ok()?.0)))));
        columns.push(Arc::new(Float64Array::from_iter(outcomes().map(|o| Some(o.ok()?.1)))));
        columns.push(Arc::new(StringArray::from_iter(outcomes().map(Result::err))));
        let batch = RecordBatch::try_new(self.schema.clone(), columns)?;
        self.writer.write(&batch).map_err(from_parquet)
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.finish().map(drop).map_err(from_parquet)
    }
}
