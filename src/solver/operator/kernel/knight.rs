//! The knight's eight terms in five additions and four aligned loads.
//!
//! Rows are added in pairs first, and the pairs are then shifted sideways in registers.

use pulp::{Simd, WithSimd};

use super::task::SumRows;
use crate::solver::operator::block::{Block, LANES, ZEROS, add, blend, blocks, blocks_mut, window};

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
        let (fold, starts) = (grid.fold, grid.starts_around(&rows, 2));
        for (row, &[two_up, one_up, start, one_down, two_down]) in rows.zip(starts.array_windows())
        {
            let length = fold.row_length(row);
            let last = (length - 1) / LANES;
            let source = |start| blocks(current, start - current_offset, last + 2);
            let (a, b, c, d) = (source(two_up), source(one_up), source(one_down), source(two_down));
            let sums = blocks_mut(next, start - next_offset, last + 1);

            let (mut left, mut here) =
                (Pairs::OFF_BOARD, Pairs::new(simd, [a[0], b[0], c[0], d[0]]));
            let ahead = a[1..].iter().zip(&b[1..]).zip(&c[1..]).zip(&d[1..]);
            for (sum, (((a, b), c), d)) in sums[..last].iter_mut().zip(ahead) {
                let right = Pairs::new(simd, [*a, *b, *c, *d]);
                *sum = here.sum(simd, left, right);
                (left, here) = (here, right);
            }
            let right = Pairs::new(simd, [a[last + 1], b[last + 1], c[last + 1], d[last + 1]]);
            sums[last] =
                blend(simd, length - last * LANES, here.sum(simd, left, right), sums[last]);
        }
    }
}
