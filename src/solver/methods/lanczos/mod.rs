//! Long walks without stepping, for moves that all have their opposites.
//!
//! The sum over the moves is then a symmetric matrix S. Lanczos's method on S^2, which has no
//! negative eigenvalues to cancel against, gives S^(2j) v in about min(sqrt j, n) iterations, and
//! plain steps make up the rest of k. The result is accurate only relative to its largest value,
//! so each connected part of the board is solved alone, and one that is too uneven is turned down.

mod parts;
mod recurrence;
mod tridiagonal;

use std::{collections::VecDeque, iter, mem};

use futures_util::{FutureExt, future::BoxFuture};

use parts::{Part, Parts};
use recurrence::Recurrence;
use tridiagonal::{Power, Tridiagonal};

use super::step::{self, Stepper};
use crate::{
    model::{Axis, Error, Group, Limits, MoveSet, Value},
    solver::{
        method::{Cost, Method, Run, Wanted, reduced_board},
        operator::{Grid, Layer, Stencil},
        slices::pause,
        table::Table,
        vector,
    },
};

pub static METHOD: Method = Method {
    name: "lanczos",
    cost,
    board: reduced_board,
    start: |group, limits| {
        let stepper = Stepper::new(group.clone(), limits);
        Box::new(Lanczos { group, limits, solved: VecDeque::new(), stepper })
    },
};

/// Memory for the tables that share one run.
const ABREAST_BYTES: f64 = (32 << 20) as f64;
/// Fewer moves are always cheaper to step.
const LEAST_MOVES: u64 = 2 * (128 + STEPPED_PAIRS);
/// The last moves are stepped, which smooths away the rounding noise.
const STEPPED_PAIRS: u64 = 16;
/// Above every eigenvalue of S^2.
const EIGENVALUE_BOUND: f64 = (2 * Limits::MOVES * Limits::MOVES) as f64;

struct Lanczos {
    group: Group,
    limits: Limits,
    /// From the present k on; `None` where the result was not accurate enough.
    solved: VecDeque<(u64, Option<Table>)>,
    stepper: Stepper,
}

impl Run for Lanczos {
    fn advance(&mut self, k: u64, later: Wanted) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            self.solved.retain(|&(solved, _)| solved >= k);
            if self.solved.front().is_none_or(|&(solved, _)| solved != k) {
                let abreast = tables_abreast(&Stencil::of(&self.group));
                let ks: Vec<_> =
                    iter::successors(Some(k), |&k| later.after(k)).take(abreast).collect();
                self.solved = ks.iter().copied().zip(solve(&self.group, &ks).await).collect();
            }
            if self.solved[0].1.is_some() {
                return Ok(());
            }
            self.limits.check_work(step::cost(&Group { k, ..self.group.clone() }).work).map_err(
                |refusal| {
                    let message = format_args!(
                        "only stepping keeps the promised accuracy here, and {refusal}"
                    );
                    Error::over_limit("work", message)
                },
            )?;
            self.stepper.advance_to(k).await
        })
    }

    fn table(&mut self) -> BoxFuture<'_, Table> {
        match self.solved[0].1.take() {
            Some(table) => std::future::ready(table).boxed(),
            None => self.stepper.table(),
        }
    }
}

fn cost(group: &Group, _: &Limits) -> Option<Cost> {
    if group.k < LEAST_MOVES || group.exact || !group.is_walk() {
        return None;
    }
    let stencil = Stencil::of(group);
    // A distribution that has not spread over the board yet has tails that would be lost.
    let has_spread = || group.k as f64 >= crossing_moves(group, &stencil.moves).powi(2) / 16.0;
    if !stencil.moves.has_opposites() || !(group.start().is_none() || has_spread()) {
        return None;
    }
    let (len, abreast) = (stencil.layer_len(), tables_abreast(&stencil) as f64);
    let iterations = expected_iterations(group, &stencil.moves);
    let run = iterations * (4.0 * stencil.work() + 1.2 * len + 10_000.0)
        + 10.0 * stencil.cells() * stencil.moves.len() as f64;
    let each = 0.3 * iterations * len + 30.0 * stencil.cells();
    Some(Cost {
        work: run + each,
        memory: stencil.memory(8.0 * (8.0 + 2.0 * abreast)) + step::cost(group).memory,
        next_k: run / abreast + each,
        ..Cost::default()
    })
}

/// The board's longer side, in typical jumps.
fn crossing_moves(group: &Group, moves: &MoveSet) -> f64 {
    let along = |axis: Axis| {
        axis.pick(group.board.rows, group.board.columns) as f64 / moves.mean_square(axis).sqrt()
    };
    Axis::BOTH.map(along).into_iter().filter(|jumps| jumps.is_finite()).fold(1.0, f64::max)
}

/// The degree of a polynomial that matches x^(k/2) on [0, 1] to a double's precision.
fn degree_for(k: u64) -> f64 {
    (18.5 * k as f64).sqrt()
}

fn expected_iterations(group: &Group, moves: &MoveSet) -> f64 {
    let unfolded = if group.start().is_some() { 2.0 } else { 1.0 };
    degree_for(group.k).min(1.3 * unfolded * crossing_moves(group, moves)) + 8.0
}

