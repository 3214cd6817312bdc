//! Writes one part as Parquet.

use std::{collections::HashMap, ops::Range, sync::Arc};

use anyhow::{Result, ensure};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use indicatif::ProgressBar;
use knight_service::client::v1::TableChunks;
use parquet::{
    arrow::ArrowWriter,
    basic::{Compression, Encoding, ZstdLevel},
    data_type::{DoubleType, Int64Type},
    errors::ParquetError,
    file::{properties::WriterProperties, writer::SerializedFileWriter},
};

use super::{directory::Directory, manifest::Manifest, part::Part};
use crate::cli::output::{Output, from_parquet};

const INTEGER_COLUMNS: [&str; 4] = ["n", "k", "row", "column"];
const DOUBLE_COLUMNS: [&str; 2] = ["probability", "log_probability"];
/// Groups end at fixed rows, so that the bytes do not depend on how the chunks were cut.
const GROUP_ROWS: usize = 1 << 20;
/// Rows that are encoded at once, and fit a core's cache.
const RUN_ROWS: usize = 8192;
/// What compresses in a table is its mirrored values. From here down, zstd looks only for repeats.
const ZSTD_LEVEL: i32 = -1;

pub async fn write(
    part: &Part,
    mut chunks: TableChunks,
    directory: &Directory,
    progress: &ProgressBar,
) -> Result<()> {
    let mut output = Output::open(Some(&directory.path_of(part)))?;
    let mut file = open(&mut output, &directory.manifest).map_err(from_parquet)?;
    let rows = part.rows() as usize;
    let (mut pending, mut written) =
        ([(); 2].map(|()| Vec::with_capacity(rows.min(GROUP_ROWS))), 0);
    while let Some(chunk) = chunks.next().await? {
        ensure!(chunk.values.len() == chunk.log_values.len(), "the server's table has gaps");
        progress.inc(chunk.values.len() as u64);
        pending[0].extend(chunk.values);
        pending[1].extend(chunk.log_values);
        while written < rows && pending[0].len() >= GROUP_ROWS.min(rows - written) {
            let group = written..rows.min(written + GROUP_ROWS);
            written = group.end;
            write_group(&mut file, part, group, &mut pending).map_err(from_parquet)?;
        }
    }
    let sent = written + pending[0].len();
    ensure!(sent == rows, "the server sent {sent} values, not {rows}");
    file.close().map_err(from_parquet)?;
    output.commit()
}

fn open<'a>(
    output: &'a mut Output,
    manifest: &Manifest,
) -> Result<SerializedFileWriter<&'a mut Output>, ParquetError> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(ZSTD_LEVEL)?))
        .set_dictionary_enabled(false)
        .set_write_batch_size(RUN_ROWS)
        .set_key_value_metadata(Some(manifest.metadata()));
    // The integers count up or stand still, so their differences take next to no room.
    let properties = INTEGER_COLUMNS.iter().fold(properties, |properties, &name| {
        properties.set_column_encoding(name.into(), Encoding::DELTA_BINARY_PACKED)
    });
    let writer = ArrowWriter::try_new(output, schema(manifest), Some(properties.build()))?;
    Ok(writer.into_serialized_writer()?.0)
}

/// Writes the part's `rows`, and takes their doubles from the front of `pending`.
fn write_group(
    file: &mut SerializedFileWriter<&mut Output>,
    part: &Part,
    rows: Range<usize>,
    pending: &mut [Vec<f64>; 2],
) -> Result<(), ParquetError> {
    let (mut group, mut run) = (file.next_row_group()?, Vec::new());
    for counter in counters(part) {
        let Some(mut column) = group.next_column()? else { break };
        for first in rows.clone().step_by(RUN_ROWS) {
            counter.fill(&mut run, first..rows.end.min(first + RUN_ROWS));
            column.typed::<Int64Type>().write_batch(&run, None, None)?;
        }
        column.close()?;
    }
    for doubles in pending {
        let Some(mut column) = group.next_column()? else { break };
        column.typed::<DoubleType>().write_batch(
            doubles.drain(..rows.len()).as_slice(),
            None,
            None,
        )?;
        column.close()?;
    }
    group.close().map(drop)
}

/// An integer column: it starts at `first`, goes up every `stride` rows, and starts again after
/// `count` values.
struct Counter {
    first: i64,
    stride: usize,
    count: usize,
}

fn counters(part: &Part) -> [Counter; 4] {
    let (rows, height, width) =
        (part.rows() as usize, part.region.height as usize, part.region.width as usize);
    [
        Counter { first: part.n, stride: rows, count: 1 },
        Counter { first: *part.k.start(), stride: height * width, count: rows },
        Counter { first: part.region.row, stride: width, count: height },
        Counter { first: part.region.column, stride: 1, count: width },
    ]
}

impl Counter {
    fn fill(&self, run: &mut Vec<i64>, rows: Range<usize>) {
        run.clear();
        while run.len() < rows.len() {
            let (row, room) = (rows.start + run.len(), rows.len() - run.len());
            let step = row / self.stride % self.count;
            if self.stride == 1 {
                run.extend((step..self.count).take(room).map(|step| self.first + step as i64));
            } else {
                run.resize(
                    run.len() + room.min(self.stride - row % self.stride),
                    self.first + step as i64,
                );
            }
        }
    }
}

/// Arrow's readers show the schema's metadata and the others the footer's, so both get it.
fn schema(manifest: &Manifest) -> SchemaRef {
    let integers = INTEGER_COLUMNS.map(|name| Field::new(name, DataType::Int64, false));
    let doubles = DOUBLE_COLUMNS.map(|name| Field::new(name, DataType::Float64, false));
    let metadata = manifest.metadata().into_iter().filter_map(|kv| Some((kv.key, kv.value?)));
    let schema = Schema::new(integers.into_iter().chain(doubles).collect::<Vec<_>>());
    Arc::new(schema.with_metadata(metadata.collect::<HashMap<_, _>>()))
}
