//! The instructions of each primitive. A fixnum's tag is zero, so most arithmetic ignores it.

use filo::prelude::*;
use filo::ssa::{Binary, Type};

use super::words::Words;
use crate::datum::{Kind, TAG_BITS};
use crate::prim::trap;
use crate::{Datum, Prim};

impl Words {
    /// Checks the operands, and gives a `bool` for a predicate or else a word.
    pub fn primitive(&mut self, prim: Prim, operands: &[Local]) -> Local {
        for (position, &operand) in operands.iter().enumerate() {
            if let Some(kind) = prim.needs(position) {
                let suits = self.has_kind(operand, kind);
                self.require(suits, prim.refusal(kind));
            }
        }
        match (prim, operands) {
            (_, &[x]) if let Some(kind) = prim.recognises() => self.has_kind(x, kind),
            (Prim::Not, &[x]) => self.with(Binary::Eq, x, Datum::FALSE.word()),
            (Prim::IsTrue, &[x]) => self.with(Binary::Ne, x, Datum::FALSE.word()),
            (Prim::IsZero, &[x]) => self.with(Binary::Eq, x, 0),
            (Prim::Eq | Prim::Eqv | Prim::Equal, &[x, y]) => self.binary(Binary::Eq, x, y),
            (Prim::Less, &[x, y]) | (Prim::Greater, &[y, x]) => self.binary(Binary::Lt, x, y),
            (Prim::AtMost, &[x, y]) | (Prim::AtLeast, &[y, x]) => self.binary(Binary::Le, x, y),

            (Prim::Add, []) => self.datum(Datum::Fixnum(0)),
            (Prim::Multiply, []) => self.datum(Datum::Fixnum(1)),
            (Prim::Subtract, &[x]) => {
                let zero = self.datum(Datum::Fixnum(0));
                self.arithmetic(prim, zero, x)
            }
            (Prim::Add | Prim::Subtract | Prim::Multiply, [first, rest @ ..]) => {
                rest.iter().fold(*first, |x, &y| self.arithmetic(prim, x, y))
            }
            (Prim::Add1 | Prim::Sub1, &[x]) => {
                let step = self.datum(Datum::Fixnum(if prim == Prim::Add1 { 1 } else { -1 }));
                self.arithmetic(Prim::Add, x, step)
            }
            (Prim::Remainder, &[x, y]) => self.binary(Binary::Rem, x, y),
            (Prim::Quotient, &[x, y]) => {
                let (quotient, one) =
                    (self.binary(Binary::Div, x, y), self.datum(Datum::Fixnum(1)));
                let fits = self.with(Binary::Le, quotient, i64::MAX >> TAG_BITS);
                self.require(fits, trap::OVERFLOW);
                self.binary(Binary::Mul, quotient, one)
            }
            (Prim::CharToInteger, &[x]) => self.with(Binary::Sub, x, Kind::Char as i64),
            (Prim::Void, []) => self.datum(Datum::Void),

            // No program can get hold of a box, so it needs no tag of its own.
            (Prim::Cons | Prim::Box, _) => self.object(Kind::Pair, operands, 0),
            (Prim::List, _) => {
                let nil = self.datum(Datum::Nil);
                operands.iter().rfold(nil, |cdr, &car| self.object(Kind::Pair, &[car, cdr], 0))
            }
            (Prim::Car | Prim::Unbox, &[pair]) => self.load(pair, 0),
            (Prim::Cdr, &[pair]) => self.load(pair, 1),
            (Prim::SetCar | Prim::SetBox, &[pair, x]) => self.store(pair, 0, x),
            (Prim::SetCdr, &[pair, x]) => self.store(pair, 1, x),

            (Prim::Vector, _) => {
                let length = self.datum(Datum::Fixnum(operands.len() as i64));
                self.object(Kind::Vector, &[&[length], operands].concat(), 0)
            }
            (Prim::MakeVector, &[length]) => {
                let is_natural = self.with(Binary::Ge, length, 0);
                self.require(is_natural, trap::LENGTH);
                self.runtime(symbol!("make-vector"), Type::I64, &[self.heap, length])
            }
            (Prim::VectorLength, &[vector]) => self.load(vector, 0),
            (Prim::VectorRef, &[vector, index]) => {
                let shifted = self.shifted(vector, index);
                self.load(shifted, 1)
            }
            (Prim::VectorSet, &[vector, index, x]) => {
                let shifted = self.shifted(vector, index);
                self.store(shifted, 1, x)
            }
            _ => unreachable!("the operands have been counted"),
        }
    }

    /// Adds, subtracts or multiplies two fixnums, and traps if the result is not one.
    fn arithmetic(&mut self, prim: Prim, x: Local, y: Local) -> Local {
        let (op, x, check) = match prim {
            Prim::Add => (Binary::Add, x, symbol!("sum-fits")),
            Prim::Subtract => (Binary::Sub, x, symbol!("difference-fits")),
            _ => (Binary::Mul, self.untag(x), symbol!("product-fits")),
        };
        let result = self.binary(op, x, y);
        let fits = self.runtime(check, Type::BOOL, &[x, y, result]);
        self.require(fits, trap::OVERFLOW);
        result
    }

    /// Checks an index, and gives the word for the vector as if it started that much later.
    fn shifted(&mut self, vector: Local, index: Local) -> Local {
        let length = self.load(vector, 0);
        let (above, below) =
            (self.with(Binary::Ge, index, 0), self.binary(Binary::Lt, index, length));
        let is_inside = self.binary(Binary::And, above, below);
        self.require(is_inside, trap::INDEX);
        self.binary(Binary::Add, vector, index)
    }
}
