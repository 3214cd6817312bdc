//! Functions of the small matrix that Lanczos's method leaves.

use std::{f64::consts::PI, mem};

use crate::solver::slices::pause;

/// Chebyshev polynomials in a function's series, for each row of the matrix.
const TERMS_A_ROW: usize = 2;

/// A symmetric tridiagonal matrix with no negative eigenvalues.
#[derive(Default)]
pub struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// The entry that links each row to the one before. The first is not part of the matrix.
    pub links: Vec<f64>,
}

impl Tridiagonal {
    /// By bisection on the signs of the pivots.
    pub fn top_eigenvalue(&self) -> f64 {
        let (mut low, mut high) = (0.0f64, 2.0 * self.diagonal.iter().sum::<f64>());
        while high - low > f64::EPSILON * high {
            let (probe, mut pivot) = (low.midpoint(high), f64::INFINITY);
            let is_above = self.diagonal.iter().zip(&self.links).all(|(diagonal, link)| {
                pivot = probe - diagonal - link * link / pivot;
                pivot > 0.0
            });
            *(if is_above { &mut high } else { &mut low }) = probe;
        }
        high
    }

    /// The first column of a function of the matrix, whose eigenvalues are at most `top`.
    ///
    /// Rounding in a Chebyshev series only changes the function a little. In a sum over
    /// eigenvectors it would reach the last basis vectors, which are huge near a corner.
    pub async fn first_column(&self, top: f64, function: impl Fn(f64) -> f64) -> Vec<f64> {
        let (size, terms) = (self.diagonal.len(), TERMS_A_ROW * self.diagonal.len());
        let cosines: Vec<f64> =
            (0..4 * terms).map(|at| (PI * at as f64 / (2 * terms) as f64).cos()).collect();
        let cosine = |degree: usize, node: usize| cosines[degree * (2 * node + 1) % cosines.len()];
        let samples: Vec<f64> =
            (0..terms).map(|node| function(top * (1.0 + cosine(1, node)) / 2.0)).collect();

        let (mut column, mut previous, mut current) =
            (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
        current[0] = 1.0;
        for degree in 0..terms {
            let double = if degree == 0 { 1.0 } else { 2.0 };
            let overlap: f64 = (0..terms).map(|node| samples[node] * cosine(degree, node)).sum();
            for row in 0..size {
                column[row] += double * overlap / terms as f64 * current[row];
                let mapped = 2.0 * self.row_times(row, &current) / top - current[row];
                previous[row] = double * mapped - previous[row];
            }
            mem::swap(&mut previous, &mut current);
            pause().await;
        }
        column
    }

    fn row_times(&self, row: usize, vector: &[f64]) -> f64 {
        let before = row.checked_sub(1).map_or(0.0, |before| self.links[row] * vector[before]);
        let after = vector.get(row + 1).map_or(0.0, |after| self.links[row + 1] * after);
        before + self.diagonal[row] * vector[row] + after
    }
}
