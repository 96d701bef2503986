//! ```text
//! (#pair? x)            =>   (branch (test pair? x) '#t '#f)
//! (if (f) a b)          =>   (branch (test #true? (f)) a b)
//! (begin x '1 (f) y)    =>   (begin (f) y)
//! ```
//!
//! The pass is strict, so a form that is added to the stage cannot pass through it unconsidered.

use filo::prelude::*;

use crate::stages::{Lifted, lifted::*};
use crate::{Datum, Prim};

/// Separates the expressions that decide a branch from those that give a value.
#[pass(
    stage = Lifted, strict(Expr), removes(If), builds(Branch, Truth, Test, Quote, Let, Begin),
    order = manual, inherits = Context,
)]
pub struct NormaliseContexts;

/// What an expression is evaluated for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Context {
    #[default]
    Value,
    Test,
}

impl Rewrite<Expr> for NormaliseContexts {
    fn rewrite(&self, id: Id<Expr>, expr: Expr, cx: &mut Cx<Self>) -> Id<Expr> {
        let is_test = cx.inherited == Context::Test;
        match expr {
            Expr::If { test, then, otherwise } => {
                let test = cx.visit_in(Context::Test, test);
                build!(cx, Branch { test, then: cx.visit(then), otherwise: cx.visit(otherwise) })
            }
            Expr::Let { bindings, body } => {
                let bindings = bindings.iter().map(|&one| cx.visit_in(Context::Value, one));
                build!(cx, Let { bindings: bindings.collect(), body: cx.visit(body) })
            }
            Expr::Begin { mut effects, value } => {
                effects.retain(|effect| !cx.is::<Quote>(*effect) && !cx.is::<Ref>(*effect));
                build!(cx, Begin { effects: values(&effects, cx), value: cx.visit(value) })
            }
            Expr::Quote(datum) if is_test => cx.add(Truth(datum != Datum::FALSE)),
            Expr::Apply { prim, args } if prim.is_predicate() => {
                let test = build!(cx, Test { prim, args: values(&args, cx) });
                if is_test {
                    return test;
                }
                let [then, otherwise] = [true, false].map(Datum::Boolean);
                build!(cx, Branch { test, then: Quote(then), otherwise: Quote(otherwise) })
            }
            Expr::Quote(_)
            | Expr::Ref(_)
            | Expr::Apply { .. }
            | Expr::Call { .. }
            | Expr::CallKnown { .. }
            | Expr::Allocate { .. }
            | Expr::Fill { .. }
            | Expr::Slot { .. } => {
                let value = cx.inheriting(Context::Value, |cx| cx.visit_children(id));
                build!(cx, if is_test { Test { prim: Prim::IsTrue, args: [value] } } else { value })
            }
            Expr::Branch { .. } | Expr::Truth(_) | Expr::Test { .. } => id,
        }
    }
}

fn values(exprs: &[Id<Expr>], cx: &mut Cx<NormaliseContexts>) -> List<Id<Expr>> {
    exprs.iter().map(|&expr| cx.visit_in(Context::Value, expr)).collect()
}
