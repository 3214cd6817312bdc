//! The flags that change the game: the board's width and the piece.

use anyhow::{Result, bail};
use clap::ValueEnum;
use knight_service::{
    client::Client,
    proto::{Move, Query, Rules},
};

use super::integer;

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RulesArgs {
    /// Columns on the board, which then has n rows [default: n]
    #[arg(long, value_parser = parse_width, allow_negative_numbers = true)]
    pub width: Option<i64>,
    /// The piece that moves
    #[arg(long, value_enum, ignore_case = true, default_value_t = Piece::Knight)]
    piece: Piece,
    /// The moves to pick from, as changes in row and column, such as "1,2 -2,1"
    #[arg(long, value_parser = parse_moves, allow_hyphen_values = true, conflicts_with = "piece")]
    moves: Option<MoveList>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Piece {
    Knight,
    King,
    Camel,
    Zebra,
    Giraffe,
    Antelope,
    Wazir,
    Ferz,
    Dabbaba,
    Alfil,
}

#[derive(Clone)]
struct MoveList(Vec<(i32, i32)>);

impl RulesArgs {
    pub fn to_proto(&self) -> Option<Rules> {
        let moves = if self.is_knight() { Vec::new() } else { self.moves() };
        let moves = moves.into_iter().map(|(row, column)| Move { row, column }).collect();
        Some(Rules { width: self.width, moves }).filter(|rules| *rules != Rules::default())
    }

    /// The moves in ascending order, so that equal sets compare equal.
    pub fn moves(&self) -> Vec<(i32, i32)> {
        let mut moves = self.moves.as_ref().map_or_else(|| self.piece.moves(), |m| m.0.clone());
        moves.sort_unstable();
        moves
    }

    pub fn columns(&self, n: i64) -> i64 {
        self.width.unwrap_or(n)
    }

    /// Names the piece in a title.
    pub fn piece_name(&self) -> String {
        match (&self.moves, self.piece.to_possible_value()) {
            (None, Some(piece)) => piece.get_name().to_owned(),
            _ => format!("{}-move piece", self.moves().len()),
        }
    }

    /// Has the server judge typed moves, so that bulk work fails once and not on every row.
    pub async fn check(&self, client: &Client) -> Result<()> {
        if self.moves.is_none() {
            return Ok(());
        }
        let (zero, rules) = (Some(0), self.to_proto());
        let probe = Query { n: 1, k: zero, row: zero, column: zero, rules, ..Query::default() };
        match client.solve(&[probe]).await?.pop().and_then(|answer| answer.error) {
            Some(error) => bail!(error.message),
            None => Ok(()),
        }
    }

    fn is_knight(&self) -> bool {
        self.moves.is_none() && self.piece == Piece::Knight
    }
}

impl Piece {
    fn moves(self) -> Vec<(i32, i32)> {
        let leaps: &[(i32, i32)] = match self {
            Self::Knight => &[(1, 2)],
            Self::King => &[(0, 1), (1, 1)],
            Self::Camel => &[(1, 3)],
            Self::Zebra => &[(2, 3)],
            Self::Giraffe => &[(1, 4)],
            Self::Antelope => &[(3, 4)],
            Self::Wazir => &[(0, 1)],
            Self::Ferz => &[(1, 1)],
            Self::Dabbaba => &[(0, 2)],
            Self::Alfil => &[(2, 2)],
        };
        let mut moves: Vec<_> = leaps
            .iter()
            .flat_map(|&(a, b)| [(a, b), (b, a)])
            .flat_map(|(a, b)| [(a, b), (a, -b), (-a, b), (-a, -b)])
            .collect();
        moves.sort_unstable();
        moves.dedup();
        moves
    }
}

fn parse_width(text: &str) -> Result<i64, String> {
    Some(integer::argument(text)?).filter(|&width| width >= 1).ok_or("it must be at least 1".into())
}

/// Reads pairs of integers, whatever brackets and separators stand between them.
fn parse_moves(text: &str) -> Result<MoveList, String> {
    let numbers = text
        .split(|c: char| c.is_whitespace() || ",;()[]".contains(c))
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().map_err(|_| format!("{word:?} is not a small whole number")))
        .collect::<Result<Vec<i32>, _>>()?;
    match numbers.as_chunks() {
        (pairs @ [_, ..], []) => Ok(MoveList(pairs.iter().map(|&[a, b]| (a, b)).collect())),
        _ => Err("give pairs of row and column changes, such as \"1,2 -2,1\"".into()),
    }
}
