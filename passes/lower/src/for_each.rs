//! ```text
//! for x in a { body }   =>   let array = a; for index in 0..N { let x = array[index]; body }
//! ```

use filo_ast::typed::{Block, Element, Expr, ForEach, ForRange, Let, Literal, Var};
use filo_ast::{Mode, Type, Typed};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns a loop over an array into one over its indices.
#[pass(
    stage = Typed,
    name = "for-each",
    removes(ForEach),
    builds(ForRange, Block, Let, Var, Literal, Element)
)]
pub struct ForEachLoops;

impl Rewrite<ForEach> for ForEachLoops {
    fn rewrite(
        &self,
        _: Id<Expr>,
        ForEach { name, array, body }: ForEach,
        cx: &mut Cx<'_, Self>,
    ) -> Id<Expr> {
        let ty = cx.context.array(cx.note(array)).expect("only an array is looped over");
        let (array, binding) = cx.bind(Mode::Let, "array", array);
        let each = cx.count_to(ty.length, |cx, index| {
            let value = cx.element(array, index, ty.element);
            let element = cx.add_noted(Let { mode: Mode::Let, name, value }, Type::Unit);
            cx.block([element, body], None)
        });
        cx.block([binding, each], None)
    }
}
