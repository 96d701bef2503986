//! ```text
//! assert(c)   =>   if c {} else { trap }
//! ```

use filo_ast::typed::{Assert, Expr, If, Trap, Unit};
use filo_ast::{Type, Typed, trap};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns each `assert` into a branch to a trap.
#[pass(stage = Typed, removes(Assert), builds(If, Unit, Trap))]
pub struct Assertions;

impl Rewrite<Assert> for Assertions {
    fn rewrite(&self, _: Id<Expr>, Assert(condition): Assert, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let holds = cx.add_noted(Unit, Type::Unit);
        let fails = cx.add_noted(Trap(trap::ASSERTION_FAILED.into()), Type::Unit);
        cx.branch(condition, holds, Some(fails))
    }
}
