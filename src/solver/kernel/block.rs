//! Eight doubles side by side: one AVX-512 register, two of AVX2 or four of NEON.

use std::array;

use pulp::Simd;

pub const LANES: usize = 8;

pub type Block = [f64; LANES];

pub const ZEROS: Block = [0.0; LANES];

#[inline(always)]
pub fn add<S: Simd>(simd: S, mut left: Block, right: Block) -> Block {
    let (sums, terms) = (S::as_mut_simd_f64s(&mut left).0, S::as_simd_f64s(&right).0);
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = simd.add_f64s(*sum, *term);
    }
    left
}

/// The eight lanes from lane `FIRST` of `left` and `right` laid end to end.
#[inline(always)]
pub fn window<const FIRST: usize>(left: Block, right: Block) -> Block {
    array::from_fn(
        #[inline(always)]
        |lane| if FIRST + lane < LANES { left[FIRST + lane] } else { right[FIRST + lane - LANES] },
    )
}

/// The first `count` lanes of `new`, and the rest of `old`.
#[inline(always)]
pub fn blend<S: Simd>(simd: S, count: usize, mut new: Block, old: Block) -> Block {
    const LANE_NUMBERS: Block = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let count = simd.splat_f64s(count as f64);
    let (old, lanes) = (S::as_simd_f64s(&old).0, S::as_simd_f64s(&LANE_NUMBERS).0);
    for ((new, old), lanes) in S::as_mut_simd_f64s(&mut new).0.iter_mut().zip(old).zip(lanes) {
        *new = simd.select_f64s(simd.less_than_f64s(*lanes, count), *new, *old);
    }
    new
}

/// The `count` blocks of `entries` from index `first`.
#[inline(always)]
pub fn blocks(entries: &[f64], first: usize, count: usize) -> &[Block] {
    &entries[first..].as_chunks().0[..count]
}

#[inline(always)]
pub fn blocks_mut(entries: &mut [f64], first: usize, count: usize) -> &mut [Block] {
    &mut entries[first..].as_chunks_mut().0[..count]
}
