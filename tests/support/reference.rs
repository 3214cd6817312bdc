//! The textbook programme in 100-bit arithmetic with an exponent for each square.
//!
//! It shares no code and no trick with the solver, and everything is compared with it.

use std::f64::consts::LN_2;

pub type Jump = (i32, i32);

pub const KNIGHT: [Jump; 8] =
    [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)];

/// All the images of one jump under the symmetries of a square.
pub fn leaper(a: i32, b: i32) -> Vec<Jump> {
    let mut jumps = vec![(a, b), (b, a), (-a, b), (-b, a), (a, -b), (b, -a), (-a, -b), (-b, -a)];
    jumps.sort_unstable();
    jumps.dedup();
    jumps
}

/// `mantissa * 2^exponent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Precise {
    mantissa: u128,
    exponent: i64,
}

impl Precise {
    const ONE: Self = Self { mantissa: 1 << 110, exponent: -110 };

    fn plus(self, other: Self) -> Self {
        if self.mantissa == 0 || other.mantissa == 0 {
            return if self.mantissa == 0 { other } else { self };
        }
        let exponent = self.exponent.max(other.exponent);
        let aligned = |term: Self| term.mantissa >> (exponent - term.exponent).min(127);
        Self { mantissa: aligned(self) + aligned(other), exponent }
    }

    fn over(self, divisor: usize) -> Self {
        let quotient = self.mantissa / divisor as u128;
        let shift = i64::from(quotient.leading_zeros()) - 17;
        let mantissa = if shift >= 0 { quotient << shift } else { quotient >> -shift };
        Self { mantissa, exponent: self.exponent - shift }
    }

    pub fn log(self) -> f64 {
        (self.mantissa as f64 / 2f64.powi(110)).ln() + (self.exponent + 110) as f64 * LN_2
    }

    pub fn value(self) -> f64 {
        self.mantissa as f64 / 2f64.powi(110) * 2f64.powi((self.exponent + 110).max(-2000) as i32)
    }
}

/// A board, with a number for each square that changes move by move.
#[derive(Clone)]
pub struct Reference {
    pub rows: i64,
    pub columns: i64,
    pub k: i64,
    /// Where each square gathers from.
    jumps: Vec<Jump>,
    layer: Vec<Precise>,
}

impl Reference {
    pub fn survival(rows: i64, columns: i64, moves: &[Jump]) -> Self {
        Self {
            rows,
            columns,
            k: 0,
            jumps: moves.to_vec(),
            layer: vec![Precise::ONE; (rows * columns) as usize],
        }
    }

    pub fn distribution(
        rows: i64,
        columns: i64,
        moves: &[Jump],
        (row, column): (i64, i64),
    ) -> Self {
        let mut layer = vec![Precise::default(); (rows * columns) as usize];
        layer[(row * columns + column) as usize] = Precise::ONE;
        Self {
            rows,
            columns,
            k: 0,
            jumps: moves.iter().map(|&(down, across)| (-down, -across)).collect(),
            layer,
        }
    }

    /// Expected moves, as the sum over k of the chance of making move k.
    pub fn expected_moves(rows: i64, columns: i64, moves: &[Jump]) -> Vec<f64> {
        let mut walk = Self::survival(rows, columns, moves);
        let mut sums = vec![Precise::default(); walk.layer.len()];
        while walk.layer.iter().any(|chance| chance.value() > 1e-22) {
            walk.advance_to(walk.k + 1);
            for (sum, chance) in sums.iter_mut().zip(&walk.layer) {
                *sum = sum.plus(*chance).over(1);
            }
        }
        sums.into_iter().map(Precise::value).collect()
    }

    pub fn squares(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let columns = self.columns;
        (0..self.rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    pub fn at(&self, row: i64, column: i64) -> Precise {
        let on_board = (0..self.rows).contains(&row) && (0..self.columns).contains(&column);
        if on_board {
            self.layer[(row * self.columns + column) as usize]
        } else {
            Precise::default()
        }
    }

    pub fn advance_to(&mut self, k: i64) -> &Self {
        for _ in self.k..k {
            let mean = |(row, column)| {
                let terms = self.jumps.iter().map(|&(down, across)| {
                    self.at(row + i64::from(down), column + i64::from(across))
                });
                terms.fold(Precise::default(), Precise::plus).over(self.jumps.len())
            };
            self.layer = self.squares().map(mean).collect();
        }
        self.k = k;
        self
    }

    /// Panics unless an answer for a square keeps every promise on accuracy.
    #[track_caller]
    pub fn check(&self, row: i64, column: i64, value: f64, log: f64) {
        let Self { rows, columns, k, jumps, .. } = self;
        let (expected, expected_log) = (self.at(row, column).value(), self.at(row, column).log());
        let allowed = 1e-12 + 4e-15 * *k as f64;
        let relative = if *rows.max(columns) <= 25 && *k <= 100 { 1e-14 } else { allowed };
        let is_right = if expected_log == f64::NEG_INFINITY {
            value == 0.0 && log == expected_log
        } else {
            (log - expected_log).abs() <= allowed
                && value <= 1.0
                && (value - expected).abs() <= relative * expected + 1e-307
        };
        assert!(
            is_right,
            "{rows} x {columns}, k={k}, ({row}, {column}), {jumps:?}: {value:e} (log {log}), not {expected:e} (log {expected_log})"
        );
    }
}

#[track_caller]
pub fn assert_close(value: f64, expected: f64, relative: f64) {
    assert!(
        (value - expected).abs() <= relative * expected.abs(),
        "{value:e} is not within {relative:e} of {expected:e}"
    );
}
