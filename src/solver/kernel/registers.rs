//! The knight on boards up to 32 x 32, where a halo would cost more than the sums.
//!
//! A row of the quadrant is one or two blocks, counted from the middle of the board outwards.
//! The mirror is then a fixed shuffle, and five rows at a time slide through the registers.

use std::array;

use pulp::{Simd, WithSimd};

use super::{
    block::{Block, LANES, ZEROS, blend},
    knight::Pairs,
};
use crate::{
    model::MoveSet,
    solver::{Fold, grid::Grid},
};

const LONGEST_SIDE: usize = 2 * LANES;

pub fn fits_registers(fold: Fold, moves: &MoveSet) -> bool {
    moves.is_knight()
        && fold.mirror_rows
        && fold.mirror_columns
        && fold.height().max(fold.width()) <= LONGEST_SIDE
}

/// Makes `moves` moves in place, on a grid that [`fits_registers`].
pub fn advance_in_registers(grid: &Grid, layer: &mut [f64], moves: u64) {
    match (grid.fold.width() <= LANES, grid.fold.board.columns % 2 == 1) {
        (true, false) => grid.arch.dispatch(Kernel::<1, 0> { grid, layer, moves }),
        (true, true) => grid.arch.dispatch(Kernel::<1, 1> { grid, layer, moves }),
        (false, false) => grid.arch.dispatch(Kernel::<2, 0> { grid, layer, moves }),
        (false, true) => grid.arch.dispatch(Kernel::<2, 1> { grid, layer, moves }),
    }
    grid.mirror(layer);
}

/// `ODD` is 1 where the middle column is its own mirror image.
struct Kernel<'a, const BLOCKS: usize, const ODD: usize> {
    grid: &'a Grid,
    layer: &'a mut [f64],
    moves: u64,
}

/// The quadrant from the middle row outwards, and two rows of zeros beyond the edge.
#[repr(align(64))]
struct Quadrant<const BLOCKS: usize>([[Block; BLOCKS]; LONGEST_SIDE + 2]);

impl<const BLOCKS: usize, const ODD: usize> WithSimd for Kernel<'_, BLOCKS, ODD> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { grid, layer, moves } = self;
        let (height, width) = (grid.fold.height().min(LONGEST_SIDE), grid.fold.width());
        let odd_rows = (grid.fold.board.rows % 2) as usize;

        let Quadrant(rows) = &mut Quadrant([[ZEROS; BLOCKS]; LONGEST_SIDE + 2]);
        for (row, blocks) in (0..height).rev().zip(rows.iter_mut()) {
            for (lane, cell) in
                blocks.as_flattened_mut().iter_mut().zip(layer[grid.row(row)].iter().rev())
            {
                *lane = *cell;
            }
        }
        for _ in 0..moves {
            let (mut two_up, mut one_up) = (rows[1 + odd_rows], rows[odd_rows]);
            let (mut here, mut one_down) = (rows[0], rows[1]);
            for row in 0..height {
                let two_down = rows[row + 2];
                rows[row] = Self::sum_row(simd, width, [two_up, one_up, one_down, two_down]);
                (two_up, one_up, here, one_down) = (one_up, here, one_down, two_down);
            }
        }
        for (row, blocks) in (0..height).rev().zip(rows.iter()) {
            for (lane, cell) in
                blocks.as_flattened().iter().zip(layer[grid.row(row)].iter_mut().rev())
            {
                *cell = *lane;
            }
        }
    }
}

impl<const BLOCKS: usize, const ODD: usize> Kernel<'_, BLOCKS, ODD> {
    #[inline(always)]
    fn sum_row<S: Simd>(
        simd: S,
        width: usize,
        [a, b, c, d]: [[Block; BLOCKS]; 4],
    ) -> [Block; BLOCKS] {
        let last = BLOCKS - 1;
        let inner = Pairs::new(simd, [a[0], b[0], c[0], d[0]]);
        let outer = Pairs::new(simd, [a[last], b[last], c[last], d[last]]);
        let mirrored = Pairs { near: Self::mirror(inner.near), far: Self::mirror(inner.far) };

        let mut sums = [inner.sum(simd, mirrored, outer); BLOCKS];
        let edge = outer.sum(simd, if BLOCKS == 1 { mirrored } else { inner }, Pairs::OFF_BOARD);
        sums[last] = blend(simd, width - last * LANES, edge, ZEROS);
        sums
    }

    /// The block across the middle of the board. Only its last two lanes are ever read.
    #[inline(always)]
    fn mirror(block: Block) -> Block {
        array::from_fn(
            #[inline(always)]
            |lane| block[(LANES - 1 - lane + ODD) % LANES],
        )
    }
}
