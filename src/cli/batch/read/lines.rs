use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Cursor, Read},
};

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub const MOST_LINE_BYTES: usize = 1 << 20;

/// The lines of a text file as UTF-8, whatever its encoding and line ends.
pub struct Lines {
    reader: BufReader<Box<dyn Read + Send>>,
    /// Decoded text; `text[next..]` holds whole lines that are not yet handed out.
    text: String,
    next: usize,
    /// Bytes after the last line end that was read.
    partial: Vec<u8>,
    number: u64,
    /// The last line ended with CR, so an LF that follows belongs to it.
    after_cr: bool,
    replay: VecDeque<String>,
    replayed: String,
    fell_back: bool,
}

/// A line without its end, and its number from 1.
pub type Line<'a> = (u64, &'a str);

impl Lines {
    pub fn new(
        mut bytes: impl Read + Send + 'static,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut head)?;
        let unmarked_utf16 = match head[..] {
            [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
            [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
            _ => None,
        };
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding.or(unmarked_utf16))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(Cursor::new(head).chain(bytes));
        Ok(Self {
            reader: BufReader::with_capacity(128 << 10, Box::new(decoder)),
            text: String::new(),
            next: 0,
            partial: Vec::new(),
            number: 0,
            after_cr: false,
            replay: VecDeque::new(),
            replayed: String::new(),
            fell_back: false,
        })
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        if let Some(line) = self.replay.pop_front() {
            self.replayed = line;
            self.number += 1;
            return Ok(Some((self.number, &self.replayed)));
        }
        while self.next == self.text.len() {
            if !self.refill()? {
                return Ok(None);
            }
        }
        let rest = &self.text[self.next..];
        let length = rest.bytes().position(is_line_end).unwrap_or(rest.len());
        let end_length = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        self.next = self.text.len().min(self.next + length + end_length);
        self.number += 1;
        ensure!(length <= MOST_LINE_BYTES, too_long(self.number));
        Ok(Some((self.number, &rest[..length])))
    }

    /// The number of the line that was read last.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Puts back the lines that were read last.
    pub fn unread(&mut self, lines: Vec<String>) {
        self.number -= lines.len() as u64;
        self.replay = lines.into();
    }

    /// Whether the next line needs a read, which on a pipe may wait.
    pub fn is_drained(&self) -> bool {
        self.next == self.text.len() && self.replay.is_empty()
    }

    pub fn note(&self) -> Option<String> {
        let note = "text that is not UTF-8 was read as Windows-1252; --encoding names another";
        self.fell_back.then(|| note.to_owned())
    }

    /// Decodes the whole lines of one read, which may be none. Returns false at the end.
    fn refill(&mut self) -> Result<bool> {
        ensure!(self.partial.len() <= MOST_LINE_BYTES, too_long(self.number + 1));
        let read = self.reader.fill_buf()?;
        let (count, has_ended) = (read.len(), read.is_empty());
        let read = read.strip_prefix(b"\n").filter(|_| self.after_cr).unwrap_or(read);
        self.after_cr = read.ends_with(b"\r");
        let whole = read.iter().rposition(|&byte| is_line_end(byte)).map_or(0, |end| end + 1);

        self.text.clear();
        self.next = 0;
        if whole > 0 || has_ended {
            self.partial.extend_from_slice(&read[..whole]);
            self.fell_back |= decode(&self.partial, &mut self.text);
            self.partial.clear();
        }
        self.partial.extend_from_slice(&read[whole..]);
        self.reader.consume(count);
        Ok(!has_ended || !self.text.is_empty())
    }
}

/// Returns whether some line was not UTF-8, and so was read as Windows-1252.
fn decode(bytes: &[u8], text: &mut String) -> bool {
    if let Ok(valid) = str::from_utf8(bytes) {
        text.push_str(valid);
        return false;
    }
    for line in bytes.split_inclusive(|&byte| is_line_end(byte)) {
        match str::from_utf8(line) {
            Ok(valid) => text.push_str(valid),
            Err(_) => text.push_str(&WINDOWS_1252.decode_without_bom_handling(line).0),
        }
    }
    true
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn too_long(line: u64) -> String {
    format!("line {line} is longer than the limit of 1 MiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hands over one byte at a time, so that every boundary falls between two reads.
    struct Trickle(Cursor<&'static [u8]>);

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }

    #[test]
    fn lines_do_not_depend_on_where_reads_end() {
        let bytes = b"first\r\n\r\n\xc3\xa9\r\xe9\n\nlast".as_slice();
        let whole = Lines::new(bytes, None).unwrap();
        let trickled = Lines::new(Trickle(Cursor::new(bytes)), None).unwrap();
        for mut lines in [whole, trickled] {
            for expected in (1..).zip(["first", "", "é", "é", "", "last"]) {
                assert_eq!(lines.next().unwrap(), Some(expected));
            }
            assert_eq!(lines.next().unwrap(), None);
        }
    }
}
