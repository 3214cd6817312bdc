//! Writes CSV and TSV that a spreadsheet opens without running any of it.

use std::io::Write;

use anyhow::Result;

use super::Writer;
use crate::cli::{
    batch::{answers::Answers, block::Block, layout::Layout},
    magnitude::Decimal,
    output::Output,
};

pub struct DelimitedWriter<'a> {
    delimiter: u8,
    has_fractions: bool,
    buffer: Vec<u8>,
    output: &'a mut Output,
}

impl<'a> DelimitedWriter<'a> {
    /// The header waits in the buffer, so a run that fails at once prints nothing.
    pub fn new(delimiter: u8, layout: &Layout, output: &'a mut Output) -> Self {
        let has_fractions = layout.settings.exact;
        let mut writer = Self { delimiter, has_fractions, buffer: Vec::new(), output };
        let names = layout.columns.fields.iter().map(|field| field.name().clone());
        for name in names.chain(layout.answer_columns()) {
            writer.push_text(&name);
            writer.buffer.push(delimiter);
        }
        writer.buffer.pop();
        writer.buffer.push(b'\n');
        writer
    }

    #[inline]
    fn push_text(&mut self, text: &str) {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.buffer.extend_from_slice(text.as_bytes());
        } else {
            self.push_escaped(text);
        }
    }

    fn push_escaped(&mut self, text: &str) {
        // Some spreadsheets split at semicolons and tabs whatever the file uses.
        let is_quoted = text.bytes().any(|byte| b",;\t\"\r\n".contains(&byte));
        self.buffer.extend(is_quoted.then_some(b'"'));
        self.buffer.extend(is_formula(text).then_some(b'\''));
        for piece in text.split_inclusive('"') {
            self.buffer.extend_from_slice(piece.as_bytes());
            self.buffer.extend(piece.ends_with('"').then_some(b'"'));
        }
        self.buffer.extend(is_quoted.then_some(b'"'));
    }

    fn flush(&mut self) -> Result<()> {
        self.output.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

impl Writer for DelimitedWriter<'_> {
    fn write(&mut self, block: &mut Block, answers: &Answers) -> Result<()> {
        let mut decimal = Decimal::new();
        for row in 0..block.len() {
            for cell in block.row(row) {
                self.push_text(cell.text);
                self.buffer.push(self.delimiter);
            }
            let outcome = answers.get(row);
            match outcome {
                Ok((value, log)) => {
                    for number in [value, log] {
                        self.buffer.extend_from_slice(decimal.format(number).as_bytes());
                        self.buffer.push(self.delimiter);
                    }
                }
                Err(_) => self.buffer.extend([self.delimiter; 2]),
            }
            if self.has_fractions {
                self.push_text(answers.fraction(row).unwrap_or(""));
                self.buffer.push(self.delimiter);
            }
            self.push_text(outcome.err().unwrap_or(""));
            self.buffer.push(b'\n');
        }
        self.flush()
    }

    fn finish(&mut self) -> Result<()> {
        self.flush()
    }
}

/// Whether a spreadsheet would evaluate the cell. A signed number is just a number.
fn is_formula(text: &str) -> bool {
    let text = text.trim();
    let is_number = || text.replacen(',', ".", 1).parse::<f64>().is_ok();
    text.starts_with(['=', '+', '-', '@']) && text.len() > 1 && !is_number()
}
