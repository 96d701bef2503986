//! Operations that stay whole until they are lowered.

use filo_ir::Local;

use super::Table;
use crate::{Builder, Effect, Fault, Op, Scalar, Type, Value};

static REGISTERED: Table<Operation> = Table::new();

/// What an [`Op::Custom`] means.
///
/// ```
/// # use filo_ssa::{Binary, Effect, Op, Operation, Type};
/// static SQUARE: Operation = Operation {
///     name: "square",
///     effect: Effect::Pure,
///     accepts: |operands, result| operands == [Type::I64] && result == Some(Type::I64),
///     evaluate: Some(|operands, _| Binary::Mul.apply(operands[0], operands[0])),
///     lower: |b, operands, _| Some(b.binary(Binary::Mul, operands[0], operands[0])),
/// };
///
/// SQUARE.register();
/// assert_eq!(Op::from_name("square"), Some(Op::Custom(&SQUARE)));
/// ```
pub struct Operation {
    /// How dumps and rules spell it.
    pub name: &'static str,
    /// What an optimiser may do with it.
    pub effect: Effect,
    /// Whether it can take operands of these types and give this result.
    pub accepts: fn(&[Type], Option<Type>) -> bool,
    /// What it computes, wherever its operands and result all lower to scalars. Elsewhere, or if
    /// this is `None`, it is never folded, and the evaluator runs its lowering.
    pub evaluate: Option<Evaluation>,
    /// What takes its place in the end.
    pub lower: Lowering,
}

/// From an operation's operands and the type of its result, the result or the reason to trap.
pub type Evaluation = fn(&[Value], Scalar) -> Result<Value, Fault>;

/// From an operation's operands and the type of its result, writes instructions and gives the
/// local that holds the result.
///
/// It may branch, loop, trap, assign its operands and use other custom operations, but not return.
/// To built-in operations, a value of an opaque type is one of the type that it lowers to.
pub type Lowering = fn(&mut Builder, &[Local], Option<Type>) -> Option<Local>;

impl Operation {
    /// Lets dumps and rules name it, throughout this process. To do so again changes nothing.
    ///
    /// # Panics
    ///
    /// If its name is not one word, or is that of another operation.
    pub fn register(&'static self) {
        assert!(!Op::is_reserved(self.name), "`{}` is a built-in operation", self.name);
        REGISTERED.add(self.name, self);
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        REGISTERED.get(name)
    }

    pub(crate) fn names() -> Vec<&'static str> {
        REGISTERED.names()
    }

    pub(crate) fn apply(&self, operands: &[Value], result: Scalar) -> Option<Result<Value, Fault>> {
        Some(self.evaluate?(operands, result).inspect(|value| {
            let (name, given) = (self.name, value.ty());
            assert!(given == result, "the evaluation of `{name}` gave `{given}`, not `{result}`");
        }))
    }
}
