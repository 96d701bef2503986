//! The language's operators, and the primitive operation that each stands for.

use filo_ssa::{Binary, Fault, Scalar, Unary, Value};

use crate::word::words;

words! {
    /// A prefix operator.
    UnaryOp, "`-` or `!`" { Neg = "-", Not = "!" }
}

words! {
    /// An infix operator that evaluates both its operands.
    BinaryOp, "an operator" {
        Add = "+", Sub = "-", Mul = "*", Div = "/", Rem = "%",
        BitAnd = "&", BitOr = "|", BitXor = "^", Shl = "<<", Shr = ">>",
        Eq = "==", Ne = "!=", Lt = "<", Le = "<=", Gt = ">", Ge = ">=",
    }
}

impl UnaryOp {
    /// The operation that it is on this type.
    pub fn primitive(self, operand: Scalar) -> Unary {
        match self {
            Self::Neg if operand.is_float() => Unary::FNeg,
            Self::Neg => Unary::Neg,
            Self::Not => Unary::Not,
        }
    }

    /// Its result.
    pub fn apply(self, operand: Value) -> Value {
        self.primitive(operand.ty()).apply(operand)
    }
}

impl BinaryOp {
    /// The operation that it is on this type.
    pub fn primitive(self, operands: Scalar) -> Binary {
        let either = |integer, float| if operands.is_float() { float } else { integer };
        match self {
            Self::Add => either(Binary::Add, Binary::FAdd),
            Self::Sub => either(Binary::Sub, Binary::FSub),
            Self::Mul => either(Binary::Mul, Binary::FMul),
            Self::Div => either(Binary::Div, Binary::FDiv),
            Self::Rem => either(Binary::Rem, Binary::FRem),
            Self::BitAnd => Binary::And,
            Self::BitOr => Binary::Or,
            Self::BitXor => Binary::Xor,
            Self::Shl => Binary::Shl,
            Self::Shr => Binary::Shr,
            Self::Eq => either(Binary::Eq, Binary::FEq),
            Self::Ne => either(Binary::Ne, Binary::FNe),
            Self::Lt => either(Binary::Lt, Binary::FLt),
            Self::Le => either(Binary::Le, Binary::FLe),
            Self::Gt => either(Binary::Gt, Binary::FGt),
            Self::Ge => either(Binary::Ge, Binary::FGe),
        }
    }

    /// Its result.
    pub fn apply(self, left: Value, right: Value) -> Result<Value, Fault> {
        self.primitive(left.ty()).apply(left, right)
    }

    /// Whether it gives a `bool`, whatever its operands are.
    pub fn is_comparison(self) -> bool {
        self.primitive(Scalar::I64).is_comparison()
    }

    /// Whether its right operand is a count, which may have any integer type.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }
}
