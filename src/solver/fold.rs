use super::kernel;
use crate::model::{Axis, Board, Group, MoveSet, Square};

/// The part of a board that is left once its symmetries are folded away: its *cells*.
///
/// A mirrored axis keeps its first half, and the diagonal keeps what lies on or below it.
/// Cells are numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub board: Board,
    pub mirror_rows: bool,
    pub mirror_columns: bool,
    pub diagonal: bool,
}

impl Fold {
    /// The fold on which `group` is quickest to step on `board`, and the moves to sum over.
    pub fn of(group: &Group, board: Board) -> (Self, MoveSet) {
        let (fold, moves) = Self::tightest(group, board);
        (Self { diagonal: fold.diagonal && !kernel::fits_registers(fold, &moves), ..fold }, moves)
    }

    /// Folds every symmetry that `board` and `group` have in common.
    pub fn tightest(group: &Group, board: Board) -> (Self, MoveSet) {
        let (moves, start) = (group.moves.fitting(board), group.start());
        // A distribution gathers from where the knight came, not from where it goes.
        let moves = if start.is_some() { moves.reversed() } else { moves };
        let fold = Self {
            board,
            mirror_rows: moves.mirrors(Axis::Rows)
                && start.is_none_or(|at| 2 * at.row + 1 == board.rows),
            mirror_columns: moves.mirrors(Axis::Columns)
                && start.is_none_or(|at| 2 * at.column + 1 == board.columns),
            diagonal: board.rows == board.columns
                && moves.transposes()
                && start.is_none_or(|at| at.row == at.column),
        };
        (fold, moves)
    }

    #[inline]
    pub fn height(self) -> usize {
        (if self.mirror_rows { self.board.rows.div_ceil(2) } else { self.board.rows }) as usize
    }

    /// Cells in the longest row.
    #[inline]
    pub fn width(self) -> usize {
        (if self.mirror_columns { self.board.columns.div_ceil(2) } else { self.board.columns })
            as usize
    }

    #[inline]
    pub fn row_length(self, row: usize) -> usize {
        if self.diagonal { row + 1 } else { self.width() }
    }

    /// A double, because a board that has not been admitted yet may have 2^126.
    pub fn cell_count(self) -> f64 {
        let (height, width) = (self.height() as f64, self.width() as f64);
        if self.diagonal { height * (height + 1.0) / 2.0 } else { height * width }
    }

    /// Every cell as (row, column), in order.
    pub fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.height())
            .flat_map(move |row| (0..self.row_length(row)).map(move |column| (row, column)))
    }

    /// The cell that stands for `square`.
    #[inline]
    pub fn cell(self, Square { mut row, mut column }: Square) -> (usize, usize) {
        if self.mirror_rows {
            row = row.min(self.board.rows - 1 - row);
        }
        if self.mirror_columns {
            column = column.min(self.board.columns - 1 - column);
        }
        if self.diagonal {
            (row, column) = (row.max(column), row.min(column));
        }
        (row as usize, column as usize)
    }

    /// The cell that stands for a position, or `None` if that is off the board.
    #[inline]
    pub fn cell_at(self, row: i64, column: i64) -> Option<(usize, usize)> {
        let square = Square { row: row as u64, column: column as u64 };
        (square.row < self.board.rows && square.column < self.board.columns)
            .then(|| self.cell(square))
    }

    /// The cells that `moves` lead to from a cell, with repeats.
    pub fn neighbours(
        self,
        (row, column): (usize, usize),
        moves: &MoveSet,
    ) -> impl Iterator<Item = (usize, usize)> {
        moves.iter().filter_map(move |jump| {
            self.cell_at(row as i64 + i64::from(jump.row), column as i64 + i64::from(jump.column))
        })
    }

    /// A cell's place in the numbering.
    #[inline]
    pub fn number(self, (row, column): (usize, usize)) -> usize {
        column + if self.diagonal { row * (row + 1) / 2 } else { row * self.width() }
    }

    /// How many squares a cell stands for.
    pub fn weight(self, (row, column): (usize, usize)) -> f64 {
        let doublings = u8::from(self.mirror_rows && 2 * row as u64 + 1 != self.board.rows)
            + u8::from(self.mirror_columns && 2 * column as u64 + 1 != self.board.columns)
            + u8::from(self.diagonal && row != column);
        f64::from(1 << doublings)
    }
}
