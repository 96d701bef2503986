//! Values that need no memory, and the words that stand for values.

use std::fmt;

use filo::ir::{Atom, Parsed, Parser, Printer, Store, Word};

/// The low bits of a word say its [`Kind`]. The rest are a number, or an index into the heap.
pub const TAG_BITS: i64 = 3;

/// Selects those bits.
pub const TAG_MASK: i64 = (1 << TAG_BITS) - 1;

/// The characters that are written by name.
pub const NAMED_CHARS: [(&str, char); 3] = [("space", ' '), ("newline", '\n'), ("tab", '\t')];

/// The type of a value. Its number is its tag, on which `runtime.ir` relies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fixnum,
    Pair,
    Vector,
    Procedure,
    Char,
    Boolean,
    Nil,
    Void,
}

/// A constant that fits in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    /// An integer of 61 bits.
    Fixnum(i64),
    /// A character.
    Char(char),
    /// `#t` or `#f`.
    Boolean(bool),
    /// The empty list.
    Nil,
    /// The value of a form that has no other.
    Void,
}

impl Datum {
    /// The one value that an `if` takes to be false.
    pub const FALSE: Self = Self::Boolean(false);

    /// The fixnum for a number, if there is one.
    pub fn fixnum(number: i64) -> Option<Self> {
        (number << TAG_BITS >> TAG_BITS == number).then_some(Self::Fixnum(number))
    }

    pub(crate) fn word(self) -> i64 {
        let (kind, payload) = match self {
            Self::Fixnum(number) => (Kind::Fixnum, number),
            Self::Char(char) => (Kind::Char, char as i64),
            Self::Boolean(truth) => (Kind::Boolean, truth.into()),
            Self::Nil => (Kind::Nil, 0),
            Self::Void => (Kind::Void, 0),
        };
        payload << TAG_BITS | kind as i64
    }

    pub(crate) fn kind(self) -> Kind {
        Kind::of(self.word())
    }
}

impl Kind {
    fn of(word: i64) -> Self {
        use Kind::*;
        [Fixnum, Pair, Vector, Procedure, Char, Boolean, Nil, Void][(word & TAG_MASK) as usize]
    }
}

impl fmt::Display for Datum {
    /// As Scheme's `write` shows it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Fixnum(number) => write!(f, "{number}"),
            Self::Char(char) => match NAMED_CHARS.iter().find(|(_, named)| *named == char) {
                Some((name, _)) => write!(f, "#\\{name}"),
                None => write!(f, "#\\{char}"),
            },
            Self::Boolean(truth) => f.write_str(if truth { "#t" } else { "#f" }),
            Self::Nil => f.write_str("()"),
            Self::Void => f.write_str("#<void>"),
        }
    }
}

// `#[derive(Atom)]` would do. This makes dumps shorter, and keeps the value in its node.
impl Atom for Datum {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Fixnum(number) => number.print(out),
            Self::Char(char) => char.print(out),
            Self::Boolean(truth) => truth.print(out),
            Self::Nil => out.text("nil"),
            Self::Void => out.text("void"),
        }
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        if input.peek("'") {
            return char::parse(input).map(Self::Char);
        }
        input.word_as("a constant", |word| match word {
            "nil" => Some(Self::Nil),
            "void" => Some(Self::Void),
            "true" | "false" => Some(Self::Boolean(word == "true")),
            _ => Self::fixnum(word.parse().ok()?),
        })
    }

    fn store(self, _: &mut Store) -> Word {
        self.word() as Word
    }

    fn load(word: Word, _: &Store) -> Self {
        let payload = word as i64 >> TAG_BITS;
        match Kind::of(word as i64) {
            Kind::Fixnum => Self::Fixnum(payload),
            Kind::Char => Self::Char(char::from_u32(payload as u32).unwrap_or_default()),
            Kind::Boolean => Self::Boolean(payload != 0),
            Kind::Nil => Self::Nil,
            _ => Self::Void,
        }
    }
}
