use std::iter;

use dashu_int::{
    UBig,
    ops::{BitTest, Gcd},
};

use super::{
    shortcuts::{Fold, View},
    slices::pause,
    wide::Wide,
};
use crate::model::{Axis, Board, Exact, Region, Square, Value};

/// One answer for every square of a board.
#[derive(Debug)]
pub struct Table {
    fold: Fold,
    /// One for each cell of the fold, or none at all if every answer is 0.
    values: Box<[Value]>,
    fractions: Option<Box<Fractions>>,
}

/// Exact answers over one denominator, reduced only when they are read.
#[derive(Debug)]
pub struct Fractions {
    pub numerators: Vec<UBig>,
    pub denominator: UBig,
    /// Whether the numerators count move sequences.
    pub are_paths: bool,
}

impl Table {
    pub fn new(fold: Fold, values: Vec<Value>) -> Self {
        Self { fold, values: values.into(), fractions: None }
    }

    /// The table of a walk that cannot be made.
    pub fn impossible(board: Board) -> Self {
        Self::new(Fold::none(board), Vec::new())
    }

    pub async fn exact(fold: Fold, fractions: Fractions) -> Self {
        let denominator = Wide::from_integer(&fractions.denominator);
        let mut values = Vec::with_capacity(fractions.numerators.len());
        for numerators in fractions.numerators.chunks(4096) {
            values.extend(
                numerators
                    .iter()
                    .map(|numerator| (Wide::from_integer(numerator) / denominator).value()),
            );
            pause().await;
        }
        Self { fold, values: values.into(), fractions: Some(Box::new(fractions)) }
    }

    pub fn is_impossible(&self) -> bool {
        self.values.iter().all(|&value| value == Value::ZERO)
    }

    /// The answer at `square`. `None` is a square out of reach, as a view reports it.
    #[inline]
    pub fn value(&self, square: Option<Square>) -> Value {
        *self.value_ref(square)
    }

    /// The same, without waiting for it to come from memory.
    #[inline]
    pub fn value_ref(&self, square: Option<Square>) -> &Value {
        self.number(square).map_or(&Value::ZERO, |number| &self.values[number])
    }

    pub async fn values(&self, squares: &[Square]) -> Vec<Value> {
        squares.iter().map(|&square| self.value(Some(square))).collect()
    }

    /// The value of each cell.
    pub fn cells(&self) -> &[Value] {
        &self.values
    }

    /// Spreads one of `cells` for each cell over `region` of the real board, row by row.
    pub fn spread<T: Copy>(&self, cells: &[T], zero: T, view: View, region: Region) -> Vec<T> {
        let Region { corner, height, width } = region;
        let (fold, zeros) = (self.fold, iter::repeat_n(zero, width as usize));
        let line = |axis, line| Some(fold.line(axis, view.line(axis, line)?));
        let columns: Vec<_> =
            (0..width).map(|at| line(Axis::Columns, corner.column + at)).collect();
        let mut spread = Vec::with_capacity((height * width) as usize);
        for row in corner.row..corner.row + height {
            match line(Axis::Rows, row).filter(|_| !cells.is_empty()) {
                None => spread.extend(zeros.clone()),
                Some(row) => spread.extend(columns.iter().map(|column| {
                    column
                        .map_or(zero, |column| cells[fold.number(fold.below_diagonal(row, column))])
                })),
            }
        }
        spread
    }

    /// The answer in lowest terms, for the table of an exact group. Slow for long numbers.
    pub fn fraction(&self, square: Option<Square>) -> Exact {
        let Some((number, fractions)) = self.number(square).zip(self.fractions.as_ref()) else {
            return Exact::zero();
        };
        let numerator = &fractions.numerators[number];
        let common = numerator.gcd(&fractions.denominator);
        Exact {
            numerator: (numerator / &common).to_string(),
            denominator: (&fractions.denominator / &common).to_string(),
            paths: if fractions.are_paths { numerator.to_string() } else { String::new() },
        }
    }

    #[inline]
    fn number(&self, square: Option<Square>) -> Option<usize> {
        square
            .filter(|_| !self.values.is_empty())
            .map(|square| self.fold.number(self.fold.cell(square)))
    }

    /// About how many decimal digits the longest exact number has.
    pub fn digits(&self) -> u64 {
        self.fractions
            .as_ref()
            .map_or(0, |fractions| fractions.denominator.bit_len() as u64 / 3 + 1)
    }

    pub fn bytes(&self) -> u64 {
        let integer_bytes = |integer: &UBig| size_of::<UBig>() + integer.bit_len() / 7 + 32;
        let fractions = self.fractions.as_ref().map_or(0, |fractions| {
            fractions.numerators.iter().chain([&fractions.denominator]).map(integer_bytes).sum()
        });
        (size_of::<Self>() + size_of_val(&*self.values) + fractions) as u64
    }
}

/// The work of reducing and printing one fraction of `digits` digits.
pub fn fraction_work(digits: f64) -> f64 {
    300.0 + 30.0 * digits + digits * digits / 300.0
}
