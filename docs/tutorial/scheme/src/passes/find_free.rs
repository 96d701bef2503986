//! ```text
//! (fix ((f (x) (g f x y))) body)   =>   (closures ((f (free g y) (x) (g f x y))) body)
//! ```
//!
//! A procedure is not free in itself, as its code is given its closure. No sets are merged: a
//! variable is added to just those procedures between its use and one that has it already.

use filo::prelude::*;

use crate::stages::{Pure, pure::*};

/// Lists the free variables of each procedure.
#[pass(
    stage = Pure, removes(Fix), rewrites(Binding, Ref), builds(Closures),
    order = manual, only_within(Fix), state = Nest,
)]
pub struct FindFree;

/// The procedures that the walk is inside.
#[derive(Default)]
pub struct Nest {
    /// The free variables of each so far, outermost first.
    free: Vec<List<Local>>,
    /// How deep is the innermost one that binds or captures a variable.
    reach: LocalMap<usize>,
}

impl Nest {
    fn bind(&mut self, name: Local) {
        self.reach[name] = self.free.len();
    }
}

impl Rewrite<Binding> for FindFree {
    fn rewrite(&self, id: Id<Binding>, binding: Binding, cx: &mut Cx<Self>) -> Id<Binding> {
        cx.state.bind(binding.name);
        cx.visit_children(id)
    }
}

impl Rewrite<Ref> for FindFree {
    fn rewrite(&self, id: Id<Expr>, Ref(name): Ref, cx: &mut Cx<Self>) -> Id<Expr> {
        let Nest { free, reach } = &mut cx.state;
        free.iter_mut().skip(reach[name]).for_each(|list| list.push(name));
        cx.state.bind(name);
        id
    }
}

impl Rewrite<Fix> for FindFree {
    fn rewrite(&self, _: Id<Expr>, Fix { functions, body }: Fix, cx: &mut Cx<Self>) -> Id<Expr> {
        for &function in &functions {
            let name = cx.field(function, Function::NAME);
            cx.state.bind(name);
        }
        let closures = functions.into_iter().map(|function| {
            let Function { name, params, body } = cx.get(function);
            cx.state.free.push(List::new());
            params.iter().chain([&name]).for_each(|&own| cx.state.bind(own));
            let (body, free) = (cx.visit(body), cx.state.free.pop().unwrap_or_default());
            free.iter().chain([&name]).for_each(|&outer| cx.state.bind(outer));
            cx.add(Closure { name, free, params, body })
        });
        build!(cx, Closures { closures: closures.collect(), body: cx.visit(body) })
    }
}
