use filo::prelude::*;

language! {
    stage Source { Expr = Void | Not(Expr); }
}
use source::{Expr, Not, Void};

/// Visits, but does not direct its walk.
#[pass(stage = Source, rewrites(Not))]
struct Visits;

impl Rewrite<Not> for Visits {
    fn rewrite(&self, _: Id<Expr>, Not(inner): Not, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.visit(inner)
    }
}

/// Is strict, and leaves out a form.
#[pass(stage = Source, strict(Expr))]
struct Partial;

impl Rewrite<Expr> for Partial {
    fn rewrite(&self, id: Id<Expr>, expr: Expr, _: &mut Cx<Self>) -> Id<Expr> {
        match expr {
            Expr::Void => id,
        }
    }
}

/// Fuses, and has no case.
#[pass(stage = Source, removes(Not), fuses)]
struct Caseless;

fn main() {
    let mut item = Item::<Source>::new("f");
    let id = build!(item, Not(Void));
    build!(Not(Void));
    build!(item, id.noted(1));
    pattern!(item, match id { Not(_) => 1 });
    pattern!(item, match id { Not(_) | Void => 1, _ => 2 });
}
