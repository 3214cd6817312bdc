use std::{iter, ops::RangeInclusive, sync::Arc};

use anyhow::{Context, Result, ensure};
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use indicatif::ProgressBar;
use knight_service::{
    client::TableChunks,
    proto::{Region, Rules, TableChunk, TableRequest},
};
use parquet::{
    arrow::ArrowWriter,
    basic::{Compression, Encoding, ZstdLevel},
    file::properties::WriterProperties,
};

use super::{directory::Directory, manifest::Manifest};
use crate::cli::output::{Output, from_parquet};

const INTEGER_COLUMNS: [&str; 4] = ["n", "k", "row", "column"];
const DOUBLE_COLUMNS: [&str; 2] = ["probability", "log_probability"];
/// Small tables are gathered into this many rows before they are encoded.
const BATCH_ROWS: usize = 16_384;

/// One file of a data set, and the one request that fills it.
pub struct Part {
    pub n: i64,
    pub k: RangeInclusive<i64>,
    pub region: Region,
    /// Whether `region` is the whole board.
    pub is_whole: bool,
}

impl Part {
    pub fn rows(&self) -> u64 {
        ((self.k.end() - self.k.start() + 1) * self.region.height * self.region.width) as u64
    }

    pub fn file_name(&self) -> String {
        let Region { row, column, .. } = self.region;
        let corner = if self.is_whole { String::new() } else { format!("-r{row:06}-c{column}") };
        format!("n{:06}-k{:06}-{:06}{corner}.parquet", self.n, self.k.start(), self.k.end())
    }

    pub fn request(&self, rules: Option<Rules>) -> TableRequest {
        TableRequest {
            n: self.n,
            k: Some(*self.k.start()),
            last_k: Some(*self.k.end()),
            rules,
            region: (!self.is_whole).then_some(self.region),
            with_log: true,
            ..TableRequest::default()
        }
    }

    pub async fn write(
        &self,
        mut chunks: TableChunks,
        directory: &Directory,
        progress: &ProgressBar,
    ) -> Result<()> {
        let mut output = Output::open(Some(&directory.path_of(self)))?;
        let schema = schema(&directory.manifest);
        let properties = Some(properties(&directory.manifest));
        let mut writer =
            ArrowWriter::try_new(&mut output, schema.clone(), properties).map_err(from_parquet)?;

        let mut pending = Columns::default();
        while let Some(chunk) = chunks.next().await? {
            progress.inc(chunk.values.len() as u64);
            pending.push(self.n, chunk)?;
            if pending.len() >= BATCH_ROWS {
                writer.write(&pending.take(&schema)?).map_err(from_parquet)?;
            }
        }
        writer.write(&pending.take(&schema)?).map_err(from_parquet)?;
        let rows = writer.close().map_err(from_parquet)?.file_metadata().num_rows() as u64;
        ensure!(rows == self.rows(), "the server sent {rows} values, not {}", self.rows());
        output.commit()
    }
}

#[derive(Default)]
struct Columns {
    integers: [Vec<i64>; 4],
    doubles: [Vec<f64>; 2],
}

impl Columns {
    fn len(&self) -> usize {
        self.doubles[0].len()
    }

    fn push(&mut self, n: i64, chunk: TableChunk) -> Result<()> {
        let region = chunk.region.context("the server sent a chunk without a region")?;
        let [ns, ks, rows, columns] = &mut self.integers;
        ns.extend(iter::repeat_n(n, chunk.values.len()));
        ks.extend(iter::repeat_n(chunk.k(), chunk.values.len()));
        for row in region.row..region.row + region.height {
            rows.extend(iter::repeat_n(row, region.width as usize));
            columns.extend(region.column..region.column + region.width);
        }
        self.doubles[0].extend(chunk.values);
        self.doubles[1].extend(chunk.log_values);
        Ok(())
    }

    fn take(&mut self, schema: &SchemaRef) -> Result<RecordBatch> {
        let Self { integers, doubles } = std::mem::take(self);
        let integers = integers.map(|column| Arc::new(Int64Array::from(column)) as ArrayRef);
        let doubles = doubles.map(|column| Arc::new(Float64Array::from(column)) as ArrayRef);
        Ok(RecordBatch::try_new(schema.clone(), integers.into_iter().chain(doubles).collect())?)
    }
}

/// Arrow's readers show the schema's metadata and the others the footer's, so both get it.
fn schema(manifest: &Manifest) -> SchemaRef {
    let integers = INTEGER_COLUMNS.map(|name| Field::new(name, DataType::Int64, false));
    let doubles = DOUBLE_COLUMNS.map(|name| Field::new(name, DataType::Float64, false));
    let metadata = manifest.metadata().into_iter().filter_map(|kv| Some((kv.key, kv.value?)));
    let schema = Schema::new(integers.into_iter().chain(doubles).collect::<Vec<_>>());
    Arc::new(schema.with_metadata(metadata.collect::<std::collections::HashMap<_, _>>()))
}

fn properties(manifest: &Manifest) -> WriterProperties {
    let builder = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_dictionary_enabled(false)
        .set_key_value_metadata(Some(manifest.metadata()));
    // The integers count up or stand still, so their differences take next to no room.
    let delta = Encoding::DELTA_BINARY_PACKED;
    INTEGER_COLUMNS
        .iter()
        .fold(builder, |b, &name| b.set_column_encoding(name.into(), delta))
        .build()
}
