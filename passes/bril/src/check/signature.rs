//! What each operation takes and gives.

use std::fmt;

use crate::{Opcode, Type};

/// The type of an operand or a result. `T` is one type throughout an instruction.
#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Exactly(Type),
    T,
    PointerToT,
}

const INT: Pattern = Pattern::Exactly(Type::INT);
const BOOL: Pattern = Pattern::Exactly(Type::BOOL);
const FLOAT: Pattern = Pattern::Exactly(Type::FLOAT);
const CHAR: Pattern = Pattern::Exactly(Type::CHAR);

/// The operands and the result of an operation whose typing needs no context.
pub(super) fn signature(op: Opcode) -> Option<(&'static [Pattern], Option<Pattern>)> {
    use Opcode::*;
    use Pattern::{PointerToT, T};
    Some(match op {
        Add | Sub | Mul | Div => (&[INT, INT], Some(INT)),
        Eq | Lt | Gt | Le | Ge => (&[INT, INT], Some(BOOL)),
        Not => (&[BOOL], Some(BOOL)),
        And | Or => (&[BOOL, BOOL], Some(BOOL)),
        Fadd | Fsub | Fmul | Fdiv => (&[FLOAT, FLOAT], Some(FLOAT)),
        Feq | Flt | Fgt | Fle | Fge => (&[FLOAT, FLOAT], Some(BOOL)),
        Ceq | Clt | Cgt | Cle | Cge => (&[CHAR, CHAR], Some(BOOL)),
        CharToInt => (&[CHAR], Some(INT)),
        IntToChar => (&[INT], Some(CHAR)),
        FloatToBits => (&[FLOAT], Some(INT)),
        BitsToFloat => (&[INT], Some(FLOAT)),
        Alloc => (&[INT], Some(PointerToT)),
        Free => (&[PointerToT], None),
        Load => (&[PointerToT], Some(T)),
        Store => (&[PointerToT, T], None),
        PtrAdd => (&[PointerToT, INT], Some(PointerToT)),
        Id => (&[T], Some(T)),
        Set => (&[T, T], None),
        Const | Get | Undef => (&[], Some(T)),
        Br => (&[BOOL], None),
        Jmp | Nop => (&[], None),
        Call | Ret | Print | Unknown(_) => return None,
    })
}

impl Pattern {
    /// Matches a type, and learns `T` from it if that is not yet known.
    pub fn accepts(self, ty: Type, t: &mut Option<Type>) -> bool {
        match self {
            Self::Exactly(wanted) => ty == wanted,
            Self::T => *t.get_or_insert(ty) == ty,
            Self::PointerToT => ty.pointee().is_some_and(|pointee| Self::T.accepts(pointee, t)),
        }
    }

    /// What it accepts, in words.
    pub fn describe(self, t: Option<Type>) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, t) {
            (Self::Exactly(ty), _) | (Self::T, Some(ty)) => write!(f, "`{ty}`"),
            (Self::PointerToT, Some(ty)) => write!(f, "`ptr<{ty}>`"),
            (Self::PointerToT, None) => f.write_str("a pointer"),
            (Self::T, None) => f.write_str("a value"),
        })
    }
}
