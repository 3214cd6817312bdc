use crate::{
    model::{Board, Error, Group, Limits, MoveSet, Question, Rules, Value, move_count},
    solver::{self, View, Wanted, slices},
};

/// A board and its moves, for solving tables on the calling thread, without a server.
///
/// The limits are a server's default ones. Called on a thread of a `rayon` pool, a large table
/// also uses that pool's idle threads.
///
/// ```
/// use knight_service::Walk;
///
/// let table = Walk::on_board(3).survival(2)?;
/// assert_eq!(table.value(0, 0), Some(0.0625));
///
/// let strip = Walk::on_board(1).width(3).moves([(0, -1), (0, 1)]);
/// assert_eq!(strip.expected_moves()?.value(0, 1), Some(3.0));
/// # Ok::<(), knight_service::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Walk {
    n: i64,
    width: Option<i64>,
    moves: Vec<(i32, i32)>,
}

/// An answer for every square of a board.
#[derive(Debug)]
pub struct Table {
    group: Group,
    view: View,
    table: solver::Table,
}

impl Walk {
    /// A knight on an `n` x `n` board.
    pub fn on_board(n: i64) -> Self {
        Self { n, width: None, moves: Vec::new() }
    }

    /// Gives the board `width` columns.
    pub fn width(self, width: i64) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Replaces the knight's moves with these changes in (row, column). None means the knight's.
    pub fn moves(self, moves: impl IntoIterator<Item = (i32, i32)>) -> Self {
        Self { moves: moves.into_iter().collect(), ..self }
    }

    /// For each start square, the chance of still being on the board after `k` moves.
    pub fn survival(&self, k: i64) -> Result<Table, Error> {
        self.solve(Question::Survival, k)
    }

    /// For each start square, the expected number of moves that land on the board.
    pub fn expected_moves(&self) -> Result<Table, Error> {
        self.solve(Question::ExpectedMoves, 0)
    }

    /// For each square, the chance of standing there `k` moves after starting on (`row`, `column`).
    pub fn distribution(&self, k: i64, row: i64, column: i64) -> Result<Table, Error> {
        let start = Board::new(self.n, self.width)?.square(Some(row), Some(column))?;
        self.solve(Question::Distribution(start), k)
    }

    fn solve(&self, question: Question, k: i64) -> Result<Table, Error> {
        let (board, k) = (Board::new(self.n, self.width)?, move_count("k", Some(k), 0)?);
        let rules = Rules { moves: MoveSet::new(self.moves.iter().copied())? };
        let asked = Group { board, rules, question, k, exact: false };
        let (group, view) = solver::reduce(&asked);
        let plan = solver::plan(&group, &Limits::DEFAULT)?;
        let mut run = plan.family(&group, board).start(Limits::DEFAULT);
        slices::finish(run.advance(k, Wanted::UpTo(k)))?;
        Ok(Table { group: asked, view, table: slices::finish(run.table()) })
    }
}

impl Table {
    /// The answer at a square, which may round to 0; `None` off the board.
    pub fn value(&self, row: i64, column: i64) -> Option<f64> {
        self.at(row, column).map(Value::number)
    }

    /// Its natural logarithm, which does not underflow; `None` off the board.
    pub fn log_value(&self, row: i64, column: i64) -> Option<f64> {
        self.at(row, column).map(Value::log)
    }

    fn at(&self, row: i64, column: i64) -> Option<Value> {
        let square = self.group.board.square(Some(row), Some(column)).ok()?;
        let certain = solver::certain_survival(&self.group, square);
        Some(certain.unwrap_or_else(|| self.table.value(self.view.locate(square))))
    }
}
