//! Turns each input format into blocks of rows.

mod delimited;
mod header;
mod input;
mod json;
mod lines;
mod parquet;
mod record;

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use indicatif::ProgressBar;

pub use self::input::Input;
use super::{block::Block, format::Format, layout::Layout};
use crate::cli::question::Quantity;

trait Rows: Send {
    /// Adds the next rows to an empty block; none means that the input has ended.
    fn fill(&mut self, block: &mut Block) -> Result<()>;

    /// What the user should know about how the file was read.
    fn note(&self) -> Option<String> {
        None
    }
}

/// An input that is read up to its first row.
struct Opened {
    layout: Layout,
    rows: Box<dyn Rows>,
    progress: ProgressBar,
}

pub struct Reader {
    pub layout: Layout,
    pub progress: ProgressBar,
    rows: Box<dyn Rows>,
    name: String,
}

impl Reader {
    pub fn open(
        mut input: Input,
        encoding: Option<&'static Encoding>,
        output: Format,
        quantity: Quantity,
    ) -> Result<Self> {
        let name = input.name().to_owned();
        let opened = input.format().and_then(|format| match format {
            Format::Csv | Format::Tsv => delimited::open(input, encoding, quantity),
            Format::Jsonl => json::open(input, encoding, quantity),
            Format::Parquet => parquet::open(input, output, quantity),
        });
        let Opened { layout, rows, progress } = opened.with_context(|| name.clone())?;
        Ok(Self { layout, progress, rows, name })
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let mut block = Block::new(self.layout.fields.len());
        self.rows.fill(&mut block).with_context(|| self.name.clone())?;
        Ok((block.len() > 0).then_some(block))
    }

    pub fn notes(self) -> Vec<String> {
        self.layout.notes.into_iter().chain(self.rows.note()).collect()
    }
}
