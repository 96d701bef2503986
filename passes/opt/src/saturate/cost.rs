//! The `cost` option: what each operation costs, and which may be brought in.

use std::collections::BTreeMap;

use filo_ir::{Diagnostic, SourceMap};
use filo_pass::{OptionValue, Ron};
use filo_ssa::{Binary, Op, Scalar, Unary};

pub enum Cost {
    /// A processor's costs, bringing in only what Bril has.
    Portable,
    /// Bril's count of executed instructions.
    Instructions,
    /// A processor's costs, with any operation.
    Native,
    /// `Instructions`, but for the operations named.
    Table(BTreeMap<String, u16>),
}

impl Cost {
    pub fn of(&self, op: Op, on: Scalar) -> u16 {
        match self {
            Self::Portable | Self::Native => cycles(op),
            _ => self.listed(op).or(in_bril(op, on)).unwrap_or(1),
        }
    }

    /// Whether an operation may be brought into a function that does not use it.
    pub fn allows(&self, op: Op, on: Scalar) -> bool {
        let is_bril_type = matches!(on, Scalar::I64 | Scalar::F64 | Scalar::Bool | Scalar::Char);
        matches!(self, Self::Native)
            || !is_bril_type
            || in_bril(op, on) == Some(1)
            || self.listed(op).is_some()
    }

    fn listed(&self, op: Op) -> Option<u16> {
        let Self::Table(table) = self else { return None };
        match op {
            Op::Const(_) => table.get("const").copied(),
            _ => table.get(&op.to_string()).copied(),
        }
    }
}

/// How many Bril instructions run for an operation on one of Bril's types, if it can be done.
fn in_bril(op: Op, on: Scalar) -> Option<u16> {
    use Binary::*;
    use Scalar::{Bool, Char};
    Some(match (op, on) {
        (Op::Binary(And | Or) | Op::Unary(Unary::Not), Bool) => 1,
        (Op::Binary(Ne | Xor), Bool) | (Op::Unary(Unary::FNeg), _) => 4,
        (Op::Binary(Eq), Bool) | (Op::Convert, Bool) => 5,
        (Op::Binary(_), Bool) | (Op::Binary(And | Or | Xor | Shl | Shr | FRem), _) => return None,
        (Op::Binary(Ne | FNe) | Op::Unary(_), _) => 2,
        (Op::Binary(Rem) | Op::Select, _) => 3,
        (Op::Convert, on) if on != Char => return None,
        _ => 1,
    })
}

/// Roughly the latency. A constant is part of the instruction that uses it.
fn cycles(op: Op) -> u16 {
    use Binary::*;
    match op {
        Op::Const(_) => 0,
        Op::Binary(Mul) => 3,
        Op::Binary(FAdd | FSub) => 3,
        Op::Binary(FMul) | Op::Custom(_) => 4,
        Op::Binary(FDiv) => 14,
        Op::Binary(Div | Rem) => 20,
        Op::Binary(FRem) => 40,
        _ => 1,
    }
}

impl OptionValue for Cost {
    fn read(value: Ron<'_>, _: &SourceMap) -> Result<Self, Diagnostic> {
        const MODELS: [&str; 4] = ["Portable", "Instructions", "Native", "Table"];
        let (name, rest) = value.split_name();
        match (name.text(), rest.text()) {
            ("Portable", "") => Ok(Self::Portable),
            ("Instructions", "") => Ok(Self::Instructions),
            ("Native", "") => Ok(Self::Native),
            ("Table", _) => {
                let table: BTreeMap<String, u16> = rest.inner()?.parse()?;
                let names = || Op::names().chain(["const"]);
                match table.keys().find(|key| names().all(|name| name != *key)) {
                    Some(key) => {
                        Err(value.error(format!("unknown operation `{key}`")).suggest(key, names()))
                    }
                    None => Ok(Self::Table(table)),
                }
            }
            (name, _) => Err(value
                .error(format!("unknown cost model `{}`", value.text()))
                .note(format!("the models are {}({{\"mul\": 3, …}})", MODELS.join(", ")))
                .suggest(name, MODELS)),
        }
    }
}
