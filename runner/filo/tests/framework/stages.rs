//! Joined stages, and what items offer to a pass that is given them whole.

use filo::ir::Ir;
use filo::prelude::*;

use crate::language::source::{Add, Lambda, Not, Num, Void};
use crate::language::{Source, item};

language! {
    stage Sweet { Expr = Number(i64) | Double(Expr); }
    stage Plain extends Sweet { Expr -= Double; Expr += Sum(Expr, Expr); }
    stage Shifted extends Plain { Expr -= Sum; Expr += Shift(Expr); }
    stage Any joins Sweet, Plain, Shifted;
}

/// One evaluator for the three stages.
fn value(f: &Item<Any>, id: Id<any::Expr>) -> i64 {
    match f.get(id) {
        any::Expr::Number(n) => n,
        any::Expr::Double(x) | any::Expr::Shift(x) => 2 * value(f, x),
        any::Expr::Sum(a, b) => value(f, a) + value(f, b),
    }
}

#[test]
fn a_joined_stage_views_the_programs_of_each_of_its_stages() {
    let items: [Item<Any>; 3] = [
        item::<Sweet>("(Double (Number 1))").recast(),
        item::<Plain>("(Sum (Number 1) (Number 2))").recast(),
        item::<Shifted>("(Shift (Number 2))").recast(),
    ];
    assert_eq!(items.each_ref().map(|f| value(f, f.root())), [2, 3, 4]);
    Program::new(items.into()).verify().unwrap();
}

#[test]
fn a_joined_stage_holds_their_forms_together() {
    let mixed = item::<Any>("(Sum (Double (Number 1)) (Shift (Number 2)))");
    assert_eq!(value(&mixed, mixed.root()), 6);
    assert!(mixed.recast::<Plain>().verify().is_err());
}

#[test]
fn an_item_rewrites_one_form_and_knows_where_it_may_be() {
    let mut f = item::<Source>("(Add (Not (Not Void)) (Num 1))");
    let Add(left, right) = f.get_as(f.root()).unwrap();
    assert!(f.may_contain::<Void>(left) && !f.may_contain::<Void>(right));

    f.rewrite(|_, Not(inner), f| build!(f, Add(inner, Num(2))));
    assert_eq!(f.show(f.root()), "(Add (Add (Add Void (Num 2)) (Num 2)) (Num 1))");
    assert!(!f.may_contain::<Not>(f.root()));
}

#[test]
fn an_extracted_item_keeps_its_names_and_makes_no_clash() {
    let f = item::<Source>("(Seq [(Lambda [x] (Ref x)) (Lambda [x.1 x] (Ref x.1))])");
    let lambdas = f.find::<Lambda>(f.root()).map(|(id, _)| (symbol!("lifted"), id));
    let mut lifted: Vec<_> = f.extract(lambdas).collect();
    let texts: Vec<_> = lifted.iter().map(|g| format!("{} {}", g.name, g.show(g.root()))).collect();
    assert_eq!(texts, ["lifted (Lambda [x] (Ref x))", "lifted (Lambda [x.1 x] (Ref x.1))"]);

    let fresh = lifted[1].fresh_local("x", ());
    assert_eq!(lifted[1].local_name(fresh).to_string(), "x.2");
}

#[test]
fn an_embedded_program_has_no_spans() {
    let library = Program::<Source>::embedded("stage Source\n@one (Num 1)");
    let one = library.item("one").unwrap();
    assert_eq!((&*one.show(one.root()), one.span(one.root())), ("(Num 1)", Span::NONE));
}
