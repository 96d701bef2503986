//! ```text
//! print("{a} and {b}")   =>   let part = a; let part.1 = b; write part; write " and "; show part.1
//! ```
//!
//! Every value is computed before any is written. Those that are not scalars are left to
//! `derive-show`.

use filo_ast::typed::{Block, Expr, Let, Part, Print, Show, Var, Write, WriteText};
use filo_ast::{Mode, Type, Typed};
use filo_ir::{Id, List};
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Splits each `print` into one write for each part of its string.
#[pass(stage = Typed, removes(Print), builds(Block, Let, Var, Write, WriteText, Show))]
pub struct Interpolation;

impl Rewrite<Print> for Interpolation {
    fn rewrite(&self, _: Id<Expr>, Print(parts): Print, cx: &mut Cx<'_, Self>) -> Id<Expr> {
        let (mut bindings, mut writes) = (List::new(), List::new());
        for part in parts {
            writes.push(match cx.get(part) {
                Part::Verbatim(text) => cx.add_noted(WriteText(text), Type::Unit),
                Part::Hole(value) => {
                    let is_scalar = cx.context.scalar(cx.note(value)).is_some();
                    let (local, binding) = cx.bind(Mode::Let, "part", value);
                    bindings.push(binding);
                    let value = cx.var(local);
                    if is_scalar {
                        cx.add_noted(Write(value), Type::Unit)
                    } else {
                        cx.add_noted(Show(value), Type::Unit)
                    }
                }
            });
        }
        cx.block(bindings.into_iter().chain(writes), None)
    }
}
