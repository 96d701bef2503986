//! `build!` and `pattern!`.

use filo::prelude::*;

use crate::language::source::{self, Add, Binding, Expr, If, Let, Not, Num, Ref, Seq, Text, Void};
use crate::language::{Noted, Source, item, noted};

#[test]
fn forms_nest_and_anything_else_is_rust() {
    const TWO: i64 = 2;
    let mut f = Item::<Source>::new("f");
    let (x, test) = (f.fresh_local("x", ()), f.add(Void));
    let id = build!(
        f,
        Let {
            bindings: [Binding { name: x, value: source::Add(Num(TWO + 1), Num(i64::MAX)) }],
            body: If { test, then: Text("a".to_uppercase()), otherwise: Some(Not(Ref(x))) },
        }
    );
    assert_eq!(
        f.show(id),
        r#"(Let [(Binding x (Add (Num 3) (Num 9223372036854775807)))] (If Void (Text "A") (Not (Ref x))))"#
    );
}

#[test]
fn a_list_splices_and_repeats() {
    let mut f = Item::<Source>::new("f");
    let spliced = [f.add(Num(1)), f.add(Num(2))];
    let id = build!(
        f,
        Seq([
            Seq([]),
            ..spliced,
            for n in 3..5 {
                Seq([Num(n)])
            },
            Void
        ])
    );
    assert_eq!(f.show(id), "(Seq [(Seq []) (Num 1) (Num 2) (Seq [(Num 3)]) (Seq [(Num 4)]) Void])");
}

#[test]
fn a_choice_builds_only_the_arm_that_is_taken() {
    let built = |n: i64| {
        let mut f = Item::<Source>::new("f");
        let id = build!(
            f,
            Add(
                if n < 0 {
                    Not(Void)
                } else if n == 0 {
                    Void
                } else {
                    Num(n)
                },
                match n {
                    0 => Void,
                    n => {
                        let twice = 2 * n;
                        Num(twice)
                    }
                },
            )
        );
        (f.show(id), f.node_count())
    };
    assert_eq!(built(-1), ("(Add (Not Void) (Num -2))".into(), 4));
    assert_eq!(built(0), ("(Add Void Void)".into(), 3));
    assert_eq!(built(4), ("(Add (Num 4) (Num 8))".into(), 3));
}

#[test]
fn parts_run_from_left_to_right_and_may_use_the_item() {
    let mut f = Item::<Source>::new("f");
    let part0 = f.add(Void);
    let id = build!(
        f,
        Seq([Ref(f.fresh_local("t", ())), Not(Ref(f.fresh_local("t", ()))), f.copy(part0), part0])
    );
    assert_eq!(f.show(id), "(Seq [(Ref t) (Not (Ref t.1)) Void Void])");
}

#[test]
fn a_form_takes_its_note() {
    let mut f = Item::<Noted>::new("f");
    let id = build!(f, noted::Not(noted::Num(1).noted(2)).noted(3));
    assert_eq!(f.show(id), "(Not (Num 1):2):3");
}

fn described(text: &str) -> String {
    let f = item::<Source>(text);
    let show = |id: Id<Expr>| f.show(id);
    pattern!(
        f,
        match f.root() {
            Not(Not(inner)) => format!("twice {}", show(inner)),
            Not(whole @ Add(Num(0 | 1), _)) => format!("small {}", show(whole)),
            Add(Num(a), Num(b)) if a == b || b < 0 => format!("guarded {a}"),
            Add(Num(a), source::Num(b)) => format!("sum {}", a + b),
            If { test: Void, otherwise: Some(Num(n)), .. } => format!("else {n}"),
            If { then, otherwise: None, .. } => format!("only {}", show(then)),
            Seq([]) => "empty".to_owned(),
            Seq([Void, rest @ .., Num(last)]) => format!("{} before {last}", rest.len()),
            Let { bindings: [Binding { name, value: Text(text) }], body: Ref(used) }
                if name == used =>
                text,
            other => format!("other {}", show(other)),
        }
    )
}

#[test]
fn the_first_arm_that_matches_is_taken() {
    for (text, expected) in [
        ("(Not (Not Void))", "twice Void"),
        ("(Not (Add (Num 1) Void))", "small (Add (Num 1) Void)"),
        ("(Not (Add (Num 2) Void))", "other (Not (Add (Num 2) Void))"),
        ("(Add (Num 3) (Num 3))", "guarded 3"),
        ("(Add (Num 3) (Num -1))", "guarded 3"),
        ("(Add Void (Num -1))", "other (Add Void (Num -1))"),
        ("(Add (Num 3) (Num 4))", "sum 7"),
        ("(If Void Void (Num 5))", "else 5"),
        ("(If Void (Num 6) _)", "only (Num 6)"),
        ("(If Void Void Void)", "other (If Void Void Void)"),
        ("(Seq [])", "empty"),
        ("(Seq [Void Void Void (Num 7)])", "2 before 7"),
        ("(Seq [Void])", "other (Seq [Void])"),
        (r#"(Let [(Binding x (Text "hi"))] (Ref x))"#, "hi"),
    ] {
        assert_eq!(described(text), expected, "{text}");
    }
}

#[test]
fn an_arm_may_edit_the_item_that_it_matched() {
    let mut f = item::<Source>("(Seq [(Num 1) Void Void])");
    let id = pattern!(
        f,
        match f.root() {
            Seq([Num(n), rest @ ..]) => build!(f, Seq([..rest.iter().copied(), Num(n + 1)])),
            other => other,
        }
    );
    assert_eq!(f.show(id), "(Seq [Void Void (Num 2)])");
}
