//! One solve, from which the table of any k of its band is a weighted sum.

use super::{
    band,
    basis::Basis,
    coefficients::{Coefficients, Frame, Reading},
    krylov::Krylov,
    matrix::Matrix,
    mesh::Mesh,
    plan::Plan,
    power::power,
    system::System,
};
use crate::{
    model::{Board, MoveSet, Square, Value},
    solver::slices::pause,
};

pub struct Solution {
    frame: Frame,
    /// `None` for expected moves.
    krylov: Option<Krylov>,
    /// What comes from the eigenvalues near +1 and, where colours alternate, from those near -1.
    parts: Vec<Part>,
    /// Whether both parts settle to one eigenvalue.
    is_even: bool,
}

struct Part {
    /// In polynomials, one for each node.
    tables: Vec<Matrix>,
    log_eigenvalue: f64,
}

impl Solution {
    pub async fn new(plan: &Plan, board: Board, moves: &MoveSet) -> Self {
        let meshes = plan.gradings.map(Mesh::new);
        let (basis, mut is_even) = (Basis::new(&meshes).await, true);
        let mut parts = vec![Part::new(plan, &basis, [false; 2]).await];
        if let Some(colouring) = plan.colouring() {
            // Negating one colour negates P, so its eigenvalues near -1 are those near +1 over again.
            let basis = basis.chequered(colouring).await;
            parts.push(Part::new(plan, &basis, colouring).await);
            is_even = basis.is_even();
        }
        drop(basis);
        let (colouring, transposes) =
            (plan.colouring().unwrap_or_default(), plan.is_square() && moves.transposes());
        Self {
            frame: Frame { board, meshes, colouring, transposes },
            krylov: plan.krylov.clone(),
            parts,
            is_even,
        }
    }

    pub async fn coefficients(&self, k: u64) -> Coefficients {
        let (first, mut tables) = (&self.parts[0].tables[0], Vec::new());
        for colour in 0..self.parts.len() {
            let (mut table, terms) =
                (Matrix::zeros(first.height, first.width).await, self.terms(k, colour));
            for row in 0..first.height {
                add_terms(&mut table[row][..first.width], &terms, row, 0);
                pause().await;
            }
            tables.push(table);
        }
        Coefficients { frame: self.frame.clone(), tables, reading: self.reading(k) }
    }

    /// One square, with the bits that [`Self::coefficients`] give it.
    pub fn value(&self, k: u64, square: Square) -> Value {
        let terms = self.terms(k, self.frame.colour(square));
        self.reading(k).of(self
            .frame
            .evaluate(square, |row, column, sums| add_terms(sums, &terms, row, column)))
    }

    fn reading(&self, k: u64) -> Reading {
        let survival = Reading::Survival { log_scale: k as f64 * self.parts[0].log_eigenvalue };
        self.krylov.as_ref().map_or(Reading::ExpectedMoves, |_| survival)
    }

    /// The tables that make up that of one colour at `k`, with their weights.
    fn terms(&self, k: u64, colour: usize) -> Vec<(f64, &Matrix)> {
        let Some(krylov) = &self.krylov else { return vec![(1.0, &self.parts[0].tables[0])] };
        // With one eigenvalue, k would only magnify rounding.
        let moves = if self.is_even { krylov.settling.min(k as f64) } else { k as f64 };
        let sign = if (k % 2) as usize == colour { 1.0 } else { -1.0 };
        let mut terms = Vec::new();
        for (part, sign) in self.parts.iter().zip([1.0, sign]) {
            let size = sign * (moves * (part.log_eigenvalue - self.parts[0].log_eigenvalue)).exp();
            terms
                .extend(band::shares(&krylov.nodes, k).map(|share| size * share).zip(&part.tables));
        }
        terms
    }
}

impl Part {
    async fn new(plan: &Plan, basis: &Basis<'_>, alternates: [bool; 2]) -> Self {
        let shift = plan.krylov.as_ref().map_or(0.0, |krylov| krylov.shift);
        let system = System::new(&plan.symbol, basis.modes(), shift, plan.solve_folds).await;
        let ones = basis.ones(alternates).await;
        let Some(krylov) = &plan.krylov else {
            let times = basis.to_polynomials(&system.solve(&ones).await).await;
            return Self { tables: vec![times], log_eigenvalue: 0.0 };
        };
        let (power, mut tables) = (power(&system, &ones, krylov).await, Vec::new());
        for &moves in &krylov.nodes {
            tables.push(basis.to_polynomials(&power.shape(moves).await).await);
        }
        Self { tables, log_eigenvalue: power.log_eigenvalue }
    }
}

/// Adds to `sums` the terms' entries in one `row`, from `column` on.
fn add_terms(sums: &mut [f64], terms: &[(f64, &Matrix)], row: usize, column: usize) {
    for (weight, table) in terms {
        sums.iter_mut().zip(&table[row][column..]).for_each(|(sum, entry)| *sum += weight * entry);
    }
}
