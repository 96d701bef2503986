//! The types of values.

use std::fmt;

use filo_ir::{Atom, Interned, Parsed, Parser, Printer, Store, Word};

use crate::{DefId, Scalar};

/// A type, with aliases unfolded and lengths evaluated, so that equal types are `==`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `()`
    Unit,
    /// A number, `bool` or `char`.
    Scalar(Scalar),
    /// `[T; N]`
    Array(Interned<ArrayType>),
    /// A struct or a distinct type, which [`Definitions`](crate::Definitions) describes.
    Named(DefId),
}

/// The parts of a fixed array's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of each element.
    pub element: Type,
    /// How many there are.
    pub length: u64,
}

impl Type {
    /// `bool`
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    /// `i64`, the type of a length and the default type of an integer.
    pub const I64: Type = Type::Scalar(Scalar::I64);

    /// `[element; length]`
    pub fn array(element: Type, length: u64) -> Self {
        Self::Array(Interned::new(ArrayType { element, length }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(array) => write!(f, "[{}; {}]", array.element, array.length),
            Self::Named(id) => id.fmt(f),
        }
    }
}

impl Atom for Type {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Unit => ().print(out),
            Self::Scalar(scalar) => scalar.print(out),
            Self::Array(array) => {
                out.text("[");
                array.element.print(out);
                out.display(format_args!("; {}]", array.length));
            }
            Self::Named(id) => id.print(out),
        }
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        if input.eat("[") {
            let element = input.nested(Self::parse)?;
            input.expect(";")?;
            let length = u64::parse(input)?;
            input.expect("]").map(|()| Self::array(element, length))
        } else if input.peek("(") {
            <()>::parse(input).map(|()| Self::Unit)
        } else if input.peek("@") {
            DefId::parse(input).map(Self::Named)
        } else {
            Scalar::parse(input).map(Self::Scalar)
        }
    }

    // Every expression has a type, so the common ones are kept in the word itself.

    #[inline]
    fn store(self, store: &mut Store) -> Word {
        match self {
            Self::Scalar(scalar) => scalar as Word,
            Self::Unit => UNIT_WORD,
            _ => UNIT_WORD + 1 + Some(self).store(store),
        }
    }

    #[inline]
    fn load(word: Word, store: &Store) -> Self {
        match word {
            ..UNIT_WORD => Self::Scalar(Scalar::ALL[word as usize]),
            UNIT_WORD => Self::Unit,
            _ => Option::load(word - UNIT_WORD - 1, store).unwrap_or(Self::Unit),
        }
    }
}

/// The words below this are scalars, and those above index the store's table.
const UNIT_WORD: Word = Scalar::ALL.len() as Word;
