//! The orders of a rewrite, what it carries along, and where it goes.

use filo::prelude::*;

use crate::language::source::{
    Add, Binding, Expr, If, Lambda, Let, Not, Num, Ref, Seq, Void, When,
};
use crate::language::{Noted, Source, after, after_all, noted, parse, run_all};

/// Declares a pass that puts in each `Add` how many it has met before.
macro_rules! numbering {
    ($pass:ident, $($clauses:tt)*) => {
        /// Numbers the sums.
        #[pass(stage = Source, rewrites(Add), builds(Num), state = i64, $($clauses)*)]
        struct $pass;

        impl Rewrite<Add> for $pass {
            fn rewrite(&self, _: Id<Expr>, Add(_, rest): Add, cx: &mut Cx<Self>) -> Id<Expr> {
                cx.state += 1;
                build!(cx, Add(Num(cx.state), rest))
            }
        }
    };
}

numbering!(Upward, order = bottom_up);
numbering!(Downward, order = top_down);
numbering!(Outermost, order = manual);
numbering!(AboveNot, only_above(Not));
numbering!(WithinNot, only_within(Not));
numbering!(WithinSum, order = top_down, only_within(Add));

const SUMS: &str = "(Seq [(Add Void (Add Void Void)) (Add Void Void)])";

#[test]
fn the_order_says_when_a_case_runs() {
    assert_eq!(
        after::<Upward>(SUMS),
        "(Seq [(Add (Num 2) (Add (Num 1) Void)) (Add (Num 3) Void)])"
    );
    assert_eq!(
        after::<Downward>(SUMS),
        "(Seq [(Add (Num 1) (Add (Num 2) Void)) (Add (Num 3) Void)])"
    );
    assert_eq!(
        after::<Outermost>(SUMS),
        "(Seq [(Add (Num 1) (Add Void Void)) (Add (Num 2) Void)])"
    );
}

#[test]
fn a_pass_may_keep_above_or_within_a_form() {
    let text = "(Seq [(Add Void (Not (Add Void Void))) (Add Void Void) (Not (Add Void Void))])";
    assert_eq!(
        after::<AboveNot>(text),
        "(Seq [(Add (Num 1) (Not (Add Void Void))) (Add Void Void) (Not (Add Void Void))])"
    );
    assert_eq!(
        after::<WithinNot>(text),
        "(Seq [(Add Void (Not (Add (Num 1) Void))) (Add Void Void) (Not (Add (Num 2) Void))])"
    );
    assert_eq!(after::<WithinSum>(SUMS), after::<Downward>(SUMS));
}

#[test]
fn state_starts_afresh_for_each_item() {
    let sources = SourceMap::default();
    let program = parse::<Source>("(Add Void Void)\n@g (Add Void Void)", &sources);
    let program = run_all(Registry::default().pass::<Upward>(), program, &sources).unwrap();
    assert!(program.to_string().ends_with("@g (Add (Num 1) Void)\n"), "{program}");
}

/// Replaces each `Void` by how many `Not`s are above it.
#[pass(stage = Source, removes(Void), rewrites(Not), builds(Num), order = top_down, inherits = i64)]
struct Depths;

impl Rewrite<Not> for Depths {
    fn rewrite(&self, id: Id<Expr>, _: Not, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.inherited += 1;
        id
    }
}

impl Rewrite<Void> for Depths {
    fn rewrite(&self, _: Id<Expr>, _: Void, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, Num(cx.inherited))
    }
}

#[test]
fn what_a_case_hands_down_reaches_only_the_nodes_below_it() {
    assert_eq!(
        after::<Depths>("(Seq [(Not (Add (Not Void) Void)) Void])"),
        "(Seq [(Not (Add (Not (Num 2)) (Num 1))) (Num 0)])"
    );
}

/// Wraps each `When`, unwraps each `Not`, and makes a `When` of each `Add`.
#[pass(stage = Source, removes(Not, Add), rewrites(When), builds(Seq), order = top_down)]
struct Reshape;

