//! ```text
//! while c { body }   =>   loop { if c { body } else { break } }
//! ```
//!
//! The kernel allows no `break` in the condition, so the new loop captures none.

use filo_ast::typed::{Break, Expr, If, Loop, While};
use filo_ast::{Type, Typed};
use filo_ir::{Id, build};
use filo_pass::{Expand, Site, pass};

/// Turns `while` into `loop`.
#[pass(stage = Typed, removes(While), builds(Loop, If, Break), fuses)]
pub struct WhileLoops;

impl Expand<While> for WhileLoops {
    fn expand(
        &self,
        _: Id<Expr>,
        While { condition, body }: While,
        cx: &mut Site<Self>,
    ) -> Id<Expr> {
        let leave = build!(cx, Some(Break(None).noted(Type::Unit)));
        build!(cx, Loop(If { condition, then: body, otherwise: leave }.noted(Type::Unit)))
    }
}
