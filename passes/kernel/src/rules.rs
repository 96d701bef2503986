//! Which types have which operators. Inference and the verifier both ask here.

use filo_ast::{BinaryOp, Scalar, UnaryOp};

/// Whether `op` applies to a value that is represented by `operand`, or by no scalar.
pub fn has_unary(op: UnaryOp, operand: Option<Scalar>) -> bool {
    operand.is_some_and(|ty| match op {
        UnaryOp::Neg => ty.is_signed() || ty.is_float(),
        UnaryOp::Not => op.primitive(ty).accepts(ty),
    })
}

/// Whether `op` applies to two values that are represented by `operand`, or by no scalar.
pub fn has_binary(op: BinaryOp, operand: Option<Scalar>) -> bool {
    match operand {
        Some(ty) => op.primitive(ty).result(ty).is_some(),
        None => matches!(op, BinaryOp::Eq | BinaryOp::Ne),
    }
}
