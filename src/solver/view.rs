use crate::model::{Board, Square};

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
        match self {
            Self::Squeezed { from, to } => Some(Self::squeeze(from, to, square)),
            Self::Cropped { corner, to } => Some(Square {
                row: square.row.checked_sub(corner.row).filter(|&row| row < to.rows)?,
                column: square
                    .column
                    .checked_sub(corner.column)
                    .filter(|&column| column < to.columns)?,
            }),
        }
    }

    /// The view onto an earlier table of the same pass, whose board may be smaller still.
    pub fn onto(self, board: Board) -> Self {
        match self {
            Self::Squeezed { from, .. } => Self::Squeezed { from, to: board },
            Self::Cropped { .. } => self,
        }
    }

    #[inline]
    pub fn squeeze(from: Board, to: Board, square: Square) -> Square {
        let along =
            |index: u64, from: u64, to: u64| index.min(to / 2).max(index.saturating_sub(from - to));
        Square {
            row: along(square.row, from.rows, to.rows),
            column: along(square.column, from.columns, to.columns),
        }
    }
}
