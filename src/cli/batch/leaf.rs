//! Parquet's columns as they are stored. Copying these keeps every type and every value, even
//! those that Arrow cannot hold.

use parquet::{
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::{AsBytes, DataType},
    errors::{ParquetError, Result},
    file::writer::SerializedColumnWriter,
    schema::types::ColumnDescriptor,
};

/// Some rows of one leaf of the schema.
pub trait Leaf: Send {
    fn write(&self, column: &mut SerializedColumnWriter) -> Result<()>;

    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

/// A list of levels is empty where the schema has none.
struct Values<T: DataType> {
    values: Vec<T::T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

/// A flat column that may hold nulls.
pub fn optional<T: DataType>(cells: impl Iterator<Item = Option<T::T>>) -> Box<dyn Leaf> {
    let mut definitions = Vec::with_capacity(cells.size_hint().0);
    let values = cells.inspect(|cell| definitions.push(cell.is_some().into())).flatten().collect();
    Box::new(Values::<T> { values, definitions, repetitions: Vec::new() })
}

pub fn read(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Box<dyn Leaf>> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::Int32ColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::Int64ColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::Int96ColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::FloatColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::DoubleColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::ByteArrayColumnReader(reader) => read_typed(reader, column, rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => read_typed(reader, column, rows),
    }
}

fn read_typed<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Box<dyn Leaf>> {
    let (mut values, mut definitions, mut repetitions) = (Vec::new(), Vec::new(), Vec::new());
    let (read, ..) =
        reader.read_records(rows, Some(&mut definitions), Some(&mut repetitions), &mut values)?;
    let fit = |levels: &[i16], most| levels.iter().all(|level| (0..=most).contains(level));
    let is_sound = read == rows
        && fit(&definitions, column.max_def_level())
        && fit(&repetitions, column.max_rep_level());
    if !is_sound {
        return Err(ParquetError::General(format!("column {} is damaged", column.path())));
    }
    Ok(Box::new(Values::<T> { values, definitions, repetitions }))
}

impl<T: DataType> Leaf for Values<T> {
    fn write(&self, column: &mut SerializedColumnWriter) -> Result<()> {
        let [definitions, repetitions] = [&self.definitions, &self.repetitions]
            .map(|levels| Some(&levels[..]).filter(|levels| !levels.is_empty()));
        column.typed::<T>().write_batch(&self.values, definitions, repetitions).map(drop)
    }

    fn bytes(&self) -> usize {
        let own = size_of::<T::T>();
        // Only strings of bytes have a part outside the list.
        let values = self.values.iter().map(|value| match value.as_bytes().len() {
            length if length == own => own,
            length => own + length,
        });
        size_of::<Self>()
            + values.sum::<usize>()
            + size_of::<i16>() * (self.definitions.len() + self.repetitions.len())
    }
}
