//! The typing rule of each operation.

use filo_ir::Symbol;

use crate::{Op, Scalar, Signature, Type, converts};

impl Op {
    /// Whether it can take operands of these types and give this result. `signature` looks a
    /// function up by name.
    pub fn accepts<'a>(
        self,
        operands: &[Type],
        result: Option<Type>,
        signature: impl Fn(Symbol) -> Option<&'a Signature>,
    ) -> bool {
        use Type::{Array, Function, Pointer, Struct};
        let calls =
            |callee: &Signature, args: &[Type]| callee.params == args && callee.result == result;
        match (self, operands, result) {
            (Op::Const(value), [], Some(ty)) => ty.lowered() == value.ty().into(),
            (Op::Undef, [], Some(_)) | (Op::Nop | Op::WriteText(_), [], None) => true,
            (Op::Copy | Op::Set | Op::Get, &[a], Some(ty)) => a == ty,
            (Op::Unary(op), &[Type::Scalar(a)], Some(ty)) => op.accepts(a) && ty == a.into(),
            (Op::Binary(op), &[Type::Scalar(a), b], Some(Type::Scalar(ty))) => {
                b == a.into() && op.result(a) == Some(ty)
            }
            (Op::Select, &[Type::BOOL, a, b], Some(ty)) => a == ty && b == ty,
            (Op::Convert, &[Type::Scalar(a)], Some(Type::Scalar(ty))) => converts(a, ty),
            (Op::Bitcast, &[a], Some(ty)) => raw_bits(a).is_some() && raw_bits(a) == raw_bits(ty),
            (Op::ToChar, &[Type::Scalar(a)], Some(Type::CHAR)) => a.is_integer(),
            (Op::Pack, members, Some(Struct(fields))) => members == *fields,
            (Op::Pack, members, Some(Array(ty, length))) => {
                members.len() == length as usize && members.iter().all(|a| *a == *ty)
            }
            (Op::Extract(index), &[a], Some(ty)) => a.member(index) == Some(ty),
            (Op::Slot, [], Some(Pointer(_))) | (Op::Alloc, [Type::I64], Some(Pointer(_))) => true,
            (Op::Free, [Pointer(_)], None) | (Op::Write, [Type::Scalar(_)], None) => true,
            (Op::Load, &[Pointer(pointee)], Some(ty))
            | (Op::Store, &[Pointer(pointee), ty], None) => *pointee == ty,
            (Op::Move, &[Pointer(a), Pointer(b)], None)
            | (Op::Offset, &[Pointer(a), Type::I64], Some(Pointer(b))) => a == b,
            (Op::Field(index), &[Pointer(a)], Some(Pointer(ty))) => {
                matches!(*a, Struct(_)) && a.member(index) == Some(*ty)
            }
            (Op::Element, &[Pointer(a), Type::I64], Some(Pointer(ty))) => {
                matches!(*a, Array(element, _) if element == ty)
            }
            (Op::Call(name), args, _) => signature(name).is_some_and(|callee| calls(callee, args)),
            (Op::Address(name), [], Some(Function(ty))) => signature(name) == Some(&*ty),
            (Op::CallIndirect, [Function(callee), args @ ..], _) => calls(callee, args),
            (Op::Print, values, None) => {
                values.iter().all(|ty| matches!(ty, Type::Scalar(_) | Pointer(_)))
            }
            (Op::Custom(operation), ..) => (operation.accepts)(operands, result),
            (Op::Runtime(function), ..) => {
                function.params.iter().map(|&ty| Type::Scalar(ty)).eq(operands.iter().copied())
                    && function.result.map(Type::Scalar) == result
            }
            _ => false,
        }
    }
}

/// The width of a type for which every pattern of bits is a value.
fn raw_bits(ty: Type) -> Option<u32> {
    match ty {
        Type::Scalar(Scalar::Bool | Scalar::Char)
        | Type::Struct(_)
        | Type::Array(..)
        | Type::Opaque(_) => None,
        Type::Scalar(number) => Some(number.bits()),
        Type::Pointer(_) | Type::Function(_) => Some(64),
    }
}
