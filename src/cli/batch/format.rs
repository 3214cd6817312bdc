use std::path::Path;

use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Tsv,
    Jsonl,
    Parquet,
}

impl Format {
    pub fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "txt" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }

    pub fn of_output(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| path.extension().is_some()) else {
            return Ok(Self::Csv);
        };
        Self::by_extension(path).with_context(|| {
            let path = path.display();
            format!("{path} does not end in .csv, .tsv, .jsonl or .parquet; give --format")
        })
    }
}
