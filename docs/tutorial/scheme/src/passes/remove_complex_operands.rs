//! ```text
//! (#cons (f x) y)   =>   (let ((t (invoke f x))) (operate cons t y))
//! ```
//!
//! No variable is set any more, so reading `y` after the call changes nothing.

use filo::prelude::*;

use crate::stages::{Normal, normal::*};

/// Makes every operand a variable.
#[pass(stage = Normal, removes(Apply, Test, Call, CallKnown), builds(Let, Operate, Check, Invoke))]
pub struct RemoveComplexOperands;

impl Rewrite<Apply> for RemoveComplexOperands {
    fn rewrite(&self, _: Id<Expr>, Apply { prim, args }: Apply, cx: &mut Cx<Self>) -> Id<Expr> {
        naming(&args, cx, |operands, cx| cx.add(Operate { prim, operands }))
    }
}

impl Rewrite<Test> for RemoveComplexOperands {
    fn rewrite(&self, _: Id<Expr>, Test { prim, args }: Test, cx: &mut Cx<Self>) -> Id<Expr> {
        naming(&args, cx, |operands, cx| cx.add(Check { prim, operands }))
    }
}

impl Rewrite<Call> for RemoveComplexOperands {
    fn rewrite(&self, _: Id<Expr>, mut call: Call, cx: &mut Cx<Self>) -> Id<Expr> {
        call.args.insert(0, call.callee);
        naming(&call.args, cx, |operands, cx| cx.add(Invoke { code: None, operands }))
    }
}

impl Rewrite<CallKnown> for RemoveComplexOperands {
    fn rewrite(&self, _: Id<Expr>, call: CallKnown, cx: &mut Cx<Self>) -> Id<Expr> {
        naming(&call.args, cx, |operands, cx| cx.add(Invoke { code: Some(call.code), operands }))
    }
}

/// Builds an operation on a variable for each argument, inside a `let` of those that are new.
fn naming(
    args: &[Id<Expr>],
    cx: &mut Cx<RemoveComplexOperands>,
    operation: impl FnOnce(List<Local>, &mut Cx<RemoveComplexOperands>) -> Id<Expr>,
) -> Id<Expr> {
    let (mut bindings, mut operands) = (List::new(), List::new());
    for &value in args {
        operands.push(cx.get_as(value).map(|Ref(name)| name).unwrap_or_else(|| {
            let name = cx.fresh_local(symbol!("t"), ());
            bindings.push(cx.add(Binding { name, value }));
            name
        }));
    }
    let body = operation(operands, cx);
    build!(cx, if bindings.is_empty() { body } else { Let { bindings, body } })
}
