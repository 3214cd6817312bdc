//! The knight's eight terms in five additions and four aligned loads.
//!
//! Rows are added in pairs first, and the pairs are then shifted sideways in registers.

use pulp::{Simd, WithSimd};

use super::{
    SumRows,
    block::{Block, LANES, ZEROS, add, blend, blocks, blocks_mut, window},
};

/// For one block of a row, the sums of the rows one away and of the rows two away.
#[derive(Clone, Copy)]
pub struct Pairs {
    pub near: Block,
    pub far: Block,
}

impl Pairs {
    pub const OFF_BOARD: Self = Self { near: ZEROS, far: ZEROS };

    #[inline(always)]
    pub fn new<S: Simd>(simd: S, [two_up, one_up, one_down, two_down]: [Block; 4]) -> Self {
        Self { near: add(simd, one_up, one_down), far: add(simd, two_up, two_down) }
    }

    /// The sum over the knight's moves, given the pairs of the blocks on either side.
    #[inline(always)]
    pub fn sum<S: Simd>(self, simd: S, left: Self, right: Self) -> Block {
        let one_aside = add(
            simd,
            window::<7>(simd, left.far, self.far),
            window::<1>(simd, self.far, right.far),
        );
        let two_aside = add(
            simd,
            window::<6>(simd, left.near, self.near),
            window::<2>(simd, self.near, right.near),
        );
        add(simd, one_aside, two_aside)
    }
}

pub(super) struct Kernel<'a>(pub SumRows<'a, f64>);

impl WithSimd for Kernel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let SumRows { grid, rows, current: (current, current_offset), next: (next, next_offset) } =
            self.0;
        for row in rows {
            let length = grid.fold.row_length(row);
            let last = (length - 1) / LANES;
            let source =
                |down| blocks(current, grid.start(row as isize + down) - current_offset, last + 2);
            let (two_up, one_up, one_down, two_down) =
                (source(-2), source(-1), source(1), source(2));
            let sums = blocks_mut(next, grid.index((row, 0)) - next_offset, last + 1);

            let mut left = Pairs::OFF_BOARD;
            let mut here = Pairs::new(simd, [two_up[0], one_up[0], one_down[0], two_down[0]]);
            for (at, sum) in (1..last + 1).zip(sums.iter_mut()) {
                let right = Pairs::new(simd, [two_up[at], one_up[at], one_down[at], two_down[at]]);
                *sum = here.sum(simd, left, right);
                (left, here) = (here, right);
            }
            let at = last + 1;
            let right = Pairs::new(simd, [two_up[at], one_up[at], one_down[at], two_down[at]]);
            sums[last] =
                blend(simd, length - last * LANES, here.sum(simd, left, right), sums[last]);
        }
    }
}
