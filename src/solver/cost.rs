//! What each method costs. Work is in about nanoseconds of one core, fitted by `benches/estimate`.
//!
//! Everything is a double, because these run before a group is known to be of sensible size.

use std::f64::consts::{LOG2_E, LOG10_2};

use super::{
    Fold,
    expected::{self, Elimination},
    grid::Grid,
    kernel::{self, LANES},
    lanczos,
    reduce::stage_of,
    stepper::PLAIN_BITS,
};
use crate::model::{Axis, Group, MoveSet, Question};

/// The needs of one build.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub work: f64,
    pub memory: f64,
    /// In the longest exact number.
    pub digits: f64,
}

/// Allocating and planning, whatever the size.
const OVERHEAD: f64 = 2_000.0;
/// Laying out one cell, or turning it into an answer.
const PER_CELL: f64 = 4.0;

/// One move on doubles.
pub fn step(fold: Fold, moves: &MoveSet) -> f64 {
    let rows = fold.height() as f64;
    if kernel::fits_registers(fold, moves) {
        return 2.0 * rows * fold.width().div_ceil(LANES) as f64 + 3.0;
    }
    let terms = moves.len() as f64;
    let (per_cell, per_row) =
        if moves.is_knight() { (0.35, 10.0) } else { (0.1 + 0.06 * terms, 6.0 + 1.5 * terms) };
    let halo_rows = if fold.mirror_rows { moves.reach(Axis::Rows) as f64 } else { 0.0 };
    let halo_columns =
        if fold.mirror_columns || fold.diagonal { moves.reach(Axis::Columns) as f64 } else { 0.0 };
    let halo = halo_rows * fold.width() as f64 + halo_columns * rows;
    fold.cell_count() * per_cell + rows * per_row + 0.7 * halo + 20.0
}

/// One move with an exponent for each cell.
pub fn wide_step(fold: Fold, moves: &MoveSet) -> f64 {
    (fold.cell_count() * 0.9 + fold.height() as f64 * 8.0) * (moves.len() as f64 + 2.0) + 20.0
}

/// One move on integers of `bits` bits.
pub fn exact_step(fold: Fold, moves: &MoveSet, bits: f64) -> f64 {
    fold.cell_count() * (moves.len() as f64 + 1.0) * (11.0 + bits / 150.0) + 20.0
}

/// Reducing and printing one fraction of `digits` digits.
pub fn fraction(digits: f64) -> f64 {
    300.0 + 30.0 * digits + digits * digits / 300.0
}

/// Memory for `layers` of `entry_bytes` an entry, the halo list and one table.
fn memory(fold: Fold, moves: &MoveSet, layers: f64, entry_bytes: f64) -> f64 {
    let len = Grid::estimated_len(fold, moves);
    layers * len * entry_bytes + 16.0 * (len - fold.cell_count()) + 8.0 * fold.cell_count()
}

/// Adds up `step_work` over every move, as the felt board grows.
fn over_stages(group: &Group, step_work: impl Fn(Fold, &MoveSet, f64) -> f64) -> f64 {
    // Stages up to here are a sixteenth of the last one's size at most, and not worth finding.
    let (mut counted, mut done, mut work) = (0, group.k / 16, 0.0);
    while done < group.k {
        let (board, end) = stage_of(group, done, group.k);
        let (fold, moves) = Fold::of(group, board);
        work += (end - counted) as f64 * step_work(fold, &moves, counted.midpoint(end) as f64)
            + PER_CELL * fold.cell_count();
        (counted, done) = (end, end);
    }
    work
}

/// Stepping to `group.k` and taking `tables` tables on the way.
pub fn stepping(group: &Group, tables: f64) -> Cost {
    let (fold, moves) = Fold::of(group, group.board);
    let work = over_stages(group, |fold, moves, _| step(fold, moves));
    // The stepper finds out for certain whether one exponent serves the table.
    let Spread { likely, most } = Spread::of(group, &moves);
    let wide_share = (1.0 - PLAIN_BITS as f64 / likely).max(0.0);
    let wide_work = wide_share * group.k as f64 * wide_step(fold, &moves);
    Cost {
        work: work + wide_work + tables * (OVERHEAD + PER_CELL * fold.cell_count()),
        memory: memory(fold, &moves, 2.0, if most > PLAIN_BITS as f64 { 16.0 } else { 8.0 }),
        digits: 0.0,
    }
}

/// About how many bits the values of a table would span after `group.k` moves.
struct Spread {
    likely: f64,
    most: f64,
}