impl Rewrite<When> for Reshape {
    fn rewrite(&self, id: Id<Expr>, _: When, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, Seq([id]))
    }
}

impl Rewrite<Not> for Reshape {
    fn rewrite(&self, _: Id<Expr>, Not(inner): Not, _: &mut Cx<Self>) -> Id<Expr> {
        inner
    }
}

impl Rewrite<Add> for Reshape {
    fn rewrite(&self, _: Id<Expr>, Add(test, then): Add, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, When { test, then })
    }
}

#[test]
fn top_down_meets_each_old_node_once_and_leaves_a_new_replacement_alone() {
    assert_eq!(
        after::<Reshape>("(Not (Not (When (When Void Void) (Add (Not Void) Void))))"),
        "(Seq [(When (Seq [(When Void Void)]) (When Void Void))])"
    );
}

/// Writes 1 for a `Void` that is a test, and 0 for any other. It does not enter a `Lambda`.
#[pass(stage = Source, rewrites(Void, When, Lambda, Not), builds(Num), order = manual, inherits = bool)]
struct Tests;

impl Rewrite<Void> for Tests {
    fn rewrite(&self, _: Id<Expr>, _: Void, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, Num(cx.inherited.into()))
    }
}

impl Rewrite<When> for Tests {
    fn rewrite(&self, _: Id<Expr>, When { test, then }: When, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, When { test: cx.visit_in(true, test), then: cx.visit(then) })
    }
}

impl Rewrite<Not> for Tests {
    fn rewrite(&self, id: Id<Expr>, _: Not, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.inheriting(false, |cx| cx.visit_children(id))
    }
}

impl Rewrite<Lambda> for Tests {
    fn rewrite(&self, id: Id<Expr>, _: Lambda, _: &mut Cx<Self>) -> Id<Expr> {
        id
    }
}

#[test]
fn a_manual_case_chooses_what_to_visit_and_in_what_context() {
    assert_eq!(
        after::<Tests>("(When (Seq [Void (Not Void) Void (Lambda [] Void)]) Void)"),
        "(When (Seq [(Num 1) (Not (Num 0)) (Num 1) (Lambda [] Void)]) (Num 0))"
    );
}

/// Makes each `Lambda`'s parameters the locals that its body uses directly.
#[pass(stage = Source, rewrites(Lambda, Ref), order = manual, state = List<Local>)]
struct Uses;

impl Rewrite<Ref> for Uses {
    fn rewrite(&self, id: Id<Expr>, Ref(local): Ref, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.state.push(local);
        id
    }
}

impl Rewrite<Lambda> for Uses {
    fn rewrite(&self, _: Id<Expr>, Lambda { body, .. }: Lambda, cx: &mut Cx<Self>) -> Id<Expr> {
        let (body, params) = cx.gathering(|cx| cx.visit(body));
        build!(cx, Lambda { params, body })
    }
}

#[test]
fn gathering_returns_the_state_of_one_subtree() {
    assert_eq!(
        after::<Uses>("(Lambda [a b c] (Seq [(Ref c) (Lambda [] (Ref b)) (Ref a)]))"),
        "(Lambda [c a] (Seq [(Ref c) (Lambda [b] (Ref b)) (Ref a)]))"
    );
}

/// Replaces each use of a local that is bound to a number by the number.
#[pass(stage = Source, rewrites(Let, Ref), builds(Num), order = manual, state = Scopes<Local, i64>)]
struct Propagate;

impl Rewrite<Let> for Propagate {
    fn rewrite(&self, _: Id<Expr>, Let { bindings, body }: Let, cx: &mut Cx<Self>) -> Id<Expr> {
        let scope = cx.state.enter();
        for &binding in &bindings {
            let Binding { name, value } = cx.get(binding);
            if let Some(Num(n)) = cx.get_as(value) {
                cx.state.bind(name, n);
            }
        }
        let body = cx.visit(body);
        cx.state.leave(scope);
        build!(cx, Let { bindings, body })
    }
}

