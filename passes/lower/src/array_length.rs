//! ```text
//! a.len()   =>   3          f().len()   =>   { f(); 3 }
//! ```

use filo_ast::Typed;
use filo_ast::typed::{Block, Expr, Length, Literal};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Replaces the length of a fixed array by the number in its type.
#[pass(stage = Typed, removes(Length), builds(Literal, Block))]
pub struct ArrayLength;

impl Rewrite<Length> for ArrayLength {
    fn rewrite(&self, _: Id<Expr>, Length(array): Length, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let length = cx.context.array(cx.note(array)).expect("only an array has a length").length;
        let length = cx.literal(length as i64);
        match cx.get(array) {
            Expr::Var(_) | Expr::Global(_) => length,
            _ => cx.block([array], Some(length)),
        }
    }
}
