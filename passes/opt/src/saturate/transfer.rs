//! What follows for an operation's result from the ranges and bits of its operands.
//!
//! A fact must hold even where its division would trap, since the e-graph does not know which code
//! runs. So here a quotient by zero is 0, and the remainder is the dividend.

use filo_ssa::{Binary, Op, Scalar, Unary, Value};

use super::known::{Known, bounds, mask};
use super::operator::Operator;

pub fn transfer(operator: Operator, operands: &[Known]) -> Option<Known> {
    let Operator::Typed { op, on, gives } = operator else { return None };
    match (op, operands) {
        _ if on.is_float() || gives.is_float() => None,
        (Op::Unary(Unary::Neg), &[a]) => binary(Binary::Sub, Known::exactly(Value::new(on, 0)), a),
        (Op::Unary(Unary::Not), &[a]) => {
            let (low, high) = bounds(on);
            let range = (low + high - a.high, low + high - a.low);
            Some(Known::within(on, range).with_bits(a.ones, a.zeros))
        }
        (Op::Binary(op), &[a, b]) if op.is_comparison() => {
            compare(op, a, b).map(|truth| Known::exactly(truth.into()))
        }
        (Op::Binary(op), &[a, b]) => binary(op, a, b),
        (Op::Select, &[_, a, b]) => Some(a.join(b)),
        (Op::Convert, &[a]) if gives != Scalar::Char => {
            Some(Known::within(gives, (a.low, a.high)).with_bits(a.zeros, a.ones))
        }
        _ => None,
    }
}

/// The range of a sum, difference or product before it wraps.
pub fn unwrapped(op: Binary, a: Known, b: Known) -> (i128, i128) {
    match op {
        Binary::Add => (a.low + b.low, a.high + b.high),
        Binary::Sub => (a.low - b.high, a.high - b.low),
        _ => corners((a.low, a.high), (b.low, b.high), i128::saturating_mul),
    }
}

fn corners(a: (i128, i128), b: (i128, i128), op: impl Fn(i128, i128) -> i128) -> (i128, i128) {
    let [p, q, r, s] = [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)];
    (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

fn binary(op: Binary, a: Known, b: Known) -> Option<Known> {
    use Binary::*;
    let (ty, any) = (a.ty, Known::any(a.ty));
    let size = |known: Known| known.high.max(-known.low);
    let count = || b.value().map(|count| count.bits() as u32 & (ty.bits() - 1));
    Some(match op {
        Add | Sub | Mul => {
            // A bit of the result depends on no higher bit of the operands.
            let fixed = low_bits(((a.zeros | a.ones) & (b.zeros | b.ones)).trailing_ones());
            let bits = op.apply(Value::new(ty, a.ones), Value::new(ty, b.ones)).ok()?.bits();
            let even =
                if op == Mul { a.zeros.trailing_ones() + b.zeros.trailing_ones() } else { 0 };
            Known::within(ty, unwrapped(op, a, b))
                .with_bits(!bits & fixed | low_bits(even), bits & fixed)
        }
        Div | Rem if size(b) == 0 => return None,
        Div if b.low > 0 => {
            Known::within(ty, corners((a.low, a.high), (b.low, b.high), |a, b| a / b))
        }
        Div if b.low == 0 => Known::within(ty, (a.low.min(0), a.high.max(0))),
        Div => Known::within(ty, (-size(a), size(a))),
        Rem => {
            let most = if b.is_nonzero() { size(b) - 1 } else { size(a) };
            Known::within(ty, (a.low.clamp(-most, 0), a.high.clamp(0, most)))
        }
        And => {
            let most = [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min();
            most.map_or(any, |most| Known::within(ty, (0, most)))
                .with_bits(a.zeros | b.zeros, a.ones & b.ones)
        }
        Or => any.with_bits(a.zeros & b.zeros, a.ones | b.ones),
        Xor => {
            any.with_bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)
        }
        Shl => {
            let count = count()?;
            Known::within(ty, (a.low << count, a.high << count))
                .with_bits(a.zeros << count | low_bits(count), a.ones << count)
        }
        Shr => match count() {
            Some(count) => Known::within(ty, (a.low >> count, a.high >> count))
                .with_bits(a.zeros >> count, (a.ones & mask(ty)) >> count),
            None => Known::within(ty, (a.low.min(0), a.high.max(0))),
        },
        _ => return None,
    })
}

fn compare(op: Binary, a: Known, b: Known) -> Option<bool> {
    let decided = |always: bool, never: bool| (always || never).then_some(always);
    let differ = a.high < b.low || b.high < a.low || a.zeros & b.ones | a.ones & b.zeros != 0;
    match op {
        Binary::Eq => decided(false, differ),
        Binary::Ne => decided(differ, false),
        Binary::Lt => decided(a.high < b.low, a.low >= b.high),
        Binary::Le => decided(a.high <= b.low, a.low > b.high),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use filo_eqsat::Facts;

    use super::*;

    /// A value, and something true of it.
    fn sample(ty: Scalar, random: &mut fastrand::Rng) -> (Value, Known) {
        let mut any = || Value::new(ty, (random.i64(..) >> random.u32(..64)) as u64);
        let (value, other) = (any(), any());
        let known = match random.u8(..4) {
            0 => Known::exactly(value),
            1 => Known::any(ty),
            _ => Known::exactly(value).join(Known::exactly(other)),
        };
        (value, known)
    }

    #[test]
    fn what_is_known_of_a_result_is_true() {
        let mut random = fastrand::Rng::with_seed(0);
        let types = || Scalar::ALL.into_iter().filter(|ty| ty.is_integer() || *ty == Scalar::Bool);
        for on in types() {
            let binary = Binary::ALL.iter().filter(|op| op.result(on).is_some());
            let unary = Unary::ALL.iter().filter(|op| op.accepts(on));
            let conversions = types().filter(|to| to.is_integer()).map(|to| (Op::Convert, to));
            let others = unary.map(|&op| (Op::Unary(op), on)).chain(conversions);
            let operators = (binary.map(|&op| (Operator::binary(op, on), 2)))
                .chain(others.map(|(op, gives)| (Operator::Typed { op, on, gives }, 1)));
            for (operator, arity) in operators.flat_map(|each| std::iter::repeat_n(each, 2000)) {
                let (values, facts): (Vec<_>, Vec<_>) =
                    (0..arity).map(|_| sample(on, &mut random)).unzip();
                let Some(result) = operator.evaluate(&values).map(Known::exactly) else { continue };
                let known = Known::of(operator, &facts);
                assert_eq!(known.meet(result), Some(result), "{operator} {values:?} {facts:?}");
            }
        }
    }
}
