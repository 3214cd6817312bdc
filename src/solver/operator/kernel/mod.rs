//! The inner loop: for each cell, the sum of a layer over the moves.
//!
//! Each kernel is written once, and `pulp` compiles it for every instruction set and picks one at
//! run time. All of them add in the same order, so all give the same bits.

mod general;
mod knight;
mod registers;
mod task;

use std::ops::{AddAssign, Range};

use dashu_int::UBig;
use pulp::{Arch, Simd, WithSimd};
pub use registers::advance_in_registers;

use self::task::{Piece, SumRows};
use super::grid::Grid;
use crate::solver::wide::Wide;

/// A kind of number that a layer can hold. The default is zero.
pub trait Cell: Clone + Default + Send + Sync + for<'a> AddAssign<&'a Self> {
    /// Tidies a finished sum.
    #[inline(always)]
    fn settle(&mut self) {}

    /// Sets the cells in `rows` of `next` to their sums over `current`, and touches nothing else.
    fn sum_rows(
        grid: &Grid,
        rows: Range<usize>,
        current: Piece<&[Self]>,
        next: Piece<&mut [Self]>,
    ) {
        grid.arch.dispatch(SumRows { grid, rows, current, next });
    }
}

impl Cell for i128 {}

impl Cell for UBig {}

impl Cell for Wide {
    #[inline(always)]
    fn settle(&mut self) {
        *self = self.normalised();
    }
}

impl Cell for f64 {
    fn sum_rows(grid: &Grid, rows: Range<usize>, current: Piece<&[f64]>, next: Piece<&mut [f64]>) {
        let job = SumRows { grid, rows, current, next };
        if grid.moves.is_knight() {
            grid.arch.dispatch(knight::Kernel(job));
        } else {
            grid.arch.dispatch(general::Kernel(job));
        }
    }
}

/// The kernel for cells other than doubles.
impl<C: Cell> WithSimd for SumRows<'_, C> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { grid, rows, current: (current, current_offset), next: (next, next_offset) } =
            self;
        for row in rows {
            let sums = &mut next[grid.index((row, 0)) - next_offset..][..grid.fold.row_length(row)];
            let zero = C::default();
            for sum in sums.iter_mut() {
                sum.clone_from(&zero);
            }
            for jump in grid.moves.iter() {
                let first = grid
                    .start(row as isize + isize::from(jump.row))
                    .wrapping_add_signed(jump.column.into());
                for (sum, term) in sums.iter_mut().zip(&current[first - current_offset..]) {
                    *sum += term;
                }
            }
            for sum in sums {
                sum.settle();
            }
        }
    }
}

/// The vector instructions that the kernels use on this CPU.
pub fn instruction_set() -> &'static str {
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "NEON",
        _ => "scalar",
    }
}
