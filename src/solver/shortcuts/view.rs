use crate::model::{Axis, Board, Square};

/// Maps the squares of a real board to those of the smaller board that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The middle row of `to` stands for all the rows that `from` has more, and so for columns.
    Squeezed { from: Board, to: Board },
    /// `to` is the part of the real board that starts at `corner`. All else is out of reach.
    Cropped { corner: Square, to: Board },
}

impl View {
    /// The square that stands for `square`, or `None` if its value is 0.
    #[inline]
    pub fn locate(self, square: Square) -> Option<Square> {
        let row = self.line(Axis::Rows, square.row)?;
        Some(Square { row, column: self.line(Axis::Columns, square.column)? })
    }

    /// The same for one row or column.
    #[inline]
    pub fn line(self, axis: Axis, line: u64) -> Option<u64> {
        let side = |board: Board| axis.pick(board.rows, board.columns);
        match self {
            Self::Squeezed { from, to } => {
                Some(line.min(side(to) / 2).max(line.saturating_sub(side(from) - side(to))))
            }
            Self::Cropped { corner, to } => line
                .checked_sub(axis.pick(corner.row, corner.column))
                .filter(|&line| line < side(to)),
        }
    }
}
