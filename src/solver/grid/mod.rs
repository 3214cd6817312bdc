//! A folded board laid out in memory, and the ways to step across it.

mod layer;
mod layers;
mod sweep;

use std::ops::Range;

pub use layer::Layer;
pub use layers::Layers;
use pulp::Arch;

use super::{
    Fold,
    kernel::{Cell, LANES},
    pace::share_out,
};
use crate::model::{Axis, Board, Group, MoveSet};

/// Work, in about nanoseconds, that is worth handing to another thread.
const CHUNK_WORK: f64 = 20_000.0;

/// Where each cell of a [`Fold`] lies in a [`Layer`], such that no move needs a bounds test.
///
/// A row holds its cells, then the *halo* (copies of cells that lie across a fold), then zeros
/// for what is off the board, which also serve as the left edge of the next row. Rows start on
/// whole vectors, and spare rows lie above and below.
#[derive(Debug)]
pub struct Grid {
    pub fold: Fold,
    /// Only those that fit the board.
    pub moves: MoveSet,
    pub arch: Arch,
    spare_rows: usize,
    /// Where each row starts, spare rows included, and where the last one ends.
    starts: Vec<usize>,
    /// As (cell, copy). In the order of the cells, if the grid is high enough to be swept.
    halo: Vec<(usize, usize)>,
    /// Where each row's part of `halo` starts, and where the last one ends.
    halo_starts: Vec<usize>,
}

impl Grid {
    pub fn new(fold: Fold, moves: MoveSet) -> Self {
        let Margins { spare_rows, halo_width, reach } = Margins::new(fold, &moves);
        let height = fold.height();
        let nearest_length = |row: i64| fold.row_length(row.clamp(0, height as i64 - 1) as usize);

        let mut starts = Vec::with_capacity(height + 2 * spare_rows + 1);
        let mut end = 0;
        for row in -(spare_rows as i64)..=(height + spare_rows) as i64 {
            starts.push(end);
            end += (nearest_length(row) + halo_width + reach).next_multiple_of(LANES);
        }

        let index = |(row, column): (usize, usize)| starts[spare_rows + row] + column;
        let (mut halo, mut halo_starts) = (Vec::new(), vec![0; height + 1]);
        for row in 0..height + moves.reach(Axis::Rows) as usize {
            let length = nearest_length(row as i64);
            for column in (if row < height { length } else { 0 })..length + halo_width {
                if let Some(cell) = fold.cell_at(row as i64, column as i64) {
                    halo.push((index(cell), index((row, column))));
                    halo_starts[cell.0 + 1] += 1;
                }
            }
        }
        if height > sweep::LEAST_BAND {
            // The stable sort is quick on what is nearly in order.
            halo.sort_by_key(|&(cell, _)| cell);
        }
        for row in 0..height {
            halo_starts[row + 1] += halo_starts[row];
        }
        Self { fold, moves, arch: Arch::new(), spare_rows, starts, halo, halo_starts }
    }

    /// The grid on which `group` is solved when its board is `board`.
    pub fn of(group: &Group, board: Board) -> Self {
        let (fold, moves) = Fold::of(group, board);
        Self::new(fold, moves)
    }

    /// About how many entries a layer would have, for a board of any size.
    pub fn estimated_len(fold: Fold, moves: &MoveSet) -> f64 {
        let Margins { spare_rows, halo_width, reach } = Margins::new(fold, moves);
        let padding = (halo_width + reach + LANES) as f64;
        fold.cell_count()
            + fold.height() as f64 * padding
            + 2.0 * spare_rows as f64 * (fold.width() as f64 + padding)
    }

    /// Entries in a layer.
    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Where a row starts. Spare rows count from -1 upwards and from the height downwards.
    #[inline(always)]
    pub fn start(&self, row: isize) -> usize {
        self.starts[self.spare_rows.wrapping_add_signed(row)]
    }

    /// The starts of `rows`, and of `margin` more rows on either side.
    #[inline(always)]
    pub fn starts_around(&self, rows: &Range<usize>, margin: usize) -> &[usize] {
        &self.starts[self.spare_rows + rows.start - margin..self.spare_rows + rows.end + margin]
    }

    #[inline(always)]
    pub fn index(&self, (row, column): (usize, usize)) -> usize {
        self.start(row as isize) + column
    }

    /// Where a row's own cells lie.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Range<usize> {
        let start = self.start(row as isize);
        start..start + self.fold.row_length(row)
    }

    /// Runs of rows that are short enough to convert or copy between two pauses.
    pub fn row_runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        runs(self.fold.height(), 32_768 / self.fold.width())
    }

    /// Brings the whole halo up to date.
    pub fn mirror<C: Cell>(&self, layer: &mut [C]) {
        copy_halo(&self.halo, layer, 0);
    }

    pub fn clear_halo(&self, layer: &mut [f64]) {
        for &(_, copy) in &self.halo {
            layer[copy] = 0.0;
        }
    }

    /// Sets each cell of `next` to the sum of `current` over the moves, halo included.
    pub async fn step<C: Cell>(&self, current: &[C], next: &mut [C], work: f64) {
        let height = self.fold.height();
        if work < 2.0 * CHUNK_WORK {
            C::sum_rows(self, 0..height, (current, 0), (next, 0));
        } else {
            let mut rest = &mut next[self.start(0)..];
            let mut chunks = Vec::new();
            for rows in runs(height, (height as f64 * CHUNK_WORK / work) as usize) {
                let offset = self.start(rows.start as isize);
                let (chunk, after) = rest.split_at_mut(self.start(rows.end as isize) - offset);
                chunks.push((rows, chunk, offset));
                rest = after;
            }
            share_out(chunks, work, |(rows, chunk, offset)| {
                C::sum_rows(self, rows, (current, 0), (chunk, offset))
            })
            .await;
        }
        self.mirror(next);
    }
}

struct Margins {
    spare_rows: usize,
    halo_width: usize,
    /// Along a row.
    reach: usize,
}

impl Margins {
    fn new(fold: Fold, moves: &MoveSet) -> Self {
        let [row_reach, reach] = Axis::BOTH.map(|axis| moves.reach(axis) as usize);
        let halo_width = match (fold.diagonal, fold.mirror_columns) {
            (true, _) => {
                let past_diagonal =
                    moves.iter().map(|jump| jump.along(Axis::Columns) - jump.along(Axis::Rows));
                past_diagonal.fold(0, i64::max) as usize
            }
            (false, true) => reach,
            (false, false) => 0,
        };
        // Kernels read whole vectors, so they run a little past the rows that they need.
        Self { spare_rows: row_reach + 2, halo_width, reach }
    }
}

/// Makes halo copies within `part`, a piece of a layer that starts at entry `offset`.
#[inline]
fn copy_halo<C: Cell>(halo: &[(usize, usize)], part: &mut [C], offset: usize) {
    for &(cell, copy) in halo {
        part[copy - offset] = part[cell - offset].clone();
    }
}

fn runs(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    let length = length.max(1);
    (0..count).step_by(length).map(move |first| first..count.min(first + length))
}
