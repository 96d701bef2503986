//! ```text
//! (assigned (x) (set! x x))   =>   (let ((x.1 (#box x))) (#set-box! x.1 (#unbox x.1)))
//! ```
//!
//! A closure can then copy every variable that it captures.

use filo::prelude::*;

use super::find_assigned::AssignmentsFound;
use crate::Prim;
use crate::stages::{Core, core::*};

/// Keeps each variable that is set in a box on the heap.
#[pass(
    stage = Core, removes(Assigned, Set), rewrites(Ref), builds(Let, Apply),
    gone(Letrec), needs(AssignmentsFound),
    order = manual, only_within(Assigned), state = LocalMap<Option<Local>>,
)]
pub struct BoxAssigned;

impl Rewrite<Assigned> for BoxAssigned {
    fn rewrite(&self, _: Id<Expr>, old: Assigned, cx: &mut Cx<Self>) -> Id<Expr> {
        let boxes = old.names.into_iter().map(|old| {
            let name = cx.fresh_local_like(old);
            cx.state[old] = Some(name);
            build!(cx, Binding { name, value: Apply { prim: Prim::Box, args: [Ref(old)] } })
        });
        build!(cx, Let { bindings: boxes.collect(), body: cx.visit(old.body) })
    }
}

impl Rewrite<Ref> for BoxAssigned {
    fn rewrite(&self, id: Id<Expr>, Ref(name): Ref, cx: &mut Cx<Self>) -> Id<Expr> {
        let Some(boxed) = cx.state[name] else { return id };
        build!(cx, Apply { prim: Prim::Unbox, args: [Ref(boxed)] })
    }
}

impl Rewrite<Set> for BoxAssigned {
    fn rewrite(&self, _: Id<Expr>, Set { name, value }: Set, cx: &mut Cx<Self>) -> Id<Expr> {
        let boxed = cx.state[name].expect("`assignments-found` holds");
        build!(cx, Apply { prim: Prim::SetBox, args: [Ref(boxed), cx.visit(value)] })
    }
}
