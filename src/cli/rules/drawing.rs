//! A board drawn in text, one character a square.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use knight_service::v1::Square;

const MOST_BYTES: u64 = 16 << 20;
/// The server's limit.
const MOST_MARKED: usize = 65_536;

#[derive(Clone, Default)]
pub struct Drawing {
    pub rows: i64,
    pub columns: i64,
    pub start: Option<Square>,
    /// Walls, pits and targets.
    pub marked: [Vec<Square>; 3],
}

impl Drawing {
    pub fn read(path: &Path) -> Result<Self> {
        let text = File::open(path)
            .and_then(|file| io::read_to_string(DecodeReaderBytes::new(file).take(MOST_BYTES + 1)));
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.len() as u64 <= MOST_BYTES,
            "it is over the limit of {} MiB",
            MOST_BYTES >> 20
        );
        // Mazes draw their corridors with spaces. Other boards only spread their squares with them.
        let spaces_are_squares = text.contains('#') && !text.contains(['.', '_', 'F', 'f']);
        let mut drawing = Self::default();
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let squares =
                line.trim_end().chars().filter(|c| spaces_are_squares || !c.is_whitespace());
            drawing.add_row(squares).with_context(|| format!("line {number}"))?;
        }
        ensure!(drawing.rows > 0, "it is empty");
        Ok(drawing)
    }

    fn add_row(&mut self, squares: impl Iterator<Item = char>) -> Result<()> {
        let mut length = 0;
        for character in squares {
            let square = Square::new(self.rows, length);
            match character.to_ascii_uppercase() {
                '.' | '_' | 'F' | ' ' | '\u{a0}' => {}
                '#' => self.marked[0].push(square),
                'O' | 'H' => self.marked[1].push(square),
                'T' | 'G' | 'E' => self.marked[2].push(square),
                'S' => ensure!(self.start.replace(square).is_none(), "there is a second start, S"),
                _ => bail!(
                    "{character:?} is not . (free), # (wall), O (pit), T (target) or S (start)"
                ),
            }
            length += 1;
            ensure!(
                self.marked.iter().map(Vec::len).sum::<usize>() <= MOST_MARKED,
                "there are over {MOST_MARKED} walls, pits and targets, which is the limit"
            );
        }
        if length > 0 {
            ensure!(
                self.rows == 0 || length == self.columns,
                "it has {length} squares, but the rows above have {}",
                self.columns
            );
            (self.rows, self.columns) = (self.rows + 1, length);
        }
        Ok(())
    }
}
