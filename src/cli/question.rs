//! What is asked: a quantity, and the words that give the board, the moves and the start.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use knight_service::v1::{self, Square};

use super::{integer, rules::Game, square};

#[derive(clap::Args)]
pub struct QuantityArgs {
    /// What to compute
    #[arg(long, value_enum, ignore_case = true, default_value_t = Quantity::Survival)]
    quantity: Quantity,
    /// The same as --quantity expected-moves
    #[arg(long, conflicts_with = "quantity")]
    expected: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Quantity {
    /// The chance that the walk has not ended after K moves
    Survival,
    /// The expected number of moves in the walk; takes no K
    #[value(aliases = ["expected", "expected_moves"])]
    ExpectedMoves,
    /// The variance of that number; takes no K
    #[value(aliases = ["moves-variance", "moves_variance"])]
    Variance,
    /// The chance of reaching a target within K moves, or ever if there is no K
    Arrival,
    /// The expected number of moves until the piece is back on its start; takes no K
    #[value(aliases = ["return", "return_moves"])]
    ReturnMoves,
}

/// `N K SQUARE`, of which a drawn board or the quantity may leave any out.
pub struct Subject {
    pub n: i64,
    pub k: Option<i64>,
    pub square: Option<Square>,
}

impl QuantityArgs {
    pub fn get(&self) -> Quantity {
        if self.expected { Quantity::ExpectedMoves } else { self.quantity }
    }
}

impl Quantity {
    pub fn code(self) -> i32 {
        i32::from(match self {
            Self::Survival => v1::Quantity::Survival,
            Self::ExpectedMoves => v1::Quantity::ExpectedMoves,
            Self::Variance => v1::Quantity::MovesVariance,
            Self::Arrival => v1::Quantity::Arrival,
            Self::ReturnMoves => v1::Quantity::ReturnMoves,
        })
    }

    /// Of the answer's column or key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Survival | Self::Arrival => "probability",
            Self::ExpectedMoves => "expected_moves",
            Self::Variance => "moves_variance",
            Self::ReturnMoves => "return_moves",
        }
    }

    pub fn needs_k(self) -> bool {
        self == Self::Survival
    }

    pub fn allows_k(self) -> bool {
        matches!(self, Self::Survival | Self::Arrival)
    }

    pub fn check(self, game: &Game) -> Result<()> {
        ensure!(
            self != Self::Arrival || game.has_targets(),
            "arrival needs --targets, or a T on the drawn board"
        );
        Ok(())
    }
}

impl Subject {
    pub fn parse(words: &[String], quantity: Quantity, game: &Game) -> Result<Self> {
        quantity.check(game)?;
        let (n, words) = match (game.rows(), words) {
            (Some(rows), _) => (rows, words),
            (None, [n, words @ ..]) => (integer::named("n", n)?, words),
            (None, []) => bail!(Self::advice(quantity, game)),
        };
        let square_words = match words {
            [.., last] if square::is_name(last) => 1,
            [_, _, ..] => 2,
            _ => 0,
        };
        let (k, square) = words.split_at(words.len() - square_words);
        let k = match k {
            [] if !quantity.needs_k() => None,
            [k] if quantity.allows_k() => Some(integer::named("k", k)?),
            _ => bail!(Self::advice(quantity, game)),
        };
        let square = (square_words > 0).then(|| square::parse(square, n, game.columns(n)));
        Ok(Self { n, k, square: square.transpose()? })
    }

    pub fn advice(quantity: Quantity, game: &Game) -> String {
        let (why, k) = match (quantity.needs_k(), quantity.allows_k()) {
            (true, _) => ("", "K "),
            (_, true) => ("", "[K] "),
            _ => ("this quantity takes no k: ", ""),
        };
        match game.rows() {
            Some(_) => format!(
                "{why}--board sets N, so give {k}ROW COLUMN; a name like e4, or an S in the drawing, can stand for the square"
            ),
            None => format!("{why}give N {k}ROW COLUMN, or N {k}and a name like e4"),
        }
    }
}
