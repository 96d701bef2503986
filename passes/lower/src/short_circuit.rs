//! ```text
//! a && b   =>   if a { b } else { false }
//! a || b   =>   if a { true } else { b }
//! ```

use filo_ast::Typed;
use filo_ast::typed::{And, Expr, If, Literal, Or};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns `&&` and `||` into branches.
#[pass(stage = Typed, removes(And, Or), builds(If, Literal))]
pub struct ShortCircuit;

impl Rewrite<And> for ShortCircuit {
    fn rewrite(&self, _: Id<Expr>, And { left, right }: And, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let no = cx.literal(false);
        cx.branch(left, right, Some(no))
    }
}

impl Rewrite<Or> for ShortCircuit {
    fn rewrite(&self, _: Id<Expr>, Or { left, right }: Or, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let yes = cx.literal(true);
        cx.branch(left, yes, Some(right))
    }
}
