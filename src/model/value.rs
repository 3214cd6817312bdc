/// A non-negative number of any smallness, in eight bytes.
///
/// A normal double is held as it is. Anything smaller is held as its logarithm, which is
/// negative, so the sign tells the two apart, and zero is minus infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value(f64);

/// An answer without rounding, in decimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exact {
    pub numerator: String,
    pub denominator: String,
    /// Empty for expected moves.
    pub paths: String,
}

impl Exact {
    pub fn zero() -> Self {
        Self { numerator: "0".into(), denominator: "1".into(), paths: "0".into() }
    }
}

impl Value {
    pub const ZERO: Self = Self(f64::NEG_INFINITY);
    pub const ONE: Self = Self(1.0);
    /// Stands where there is no answer.
    pub const NONE: Self = Self(f64::NAN);

    #[inline]
    pub fn new(number: f64) -> Self {
        if number >= f64::MIN_POSITIVE {
            Self(number)
        } else if number == 0.0 {
            Self::ZERO
        } else {
            Self(number.ln())
        }
    }

    pub fn from_log(log: f64) -> Self {
        let number = log.exp();
        Self(if number >= f64::MIN_POSITIVE { number } else { log })
    }

    /// Undoes rounding that took a probability past certainty.
    #[inline]
    pub fn at_most_one(self) -> Self {
        Self(self.0.min(1.0))
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.0.is_nan()
    }

    /// The nearest double, which may be 0.
    #[inline]
    pub fn number(self) -> f64 {
        if self.0 > 0.0 {
            self.0
        } else if self == Self::ZERO {
            0.0
        } else {
            self.0.exp()
        }
    }

    #[inline]
    pub fn log(self) -> f64 {
        if self.0 > 0.0 { self.0.ln() } else { self.0 }
    }
}
