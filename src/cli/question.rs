//! What can be asked.

use std::fmt;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use knight_service::v1;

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

    /// `how` is the way to give a k to this command.
    pub fn check_k(self, is_given: bool, how: &str) -> Result<()> {
        ensure!(!is_given || self.allows_k(), "this quantity takes no k");
        ensure!(is_given || !self.needs_k(), "give {how}, the number of moves");
        Ok(())
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
