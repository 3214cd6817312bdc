//! The part of P^k f that comes from eigenvalues near +1, by shift-and-invert Lanczos.
//!
//! As a function of 1 / (shift + 1 - P), the power is close to a polynomial of low degree, whatever
//! k is. Approximating a function needs no reorthogonalisation.

use super::{krylov::Krylov, matrix::Matrix, system::System, tridiagonal::Tridiagonal};

/// P^k f is its shape at k, times `e^(k log_eigenvalue)`.
pub struct Power {
    pub log_eigenvalue: f64,
    basis: Vec<Matrix>,
    /// 1 / (shift + 1 - P) in that basis, and its top eigenvalue.
    small: Tridiagonal,
    top: f64,
    shift: f64,
}

/// `system` has the shift of `krylov`.
pub async fn power(system: &System<'_>, start: &Matrix, krylov: &Krylov) -> Power {
    // In a corner the answer is 1/k of the start. Two solves first shrink the error likewise.
    let mut next = system.solve(&system.solve(start).await).await;
    let (mut basis, mut small) = (Vec::new(), Tridiagonal::default());
    for _ in 0..krylov.steps {
        let length = next.dot(&next).await.sqrt();
        next.scale(length.recip()).await;
        let current = next;
        next = system.solve(&current).await;
        if let Some(previous) = basis.last() {
            next.add_scaled(-length, previous).await;
        }
        let overlap = next.dot(&current).await;
        next.add_scaled(-overlap, &current).await;
        basis.push(current);
        small.diagonal.push(overlap);
        small.links.push(length);
    }

    let (top, shift) = (small.top_eigenvalue(), krylov.shift);
    Power { log_eigenvalue: log_of(top, shift), basis, small, top, shift }
}

impl Power {
    pub async fn shape(&self, moves: f64) -> Matrix {
        let faded = |inverse| (moves * (log_of(inverse, self.shift) - self.log_eigenvalue)).exp();
        let weights =
            self.small.first_column(self.top, |inverse| faded(inverse) / (inverse * inverse)).await;
        let mut shape = Matrix::zeros(self.basis[0].height, self.basis[0].width).await;
        for (vector, weight) in self.basis.iter().zip(weights) {
            shape.add_scaled(self.small.links[0] * weight, vector).await;
        }
        shape
    }
}

/// The logarithm of an eigenvalue of P, with the negative ones taken for 0.
fn log_of(inverse: f64, shift: f64) -> f64 {
    (shift - inverse.recip()).max(-1.0).ln_1p()
}
