//! What the operations on scalars compute. Evaluators, constant folding and the e-graph all call
//! these. Each is inlined, so a caller that fixes the operation and type gets just its own case.

use std::fmt;

use filo_ir::{Atom, Parsed, Parser, Printer};

use crate::{Scalar, Value};

/// Why an operation has no result. The program stops with this message and exit status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `div` or `rem` by zero.
    DivisionByZero,
    /// `to-char` of a number that is no Unicode scalar value.
    NotACharacter,
    /// What a custom operation says.
    Custom(&'static str),
}

impl Fault {
    /// The message.
    pub const fn message(self) -> &'static str {
        match self {
            Self::DivisionByZero => "division by zero",
            Self::NotACharacter => "not a valid character",
            Self::Custom(message) => message,
        }
    }
}

macro_rules! operations {
    ($(#[$doc:meta])* $kind:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`")] $(#[$variant_doc])* $variant,)*
        }

        impl $kind {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in IR text and in rules.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The operation with this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }

        impl Atom for $kind {
            fn print(&self, out: &mut Printer) {
                out.text(self.name());
            }

            fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
                input.word_as("an operation", Self::from_name)
            }
        }
    };
}

operations! {
    /// An operation on one scalar, with a result of the same type.
    Unary {
        Neg = "neg",
        /// flips every bit of an integer or `bool`.
        Not = "not",
        FNeg = "fneg",
    }
}

operations! {
    /// An operation on two scalars of one type. Integers wrap, and the type says whether they are
    /// signed. Floats follow IEEE 754, so only `fne` is true of a `NaN`.
    Binary {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        /// truncates, traps on zero, and gives `MIN` for `MIN / -1`.
        Div = "div",
        /// has the sign of the dividend, and traps on zero.
        Rem = "rem",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// masks its count to the width of the type.
        Shl = "shl",
        /// masks its count, and keeps the sign of a signed integer.
        Shr = "shr",
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
        FEq = "feq",
        FNe = "fne",
        FLt = "flt",
        FLe = "fle",
        FGt = "fgt",
        FGe = "fge",
    }
}

impl Unary {
    /// Whether it takes an operand of this type.
    pub fn accepts(self, operand: Scalar) -> bool {
        match self {
            Self::Neg => operand.is_integer(),
            Self::Not => operand.is_integer() || operand == Scalar::Bool,
            Self::FNeg => operand.is_float(),
        }
    }

    /// Its result.
    #[inline(always)]
    pub fn apply(self, a: Value) -> Value {
        let bits = match self {
            Self::Neg => a.bits().wrapping_neg(),
            Self::Not => !a.bits(),
            Self::FNeg => a.bits() ^ 1 << (a.ty().bits() - 1),
        };
        Value::new(a.ty(), bits)
    }
}

impl Binary {
    /// The type of its result, if it takes operands of this type.
    pub fn result(self, operands: Scalar) -> Option<Scalar> {
        use Binary::*;
        let accepted = match self {
            Add | Sub | Mul | Div | Rem | Shl | Shr => operands.is_integer(),
            And | Or | Xor => operands.is_integer() || operands == Scalar::Bool,
            Eq | Ne | Lt | Le | Gt | Ge => !operands.is_float(),
            FAdd | FSub | FMul | FDiv | FRem | FEq | FNe | FLt | FLe | FGt | FGe => {
                operands.is_float()
            }
        };
        accepted.then_some(if self.is_comparison() { Scalar::Bool } else { operands })
    }