/// How many k one run serves.
fn tables_abreast(stencil: &Stencil) -> usize {
    ((ABREAST_BYTES / 16.0 / stencil.layer_len()) as usize).clamp(1, 32)
}

/// The table for each of `ks`, or `None` where it cannot be shown to keep the promised accuracy.
pub async fn solve(group: &Group, ks: &[u64]) -> Vec<Option<Table>> {
    let grid = Grid::new(Stencil::of(group));
    let cells = grid.fold.cell_count() as usize;
    let mut tables: Vec<_> =
        ks.iter().map(|&k| (k >= LEAST_MOVES).then(|| vec![Value::ZERO; cells])).collect();
    let mut parts = Parts::new(&grid, group.start());
    while tables.iter().any(Option::is_some)
        && let Some(part) = parts.next().await
    {
        let powers = converge(&part, ks, 16.0 * crossing_moves(group, &grid.moves) + 200.0).await;
        let sums = assemble(&part, &powers).await;
        for (((table, power), sum), &k) in tables.iter_mut().zip(powers.each).zip(sums).zip(ks) {
            let written = match (table.as_mut(), power) {
                (Some(values), Some(power)) => {
                    write(&part, &power, sum, k, group.rules.moves.len(), values).await
                }
                _ => false,
            };
            if !written {
                *table = None;
            }
        }
    }
    tables.into_iter().map(|values| Some(Table::new(grid.fold, values?))).collect()
}

struct Powers {
    matrix: Tridiagonal,
    each: Vec<Option<Power>>,
}

/// The first pass: iterates until every k has converged, each at its own iteration.
async fn converge(part: &Part<'_>, ks: &[u64], most_iterations: f64) -> Powers {
    let mut recurrence = Recurrence::new(part).await;
    let mut powers = Powers { matrix: Tridiagonal::default(), each: vec![None; ks.len()] };
    let mut open: Vec<usize> = (0..ks.len()).filter(|&index| ks[index] >= LEAST_MOVES).collect();
    let mut next_check = 8;
    while !open.is_empty() {
        let (diagonal, beside) = recurrence.discover().await;
        powers.matrix.push(diagonal, beside);
        let size = powers.matrix.len();
        pause().await;
        // A tiny new entry means that the part is used up, and only noise would follow.
        if size < next_check && beside > 1e-6 * diagonal {
            continue;
        }
        next_check = size + 2 + size / 12;
        let top = powers.matrix.top_eigenvalue(EIGENVALUE_BOUND);
        for index in mem::take(&mut open) {
            let k = ks[index];
            let is_final = Power::keep_better(
                &mut powers.each[index],
                powers.matrix.power(top, k / 2 - STEPPED_PAIRS),
            );
            if !is_final
                && beside > 0.0
                && (size as f64) < most_iterations.min(2.0 * degree_for(k) + 30.0)
            {
                open.push(index);
            }
            pause().await;
        }
    }
    powers
}

/// The second pass: makes the same basis again, and adds it up with each power's coefficients.
async fn assemble(part: &Part<'_>, powers: &Powers) -> Vec<Layer<f64>> {
    let mut sums = Vec::new();
    for _ in &powers.each {
        sums.push(Layer::zeros(part.len()).await);
    }
    let longest =
        powers.each.iter().flatten().map(|power| power.coefficients.len()).max().unwrap_or(0);
    let mut recurrence = Recurrence::new(part).await;
    for index in 0..longest {
        if index > 0 {
            recurrence.repeat(powers.matrix.row(index - 1)).await;
        }
        for (sum, power) in sums.iter_mut().zip(&powers.each) {
            if let Some(&coefficient) =
                power.as_ref().and_then(|power| power.coefficients.get(index))
            {
                vector::update([sum], [recurrence.basis()], |[sum], [basis]| {
                    [sum + coefficient * basis]
                })
                .await;
            }
        }
        pause().await;
    }
    sums
}

/// Writes one part of one table, unless its error could break the promise.
async fn write(
    part: &Part<'_>,
    power: &Power,
    mut sum: Layer<f64>,
    k: u64,
    moves: usize,
    values: &mut [Value],
) -> bool {
    let (least, most) = part.extremes(&sum).await;
    // The rest of the promise is left for the error of the eigenvalue, which grows with k.
    let allowed = (0.5e-12 + 3e-15 * k as f64).min(1e-3);
    if !(least > 0.0 && power.error(most / least) <= allowed) {
        return false;
    }
    let moves = moves as f64;
    let log_scale = (k / 2 - STEPPED_PAIRS) as f64 * (power.eigenvalue / (moves * moves)).ln();
    let mut scale = part.start_norm;
    let mut next = Layer::zeros(part.len()).await;
    for _ in 0..2 * STEPPED_PAIRS + k % 2 {
        part.step(&sum, &mut next).await;
        mem::swap(&mut sum, &mut next);
        scale /= moves;
        pause().await;
    }
    for members in part.members.chunks(16_384) {
        for member in members {
            values[member.number] =
                Value::from_log((sum[member.entry] * scale).ln() + log_scale).at_most_one();
        }
        pause().await;
    }
    true
}
