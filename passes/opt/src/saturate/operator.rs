//! Ssa's arithmetic, as an e-graph's operators.

use std::fmt;

use filo_ir::List;
use filo_ssa::{Binary, Effect, Op, Operation, Scalar, Value};

/// How an address is typed, which only `offset` takes.
pub const ADDRESS: Scalar = Scalar::U64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    /// An operation, typed so that a rule for one type cannot match another. `on` is the type of
    /// its last operand.
    Typed { op: Op, on: Scalar, gives: Scalar },
    /// For rules to compute constants with. No instruction does it.
    TrailingZeros(Scalar),
    /// A parameter, or the result of something with an effect. See [`Known::rank`].
    ///
    /// [`Known::rank`]: super::known::Known::rank
    Unknown { number: u32, ty: Scalar, rank: u32 },
}

impl Operator {
    pub const OFFSET: Self = Self::Typed { op: Op::Offset, on: Scalar::I64, gives: ADDRESS };

    pub fn constant(value: Value) -> Self {
        Self::Typed { op: Op::Const(value), on: value.ty(), gives: value.ty() }
    }

    pub fn binary(op: Binary, on: Scalar) -> Self {
        let gives = if op.is_comparison() { Scalar::Bool } else { on };
        Self::Typed { op: Op::Binary(op), on, gives }
    }

    pub fn value(self) -> Option<Value> {
        if let Self::Typed { op: Op::Const(value), .. } = self { Some(value) } else { None }
    }

    pub fn gives(self) -> Scalar {
        let (Self::Typed { gives: ty, .. } | Self::TrailingZeros(ty) | Self::Unknown { ty, .. }) =
            self;
        ty
    }

    /// Its result, unless it traps. An address counts values, since all that rules can say of
    /// addresses is then true whatever the values' size.
    pub fn evaluate(self, operands: &[Value]) -> Option<Value> {
        match (self, operands) {
            (Self::OFFSET, [base, count]) => {
                Some(Value::new(ADDRESS, base.bits().wrapping_add(count.bits())))
            }
            (Self::Typed { op, gives, .. }, _) => op.evaluate(operands, gives)?.ok(),
            (Self::TrailingZeros(ty), [value]) => {
                Some(Value::new(ty, value.bits().trailing_zeros().min(ty.bits()).into()))
            }
            _ => None,
        }
    }

    /// As [`evaluate`](Self::evaluate), where an optimiser may use the result.
    pub fn fold_values(self, operands: &[Value]) -> Option<Value> {
        match self {
            Self::Typed { op, gives, .. } => op.fold(operands, gives),
            _ => self.evaluate(operands),
        }
    }
}

/// Turns `gt` and `ge` into `lt` and `le`, so that one rule serves both.
pub fn facing_left<T>(op: Op, operands: &mut [T]) -> Op {
    use Binary::{FGe, FGt, Ge, Gt};
    let Op::Binary(greater @ (Gt | Ge | FGt | FGe)) = op else { return op };
    operands.reverse();
    greater.swapped().map_or(op, Op::Binary)
}

/// Whether a custom operation can go in an e-graph, and a rule about it can be tried.
pub fn suits_rules(operation: &Operation) -> bool {
    matches!(operation.effect, Effect::Pure | Effect::MayTrap) && operation.evaluate.is_some()
}

impl filo_eqsat::Operator for Operator {
    fn fold(self, operands: &[Self]) -> Option<Self> {
        let values: List<_> =
            operands.iter().map(|operand| operand.value()).collect::<Option<_>>()?;
        self.fold_values(&values).map(Self::constant)
    }

    fn commutes(self) -> bool {
        matches!(self, Self::Typed { op: Op::Binary(op), .. } if op.swapped() == Some(op))
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Typed { op: Op::Const(value), .. } => value.fmt(f),
            Self::Typed { op, .. } => op.fmt(f),
            Self::TrailingZeros(_) => f.write_str("trailing-zeros"),
            Self::Unknown { number, .. } => write!(f, "?{number}"),
        }
    }
}
