//! ```text
//! assert(c)   =>   if c {} else { trap }
//! ```

use filo_ast::typed::{Assert, Expr, If, Trap, Unit};
use filo_ast::{Type, Typed, trap};
use filo_ir::{Id, build};
use filo_pass::{Expand, Site, pass};

/// Turns each `assert` into a branch to a trap.
#[pass(stage = Typed, removes(Assert), builds(If, Unit, Trap), fuses)]
pub struct Assertions;

impl Expand<Assert> for Assertions {
    fn expand(&self, _: Id<Expr>, Assert(condition): Assert, cx: &mut Site<Self>) -> Id<Expr> {
        let fail = build!(cx, Trap(trap::ASSERTION_FAILED.into()).noted(Type::Unit));
        build!(cx, If { condition, then: Unit.noted(Type::Unit), otherwise: Some(fail) })
    }
}
