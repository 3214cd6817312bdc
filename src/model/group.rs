use std::hash::{Hash, Hasher};

use super::{
    Board, Error, Mark, Region, Rules, Square,
    error::{FIELD_MAX, in_range},
};

/// Everything that decides a table. Queries that differ only in their square share a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub board: Board,
    pub rules: Rules,
    pub question: Question,
    /// The number of moves; 0 for a question that has none.
    pub k: u64,
    pub exact: bool,
}

/// What a table holds for each square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// The chance that the walk has not ended after k moves, starting there.
    Survival,
    /// The same on a board without edges: certainty, but with paths to count.
    Unbounded,
    /// The chance of reaching a target within k moves.
    Arrival,
    /// The same with no limit on the moves.
    EventualArrival,
    ExpectedMoves,
    MovesVariance,
    /// The expected number of moves until the walk is there again.
    ReturnMoves,
    /// The chance of standing there, starting from this square.
    Distribution(Square),
}

/// What a request asks for. With or without a k, it makes a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Survival,
    ExpectedMoves,
    MovesVariance,
    Arrival,
    ReturnMoves,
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

impl Quantity {
    /// The question with its k, which is the request's `field` and must be at least `min`.
    #[inline(always)]
    pub fn with(
        self,
        field: &'static str,
        k: Option<i64>,
        min: u64,
    ) -> Result<(Question, u64), Error> {
        let (question, name) = match (self, k) {
            (Self::Survival, _) => return Ok((Question::Survival, move_count(field, k, min)?)),
            (Self::Arrival, Some(_)) => return Ok((Question::Arrival, move_count(field, k, min)?)),
            (Self::Arrival, None) => (Question::EventualArrival, ""),
            (Self::ExpectedMoves, _) => (Question::ExpectedMoves, "expected moves"),
            (Self::MovesVariance, _) => (Question::MovesVariance, "the variance"),
            (Self::ReturnMoves, _) => (Question::ReturnMoves, "return moves"),
        };
        let Some(k) = k else { return Ok((question, 0)) };
        Err(Error::invalid(field, format_args!("{field} is {k}; it must be left out for {name}")))
    }
}

impl Group {
    /// Checks that its parts, each valid alone, go together.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        if matches!(self.question, Question::Arrival | Question::EventualArrival)
            && !self.rules.has(Mark::Target)
        {
            return Err(Error::invalid(
                "rules.targets",
                "rules.targets is empty; arrival needs a target",
            ));
        }
        self.rules.check_board(self.board)
    }

    pub fn start(&self) -> Option<Square> {
        match self.question {
            Question::Distribution(start) => Some(start),
            _ => None,
        }
    }

    /// Whether it asks about k moves on the board.
    pub fn is_walk(&self) -> bool {
        matches!(self.question, Question::Survival | Question::Arrival | Question::Distribution(_))
    }

    /// Whether it asks about the whole of a walk, however long.
    pub fn has_no_k(&self) -> bool {
        !self.is_walk() && self.question != Question::Unbounded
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