impl Rewrite<Ref> for Propagate {
    fn rewrite(&self, id: Id<Expr>, Ref(local): Ref, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.state.get(&local).copied().map_or(id, |n| cx.add(Num(n)))
    }
}

#[test]
fn an_inner_scope_hides_an_outer_one_until_it_is_left() {
    assert_eq!(
        after::<Propagate>(
            "(Let [(Binding x (Num 1))] (Add (Let [(Binding x (Num 2))] (Ref x)) (Ref x)))"
        ),
        "(Let [(Binding x (Num 1))] (Add (Let [(Binding x (Num 2))] (Num 2)) (Num 1)))"
    );
}

/// Numbers the leaves, and removes `When`.
#[pass(stage = Source, strict(Expr), removes(When), builds(If, Num), state = i64)]
struct Strict;

impl Rewrite<Expr> for Strict {
    fn rewrite(&self, id: Id<Expr>, expr: Expr, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.state += 1;
        match expr {
            Expr::When { test, then } => build!(cx, If { test, then, otherwise: None }),
            Expr::Void | Expr::Num(_) | Expr::Text(_) | Expr::Ref(_) | Expr::Goto(_) => {
                build!(cx, Num(cx.state))
            }
            Expr::Not(_) | Expr::Add(..) | Expr::Seq(_) | Expr::If { .. } => id,
            Expr::Let { .. } | Expr::Lambda { .. } => id,
        }
    }
}

#[test]
fn a_strict_pass_meets_every_node_of_its_sort_and_no_other() {
    assert_eq!(
        after::<Strict>("(When (Let [(Binding x (Not Void))] (Ref x)) Void)"),
        "(If (Let [(Binding x (Not (Num 1)))] (Num 3)) (Num 5) _)"
    );
}

/// Puts a `Not` below each `Seq` by editing a node in place, out of the walk's sight.
#[pass(stage = Source, rewrites(Seq), builds(Not, Void))]
struct Plant;

impl Rewrite<Seq> for Plant {
    fn rewrite(&self, id: Id<Expr>, _: Seq, cx: &mut Cx<Self>) -> Id<Expr> {
        let (leaf, void) = (cx.descendants::<Expr>(id).last().unwrap(), cx.add(Void));
        cx.set(leaf, Not(void));
        id
    }
}

#[test]
fn a_form_that_one_pass_makes_is_never_skipped_by_the_next() {
    let mut registry = Registry::default();
    registry.pass::<Plant>().pass::<Depths>();
    assert_eq!(
        after_all::<Source>(&registry, "(When (Num 5) (Seq [(Add (Num 6) (Num 7))]))"),
        "(When (Num 5) (Seq [(Add (Num 6) (Not (Num 1)))]))"
    );
}

/// Makes a sum of each `Not`.
#[pass(stage = Noted, removes(noted::Not), builds(noted::Add, noted::Void))]
struct Widen;

impl Rewrite<noted::Not> for Widen {
    fn rewrite(&self, _: Id<noted::Expr>, not: noted::Not, cx: &mut Cx<Self>) -> Id<noted::Expr> {
        build!(cx, noted::Add(not.0, noted::Void.noted(9)))
    }
}

#[test]
fn new_nodes_get_the_span_and_the_replacement_the_note() {
    let sources = SourceMap::default();
    let before = parse::<Noted>("(Seq [(Not Void:1):2]):3", &sources);
    let after = run_all(Registry::default().pass::<Widen>(), before.clone(), &sources).unwrap();
    let spans = |f: &Item<Noted>| -> Vec<_> {
        f.descendants::<noted::Expr>(f.root()).map(|id| f.span(id)).collect()
    };
    let (old, f) = (spans(&before.items[0]), &after.items[0]);
    assert_eq!(f.show(f.root()), "(Seq [(Add Void:1 Void:9):2]):3");
    assert_eq!(spans(f), [old[0], old[1], old[2], old[1]]);
    assert!(old[0] != old[1] && old[1] != old[2]);
}
