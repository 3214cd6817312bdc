//! Exact expected moves: banded elimination modulo many primes, joined by Chinese remaindering.
//!
//! The determinant, and the determinant times each unknown, are non-negative integers.

use dashu_int::UBig;

use crate::{
    model::{Axis, Group, MoveSet},
    solver::{Fold, Table, pace::pause, reduce::mean_exit_bound, table::Fractions},
};

/// With primes this small, thousands of products add up in 64 bits without being reduced.
const PRIME_BITS: u32 = 26;
const UNREDUCED_PRODUCTS: usize = 1 << (63 - 2 * PRIME_BITS);

/// Bounds on the size of the problem.
pub struct Elimination {
    pub unknowns: f64,
    /// How far an entry lies from the diagonal.
    pub band: f64,
    /// In the largest integer.
    pub bits: f64,
    pub primes: f64,
}

impl Elimination {
    pub fn of(group: &Group) -> Self {
        let (fold, moves) = Fold::of(group, group.board);
        let unknowns = fold.cell_count();
        let [down, across] = Axis::BOTH.map(|axis| moves.reach(axis) as f64);
        // An M-matrix's determinant is at most the product of its diagonal.
        let determinant_bits = unknowns * (group.moves.len() as f64).log2();
        let bits =
            determinant_bits + (1.0 + mean_exit_bound(group.board, &group.moves)).log2() + 1.0;
        let band = (down * fold.width() as f64 + across).min(unknowns - 1.0);
        Self { unknowns, band, bits, primes: (bits / f64::from(PRIME_BITS - 1)).ceil() }
    }
}

pub async fn eliminate(group: &Group) -> Table {
    let (fold, moves) = Fold::of(group, group.board);
    let matrix = Matrix::new(fold, &moves, group.moves.len());
    let mut primes_left = Elimination::of(group).primes as usize;

    let (mut integers, mut modulus) = (vec![UBig::ZERO; matrix.links.len() + 1], UBig::ONE);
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
    /// For each cell, those that its moves lead to.
    links: Vec<Vec<usize>>,
    band: usize,
}

impl Matrix {
    fn new(fold: Fold, fitting: &MoveSet, moves: usize) -> Self {
        let links: Vec<Vec<usize>> = fold
            .cells()
            .map(|cell| fold.neighbours(cell, fitting).map(|to| fold.number(to)).collect())
            .collect();
        let distances = links
            .iter()
            .enumerate()
            .flat_map(|(from, links)| links.iter().map(move |to| to.abs_diff(from)));
        Self { moves: moves as u64, band: distances.max().unwrap_or(0), links }
    }

    /// The determinant times each unknown, and then the determinant; `None` if a pivot vanishes.
    async fn solve_modulo(&self, prime: u64) -> Option<Vec<u64>> {
        let (size, band) = (self.links.len(), self.band);
        // Row i, once finished, says: x[i] = solution[i] + the sum of upper[i][j] x[i + 1 + j].
        let (mut upper, mut solution) = (vec![0u32; size * band], vec![0u64; size + 1]);
        let mut determinant = 1;
        let mut row = vec![0u64; 2 * band + 1];
        for (at, links) in self.links.iter().enumerate() {
            row.fill(0);
            for to in links {
                row[band + to - at] += 1;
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
