//! Exact expected moves: banded elimination modulo many primes, joined by Chinese remaindering.
//!
//! The determinant, and the determinant times each unknown, are non-negative integers.

use std::f64::consts::LOG10_2;

use dashu_int::UBig;

use crate::{
    model::{Axis, Group, Limits, Question},
    solver::{
        method::{Cost, Method, each_alone, reduced_board},
        operator::{SparseRows, Stencil},
        shortcuts::mean_exit_bound,
        slices::pause,
        table::{Fractions, Table},
    },
};

pub static METHOD: Method = Method {
    name: "eliminate",
    cost,
    board: reduced_board,
    start: |group, _| each_alone(group, async |group| Ok(solve(&group).await)),
};

/// With primes this small, thousands of products add up in 64 bits without being reduced.
const PRIME_BITS: u32 = 26;
const UNREDUCED_PRODUCTS: usize = 1 << (63 - 2 * PRIME_BITS);

fn cost(group: &Group, _: &Limits) -> Option<Cost> {
    if !group.exact || group.question != Question::ExpectedMoves {
        return None;
    }
    let stencil = Stencil::of(group);
    let (unknowns, bits) = (stencil.cells(), bits(group, &stencil));
    let [down, across] = Axis::BOTH.map(|axis| stencil.moves.reach(axis) as f64);
    let band = (down * stencil.fold.width() as f64 + across).min(unknowns - 1.0);
    let per_unknown = 0.25 * band * band + 12.0 * band + 300.0 + bits / 50.0;
    let moves = group.rules.moves.len() as f64;
    Some(Cost {
        work: primes_for(bits) * (unknowns * per_unknown + 20_000.0),
        memory: unknowns * (16.0 * band + bits / 3.0 + 200.0 + 8.0 * moves),
        digits: (bits * LOG10_2).ceil(),
        ..Cost::default()
    })
}

/// A bound for the largest integer.
fn bits(group: &Group, stencil: &Stencil) -> f64 {
    // An M-matrix's determinant is at most the product of its diagonal.
    let determinant_bits = stencil.cells() * (group.rules.moves.len() as f64).log2();
    determinant_bits + (1.0 + mean_exit_bound(group.board, &group.rules.moves)).log2() + 1.0
}

fn primes_for(bits: f64) -> f64 {
    (bits / f64::from(PRIME_BITS - 1)).ceil()
}

async fn solve(group: &Group) -> Table {
    let stencil = Stencil::of(group);
    let (fold, matrix) = (stencil.fold, Matrix::new(&stencil, group.rules.moves.len()));
    let mut primes_left = primes_for(bits(group, &stencil)) as usize;

    let (mut integers, mut modulus) = (vec![UBig::ZERO; matrix.sums.rows().len() + 1], UBig::ONE);
    let mut candidate = 1u64 << PRIME_BITS;
    while primes_left > 0 {
        candidate -= 1;
        let prime = candidate;
        if (2..=prime.isqrt() as u32).any(|factor| (prime as u32).is_multiple_of(factor)) {
            continue;
        }
        let Some(residues) = matrix.solve_modulo(prime).await else { continue };
        let scale = inverse(&modulus % prime, prime);
        for (integer, residue) in integers.iter_mut().zip(residues) {
            *integer += &modulus * ((residue + prime - &*integer % prime) * scale % prime);
            pause().await;
        }
        modulus *= prime;
        primes_left -= 1;
    }
    let denominator = integers.pop().unwrap_or(UBig::ONE);
    Table::exact(fold, Fractions { numerators: integers, denominator, are_paths: false }).await
}

/// m - S over the cells of a fold.
struct Matrix {
    moves: u64,
    sums: SparseRows,
    band: usize,
}

impl Matrix {
    fn new(stencil: &Stencil, moves: usize) -> Self {
        let sums = SparseRows::whole(stencil);
        Self { moves: moves as u64, band: sums.band(), sums }
    }

    /// The determinant times each unknown, and then the determinant; `None` if a pivot vanishes.
    async fn solve_modulo(&self, prime: u64) -> Option<Vec<u64>> {
        let (size, band) = (self.sums.rows().len(), self.band);
        // Row i, once finished, says: x[i] = solution[i] + the sum of upper[i][j] x[i + 1 + j].
        let (mut upper, mut solution) = (vec![0u32; size * band], vec![0u64; size + 1]);
        let mut determinant = 1;
        let mut row = vec![0u64; 2 * band + 1];
        for (at, links) in self.sums.rows().enumerate() {
            row.fill(0);
            for &to in links {
                row[band + to as usize - at] += 1;
            }
            let mut constant = links.len() as u64;
            for earlier in at.saturating_sub(band)..at {
                let (done, rest) = row.split_at_mut(band + earlier - at + 1);
                let factor = (done[done.len() - 1] % prime) as u32;
                if factor != 0 {
                    for (entry, &term) in rest.iter_mut().zip(&upper[earlier * band..][..band]) {
                        *entry += u64::from(factor) * u64::from(term);
                    }
                    constant = (constant + u64::from(factor) * solution[earlier]) % prime;
                }
                if earlier.is_multiple_of(UNREDUCED_PRODUCTS) {
                    rest.iter_mut().for_each(|entry| *entry %= prime);
                }
            }
            let pivot = (self.moves + prime - row[band] % prime) % prime;
            if pivot == 0 {
                return None;
            }
            let scale = inverse(pivot, prime);
            for (term, entry) in upper[at * band..][..band].iter_mut().zip(&row[band + 1..]) {
                *term = (entry % prime * scale % prime) as u32;
            }
            (solution[at], determinant) = (constant * scale % prime, determinant * pivot % prime);
            pause().await;
        }
        for at in (0..size).rev() {
            let later = upper[at * band..][..band].iter().zip(&solution[at + 1..size]);
            solution[at] = later.fold(solution[at] * determinant % prime, |sum, (&term, x)| {
                (sum + u64::from(term) * x) % prime
            });
        }
        solution[size] = determinant;
        Some(solution)
    }
}

/// By Fermat's little theorem.
fn inverse(number: u64, prime: u64) -> u64 {
    (0..PRIME_BITS).rev().fold(1, |power, bit| {
        let square = power * power % prime;
        if (prime - 2) >> bit & 1 == 1 { square * number % prime } else { square }
    })
}
