//! The four loops that take nearly all of the method's time.
//!
//! Each works on rows of a [`Matrix`](super::matrix::Matrix), which are padded to whole vectors,
//! as far as the shorter row goes.

use pulp::{Arch, Simd, WithSimd};

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    struct Dot<'a>(&'a [f64], &'a [f64]);

    impl WithSimd for Dot<'_> {
        type Output = f64;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f64 {
            let len = self.0.len().min(self.1.len());
            let (left, left_rest) = S::as_simd_f64s(&self.0[..len]).0.as_chunks::<4>();
            let (right, right_rest) = S::as_simd_f64s(&self.1[..len]).0.as_chunks::<4>();
            // Four sums, so that none waits for its last addition.
            let mut sums = [simd.splat_f64s(0.0); 4];
            for (left, right) in left.iter().zip(right) {
                for at in 0..4 {
                    sums[at] = simd.mul_add_e_f64s(left[at], right[at], sums[at]);
                }
            }
            let [mut a, b, c, d] = sums;
            for (&left, &right) in left_rest.iter().zip(right_rest) {
                a = simd.mul_add_e_f64s(left, right, a);
            }
            simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)))
        }
    }
    Arch::new().dispatch(Dot(left, right))
}

pub fn add_scaled(row: &mut [f64], factor: f64, other: &[f64]) {
    struct AddScaled<'a>(&'a mut [f64], f64, &'a [f64]);

    impl WithSimd for AddScaled<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let (row, factor) = (S::as_mut_simd_f64s(self.0).0, simd.splat_f64s(self.1));
            for (entry, &other) in row.iter_mut().zip(S::as_simd_f64s(self.2).0) {
                *entry = simd.mul_add_e_f64s(factor, other, *entry);
            }
        }
    }
    Arch::new().dispatch(AddScaled(row, factor, other));
}

/// Entry by entry.
pub fn multiply(row: &mut [f64], other: &[f64]) {
    struct Multiply<'a>(&'a mut [f64], &'a [f64]);

    impl WithSimd for Multiply<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let row = S::as_mut_simd_f64s(self.0).0;
            for (entry, &other) in row.iter_mut().zip(S::as_simd_f64s(self.1).0) {
                *entry = simd.mul_f64s(*entry, other);
            }
        }
    }
    Arch::new().dispatch(Multiply(row, other));
}

/// Turns two rows through the angle with this tangent.
pub fn rotate(rows: [&mut [f64]; 2], tangent: f64) {
    struct Rotate<'a>([&'a mut [f64]; 2], f64);

    impl WithSimd for Rotate<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self([left, right], tangent) = self;
            // Three shears. A cosine that rounds to 1 would lengthen the rows at each small turn.
            let secant = (1.0 + tangent * tangent).sqrt();
            let outer = simd.splat_f64s(-tangent / (1.0 + secant));
            let inner = simd.splat_f64s(tangent / secant);
            for (x, y) in S::as_mut_simd_f64s(left).0.iter_mut().zip(S::as_mut_simd_f64s(right).0) {
                let sheared = simd.mul_add_e_f64s(outer, *y, *x);
                *y = simd.mul_add_e_f64s(inner, sheared, *y);
                *x = simd.mul_add_e_f64s(outer, *y, sheared);
            }
        }
    }
    Arch::new().dispatch(Rotate(rows, tangent));
}

pub fn scale(row: &mut [f64], factor: f64) {
    row.iter_mut().for_each(|entry| *entry *= factor);
}
