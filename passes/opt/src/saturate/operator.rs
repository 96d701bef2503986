//! Ssa's operations on scalars, as an e-graph's operators.

use filo_ir::List;
use filo_ssa::{Effect, Op, Operation, Scalar, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    /// An operation, typed so that a rule for one type cannot match another. `on` is the type of
    /// its last operand.
    Typed { op: Op, on: Scalar, gives: Scalar },
    /// A parameter, or the result of something with an effect.
    Unknown(u32),
}

impl Operator {
    pub fn constant(value: Value) -> Self {
        Self::Typed { op: Op::Const(value), on: value.ty(), gives: value.ty() }
    }

    pub fn value(self) -> Option<Value> {
        if let Self::Typed { op: Op::Const(value), .. } = self { Some(value) } else { None }
    }

    /// Applies it to constants, by [`Op::fold`] or the like.
    pub fn apply(
        self,
        operands: &[Self],
        by: fn(Op, &[Value], Scalar) -> Option<Value>,
    ) -> Option<Self> {
        let Self::Typed { op, gives, .. } = self else { return None };
        let values: List<_> =
            operands.iter().map(|operand| operand.value()).collect::<Option<_>>()?;
        by(op, &values, gives).map(Self::constant)
    }
}

/// Whether a custom operation can go in an e-graph, and a rule about it can be tried.
pub fn suits_rules(operation: &Operation) -> bool {
    matches!(operation.effect, Effect::Pure | Effect::MayTrap) && operation.evaluate.is_some()
}

impl filo_eqsat::Operator for Operator {
    fn fold(self, operands: &[Self]) -> Option<Self> {
        self.apply(operands, Op::fold)
    }
}
