//! ```text
//! x += v        =>   x = x + v
//! a[f()] += v   =>   { inout place = &a[f()]; place = place + v }
//! ```

use filo_ast::typed::{Assign, Binary, Block, Borrow, Expr, Let, Update, Var};
use filo_ast::{Mode, Typed};
use filo_ir::Id;
use filo_pass::{Cx, Rewrite, pass};

use crate::syntax::Syntax;

/// Turns `+=` and its kin into assignments, evaluating the place once.
#[pass(stage = Typed, removes(Update), builds(Assign, Binary, Block, Borrow, Let, Var))]
pub struct CompoundAssignment;

impl Rewrite<Update> for CompoundAssignment {
    fn rewrite(
        &self,
        _: Id<Expr>,
        Update { op, place, value }: Update,
        cx: &mut Cx<'_, Self>,
    ) -> Id<Expr> {
        let (target, binding) = match cx.get_as(place) {
            Some(Var(local)) => (local, None),
            None => {
                let ty = cx.note(place);
                let borrow = cx.add_noted(Borrow(place), ty);
                let (local, binding) = cx.bind(Mode::Inout, "place", borrow);
                (local, Some(binding))
            }
        };
        let old = cx.var(target);
        let new = cx.binary(old, op, value);
        let assignment = cx.assign(target, new);
        binding.map_or(assignment, |binding| cx.block([binding, assignment], None))
    }
}
