use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use parquet::file::metadata::KeyValue;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cli::rules::PieceArgs;

const FORMAT_VERSION: u32 = 1;

/// What all files of a data set have in common.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format_version: u32,
    /// `None` for square boards.
    width: Option<i64>,
    moves: Vec<(i32, i32)>,
    /// Fixed because another range would be cut into files that overlap these.
    k: (i64, i64),
}

impl Manifest {
    pub fn new(piece: &PieceArgs, k: &RangeInclusive<i64>) -> Result<Self> {
        ensure!(
            !piece.slides(),
            "a data set has one list of moves, but those of the {} depend on n; give them with --moves",
            piece.name()
        );
        let moves = piece.moves(1)?;
        ensure!(moves.iter().all(|jump| jump.weight.is_none()), "a data set cannot record weights");
        let moves = moves.iter().map(|jump| (jump.row, jump.column)).collect();
        Ok(Self {
            format_version: FORMAT_VERSION,
            width: piece.width,
            moves,
            k: (*k.start(), *k.end()),
        })
    }

    /// Fails, naming the difference, unless `found` describes the same data set.
    pub fn check(&self, found: &Self) -> Result<()> {
        let version = found.format_version;
        ensure!(version == FORMAT_VERSION, "it has format version {version}, not {FORMAT_VERSION}");
        let (theirs, ours) = (found.rules(), self.rules());
        ensure!(theirs == ours, "it was made with other rules, {theirs}, not {ours}");
        let (first, last) = found.k;
        ensure!(found.k == self.k, "it was made with --k {first}..{last}; only --n may change");
        Ok(())
    }

    /// What each file's footer says of itself.
    pub fn metadata(&self) -> Vec<KeyValue> {
        vec![
            KeyValue::new("knight.format_version".into(), self.format_version.to_string()),
            KeyValue::new("knight.rules".into(), self.rules()),
        ]
    }

    fn rules(&self) -> String {
        json!({ "moves": self.moves, "width": self.width }).to_string()
    }
}
