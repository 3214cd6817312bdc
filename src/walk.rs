use crate::{
    model::{Board, Error, Group, Limits, Marks, MoveSet, Question, Rules, Value, move_count},
    solver::{self, View, Wanted, slices},
    v1::Edges,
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
///
/// let chess = Walk::on_board(8).edges(knight_service::v1::Edges::Legal);
/// assert_eq!(chess.return_moves()?.value(0, 0), Some(168.0));
/// # Ok::<(), knight_service::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Walk {
    n: i64,
    width: Option<i64>,
    moves: Vec<(i32, i32, Option<i32>)>,
    edges: Edges,
    wraps: [bool; 2],
    /// Walls, pits and targets.
    marks: [Vec<(i64, i64)>; 3],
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
        let (moves, edges, wraps, marks) = Default::default();
        Self { n, width: None, moves, edges, wraps, marks }
    }

    /// Gives the board `width` columns.
    pub fn width(self, width: i64) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Replaces the knight's moves with these changes in (row, column). None means the knight's.
    pub fn moves(self, moves: impl IntoIterator<Item = (i32, i32)>) -> Self {
        Self { moves: moves.into_iter().map(|(row, column)| (row, column, None)).collect(), ..self }
    }

    /// The same with a weight for each, as (row, column, weight). Here (0, 0) stays put.
    pub fn weighted_moves(self, moves: impl IntoIterator<Item = (i32, i32, i32)>) -> Self {
        let moves = moves.into_iter().map(|(row, column, weight)| (row, column, Some(weight)));
        Self { moves: moves.collect(), ..self }
    }

    /// Sets what becomes of a move that would leave the board or land on a wall.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Joins the last row to the first, and the last column to the first.
    pub fn wrap(self, rows: bool, columns: bool) -> Self {
        Self { wraps: [rows, columns], ..self }
    }

    /// Sets the (row, column) squares that count as off the board.
    pub fn walls(mut self, squares: impl IntoIterator<Item = (i64, i64)>) -> Self {
        self.marks[0] = squares.into_iter().collect();
        self
    }

    /// Sets the squares that end the walk.
    pub fn pits(mut self, squares: impl IntoIterator<Item = (i64, i64)>) -> Self {
        self.marks[1] = squares.into_iter().collect();
        self
    }

    /// Sets the squares that end the walk as an arrival.
    pub fn targets(mut self, squares: impl IntoIterator<Item = (i64, i64)>) -> Self {
        self.marks[2] = squares.into_iter().collect();
        self
    }

    /// For each start square, the chance that the walk has not ended after `k` moves.
    pub fn survival(&self, k: i64) -> Result<Table, Error> {
        self.solve(Question::Survival, k)
    }

    /// For each start square, the expected number of moves, not counting one that is lost.
    pub fn expected_moves(&self) -> Result<Table, Error> {
        self.solve(Question::ExpectedMoves, 0)
    }

    /// For each start square, the variance of that number.
    pub fn moves_variance(&self) -> Result<Table, Error> {
        self.solve(Question::MovesVariance, 0)
    }

    /// For each start square, the chance of reaching a target within `k` moves, or ever for `None`.
    pub fn arrival(&self, k: impl Into<Option<i64>>) -> Result<Table, Error> {
        match k.into() {
            Some(k) => self.solve(Question::Arrival, k),
            None => self.solve(Question::EventualArrival, 0),
        }
    }

    /// For each start square, the expected number of moves until the knight is there again.
    pub fn return_moves(&self) -> Result<Table, Error> {
        self.solve(Question::ReturnMoves, 0)
    }

    /// For each square, the chance of standing there `k` moves after starting on (`row`, `column`).
    pub fn distribution(&self, k: i64, row: i64, column: i64) -> Result<Table, Error> {
        let start = Board::new(self.n, self.width)?.square(Some(row), Some(column))?;
        self.solve(Question::Distribution(start), k)
    }

    fn solve(&self, question: Question, k: i64) -> Result<Table, Error> {
        let (board, k) = (Board::new(self.n, self.width)?, move_count("k", Some(k), 0)?);
        let moves = MoveSet::new(self.moves.iter().copied())?;
        let marks = Marks::new(self.marks.each_ref().map(|list| list.iter().copied()), 0)?;
        let rules = Rules::new(moves, self.edges.to_model(), self.wraps, marks);
        let asked = Group { board, rules, question, k, exact: false };
        asked.check()?;
        let (group, view) = solver::reduce(&asked);
        let plan = solver::plan(&group, &Limits::DEFAULT)?;
        let mut run = plan.family(&group, board).start(Limits::DEFAULT);
        slices::finish(run.advance(k, Wanted::UpTo(k)))?;
        Ok(Table { group: asked, view, table: slices::finish(run.table()) })
    }
}

impl Table {
    /// The answer at a square, which may round to 0 or to infinity; `None` off the board.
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
