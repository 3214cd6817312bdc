use std::ops::Range;

use crate::solver::operator::grid::Grid;

/// A piece of a layer, and the index in the whole layer at which it starts.
pub type Piece<S> = (S, usize);

/// What a kernel does: set the cells in `rows` of `next` to their sums over `current`.
pub struct SumRows<'a, C> {
    pub grid: &'a Grid,
    pub rows: Range<usize>,
    pub current: Piece<&'a [C]>,
    pub next: Piece<&'a mut [C]>,
}
