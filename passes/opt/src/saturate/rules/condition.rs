//! The conditions of a rule: what each says of values, and how the e-graph tells that it holds.

use filo_eqsat::{Guard, Term};
use filo_ssa::{Binary, Scalar, Value};

use super::instance::{Pattern, Sort, Typing};
use super::words::wrapping;
use crate::saturate::known::{Known, bounds};
use crate::saturate::operator::Operator;
use crate::saturate::transfer::unwrapped;

pub enum Condition {
    /// A `bool` is true.
    True(Pattern),
    /// An operation on two integers of a type does not wrap.
    Exact(Binary, Scalar, [Pattern; 2]),
    /// It says when the rule is worth applying, and the rule must be true without it.
    Hint(Guard<Operator, Known>),
    /// The types have met it.
    Met,
}

impl Condition {
    /// `None` if the types rule it out.
    pub fn of<'a>(condition: &'a Term, typing: &mut Typing<'a>) -> Option<Self> {
        let hint = |test: fn(&[Known]) -> bool, terms| Self::Hint(Guard::Known(test, terms));
        let mut operand = |at: usize| typing.infer(&condition.operands[at]);
        Some(match condition.head.as_str() {
            "signed" => operand(0)?.1.is_signed().then_some(Self::Met)?,
            "unsigned" => {
                let ty = operand(0)?.1;
                (ty.is_integer() && !ty.is_signed()).then_some(Self::Met)?
            }
            "constant" => hint(|known| known[0].value().is_some(), vec![operand(0)?.0]),
            "outer" => {
                hint(|known| known[0].rank < known[1].rank, vec![operand(0)?.0, operand(1)?.0])
            }
            "computed" => Self::Hint(Guard::Computed(operand(0)?.0)),
            "nonzero" => {
                let (term, ty) = operand(0)?;
                let unequal = if ty.is_float() { Binary::FNe } else { Binary::Ne };
                Self::True(binary(unequal, ty, term, number(ty, 0)))
            }
            "power-of-two" => {
                let (term, ty) = operand(0).filter(|(_, ty)| ty.is_integer())?;
                let below = binary(Binary::Sub, ty, term.clone(), number(ty, 1));
                let rest = binary(Binary::And, ty, term.clone(), below);
                let has_one_bit = binary(Binary::Eq, ty, rest, number(ty, 0));
                let is_positive = binary(Binary::Lt, ty, number(ty, 0), term);
                Self::True(binary(Binary::And, Scalar::Bool, is_positive, has_one_bit))
            }
            "exact" => {
                let operation = &condition.operands[0];
                let sort = Sort::Scalar(operand(0)?.1);
                let [a, b] = [0, 1].map(|at| typing.term(&operation.operands[at], sort));
                Self::Exact(wrapping(operation)?, sort.scalar(), [a?, b?])
            }
            _ => Self::True(typing.term(condition, Sort::Scalar(Scalar::Bool))?),
        })
    }

    pub fn terms(&self) -> &[Pattern] {
        match self {
            Self::True(term) => std::slice::from_ref(term),
            Self::Exact(_, _, terms) => terms,
            Self::Hint(_) | Self::Met => &[],
        }
    }

    /// Whether it could be taken to hold when its [terms](Self::terms) have these values. Nothing
    /// is sure of a term that traps.
    pub fn may_hold(&self, values: Option<&[Value]>) -> bool {
        match (self, values) {
            (Self::True(_), Some([truth])) => truth.is_true(),
            (Self::Exact(op, ..), Some(&[a, b])) => is_exact(*op, &[a, b].map(Known::exactly)),
            _ => true,
        }
    }

    pub fn guard(self) -> Option<Guard<Operator, Known>> {
        Some(match self {
            Self::True(term) => Guard::Known(|known| known[0].low == 1, vec![term]),
            Self::Exact(op, _, terms) => {
                let test: fn(&[Known]) -> bool = match op {
                    Binary::Add => |known| is_exact(Binary::Add, known),
                    Binary::Sub => |known| is_exact(Binary::Sub, known),
                    _ => |known| is_exact(Binary::Mul, known),
                };
                Guard::Known(test, terms.into())
            }
            Self::Hint(guard) => guard,
            Self::Met => return None,
        })
    }
}

fn is_exact(op: Binary, operands: &[Known]) -> bool {
    let (low, high) = unwrapped(op, operands[0], operands[1]);
    let (least, most) = bounds(operands[0].ty);
    least <= low && high <= most
}

fn binary(op: Binary, ty: Scalar, a: Pattern, b: Pattern) -> Pattern {
    Pattern::Apply(Operator::binary(op, ty), vec![a, b])
}

fn number(ty: Scalar, bits: u64) -> Pattern {
    Pattern::Apply(Operator::constant(Value::new(ty, bits)), Vec::new())
}
