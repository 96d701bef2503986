//! ```text
//! a[i]   =>   a[{ let index = i as i64; if index as u64 >= N { trap } index }]
//! ```
//!
//! The check goes inside the brackets, so that a place stays a place. A negative index is a huge
//! `u64`, so one comparison does. A literal that is in range needs none.

use filo_ast::typed::{Binary, Block, Convert, Element, Expr, If, Index, Let, Literal, Trap, Var};
use filo_ast::{BinaryOp, Mode, Scalar, Type, Typed, Value, trap};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Makes the check of each index explicit.
#[pass(
    stage = Typed,
    removes(Index),
    builds(Element, Block, Let, Var, Literal, Convert, Binary, If, Trap)
)]
pub struct BoundsChecks;

impl Rewrite<Index> for BoundsChecks {
    fn rewrite(
        &self,
        _: Id<Expr>,
        Index { base, index }: Index,
        cx: &mut Cx<'_, Self>,
    ) -> Id<Expr> {
        let length = cx.context.array(cx.note(base)).expect("only an array is indexed").length;
        let index = match cx.get_as(index).map(|Literal(value)| value.as_integer()) {
            Some(known) if (0..length.into()).contains(&known) => cx.literal(known as i64),
            _ => checked(index, length, cx),
        };
        cx.add(Element { base, index })
    }
}

fn checked(mut index: Id<Expr>, length: u64, cx: &mut Cx<'_, BoundsChecks>) -> Id<Expr> {
    if cx.note(index) != Type::I64 {
        index = cx.add_noted(Convert(index), Type::I64);
    }
    let (index, binding) = cx.bind(Mode::Let, "index", index);
    let signed = cx.var(index);
    let unsigned = cx.add_noted(Convert(signed), Type::Scalar(Scalar::U64));
    let length = cx.literal(Value::new(Scalar::U64, length));
    let is_outside = cx.binary(unsigned, BinaryOp::Ge, length);
    let fail = cx.add_noted(Trap(trap::INDEX_OUT_OF_RANGE.into()), Type::Unit);
    let (check, value) = (cx.branch(is_outside, fail, None), cx.var(index));
    cx.block([binding, check], Some(value))
}
