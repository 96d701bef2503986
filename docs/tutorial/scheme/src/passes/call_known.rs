//! ```text
//! (close ((f program.f)) (f x))   =>   (close ((f program.f)) (call-known program.f f x))
//! ```
//!
//! It sees a closure's code only at its `Close`, and only in that item. So it is legal after
//! `lift-code` or `make-closures-explicit`, but finds less there.

use filo::prelude::*;

use crate::stages::{Pure, pure::*};

/// Calls code directly where it is known, with no check of the closure.
#[pass(
    name = "call-known", stage = Pure, rewrites(Close, Call), builds(CallKnown), gone(Fix, Closures),
    order = top_down, only_within(Close), state = LocalMap<Option<(Symbol, usize)>>,
)]
pub struct CallKnownCode;

impl Rewrite<Close> for CallKnownCode {
    fn rewrite(&self, id: Id<Expr>, close: Close, cx: &mut Cx<Self>) -> Id<Expr> {
        for capture in close.captures {
            let Capture { name, code, arity, .. } = cx.get(capture);
            cx.state[name] = Some((code, arity));
        }
        id
    }
}

impl Rewrite<Call> for CallKnownCode {
    fn rewrite(&self, id: Id<Expr>, Call { callee, args }: Call, cx: &mut Cx<Self>) -> Id<Expr> {
        match cx.get_as(callee).and_then(|Ref(name)| cx.state[name]) {
            Some((code, arity)) if arity == args.len() => {
                cx.remark(id, |_| format!("this calls `{code}` directly"));
                build!(cx, CallKnown { code, args: [callee, ..args] })
            }
            _ => id,
        }
    }
}
