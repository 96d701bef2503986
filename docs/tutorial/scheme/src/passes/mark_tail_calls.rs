//! ```text
//! (block (x (invoke f)) (invoke g x))   =>   (block (x (inner-call f)) (tail-call g x))
//! ```
//!
//! A test holds calls only in its statements, so a call outside every statement is a tail call.

use filo::prelude::*;

use crate::stages::{Normal, normal::*};

/// Tells the calls that end a procedure from those that return to it.
#[pass(
    stage = Normal, removes(Invoke), rewrites(Statement), builds(InnerCall, TailCall),
    gone(Apply, Test, Call, CallKnown, Let, Begin),
    order = top_down, only_above(Invoke), inherits = Place,
)]
pub struct MarkTailCalls;

/// Whether anything is left to do after an expression.
#[derive(Clone, Copy, Default)]
pub enum Place {
    #[default]
    Tail,
    Inner,
}

impl Rewrite<Statement> for MarkTailCalls {
    fn rewrite(&self, id: Id<Statement>, _: Statement, cx: &mut Cx<Self>) -> Id<Statement> {
        cx.inherited = Place::Inner;
        id
    }
}

impl Rewrite<Invoke> for MarkTailCalls {
    fn rewrite(&self, _: Id<Expr>, call: Invoke, cx: &mut Cx<Self>) -> Id<Expr> {
        let Invoke { code, operands } = call;
        match cx.inherited {
            Place::Tail => cx.add(TailCall { code, operands }),
            Place::Inner => cx.add(InnerCall { code, operands }),
        }
    }
}
