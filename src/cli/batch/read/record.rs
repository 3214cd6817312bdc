//! Splits delimited text into cells.
//!
//! The `csv` crate cannot serve here: it lets a stray quote swallow the rest of a file without an
//! error or a bound, takes no padding before a quote, and miscounts lines after blank ones.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::lines::{Lines, MOST_LINE_BYTES};

/// One row's cells, unquoted. It is reused from row to row.
pub struct Record {
    /// A space stands for any run of spaces.
    delimiter: u8,
    text: String,
    cells: Vec<Range<usize>>,
    /// Where the current cell starts in `text`, if its closing quote is still to come.
    open_cell: Option<usize>,
}

impl Record {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, text: String::new(), cells: Vec::new(), open_cell: None }
    }

    /// The cells of one line on its own, for a look at what it is.
    pub fn of_line(line: &str, delimiter: u8) -> Self {
        let mut record = Self::new(delimiter);
        record.start(line);
        record
    }

    /// Reads the next record and returns the line that it starts on.
    #[inline]
    pub fn read(&mut self, lines: &mut Lines) -> Result<Option<u64>> {
        let Some((first, line)) = lines.next()? else { return Ok(None) };
        self.start(line);
        while self.open_cell.is_some() {
            self.text.push('\n');
            let continued = match lines.next()? {
                Some((_, line)) => {
                    self.text.len() + line.len() <= MOST_LINE_BYTES && self.feed(line)
                }
                None => false,
            };
            ensure!(continued, "line {first} opens a quote that is not properly closed");
        }
        Ok(Some(first))
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.cells.iter().map(|span| &self.text[span.clone()])
    }

    /// The number of cells up to the last that holds something.
    #[inline]
    pub fn used(&self) -> usize {
        self.cells().rposition(|cell| !cell.trim_start().is_empty()).map_or(0, |last| last + 1)
    }

    #[inline]
    fn start(&mut self, line: &str) {
        self.text.clear();
        self.cells.clear();
        if self.delimiter == b' ' || !self.split_unquoted(line) {
            self.cells.clear();
            self.feed(line);
        }
    }

    /// The fast path, which gives up at the first quote.
    #[inline]
    fn split_unquoted(&mut self, line: &str) -> bool {
        let mut start = 0;
        for (at, byte) in line.bytes().enumerate() {
            if byte == self.delimiter {
                self.cells.push(start..at);
                start = at + 1;
            } else if byte == b'"' {
                return false;
            }
        }
        self.cells.push(start..line.len());
        self.text.push_str(line);
        true
    }

    /// Returns false if a quote from an earlier line closes in mid-cell: it was a stray one.
    fn feed(&mut self, line: &str) -> bool {
        let delimiter = char::from(self.delimiter);
        let mut rest = Some(line);
        while let Some(mut source) = rest {
            if delimiter == ' ' && self.open_cell.is_none() {
                source = source.trim_start();
            }
            let continued = self.open_cell.take();
            let start = continued.unwrap_or(self.text.len());
            let quoted = match continued {
                Some(_) => Some(source),
                None => source.trim_start_matches(' ').strip_prefix('"'),
            };
            if let Some(quoted) = quoted {
                let Some(after) = self.push_quoted(quoted) else {
                    self.open_cell = Some(start);
                    return true;
                };
                let (padding, next) = cut(after, delimiter);
                if padding.trim().is_empty() {
                    self.cells.push(start..self.text.len());
                    rest = next;
                    continue;
                } else if continued.is_some() {
                    return false;
                }
                // As in `"Best" move`, the quotes were part of the text.
                self.text.truncate(start);
            }
            let (cell, next) = cut(source, delimiter);
            self.text.push_str(cell);
            self.cells.push(start..self.text.len());
            rest = next;
        }
        true
    }

    /// Copies up to the closing quote and returns what follows it, if it is on this line.
    fn push_quoted<'a>(&mut self, mut source: &'a str) -> Option<&'a str> {
        loop {
            let (text, after) = cut(source, '"');
            self.text.push_str(text);
            match after?.strip_prefix('"') {
                Some(after_doubled) => source = after_doubled,
                None => return after,
            }
            self.text.push('"');
        }
    }
}

fn cut(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(before, after)| (before, Some(after)))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #[test]
        fn reads_back_what_the_csv_crate_writes(rows in vec(vec("[a é,;\"\n]{0,5}", 2..5), 1..5)) {
            let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let bytes = std::io::Cursor::new(writer.into_inner().unwrap());

            let (mut lines, mut record) = (Lines::new(bytes, None).unwrap(), Record::new(b','));
            for row in &rows {
                prop_assert!(record.read(&mut lines).unwrap().is_some());
                prop_assert_eq!(&record.cells().collect::<Vec<_>>(), row);
            }
            prop_assert_eq!(record.read(&mut lines).unwrap(), None);
        }
    }
}
