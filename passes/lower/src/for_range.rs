//! ```text
//! for i in a..b { body }   =>   var next = a; let end = b;
//!                               while next < end { let i = next; next = i + 1; body }
//! ```
//!
//! The step comes before the body, so `continue` needs no help. After the last value of `a..=b`
//! the counter may wrap, so there a flag says whether to go on.

use filo_ast::typed::{Assign, Binary, Block, Expr, ForRange, Let, Literal, Var, While};
use filo_ast::{BinaryOp, Mode, Type, Typed, Value};
use filo_ir::{Id, Local};
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns a loop over a range into a `while`.
#[pass(
    stage = Typed,
    name = "for-range",
    removes(ForRange),
    builds(While, Block, Let, Var, Literal, Assign, Binary)
)]
pub struct ForRangeLoops;

impl Rewrite<ForRange> for ForRangeLoops {
    fn rewrite(&self, _: Id<Expr>, form: ForRange, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let ForRange { name, inclusive, start, end, body } = form;
        let (next, bind_next) = cx.bind(Mode::Var, "next", start);
        let (end, bind_end) = cx.bind(Mode::Let, "end", end);
        let value = cx.var(next);
        let bind_name = cx.add_noted(Let { mode: Mode::Let, name, value }, Type::Unit);
        let following = successor(name, cx);
        let (mut before, mut each) =
            (vec![bind_next, bind_end], vec![bind_name, cx.assign(next, following)]);
        let condition = if inclusive {
            let (any, again) =
                (compare(next, BinaryOp::Le, end, cx), compare(name, BinaryOp::Lt, end, cx));
            let (more, bind_more) = cx.bind(Mode::Var, "more", any);
            before.push(bind_more);
            each.push(cx.assign(more, again));
            cx.var(more)
        } else {
            compare(next, BinaryOp::Lt, end, cx)
        };
        each.push(body);
        let body = cx.block(each, None);
        before.push(cx.add_noted(While { condition, body }, Type::Unit));
        cx.block(before, None)
    }
}

fn compare(left: Local, op: BinaryOp, right: Local, cx: &mut Cx<'_, ForRangeLoops>) -> Id<Expr> {
    let (left, right) = (cx.var(left), cx.var(right));
    cx.binary(left, op, right)
}

fn successor(counter: Local, cx: &mut Cx<'_, ForRangeLoops>) -> Id<Expr> {
    let ty = cx.local_note(counter);
    let one = Value::new(cx.context.scalar(ty).expect("a counter is an integer"), 1);
    let (counter, one) = (cx.var(counter), cx.add_noted(Literal(one), ty));
    cx.binary(counter, BinaryOp::Add, one)
}