impl Spread {
    fn of(group: &Group, moves: &MoveSet) -> Self {
        let (rows, columns, k) = (group.board.rows, group.board.columns, group.k as f64);
        let is_strip = Axis::BOTH.iter().any(|&axis| rows.min(columns) <= 2 * moves.reach(axis));
        let bits_per_move = (moves.len().max(1) as f64).log2();
        let keeps_spreading = bits_per_move * rows.max(columns) as f64 > PLAIN_BITS as f64;
        if !keeps_spreading || (group.start().is_none() && !is_strip && moves.has_opposites()) {
            return Self { likely: 0.0, most: 0.0 };
        }
        let most = k * bits_per_move;
        let likely = if group.start().is_some() {
            // The least likely squares are those that have only just come within reach.
            let stride = Axis::BOTH.map(|axis| moves.reach(axis)).iter().sum::<u64>() as f64;
            let crossing = 2.0 * rows.max(columns) as f64 / stride;
            if bits_per_move * crossing > PLAIN_BITS as f64 { most } else { 0.0 }
        } else if is_strip && rows.min(columns) > 1 {
            most
        } else {
            // Near an edge, the survivors are those who resist the drift.
            let [down, across] = Axis::BOTH.map(|axis| match moves.drift(axis).powi(2) {
                0.0 => 0.0,
                drift => drift / (2.0 * (moves.mean_square(axis) - drift)),
            });
            k * (down + across) * LOG2_E
        };
        Self { likely: likely.min(most), most }
    }
}

/// Counting paths to `group.k` and taking `tables` tables on the way.
pub fn counting(group: &Group, tables: f64) -> Cost {
    let bits_per_move = (group.moves.len() as f64).log2();
    let bits = group.k as f64 * bits_per_move;
    let digits = (bits * LOG10_2).floor() + 1.0;
    if group.question == Question::Unbounded {
        return Cost { work: fraction(digits), memory: bits, digits };
    }
    let (fold, moves) = Fold::of(group, group.board);
    let work = over_stages(group, |fold, moves, k| exact_step(fold, moves, k * bits_per_move));
    Cost {
        work: work + tables * (OVERHEAD + fold.cell_count() * (60.0 + bits / 100.0) + 3.0 * bits),
        memory: memory(fold, &moves, 3.0, 24.0) + 3.0 * fold.cell_count() * (32.0 + bits / 7.0),
        digits,
    }
}

/// Leaping to `group.k` for `tables` tables.
pub fn leaping(group: &Group, tables: f64) -> Cost {
    let (fold, moves) = Fold::of(group, group.board);
    let (len, abreast) =
        (Grid::estimated_len(fold, &moves), lanczos::tables_abreast(fold, &moves) as f64);
    let iterations = lanczos::expected_iterations(group, &moves);
    let run = iterations * (4.0 * step(fold, &moves) + 1.2 * len + 10_000.0)
        + 10.0 * fold.cell_count() * moves.len() as f64;
    let stepping = stepping(group, 1.0);
    Cost {
        work: (tables / abreast).ceil() * run
            + tables * (0.3 * iterations * len + 30.0 * fold.cell_count()),
        memory: memory(fold, &moves, 8.0 + 2.0 * abreast, 8.0) + stepping.memory,
        digits: 0.0,
    }
}

/// Solving for expected moves in doubles.
pub fn iterating(group: &Group) -> Cost {
    let (fold, moves) = Fold::of(group, group.board);
    let per_iteration = match (moves.has_opposites(), group.moves.drifts()) {
        (true, _) => 1.0,
        (false, true) => 2.0,
        (false, false) => 7.0,
    };
    let products = per_iteration * expected::expected_iterations(group);
    Cost {
        work: products * product(fold, &moves) + 40.0 * PER_CELL * fold.cell_count() + OVERHEAD,
        memory: memory(fold, &moves, 13.0, 8.0),
        digits: 0.0,
    }
}

/// One product with the matrix in an iterative solver, and the vector work that goes with it.
pub fn product(fold: Fold, moves: &MoveSet) -> f64 {
    step(fold, moves) + Grid::estimated_len(fold, moves) + 200.0
}

/// Solving for expected moves in fractions.
pub fn eliminating(group: &Group) -> Cost {
    let Elimination { unknowns, band, bits, primes } = Elimination::of(group);
    Cost {
        work: primes
            * (unknowns * (0.25 * band * band + 12.0 * band + 300.0 + bits / 50.0) + 20_000.0),
        memory: unknowns * (16.0 * band + bits / 3.0 + 200.0 + 8.0 * group.moves.len() as f64),
        digits: (bits * LOG10_2).ceil(),
    }
}
