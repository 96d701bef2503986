//! ```text
//! while c { body }   =>   loop { if c { body } else { break } }
//! ```
//!
//! The kernel allows no `break` in the condition, so the new loop captures none.

use filo_ast::typed::{Break, Expr, If, Loop, While};
use filo_ast::{Type, Typed};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns `while` into `loop`.
#[pass(stage = Typed, removes(While), builds(Loop, If, Break))]
pub struct WhileLoops;

impl Rewrite<While> for WhileLoops {
    fn rewrite(
        &self,
        _: Id<Expr>,
        While { condition, body }: While,
        cx: &mut Cx<'_, Self>,
    ) -> Id<Expr> {
        let leave = cx.add_noted(Break(None), Type::Unit);
        let step = cx.branch(condition, body, Some(leave));
        cx.add(Loop(step))
    }
}
