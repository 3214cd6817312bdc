//! Writes Parquet.

use std::{mem, sync::Arc};

use anyhow::Result;
use arrow_schema::{DataType, Field, Schema};
use parquet::{
    arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema},
    basic::Compression,
    data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type},
    errors::ParquetError,
    file::{metadata::KeyValue, properties::WriterProperties},
    schema::types::{Type, TypePtr},
};

use super::Writer;
use crate::cli::{
    batch::{
        answers::Answers,
        block::Block,
        layout::Layout,
        leaf::{self, Leaf},
    },
    output::Output,
    parquet_file::ParquetFile,
};

/// A row group is held in memory until it is complete.
const ROW_GROUP_BYTES: usize = 32 << 20;
/// Spark's notes on its calendar say how to read old dates. Its copy of the schema would hide the
/// new columns.
const SPARK_NOTES: &str = "org.apache.spark.";
const SPARK_SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

pub struct ParquetWriter<'a> {
    layout: Layout,
    fields: Vec<Field>,
    file: ParquetFile<'a>,
    /// The row group so far, block by block.
    blocks: Vec<Vec<Box<dyn Leaf>>>,
    bytes: usize,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(layout: Layout, output: &'a mut Output) -> Result<Self> {
        let (fields, stored) = (fields(&layout), &layout.columns.stored);
        let copied = stored.as_ref().map_or(&[][..], |stored| &stored.types);
        let made =
            ArrowSchemaConverter::new().convert(&Schema::new(fields[copied.len()..].to_vec()))?;
        let types = copied.iter().zip(&fields).map(|(stored, field)| renamed(stored, field.name()));
        let types = types.chain(made.root_schema().get_fields().iter().cloned().map(Ok));

        let metadata = stored.iter().flat_map(|stored| &stored.metadata).filter_map(|entry| {
            match entry.key.as_str() {
                // It holds what Parquet has no type for: time zones, categories and durations.
                ARROW_SCHEMA_META_KEY => Some(KeyValue::new(
                    entry.key.clone(),
                    encode_arrow_schema(&Schema::new(fields.clone())),
                )),
                key => (key.starts_with(SPARK_NOTES) && key != SPARK_SCHEMA).then(|| entry.clone()),
            }
        });
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(Some(metadata.collect()));
        let file = ParquetFile::new(output, types.collect::<Result<_, _>>()?, properties.build())?;
        Ok(Self { layout, fields, file, blocks: Vec::new(), bytes: 0 })
    }

    fn leaf_from_text(&self, block: &Block, column: usize) -> Box<dyn Leaf> {
        let rows = 0..block.len();
        let cells = rows.clone().map(|row| block.cell(row, column));
        let cells = cells.map(|cell| cell.has_value().then_some(cell.text));
        match self.fields[column].data_type() {
            DataType::Int64 => {
                leaf::optional::<Int64Type>(rows.map(|row| self.layout.integer(block, row, column)))
            }
            DataType::Float64 => leaf::optional::<DoubleType>(cells.map(|cell| cell?.parse().ok())),
            DataType::Boolean => leaf::optional::<BoolType>(cells.map(|cell| cell?.parse().ok())),
            _ => text_leaf(cells),
        }
    }

    fn write_group(&mut self) -> Result<()> {
        let blocks = mem::take(&mut self.blocks);
        if blocks.is_empty() {
            return Ok(());
        }
        self.bytes = 0;
        self.file.write_group(|group| {
            let mut index = 0;
            while let Some(mut column) = group.next_column()? {
                blocks.iter().try_for_each(|leaves| leaves[index].write(&mut column))?;
                column.close()?;
                index += 1;
            }
            Ok(())
        })
    }
}

impl Writer for ParquetWriter<'_> {
    fn write(&mut self, block: &mut Block, answers: &Answers) -> Result<()> {
        // Each group has its own categories, and two groups' might not fit their type together.
        if block.starts_group {
            self.write_group()?;
        }
        let mut leaves = mem::take(&mut block.leaves);
        let copied = self.layout.columns.stored.as_ref().map_or(0, |stored| stored.types.len());
        let made = copied..self.layout.columns.fields.len();
        leaves.extend(made.map(|column| self.leaf_from_text(block, column)));

        let outcomes = || (0..block.len()).map(|row| answers.get(row));
        leaves.push(leaf::optional::<DoubleType>(outcomes().map(|found| Some(found.ok()?.0))));
        leaves.push(leaf::optional::<DoubleType>(outcomes().map(|found| Some(found.ok()?.1))));
        if self.layout.settings.exact {
            leaves.push(text_leaf((0..block.len()).map(|row| answers.fraction(row))));
        }
        leaves.push(text_leaf(outcomes().map(Result::err)));

        self.bytes += leaves.iter().map(|leaf| leaf.bytes()).sum::<usize>();
        self.blocks.push(leaves);
        if self.bytes >= ROW_GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.write_group()?;
        self.file.finish()
    }
}

/// The input's columns, and then the answer's.
fn fields(layout: &Layout) -> Vec<Field> {
    let named = layout.columns.fields.iter().zip(layout.distinct_names());
    // Categories are written in the order of their first rows, so they lose any order of their own.
    let named =
        named.map(|(field, name)| field.clone().with_name(name).with_dict_is_ordered(false));
    let mut fields: Vec<_> = named.collect();
    for (column, field) in fields.iter_mut().enumerate() {
        if layout.columns.stored.is_none() && layout.is_integer(column) {
            field.set_data_type(DataType::Int64);
        }
    }
    let types = [DataType::Float64, DataType::Float64, DataType::Utf8, DataType::Utf8];
    let answers = layout.answer_columns().into_iter().zip(types);
    fields.extend(answers.map(|(name, data_type)| Field::new(name, data_type, true)));
    fields
}

fn text_leaf<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Box<dyn Leaf> {
    leaf::optional::<ByteArrayType>(cells.map(|cell| cell.map(ByteArray::from)))
}

fn renamed(column: &TypePtr, name: &str) -> Result<TypePtr, ParquetError> {
    let info = column.get_basic_info();
    let (logical, id) = (info.logical_type_ref().cloned(), info.has_id().then(|| info.id()));
    let built = match &**column {
        &Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            Type::primitive_type_builder(name, physical_type)
                .with_length(type_length)
                .with_scale(scale)
                .with_precision(precision)
                .with_repetition(info.repetition())
                .with_converted_type(info.converted_type())
                .with_logical_type(logical)
                .with_id(id)
                .build()
        }
        Type::GroupType { fields, .. } => Type::group_type_builder(name)
            .with_fields(fields.clone())
            .with_repetition(info.repetition())
            .with_converted_type(info.converted_type())
            .with_logical_type(logical)
            .with_id(id)
            .build(),
    };
    built.map(Arc::new)
}