    /// Whether its result is a `bool` whatever its operands are.
    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | FEq | FNe | FLt | FLe | FGt | FGe)
    }

    /// The comparison that is true where this one is false, if there is one.
    pub fn negated(self) -> Option<Self> {
        use Binary::*;
        let pairs = [(Eq, Ne), (Lt, Ge), (Le, Gt), (FEq, FNe)];
        pairs
            .into_iter()
            .flat_map(|(a, b)| [(a, b), (b, a)])
            .find(|pair| pair.0 == self)
            .map(|pair| pair.1)
    }

    /// The operation that gives the same result with its operands swapped, if there is one.
    pub fn swapped(self) -> Option<Self> {
        use Binary::*;
        Some(match self {
            Add | Mul | And | Or | Xor | Eq | Ne | FAdd | FMul | FEq | FNe => self,
            Lt => Gt,
            Gt => Lt,
            Le => Ge,
            Ge => Le,
            FLt => FGt,
            FGt => FLt,
            FLe => FGe,
            FGe => FLe,
            Sub | Div | Rem | Shl | Shr | FSub | FDiv | FRem => return None,
        })
    }

    /// Its result.
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Result<Value, Fault> {
        use Binary::*;
        let (ty, x, y) = (a.ty(), a.bits(), b.bits());
        let int = |bits| Value::new(ty, bits);
        // An `f64` has over twice the digits of an `f32`, so rounding twice changes nothing.
        let float = |value| Value::float(ty, value);
        let shift = y & u64::from(ty.bits() - 1);
        Ok(match self {
            Add => int(x.wrapping_add(y)),
            Sub => int(x.wrapping_sub(y)),
            Mul => int(x.wrapping_mul(y)),
            Div | Rem if y == 0 => return Err(Fault::DivisionByZero),
            Div => {
                int(if ty.is_signed() { (x as i64).wrapping_div(y as i64) as u64 } else { x / y })
            }
            Rem => {
                int(if ty.is_signed() { (x as i64).wrapping_rem(y as i64) as u64 } else { x % y })
            }
            And => int(x & y),
            Or => int(x | y),
            Xor => int(x ^ y),
            Shl => int(x << shift),
            Shr => int(if ty.is_signed() { (x as i64 >> shift) as u64 } else { x >> shift }),
            Eq => (x == y).into(),
            Ne => (x != y).into(),
            Lt => (a.as_integer() < b.as_integer()).into(),
            Le => (a.as_integer() <= b.as_integer()).into(),
            Gt => (a.as_integer() > b.as_integer()).into(),
            Ge => (a.as_integer() >= b.as_integer()).into(),
            FAdd => float(a.as_float() + b.as_float()),
            FSub => float(a.as_float() - b.as_float()),
            FMul => float(a.as_float() * b.as_float()),
            FDiv => float(a.as_float() / b.as_float()),
            FRem => float(a.as_float() % b.as_float()),
            FEq => (a.as_float() == b.as_float()).into(),
            FNe => (a.as_float() != b.as_float()).into(),
            FLt => (a.as_float() < b.as_float()).into(),
            FLe => (a.as_float() <= b.as_float()).into(),
            FGt => (a.as_float() > b.as_float()).into(),
            FGe => (a.as_float() >= b.as_float()).into(),
        })
    }
}

/// Whether [`convert`] goes from one type to the other: between numbers, from `bool` or `char` to
/// an integer, and from `u8` to `char`.
pub fn converts(from: Scalar, to: Scalar) -> bool {
    to.is_integer()
        || to.is_float() && (from.is_integer() || from.is_float())
        || (from, to) == (Scalar::U8, Scalar::Char)
}

/// Converts as Rust's `as` does: integers wrap, and a float saturates, with `NaN` giving 0.
#[inline(always)]
pub fn convert(value: Value, to: Scalar) -> Value {
    match (value.ty().is_float(), to) {
        (true, Scalar::F32 | Scalar::F64) => Value::float(to, value.as_float()),
        (true, _) => {
            let magnitude = 1i128 << (to.bits() - u32::from(to.is_signed()));
            let least = if to.is_signed() { -magnitude } else { 0 };
            Value::new(to, (value.as_float() as i128).clamp(least, magnitude - 1) as u64)
        }
        (false, Scalar::F32) => (value.as_integer() as f32).into(),
        (false, Scalar::F64) => (value.as_integer() as f64).into(),
        (false, _) => Value::new(to, value.bits()),
    }
}

/// The same bits in a type of the same size, except that every `NaN` gives those of the positive
/// quiet one. Which `NaN` an operation makes varies by machine and by pass, so none may show.
#[inline(always)]
pub fn bitcast(value: Value, to: Scalar) -> Value {
    let bits = match value.ty() {
        Scalar::F32 if value.as_float().is_nan() => 0x7fc0_0000,
        Scalar::F64 if value.as_float().is_nan() => 0x7ff8_0000_0000_0000,
        _ => value.bits(),
    };
    Value::new(to, bits)
}

/// The character with this number.
#[inline(always)]
pub fn to_char(value: Value) -> Result<Value, Fault> {
    u32::try_from(value.as_integer())
        .ok()
        .and_then(char::from_u32)
        .map(Value::from)
        .ok_or(Fault::NotACharacter)
}
