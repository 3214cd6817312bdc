use std::hash::{Hash, Hasher};

use super::{
    Board, Error, Region, Rules, Square,
    error::{FIELD_MAX, in_range},
};

/// Everything that decides a table. Queries that differ only in their square share a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub board: Board,
    pub rules: Rules,
    pub question: Question,
    /// The number of moves; 0 for expected moves.
    pub k: u64,
    pub exact: bool,
}

/// What a table holds for each square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// The chance of still being on the board, starting there.
    Survival,
    /// The same on a board without edges: certainty, but with paths to count.
    Unbounded,
    /// The expected number of moves that land on the board, starting there.
    ExpectedMoves,
    /// The chance of standing there, starting from this square.
    Distribution(Square),
}

/// A request for the same region of one table for each k from `first_k` to the group's.
#[derive(Clone, Debug)]
pub struct TableRange {
    pub group: Group,
    pub first_k: u64,
    pub region: Region,
    pub with_log: bool,
}

/// Queries that arrived together, each as its group and its square.
pub trait Queries {
    fn count(&self) -> usize;

    fn query(&mut self, index: usize) -> Result<(&Group, Square), Error>;
}

impl Group {
    pub fn start(&self) -> Option<Square> {
        match self.question {
            Question::Distribution(start) => Some(start),
            _ => None,
        }
    }

    /// Whether it asks about k moves on the board.
    pub fn is_walk(&self) -> bool {
        matches!(self.question, Question::Survival | Question::Distribution(_))
    }

    #[inline(never)]
    fn hash_the_unusual(&self, state: &mut impl Hasher) {
        (self.exact, self.question, &self.rules).hash(state);
    }
}

impl Hash for Group {
    // Runs once for every query, so the usual group hashes only what can vary.
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.board, self.k).hash(state);
        if self.exact || self.question != Question::Survival || !self.rules.is_standard() {
            self.hash_the_unusual(state);
        }
    }
}

/// Validates a number of moves that must be at least `min`.
#[inline]
pub fn move_count(field: &'static str, k: Option<i64>, min: u64) -> Result<u64, Error> {
    in_range(field, k, min, FIELD_MAX)
}
