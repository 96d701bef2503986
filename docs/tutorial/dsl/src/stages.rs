//! Formulas, before and after they are checked.

use filo::prelude::*;
use filo::ssa::{Binary, Op, Type, Value};

language! {
    /// Formulas as they are written.
    stage Parsed {
        type Var = Symbol;
        Formula = { params: [Param], body: Expr };
        Param = { name: bind Var, ty: Type };
        Expr = Number(Value) | Ref(Var) | Infix(Binary, Expr, Expr) | Call(Op, Expr)
             | If { test: Expr, then: Expr, otherwise: Expr };
    }
    /// Names are resolved, and everything has a type.
    stage Typed extends Parsed { type Var = Local; note Expr: Type; note Local: Type; }
}
