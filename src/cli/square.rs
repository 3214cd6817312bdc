//! Squares typed as a row and a column, or in algebraic notation.

use anyhow::{Result, anyhow, bail, ensure};

use super::integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    pub row: i64,
    pub column: i64,
}

impl Square {
    /// Reads `["4", "4"]` or `["e4"]` on a board of `rows` x `columns`.
    pub fn parse(words: &[&str], rows: i64, columns: i64) -> Result<Self> {
        let coordinate = |name, text| {
            integer::parse(text).map_err(|error| anyhow!("{name} is {text:?}, which {error}"))
        };
        match *words {
            [row, column] => {
                Ok(Self { row: coordinate("row", row)?, column: coordinate("column", column)? })
            }
            [name] => Self::algebraic(name, rows, columns),
            _ => bail!("give a square as a row and a column, or by a name such as e4"),
        }
    }

    /// a1 is the bottom-left square, and the files after z are aa, ab and so on.
    fn algebraic(name: &str, rows: i64, columns: i64) -> Result<Self> {
        let rank = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let letters = &name[..name.len() - rank.len()];
        ensure!(
            !letters.is_empty() && !rank.is_empty() && rank.bytes().all(|b| b.is_ascii_digit()),
            "{name:?} is not a square; give a row and a column, or a name such as e4"
        );
        let file = letters.bytes().try_fold(0_i64, |file, letter| {
            file.checked_mul(26)?.checked_add(i64::from(letter.to_ascii_lowercase() - b'a') + 1)
        });
        match (file, rank.parse::<i64>()) {
            (Some(file), Ok(rank)) if file <= columns && (1..=rows).contains(&rank) => {
                Ok(Self { row: rows - rank, column: file - 1 })
            }
            _ => bail!("{name} is not on a board of {rows} x {columns}"),
        }
    }
}
