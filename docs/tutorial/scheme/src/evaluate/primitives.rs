//! What each primitive computes.

use super::heap::{Checked, Heap, Object, Value};
use crate::prim::trap;
use crate::{Datum, Prim};

impl Heap<'_> {
    pub fn apply(&mut self, prim: Prim, operands: &[Value]) -> Checked {
        for (position, &operand) in operands.iter().enumerate() {
            if let Some(kind) = prim.needs(position).filter(|&kind| kind != self.kind(operand)) {
                return Err(prim.refusal(kind));
            }
        }
        let truth = |truth| Ok(Datum::Boolean(truth).into());
        let index = |index| usize::try_from(number(index)).unwrap_or(usize::MAX);
        let mut put = |object, index, value| {
            *self.slot(object, index)? = value;
            Ok(Value::VOID)
        };
        match (prim, operands) {
            (Prim::SetCar | Prim::SetBox, &[pair, x]) => put(pair, 0, x),
            (Prim::SetCdr, &[pair, x]) => put(pair, 1, x),
            (Prim::VectorSet, &[vector, at, x]) => put(vector, index(at), x),
            (Prim::Car | Prim::Unbox, &[pair]) => self.slot(pair, 0).copied(),
            (Prim::Cdr, &[pair]) => self.slot(pair, 1).copied(),
            (Prim::VectorRef, &[vector, at]) => self.slot(vector, index(at)).copied(),
            (Prim::VectorLength, &[vector]) => fixnum(self.parts(vector).len().try_into().ok()),

            (Prim::Cons, &[car, cdr]) => self.add(Object::Pair([car, cdr])),
            (Prim::Box, &[x]) => self.add(Object::Pair([x, Value::VOID])),
            (Prim::List, _) => {
                let cons = |cdr, &car| self.add(Object::Pair([car, cdr]));
                operands.iter().try_rfold(Datum::Nil.into(), cons)
            }
            (Prim::Vector, _) => self.add(Object::Vector(operands.to_vec())),
            (Prim::MakeVector, &[length]) if number(length) < 0 => Err(trap::LENGTH.into()),
            (Prim::MakeVector, &[length]) => {
                let elements = self.filled(index(length), Datum::Fixnum(0).into())?;
                self.add(Object::Vector(elements))
            }

            (_, &[x]) if let Some(kind) = prim.recognises() => truth(self.kind(x) == kind),
            (Prim::Not, &[x]) => truth(!x.is_true()),
            (Prim::IsTrue, &[x]) => truth(x.is_true()),
            (Prim::IsZero, &[x]) => truth(number(x) == 0),
            (Prim::Eq | Prim::Eqv | Prim::Equal, &[x, y]) => truth(x == y),
            (Prim::Less, &[x, y]) | (Prim::Greater, &[y, x]) => truth(number(x) < number(y)),
            (Prim::AtMost, &[x, y]) | (Prim::AtLeast, &[y, x]) => truth(number(x) <= number(y)),

            (Prim::Add, _) => fold(0, operands, i64::checked_add),
            (Prim::Multiply, _) => fold(1, operands, i64::checked_mul),
            (Prim::Subtract, [_]) => fold(0, operands, i64::checked_sub),
            (Prim::Subtract, [first, rest @ ..]) => fold(number(*first), rest, i64::checked_sub),
            (Prim::Add1, &[x]) => fixnum(Some(number(x) + 1)),
            (Prim::Sub1, &[x]) => fixnum(Some(number(x) - 1)),
            (Prim::Quotient | Prim::Remainder, &[_, y]) if number(y) == 0 => {
                Err(trap::DIVISION.into())
            }
            (Prim::Quotient, &[x, y]) => fixnum(Some(number(x) / number(y))),
            (Prim::Remainder, &[x, y]) => fixnum(Some(number(x) % number(y))),
            (Prim::CharToInteger, &[Value::Datum(Datum::Char(char))]) => fixnum(Some(char as i64)),
            (Prim::Void, []) => Ok(Value::VOID),
            _ => unreachable!("the operands have been counted"),
        }
    }
}

fn number(value: Value) -> i64 {
    let Value::Datum(Datum::Fixnum(number)) = value else { unreachable!("its kind was checked") };
    number
}

fn fixnum(number: Option<i64>) -> Checked {
    number.and_then(Datum::fixnum).map(Value::Datum).ok_or_else(|| trap::OVERFLOW.into())
}

/// Every step must give a fixnum, as it must in compiled code.
fn fold(first: i64, rest: &[Value], step: fn(i64, i64) -> Option<i64>) -> Checked {
    let first = Datum::Fixnum(first).into();
    rest.iter().try_fold(first, |x, &y| fixnum(step(number(x), number(y))))
}
