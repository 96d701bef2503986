//! Turns the words of a command line into the arguments of `main`.

use core::fmt::{self, Display, Formatter};

/// The type of a parameter of `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// A signed integer of this many bits.
    Signed(u8),
    /// An unsigned integer of this many bits.
    Unsigned(u8),
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
    /// `true` or `false`.
    Bool,
    /// One character.
    Char,
}

/// Why the words do not suit `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// There are too few or too many.
    Count {
        /// The number of parameters.
        wanted: usize,
        /// The number of words.
        given: usize,
    },
    /// One is not of its parameter's type.
    Value {
        /// Which, from 0.
        index: usize,
        /// The word.
        word: &'a str,
        /// The parameter's type.
        wanted: Scalar,
    },
}

/// Stores the bits of each word in `values`. Signed integers are sign-extended.
///
/// ```
/// # use filo_runtime::arguments::{Scalar, parse};
/// let mut values = [0; 2];
/// parse([Scalar::Signed(64), Scalar::Bool], ["007", "true"].into_iter(), &mut values).unwrap();
/// assert_eq!(values, [7, 1]);
/// ```
pub fn parse<'a>(
    parameters: impl IntoIterator<Item = Scalar>,
    words: impl ExactSizeIterator<Item = &'a str>,
    values: &mut [u64],
) -> Result<(), Error<'a>> {
    if words.len() != values.len() {
        return Err(Error::Count { wanted: values.len(), given: words.len() });
    }
    for (index, ((wanted, word), value)) in
        parameters.into_iter().zip(words).zip(values).enumerate()
    {
        *value = wanted.parse(word).ok_or(Error::Value { index, word, wanted })?;
    }
    Ok(())
}

impl Scalar {
    /// The type that IR calls `name`: `i8` to `u64`, `f32`, `f64`, `bool` or `char`.
    pub fn named(name: &str) -> Option<Self> {
        let width = |digits: &str| digits.parse().ok().filter(|bits| (1..=64).contains(bits));
        match name {
            "f32" => Some(Self::F32),
            "f64" => Some(Self::F64),
            "bool" => Some(Self::Bool),
            "char" => Some(Self::Char),
            _ => match name.split_at_checked(1)? {
                ("i", digits) => width(digits).map(Self::Signed),
                ("u", digits) => width(digits).map(Self::Unsigned),
                _ => None,
            },
        }
    }

    fn parse(self, word: &str) -> Option<u64> {
        match self {
            Self::Signed(bits) => {
                let value: i64 = word.parse().ok()?;
                matches!(value >> (bits - 1), 0 | -1).then_some(value as u64)
            }
            Self::Unsigned(bits) => word.parse().ok().filter(|value| value >> (bits - 1) <= 1),
            Self::F32 => word.parse().ok().map(|value: f32| value.to_bits().into()),
            Self::F64 => word.parse().ok().map(f64::to_bits),
            Self::Bool => word.parse::<bool>().ok().map(u64::from),
            Self::Char => word.parse::<char>().ok().map(u64::from),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(bits) => write!(f, "an integer of {bits} bits"),
            Self::Unsigned(bits) => write!(f, "an unsigned integer of {bits} bits"),
            Self::F32 | Self::F64 => f.write_str("a number"),
            Self::Bool => f.write_str("`true` or `false`"),
            Self::Char => f.write_str("one character"),
        }
    }
}

impl Display for Error<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count { wanted, given } => {
                let plural = if wanted == 1 { "" } else { "s" };
                write!(f, "`main` takes {wanted} argument{plural}, but was given {given}")
            }
            Self::Value { index, word, wanted } => {
                write!(f, "argument {} of `main` must be {wanted}, not `{word}`", index + 1)
            }
        }
    }
}

impl core::error::Error for Error<'_> {}
