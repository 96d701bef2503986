//! The values of `const`, and how they are spelt.

use std::fmt;

use crate::Type;

/// The letter after a backslash, and the character that the two stand for.
const ESCAPES: [(char, char); 8] = [
    ('0', '\0'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
];

/// The value of a `const`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    /// A whole number that fits in 64 bits. It may initialise a `float` too.
    Int(i64),
    /// `true` or `false`.
    Bool(bool),
    /// Any other number. Bril cannot spell a NaN.
    Float(f64),
    /// A character.
    Char(char),
}

impl Literal {
    /// Reads a number, of text or JSON.
    pub(crate) fn number(text: &str) -> Option<Self> {
        text.parse().map(Self::Int).ok().or_else(|| text.parse().map(Self::Float).ok())
    }

    /// Reads what stands between single quotes.
    pub(crate) fn character(text: &str) -> Option<Self> {
        let mut chars = text.chars();
        match (chars.next()?, chars.next(), chars.next()) {
            (only, None, _) => Some(Self::Char(only)),
            ('\\', Some(letter), None) => {
                ESCAPES.iter().find(|escape| escape.0 == letter).map(|escape| Self::Char(escape.1))
            }
            _ => None,
        }
    }

    /// The same value as one of type `ty`, if it can be.
    pub(crate) fn with_type(self, ty: Type) -> Option<Self> {
        match (self, ty) {
            (Self::Int(whole), Type::FLOAT) => Some(Self::Float(whole as f64)),
            (Self::Int(_), Type::INT)
            | (Self::Bool(_), Type::BOOL)
            | (Self::Float(_), Type::FLOAT)
            | (Self::Char(_), Type::CHAR) => Some(self),
            _ => None,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(value) => value.fmt(f),
            Self::Bool(value) => value.fmt(f),
            // Infinity has no name in Bril, but a number that overflows reads as it.
            Self::Float(f64::INFINITY) => f.write_str("1e999"),
            Self::Float(f64::NEG_INFINITY) => f.write_str("-1e999"),
            // Bril's tools give an exponent a sign and two digits.
            Self::Float(value) => match format!("{value:?}").split_once('e') {
                Some((digits, exponent)) => match exponent.strip_prefix('-') {
                    Some(exponent) => write!(f, "{digits}e-{exponent:0>2}"),
                    None => write!(f, "{digits}e+{exponent}"),
                },
                None => write!(f, "{value:?}"),
            },
            Self::Char(value) => match ESCAPES.iter().find(|escape| escape.1 == value) {
                Some((letter, _)) => write!(f, "'\\{letter}'"),
                None => write!(f, "'{value}'"),
            },
        }
    }
}
