//! Values that are known at compile time.

use std::sync::Arc;

use filo_ir::{Atom, Parsed, Parser, Printer};
use filo_ssa::Value;

/// The value of a constant of any type. Cloning it shares its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A scalar.
    Scalar(Value),
    /// The fields of a struct in the order declared, the elements of an array, or none for `()`.
    Parts(Arc<[Constant]>),
    /// An array whose elements all have this value.
    Repeat(Arc<Constant>),
}

impl Constant {
    /// The field or element at `index`, which must be in range.
    pub fn part(&self, index: usize) -> &Constant {
        match self {
            Self::Scalar(_) => self,
            Self::Parts(parts) => &parts[index],
            Self::Repeat(element) => element,
        }
    }
}

impl Atom for Constant {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Scalar(value) => value.print(out),
            Self::Parts(parts) => {
                out.group(["[", "]"], 0, parts.len(), |out, at| parts[at].print(out))
            }
            Self::Repeat(element) => {
                out.text("all ");
                element.print(out);
            }
        }
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        if input.peek("[") {
            Ok(Self::Parts(input.list(|input| input.nested(Self::parse))?.into()))
        } else if input.eat("all") {
            Ok(Self::Repeat(input.nested(Self::parse)?.into()))
        } else {
            Value::parse(input).map(Self::Scalar)
        }
    }
}
