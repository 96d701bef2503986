//! ```text
//! ((lambda (x) body) value)   =>   (let ((x value)) body)
//! ```
//!
//! A call with the wrong number of arguments is left to trap.

use std::iter::zip;

use filo::prelude::*;

use crate::stages::{Core, core::*};

/// Turns a call of a `lambda` into a `let`, which needs no closure.
#[pass(stage = Core, rewrites(Call), builds(Let), only_above(Lambda))]
pub struct InlineDirectCalls;

impl Rewrite<Call> for InlineDirectCalls {
    fn rewrite(&self, id: Id<Expr>, Call { callee, args }: Call, cx: &mut Cx<Self>) -> Id<Expr> {
        pattern! { cx, match callee {
            Lambda { params, body } if params.len() == args.len() => {
                cx.remark(id, |_| "this call became a `let`".into());
                build!(cx, Let {
                    bindings: [for (name, value) in zip(params, args) { Binding { name, value } }],
                    body,
                })
            }
            _ => id,
        }}
    }
}
