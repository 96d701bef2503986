//! ```text
//! (lambda (x y) (set! x y))   =>   (lambda (x y) (assigned (x) (set! x y)))
//! ```
//!
//! The walk is bottom-up, so it has met every `set!` of a variable when it comes to the binding.

use filo::prelude::*;

use crate::stages::{Core, core::*};

/// Each variable that is set is listed where it is bound.
pub struct AssignmentsFound;

impl Property for AssignmentsFound {
    type Stage = Core;
    const NAME: &'static str = "assignments-found";

    fn verify(program: &Program<Core>) -> Result<(), Diagnostic> {
        program.items.iter().try_for_each(|item| {
            let mut is_listed = LocalMap::filled(false);
            let lists = item.find::<Assigned>(item.root()).flat_map(|(_, list)| list.names);
            lists.for_each(|name| is_listed[name] = true);
            match item.find::<Set>(item.root()).find(|(_, set)| !is_listed[set.name]) {
                Some((id, _)) => {
                    Err(Diagnostic::error("no `Assigned` lists this").at(item.span(id), ""))
                }
                None => Ok(()),
            }
        })
    }
}

/// Marks the variables that are set, where they are bound.
#[pass(
    stage = Core, rewrites(Set, Assigned, Lambda, Function, Let, Letrec),
    builds(Assigned), establishes(AssignmentsFound), only_above(Set, Assigned), state = LocalMap<bool>,
)]
pub struct FindAssigned;

impl Rewrite<Set> for FindAssigned {
    fn rewrite(&self, id: Id<Expr>, Set { name, .. }: Set, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.state[name] = true;
        id
    }
}

// What an earlier run found is found again.
impl Rewrite<Assigned> for FindAssigned {
    fn rewrite(&self, _: Id<Expr>, Assigned { body, .. }: Assigned, _: &mut Cx<Self>) -> Id<Expr> {
        body
    }
}

impl Rewrite<Lambda> for FindAssigned {
    fn rewrite(&self, id: Id<Expr>, old: Lambda, cx: &mut Cx<Self>) -> Id<Expr> {
        mark(old.params.clone(), old.body, cx).map_or(id, |body| cx.add(Lambda { body, ..old }))
    }
}

impl Rewrite<Function> for FindAssigned {
    fn rewrite(&self, id: Id<Function>, old: Function, cx: &mut Cx<Self>) -> Id<Function> {
        mark(old.params.clone(), old.body, cx).map_or(id, |body| cx.add(Function { body, ..old }))
    }
}

impl Rewrite<Let> for FindAssigned {
    fn rewrite(&self, id: Id<Expr>, old: Let, cx: &mut Cx<Self>) -> Id<Expr> {
        mark(names(&old.bindings, cx), old.body, cx).map_or(id, |body| cx.add(Let { body, ..old }))
    }
}

impl Rewrite<Letrec> for FindAssigned {
    fn rewrite(&self, id: Id<Expr>, old: Letrec, cx: &mut Cx<Self>) -> Id<Expr> {
        let marked = mark(names(&old.bindings, cx), old.body, cx);
        marked.map_or(id, |body| cx.add(Letrec { body, ..old }))
    }
}

fn names(bindings: &[Id<Binding>], item: &Item<Core>) -> List<Local> {
    bindings.iter().map(|&binding| item.field(binding, Binding::NAME)).collect()
}

/// The body with its mark, if any of these variables is set.
fn mark(mut names: List<Local>, body: Id<Expr>, cx: &mut Cx<FindAssigned>) -> Option<Id<Expr>> {
    names.retain(|name| cx.state[*name]);
    (!names.is_empty()).then(|| cx.add(Assigned { names, body }))
}
