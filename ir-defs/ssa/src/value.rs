//! Scalar constants.

use std::fmt;

use filo_ir::{Atom, Parsed, Parser, Printer};

use crate::Scalar;

/// A value of a scalar type. Two are equal if their bits are, so `NaN` equals itself and `0.0`
/// differs from `-0.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    ty: Scalar,
    bits: u64,
}

impl Value {
    /// The value of type `ty` with the low bits of `bits`.
    #[inline(always)]
    pub const fn new(ty: Scalar, bits: u64) -> Self {
        let unused = 64 - ty.bits();
        let high = bits << unused;
        Self {
            ty,
            bits: if ty.is_signed() { (high as i64 >> unused) as u64 } else { high >> unused },
        }
    }

    /// The float of type `ty` nearest to `value`.
    #[inline(always)]
    pub fn float(ty: Scalar, value: f64) -> Self {
        if ty == Scalar::F32 { (value as f32).into() } else { value.into() }
    }

    /// Its type.
    #[inline(always)]
    pub const fn ty(self) -> Scalar {
        self.ty
    }

    /// Its bits: sign-extended for a signed integer, and otherwise zero-extended.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.bits
    }

    /// The number that a value of any type but a float stands for.
    #[inline(always)]
    pub const fn as_integer(self) -> i128 {
        if self.ty.is_signed() { self.bits as i64 as i128 } else { self.bits as i128 }
    }

    /// The number that an `i64`, or any narrower integer, stands for.
    #[inline(always)]
    pub const fn as_i64(self) -> i64 {
        self.bits as i64
    }

    /// The number that a float stands for.
    #[inline(always)]
    pub fn as_float(self) -> f64 {
        if self.ty == Scalar::F32 {
            f32::from_bits(self.bits as u32).into()
        } else {
            f64::from_bits(self.bits)
        }
    }

    /// Whether a `bool` is true.
    #[inline(always)]
    pub const fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The character that a `char` stands for.
    pub fn as_char(self) -> char {
        char::from_u32(self.bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// The integer `value` in type `ty`, if it fits.
    pub fn integer(ty: Scalar, value: i128) -> Option<Self> {
        Some(Self::new(ty, value as u64))
            .filter(|fitted| ty.is_integer() && fitted.as_integer() == value)
    }

    /// Reads `true`, `-3`, `200u8`, `0.5`, `1e9f32`, `inf`, or `nan#BITS` in hexadecimal.
    pub fn from_word(word: &str) -> Option<Self> {
        if let Ok(truth) = word.parse::<bool>() {
            return Some(truth.into());
        }
        if let Some(digits) = word.strip_prefix("nan#") {
            let ty = if digits.len() == 8 { Scalar::F32 } else { Scalar::F64 };
            return Some(Self::new(ty, u64::from_str_radix(digits, 16).ok()?))
                .filter(|nan| nan.as_float().is_nan());
        }
        let suffixed =
            Scalar::ALL.into_iter().find_map(|ty| Some((word.strip_suffix(ty.name())?, ty)));
        let is_whole =
            word.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit());
        match suffixed.unwrap_or((word, if is_whole { Scalar::I64 } else { Scalar::F64 })) {
            (digits, Scalar::F32) => digits.parse::<f32>().ok().map(Self::from),
            (digits, Scalar::F64) => digits.parse::<f64>().ok().map(Self::from),
            (digits, ty) => Self::integer(ty, digits.parse().ok()?),
        }
    }
}

macro_rules! conversions {
    ($($rust:ty: $scalar:ident, $bits:expr;)*) => {$(
        impl From<$rust> for Value {
            #[inline(always)]
            fn from(value: $rust) -> Self {
                Self { ty: Scalar::$scalar, bits: $bits(value) as u64 }
            }
        }
    )*};
}

conversions! {
    bool: Bool, u8::from;
    char: Char, u32::from;
    i64: I64, i64::from;
    f32: F32, f32::to_bits;
    f64: F64, f64::to_bits;
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Scalar::Bool => self.is_true().fmt(f),
            Scalar::Char => f.write_str(&self.as_char().to_text()),
            Scalar::F32 | Scalar::F64 if self.as_float().is_nan() => {
                write!(f, "nan#{:x}", self.bits)
            }
            Scalar::F32 => write!(f, "{:?}f32", self.as_float() as f32),
            Scalar::F64 => write!(f, "{:?}", self.as_float()),
            Scalar::I64 => self.as_integer().fmt(f),
            ty => write!(f, "{}{ty}", self.as_integer()),
        }
    }
}

impl Atom for Value {
    fn print(&self, out: &mut Printer) {
        out.display(self);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        if input.peek("'") {
            char::parse(input).map(Self::from)
        } else {
            input.word_as("a constant", Self::from_word)
        }
    }
}
