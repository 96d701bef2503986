//! Which of Bril's types and operations are which of Cfg's. Import and export read the one table.

use filo_ssa::{Binary, Op, Scalar, Type as CfgType, Unary};

use crate::{Base, Opcode, Type};

const TYPES: [(Base, Scalar); 4] = [
    (Base::Int, Scalar::I64),
    (Base::Bool, Scalar::Bool),
    (Base::Float, Scalar::F64),
    (Base::Char, Scalar::Char),
];

/// The types of the first operand and of the result, where they decide the opcode.
type Shape = Option<(Type, Type)>;

const INT: Shape = Some((Type::INT, Type::INT));
const BOOL: Shape = Some((Type::BOOL, Type::BOOL));
const INT_TEST: Shape = Some((Type::INT, Type::BOOL));
const CHAR_TEST: Shape = Some((Type::CHAR, Type::BOOL));

const OPERATIONS: &[(Opcode, Op, Shape)] = &[
    (Opcode::Id, Op::Copy, None),
    (Opcode::Add, Op::Binary(Binary::Add), INT),
    (Opcode::Sub, Op::Binary(Binary::Sub), INT),
    (Opcode::Mul, Op::Binary(Binary::Mul), INT),
    (Opcode::Div, Op::Binary(Binary::Div), INT),
    (Opcode::Eq, Op::Binary(Binary::Eq), INT_TEST),
    (Opcode::Lt, Op::Binary(Binary::Lt), INT_TEST),
    (Opcode::Gt, Op::Binary(Binary::Gt), INT_TEST),
    (Opcode::Le, Op::Binary(Binary::Le), INT_TEST),
    (Opcode::Ge, Op::Binary(Binary::Ge), INT_TEST),
    (Opcode::Not, Op::Unary(Unary::Not), BOOL),
    (Opcode::And, Op::Binary(Binary::And), BOOL),
    (Opcode::Or, Op::Binary(Binary::Or), BOOL),
    (Opcode::Print, Op::Print, None),
    (Opcode::Nop, Op::Nop, None),
    (Opcode::Undef, Op::Undef, None),
    (Opcode::Alloc, Op::Alloc, None),
    (Opcode::Free, Op::Free, None),
    (Opcode::Load, Op::Load, None),
    (Opcode::Store, Op::Store, None),
    (Opcode::PtrAdd, Op::Offset, None),
    (Opcode::Fadd, Op::Binary(Binary::FAdd), None),
    (Opcode::Fsub, Op::Binary(Binary::FSub), None),
    (Opcode::Fmul, Op::Binary(Binary::FMul), None),
    (Opcode::Fdiv, Op::Binary(Binary::FDiv), None),
    (Opcode::Feq, Op::Binary(Binary::FEq), None),
    (Opcode::Flt, Op::Binary(Binary::FLt), None),
    (Opcode::Fgt, Op::Binary(Binary::FGt), None),
    (Opcode::Fle, Op::Binary(Binary::FLe), None),
    (Opcode::Fge, Op::Binary(Binary::FGe), None),
    (Opcode::Ceq, Op::Binary(Binary::Eq), CHAR_TEST),
    (Opcode::Clt, Op::Binary(Binary::Lt), CHAR_TEST),
    (Opcode::Cgt, Op::Binary(Binary::Gt), CHAR_TEST),
    (Opcode::Cle, Op::Binary(Binary::Le), CHAR_TEST),
    (Opcode::Cge, Op::Binary(Binary::Ge), CHAR_TEST),
    (Opcode::CharToInt, Op::Convert, Some((Type::CHAR, Type::INT))),
    (Opcode::IntToChar, Op::ToChar, None),
    (Opcode::FloatToBits, Op::Bitcast, Some((Type::FLOAT, Type::INT))),
    (Opcode::BitsToFloat, Op::Bitcast, Some((Type::INT, Type::FLOAT))),
];

/// The operation for an opcode whose only operands are variables.
pub(crate) fn op_of(opcode: Opcode) -> Option<Op> {
    OPERATIONS.iter().find(|row| row.0 == opcode).map(|row| row.1)
}

/// The one instruction that does `op` on these types, if Bril has one.
pub(crate) fn opcode_of(op: Op, operand: Option<Type>, result: Option<Type>) -> Option<Opcode> {
    let fits = |shape: Shape| shape.is_none() || shape == operand.zip(result);
    OPERATIONS.iter().find(|row| row.1 == op && fits(row.2)).map(|row| row.0)
}

impl Type {
    pub(crate) fn to_cfg(self) -> CfgType {
        let (_, scalar) = TYPES.iter().find(|row| row.0 == self.base).expect("types are checked");
        (0..self.pointers).fold(CfgType::Scalar(*scalar), |ty, _| ty.pointer())
    }

    pub(crate) fn from_cfg(mut ty: CfgType) -> Option<Self> {
        let mut pointers = 0u8;
        while let Some(pointee) = ty.pointee() {
            (ty, pointers) = (pointee, pointers.checked_add(1)?);
        }
        let (base, _) = TYPES.into_iter().find(|row| Some(row.1) == ty.scalar())?;
        Some(Self { base, pointers })
    }
}
