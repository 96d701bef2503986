//! A chain of 100,000 nodes overflows no stack. Each test runs on a thread of the default size.

use filo::ir::{Ir, Renaming};
use filo::prelude::*;

use crate::language::source::{Add, Binding, Expr, Let, Not, Num, Seq, Void};
use crate::language::{
    Noted, Source, after, after_all, in_full, item, one_line, parse, with_rules,
};

const DEPTH: usize = 100_000;

/// `leaf` within `DEPTH` of `open … close`.
fn nest(open: &str, leaf: &str, close: &str) -> String {
    format!("{}{leaf}{}", open.repeat(DEPTH), close.repeat(DEPTH))
}

fn nots() -> String {
    nest("(Not ", "Void", ")")
}

fn seqs() -> String {
    nest("(Seq [", "Void", "])")
}

/// A failure should not print megabytes.
#[track_caller]
fn assert_same(found: &str, expected: &str) {
    let [found, expected] = [found, expected].map(one_line);
    assert!(found == expected, "{found:.200}… is not {expected:.200}…");
}

/// Declares a pass that turns each `Not` into a `Seq`.
macro_rules! to_seq {
    ($pass:ident, $($clauses:tt)*) => {
        /// Turns `Not` into `Seq`.
        #[pass(stage = Source, removes(Not), builds(Seq), $($clauses)*)]
        struct $pass;

        impl Rewrite<Not> for $pass {
            fn rewrite(&self, _: Id<Expr>, Not(inner): Not, cx: &mut Cx<Self>) -> Id<Expr> {
                build!(cx, Seq([inner]))
            }
        }
    };
}

to_seq!(Upward, order = bottom_up);
to_seq!(Downward, order = top_down);
to_seq!(Above, only_above(Void));
to_seq!(Within, only_within(Not));

/// Turns `Not` into `Seq`.
#[pass(stage = Source, strict(Expr), removes(Not), builds(Seq), order = manual, state = u8)]
struct Manual;

impl Rewrite<Expr> for Manual {
    fn rewrite(&self, id: Id<Expr>, expr: Expr, cx: &mut Cx<Self>) -> Id<Expr> {
        match expr {
            Expr::Not(inner) => build!(cx, Seq([cx.gathering(|cx| cx.visit(inner)).0])),
            _ => cx.visit_children(id),
        }
    }
}

/// Removes `Not`, so that each replacement is a node that has yet to be visited.
#[pass(stage = Source, removes(Not), order = top_down)]
struct Peel;

impl Rewrite<Not> for Peel {
    fn rewrite(&self, _: Id<Expr>, Not(inner): Not, _: &mut Cx<Self>) -> Id<Expr> {
        inner
    }
}

/// Turns `Not` into `Add`.
#[pass(stage = Source, removes(Not), builds(Add, Num), fuses)]
struct Fusing;

impl Expand<Not> for Fusing {
    fn expand(&self, _: Id<Expr>, Not(inner): Not, cx: &mut Site<Self>) -> Id<Expr> {
        build!(cx, Add(inner, Num(1)))
    }
}

#[test]
fn every_order_of_rewrite() {
    for pass in
        [after::<Upward>, after::<Downward>, after::<Above>, after::<Within>, after::<Manual>]
    {
        assert_same(&pass(&nots()), &seqs());
    }
    assert_same(&after::<Manual>(&seqs()), &seqs());
    assert_same(&after::<Peel>(&nots()), "Void");
}

#[test]
fn fused_passes_and_rules() {
    let mut registry = with_rules::<Source>(&[("(Seq [?x])", "(Not ?x)")]);
    registry.pass::<Fusing>();
    assert_same(&after_all::<Source>(&registry, &seqs()), &nest("(Add ", "Void", " (Num 1))"));

    let copying = with_rules::<Source>(&[("(Seq [?x])", "(Add ?x ?x)")]);
    let copied = after_all::<Source>(&copying, &format!("(Seq [{}])", nots()));
    assert_same(&copied, &format!("(Add {0} {0})", nots()));
}

#[test]
fn a_chain_that_one_rule_makes_and_the_next_pass_walks() {
    let mut registry =
        with_rules::<Source>(&[("(Seq [])", "Void"), ("(Seq [?x ?y...])", "(Not (Seq [?y...]))")]);
    registry.pass::<Fusing>();
    let list = format!("(Seq [{}])", "Void ".repeat(DEPTH));
    assert_same(&after_all::<Source>(&registry, &list), &nest("(Add ", "Void", " (Num 1))"));
}

#[test]
fn printing_parsing_hashing_and_verifying() {
    let through_a_record = nest("(Let [(Binding x ", "(Ref x)", ")] Void)");
    for text in [nots(), seqs(), nest("(If Void Void ", "_", ")"), through_a_record] {
        let sources = SourceMap::default();
        let program = parse::<Source>(&text, &sources);
        assert_same(&program.to_string(), &format!("stage Source\n\n@f {text}\n"));

        let dump = sources.add("dump.ir", in_full(&program, &sources));
        let again = Program::<Source>::parse(&dump, &sources).unwrap();
        assert_eq!((again.verify(), again.content_hash()), (Ok(()), program.content_hash()));
    }
}

#[test]
fn a_mistake_at_the_bottom_of_the_text() {
    let sources = SourceMap::default();
    let file = sources.add("f.ir", format!("stage Source\n@f {}", nest("(Not ", "Viod", ")")));
    let error = Program::<Source>::parse(&file, &sources).err().unwrap();
    assert_eq!(&file.text()[error.span().range()], "Viod");
}

#[test]
fn copying_and_searching() {
    let text = nest("(Let [(Binding x ", "(Ref x)", ")] Void)");
    let mut f = item::<Source>(&text);
    let root = f.root();
    assert_eq!(f.descendants::<Binding>(root).count(), DEPTH);
    assert_eq!(f.find::<Let>(root).count(), DEPTH);
    assert_eq!(f.children::<Expr>(root).len(), 2);

    let extracted = f.extract([(symbol!("g"), root)]).next().unwrap();
    assert_same(&extracted.show(extracted.root()), &text);
    let mut other = Item::<Source>::new("h");
    let imported = other.import(&f, root, &mut Renaming::default());
    assert_same(&other.show(imported), &text);

    let (copy, y) = (f.copy(root), f.fresh_local("y", ()));
    f.replace_uses(copy, |_| y);
    assert_same(&f.show(copy), &text.replace("Ref x", "Ref y"));
}

#[test]
fn an_edit_in_place_and_then_a_rewrite() {
    let mut f = item::<Source>(&nots());
    let bottom = f.descendants::<Expr>(f.root()).last().unwrap();
    f.set(bottom, Num(1));
    f.rewrite(|_, Num(n), f| f.add(Num(n + 1)));
    assert_same(&f.show(f.root()), &nest("(Not ", "(Num 2)", ")"));
}

#[test]
fn a_transform() {
    use crate::language::noted::{self, Target, Transform};

    struct Unchanged;

    impl Transform for Unchanged {
        fn on_void(&mut self, _: Void, cx: &mut Target<'_>) -> Id<noted::Expr> {
            cx.add(noted::Num(1))
        }
    }

    let f: Item<Noted> = Unchanged.transform(&item(&seqs()));
    assert_eq!(f.find::<noted::Seq>(f.root()).count(), DEPTH);
    assert_eq!(f.find::<noted::Num>(f.root()).count(), 1);
}
