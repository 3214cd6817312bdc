//! From messages to validated values. Fields are checked in the order of the contract.

use tonic::Status;

use super::{DistributionRequest, Quantity, Query, QueryBatch, Region, Rules, TableRequest};
use crate::model::{
    self, Board, Error, Group, Limits, MoveSet, Question, Square, TableOrder, move_count,
};

impl Query {
    #[inline]
    pub(crate) fn validate(&self) -> Result<(Group, Square), Error> {
        let board = board(self.n, self.rules.as_ref())?;
        let question = question(self.quantity)?;
        let k = moves_made(question, "k", self.k, 0)?;
        let square = board.square(self.row, self.column)?;
        Limits::check_id(&self.id)?;
        Ok((
            Group { board, moves: moves(self.rules.as_ref())?, question, k, exact: self.exact },
            square,
        ))
    }
}

impl TableRequest {
    pub(crate) fn validate(&self) -> Result<TableOrder, Error> {
        let board = board(self.n, self.rules.as_ref())?;
        let question = question(self.quantity)?;
        let first_k = moves_made(question, "k", self.k, 0)?;
        let k = moves_made(question, "last_k", self.last_k.or(self.k), first_k)?;
        let group =
            Group { board, moves: moves(self.rules.as_ref())?, question, k, exact: self.exact };
        Ok(TableOrder { group, first_k, region: region(board, self.region)? })
    }
}

impl DistributionRequest {
    pub(crate) fn validate(&self) -> Result<TableOrder, Error> {
        let board = board(self.n, self.rules.as_ref())?;
        let k = move_count("k", self.k, 0)?;
        let question = Question::Distribution(board.square(self.row, self.column)?);
        let group =
            Group { board, moves: moves(self.rules.as_ref())?, question, k, exact: self.exact };
        Ok(TableOrder { group, first_k: k, region: region(board, self.region)? })
    }
}

impl QueryBatch {
    fn lengths(&self) -> [usize; 4] {
        [&self.n, &self.k, &self.row, &self.column].map(Vec::len)
    }

    pub(crate) fn query_count(&self) -> usize {
        self.lengths().into_iter().fold(0, usize::max)
    }

    /// Checks that the lists line up, and are within the limit.
    pub(crate) fn check_lengths(&self) -> Result<(), Status> {
        let len = self.query_count();
        let name = || self.id.chars().take(64).collect::<String>();
        if len > Limits::BATCH_QUERIES {
            let message = format_args!(
                "batch {:?} has {len} queries; the limit is {}",
                name(),
                Limits::BATCH_QUERIES
            );
            return Err(Error::over_limit("batch_queries", message).to_status());
        }
        for (field, length) in ["n", "k", "row", "column"].into_iter().zip(self.lengths()) {
            let may_be_empty = field == "k" && self.quantity == Quantity::ExpectedMoves as i32;
            if length != len && length != 1 && !(length == 0 && may_be_empty) {
                let message = format_args!(
                    "batch {:?} has {length} entries in {field} but {len} in its longest list; each needs {len}, or 1",
                    name()
                );
                return Err(Error::invalid(field, message).to_status());
            }
        }
        Ok(())
    }

    /// What all the queries share, for [`Self::fill`] to complete. An error fails every one.
    pub(crate) fn template(&self) -> Result<Group, Error> {
        Limits::check_id(&self.id)?;
        let rules = self.rules.as_ref();
        Ok(Group {
            question: question(self.quantity)?,
            board: board(1, rules)?,
            moves: moves(rules)?,
            k: 0,
            exact: false,
        })
    }

    /// Makes `group` that of query `index`, and returns its square.
    #[inline]
    pub(crate) fn fill(&self, index: usize, group: &mut Group) -> Result<Square, Error> {
        let entry = |list: &[i64]| list.get(index).or(list.first()).copied();
        group.board = board(entry(&self.n).unwrap_or(0), self.rules.as_ref())?;
        group.k = moves_made(group.question, "k", entry(&self.k), 0)?;
        group.board.square(entry(&self.row), entry(&self.column))
    }
}

#[inline]
fn board(n: i64, rules: Option<&Rules>) -> Result<Board, Error> {
    Board::new(n, rules.and_then(|rules| rules.width))
}

#[inline]
fn moves(rules: Option<&Rules>) -> Result<MoveSet, Error> {
    match rules {
        Some(rules) => MoveSet::new(rules.moves.iter().map(|jump| (jump.row, jump.column))),
        None => Ok(MoveSet::default()),
    }
}

#[inline]
fn question(quantity: i32) -> Result<Question, Error> {
    match Quantity::try_from(quantity) {
        Ok(Quantity::Unspecified | Quantity::Survival) => Ok(Question::Survival),
        Ok(Quantity::ExpectedMoves) => Ok(Question::ExpectedMoves),
        Err(_) => Err(Error::invalid(
            "quantity",
            format_args!(
                "quantity is {quantity}; it must be 0 or 1 (survival) or 2 (expected moves)"
            ),
        )),
    }
}

#[inline]
fn moves_made(
    question: Question,
    field: &'static str,
    k: Option<i64>,
    min: u64,
) -> Result<u64, Error> {
    match (question, k) {
        (Question::ExpectedMoves, None) => Ok(0),
        (Question::ExpectedMoves, Some(k)) => Err(Error::invalid(
            field,
            format_args!("{field} is {k}; it must be left out for expected moves"),
        )),
        _ => move_count(field, k, min),
    }
}

fn region(board: Board, region: Option<Region>) -> Result<model::Region, Error> {
    match region {
        Some(Region { row, column, height, width }) => board.region(row, column, height, width),
        None => Ok(board.whole()),
    }
}
