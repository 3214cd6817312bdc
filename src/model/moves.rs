use std::{ops::Deref, sync::Arc};

use super::{Board, Error, Limits};

/// A jump, as the change in row and in column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub row: i8,
    pub column: i8,
}

/// One of a board's two directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Rows,
    Columns,
}

/// Distinct moves in sorted order, so that the order given changes neither group nor bits.
///
/// The default is the knight's set, which costs nothing to clone, hash or compare.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MoveSet(Option<Arc<[Move]>>);

const KNIGHT: [Move; 8] = [
    Move { row: -2, column: -1 },
    Move { row: -2, column: 1 },
    Move { row: -1, column: -2 },
    Move { row: -1, column: 2 },
    Move { row: 1, column: -2 },
    Move { row: 1, column: 2 },
    Move { row: 2, column: -1 },
    Move { row: 2, column: 1 },
];

impl Axis {
    pub const BOTH: [Self; 2] = [Self::Rows, Self::Columns];

    /// Whichever of the two belongs to this axis.
    pub fn pick<T>(self, of_rows: T, of_columns: T) -> T {
        match self {
            Self::Rows => of_rows,
            Self::Columns => of_columns,
        }
    }
}

impl Move {
    pub fn along(self, axis: Axis) -> i64 {
        axis.pick(self.row, self.column).into()
    }

    fn opposite(self) -> Self {
        Self { row: -self.row, column: -self.column }
    }
}

impl MoveSet {
    /// Validates (row, column) jumps. None at all means the knight's.
    pub fn new(jumps: impl ExactSizeIterator<Item = (i32, i32)>) -> Result<Self, Error> {
        let count = jumps.len();
        if count == 0 {
            return Ok(Self::default());
        }
        Limits::check_moves(count)?;
        let mut moves = Vec::with_capacity(count);
        for (row, column) in jumps {
            if row.unsigned_abs().max(column.unsigned_abs()) > Limits::JUMP {
                let most = Limits::JUMP;
                let message = format_args!(
                    "rules.moves has ({row}, {column}); a jump is at most {most} squares"
                );
                return Err(Error::over_limit("jump", message));
            }
            if (row, column) == (0, 0) {
                return Err(Error::invalid(
                    "rules.moves",
                    "rules.moves has (0, 0), which is not a move",
                ));
            }
            let jump = Move { row: row as i8, column: column as i8 };
            if moves.contains(&jump) {
                let message = format_args!(
                    "rules.moves has ({row}, {column}) repeated; moves must be distinct"
                );
                return Err(Error::invalid("rules.moves", message));
            }
            moves.push(jump);
        }
        Ok(Self::sorted(moves))
    }

    fn sorted(mut moves: Vec<Move>) -> Self {
        moves.sort_unstable();
        Self((moves != KNIGHT).then(|| moves.into()))
    }

    pub fn is_knight(&self) -> bool {
        self.0.is_none()
    }

    /// The moves that can land on `board` from somewhere. There may be none.
    pub fn fitting(&self, board: Board) -> Self {
        let fits = |jump: &Move| {
            u64::from(jump.row.unsigned_abs()) < board.rows
                && u64::from(jump.column.unsigned_abs()) < board.columns
        };
        if self.iter().all(fits) {
            self.clone()
        } else {
            Self::sorted(self.iter().copied().filter(fits).collect())
        }
    }

    pub fn reversed(&self) -> Self {
        Self::sorted(self.iter().map(|jump| jump.opposite()).collect())
    }

    /// The longest jump along `axis`.
    pub fn reach(&self, axis: Axis) -> u64 {
        self.iter().map(|jump| jump.along(axis).unsigned_abs()).max().unwrap_or(0)
    }

    /// The mean change along `axis`.
    pub fn drift(&self, axis: Axis) -> f64 {
        self.iter().map(|jump| jump.along(axis)).sum::<i64>() as f64 / self.len() as f64
    }

    pub fn drifts(&self) -> bool {
        Axis::BOTH.iter().any(|&axis| self.drift(axis) != 0.0)
    }

    /// The mean squared change along `axis`.
    pub fn mean_square(&self, axis: Axis) -> f64 {
        self.iter().map(|jump| jump.along(axis).pow(2)).sum::<i64>() as f64 / self.len() as f64
    }

    /// Whether every move can be undone by another.
    pub fn has_opposites(&self) -> bool {
        self.is_closed_under(Move::opposite)
    }

    /// Whether reversing the direction of `axis` gives the same set.
    pub fn mirrors(&self, axis: Axis) -> bool {
        self.is_closed_under(|Move { row, column }| {
            axis.pick(Move { row: -row, column }, Move { row, column: -column })
        })
    }

    /// Whether swapping rows with columns gives the same set.
    pub fn transposes(&self) -> bool {
        self.is_closed_under(|Move { row, column }| Move { row: column, column: row })
    }

    fn is_closed_under(&self, symmetry: impl Fn(Move) -> Move) -> bool {
        self.is_knight() || self.iter().all(|&jump| self.binary_search(&symmetry(jump)).is_ok())
    }
}

impl Deref for MoveSet {
    type Target = [Move];

    fn deref(&self) -> &[Move] {
        self.0.as_deref().unwrap_or(&KNIGHT)
    }
}
