//! What rules match and build, and the signature that follows from them.

use filo::passes::Fact;
use filo::prelude::*;

use crate::language::{Noted, Source, after_all, parse, run_all, with_rules};
use crate::support::assert_says;

type Rules<'a> = &'a [(&'a str, &'a str)];

#[track_caller]
fn rewrites<S: Stage>(rules: Rules<'_>, cases: &[(&str, &str)]) {
    let registry = with_rules::<S>(rules);
    for (before, after) in cases {
        assert_eq!(after_all::<S>(&registry, before), *after, "from {before}");
    }
}

#[test]
fn the_first_rule_that_matches_applies_children_first_and_again_to_what_it_builds() {
    let rules = [
        ("(Not (Not ?x))", "?x"),
        ("(Not (Num 0))", "(Num 1)"),
        ("(When ?a ?b)", "(If (Not ?a) Void ?b)"),
        ("(When ?a ?b)", "Void"),
    ];
    rewrites::<Source>(
        &rules,
        &[
            ("(Not (Not (Not Void)))", "(Not Void)"),
            ("(Not (Not (Num 0)))", "(Not (Num 1))"),
            ("(When (Not Void) (When (Num 0) Void))", "(If Void Void (If (Num 1) Void Void))"),
        ],
    );
}

#[test]
fn values_are_spelt_out_carried_over_and_compared() {
    let rules = [
        (r#"(Text "a \"b\"")"#, r#"(Text "é")"#),
        ("(Add (Num ?n) (Num ?n))", "(Num ?n)"),
        ("(Add (Text ?t) (Text ?t))", "(Not (Text ?t))"),
        ("(Let [(Binding ?x ?value)] (Ref ?x))", "?value"),
    ];
    let other_local = "(Lambda [y] (Let [(Binding x Void)] (Ref y)))";
    rewrites::<Source>(
        &rules,
        &[
            (r#"(Text "a \"b\"")"#, r#"(Text "é")"#),
            ("(Add (Num 2) (Num 2))", "(Num 2)"),
            ("(Add (Num 2) (Num 3))", "(Add (Num 2) (Num 3))"),
            (r#"(Add (Text "x") (Text "x"))"#, r#"(Not (Text "x"))"#),
            (r#"(Add (Text "x") (Text "y"))"#, r#"(Add (Text "x") (Text "y"))"#),
            ("(Let [(Binding x Void)] (Ref x))", "Void"),
            (other_local, other_local),
        ],
    );
}

#[test]
fn an_optional_field_is_absent_present_or_either() {
    let apart = [("(If ?a ?b _)", "(When ?a ?b)"), ("(If ?a ?b [?c])", "(Seq [?a ?b ?c])")];
    let (short, long) = ("(If (Not Void) (Num 1) _)", "(If (Not Void) (Num 1) (Num 2))");
    rewrites::<Source>(
        &apart,
        &[(short, "(When (Not Void) (Num 1))"), (long, "(Seq [(Not Void) (Num 1) (Num 2)])")],
    );
    rewrites::<Source>(
        &[("(If (Not ?a) ?b ?c)", "(If ?a (Seq [?c...]) ?c)")],
        &[(short, "(If Void (Seq []) _)"), (long, "(If Void (Seq [(Num 2)]) (Num 2))")],
    );
}

#[test]
fn a_list_is_taken_apart_and_put_together_by_its_elements() {
    let rules = [
        ("(Let [(Binding ?x ?v)...] ?body)", "(Seq [(Lambda ?x ?body) (Not ?v)...])"),
        ("(Seq [Void ?middle... (Num ?n)])", "(Seq [(Add ?middle (Num ?n))...])"),
        ("(When ?each (Seq [(Num ?n)...]))", "(Seq [(Add ?each (Num ?n))...])"),
    ];
    rewrites::<Source>(
        &rules,
        &[
            ("(Let [] Void)", "(Seq [(Lambda [] Void)])"),
            (
                "(Let [(Binding a (Num 1)) (Binding b (Num 2))] (Ref b))",
                "(Seq [(Lambda [a b] (Ref b)) (Not (Num 1)) (Not (Num 2))])",
            ),
            (
                "(Seq [Void Void (Num 1) (Num 2)])",
                "(Seq [(Add Void (Num 2)) (Add (Num 1) (Num 2))])",
            ),
            ("(Seq [Void])", "(Seq [Void])"),
            (
                "(When Void (Seq [(Num 1) (Num 2)]))",
                "(Seq [(Add Void (Num 1)) (Add Void (Num 2))])",
            ),
            ("(When Void (Seq [(Num 1) Void]))", "(When Void (Seq [(Num 1) Void]))"),
        ],
    );
}

#[test]
fn a_long_list_that_is_used_twice_is_copied() {
    let list = format!("(Seq [{}Void])", "(Not Void) ".repeat(20));
    rewrites::<Source>(
        &[("(When (Seq ?xs) ?y)", "(Add (Seq ?xs) (Seq ?xs))")],
        &[(&format!("(When {list} Void)"), &format!("(Add {list} {list})"))],
    );
}

#[test]
fn a_name_in_a_template_is_new_for_each_use() {
    rewrites::<Source>(
        &[("(When ?a ?b)", "(Let [(Binding t ?a)] (If (Ref t) (Ref t) ?b))")],
        &[(
            "(Lambda [t] (When (When Void (Ref t)) Void))",
            "(Lambda [t] (Let [(Binding t.2 (Let [(Binding t.1 Void)] (If (Ref t.1) (Ref t.1) (Ref t))))] \
             (If (Ref t.2) (Ref t.2) Void)))",
        )],
    );
}

#[test]
fn a_label_and_a_local_of_one_spelling_are_two_names() {
    rewrites::<Source>(
        &[("Void", "(Lambda [t] (Add (Goto .t) (Goto .t)))")],
        &[(
            "(Lambda [a b] (Add (Goto .t) Void))",
            "(Lambda [a b] (Add (Goto .t) (Lambda [t] (Add (Goto .t.1) (Goto .t.1)))))",
        )],
    );
}

#[test]
fn a_name_that_only_one_list_mentions_is_new_for_each_element() {
    let template =
        "(Lambda [all] (Let [(Binding t ?x)...] (Seq [(Add (Ref t) (If (Ref all) ?x _))...])))";
    rewrites::<Source>(
        &[("(Not (Seq ?x))", template)],
        &[(
            "(Not (Seq [(Num 1) Void]))",
            "(Lambda [all] (Let [(Binding t (Num 1)) (Binding t.1 Void)] \
             (Seq [(Add (Ref t) (If (Ref all) (Num 1) _)) (Add (Ref t.1) (If (Ref all) Void _))])))",
        )],
    );
}

#[test]
fn notes_are_matched_carried_over_and_inherited() {
    let rules = [
        ("(Not ?x:1)", "(Seq [?x]):9"),
        ("(Not ?x:?t)", "(Let [(Binding v:?t ?x)] (Ref v):?t)"),
        ("(Add ?a:?t ?b:?t)", "?a"),
        ("(Lambda [?p:?t] ?body):?t", "(Seq [?body])"),
    ];
    rewrites::<Noted>(
        &rules,
        &[
            ("(Not Void:1):2", "(Seq [Void:1]):9"),
            ("(Not Void:3):2", "(Let [(Binding v:3 Void:3)] (Ref v):3):2"),
            ("(Add Void:4 (Num 1):4):5", "Void:4"),
            ("(Add Void:4 Void:3):5", "(Add Void:4 Void:3):5"),
            ("(Lambda [p:6] Void:1):6", "(Seq [Void:1]):6"),
            ("(Lambda [p:7] Void:1):6", "(Lambda [p:7] Void:1):6"),
        ],
    );
}

/// What a pass of these patterns removes, if each becomes a number.
fn removed(patterns: &[&str]) -> Vec<&'static str> {
    let rules: Vec<_> = patterns.iter().map(|&pattern| (pattern, "(Num 1)")).collect();
    let registry = with_rules::<Source>(&rules);
    registry.signatures().flat_map(|pass| &pass.establishes).map(|fact| fact.name()).collect()
}

#[test]
fn a_form_is_removed_only_if_the_patterns_cover_it() {
    for (form, patterns) in [
        ("Void", &["Void"][..]),
        ("Not", &["(Not (Not ?x))", "(Not ?x)"]),
        ("If", &["(If ?a ?b ?c)"]),
        ("If", &["(If ?a ?b _)", "(If ?a ?b [?c])"]),
        ("Seq", &["(Seq [])", "(Seq [?a])", "(Seq [?a ?b... ?c])"]),
        ("Let", &["(Let [(Binding ?x ?v)...] ?body)"]),
    ] {
        assert_eq!(removed(patterns), [form], "{patterns:?}");
        assert_eq!(removed(&patterns[..patterns.len() - 1]), [""; 0], "{patterns:?} but the last");
    }
    for pattern in [
        r#"(Text "a")"#,
        "(Seq [Void...])",
        "(Seq [?a ?b...])",
        "(Lambda [?x ?x] ?body)",
        "(Let [(Binding ?x Void)...] ?body)",
    ] {
        assert_eq!(removed(&[pattern]), [""; 0], "{pattern}");
    }
}

#[test]
fn coverage_of_a_deep_or_long_pattern_is_found_quickly() {
    let deep = (0..60).fold("Void".to_owned(), |body, n| format!("(If {body} ?a{n} ?b{n})"));
    let long = format!("(Seq [{}])", "Void ".repeat(3_000));
    assert_eq!(removed(&[&deep, "(If ?a ?b ?c)", &long, "(Seq ?all)"]), ["Seq", "If"]);
    assert_eq!(removed(&[&deep, "(If ?a ?b _)", "(If ?a ?b [?c])"]), ["If"]);
    assert_eq!(removed(&[&long, "(Seq [])", "(Seq [?a ?b...])"]), ["Seq"]);
}

#[test]
fn a_form_in_a_template_is_built_unless_it_is_removed() {
    let registry =
        with_rules::<Source>(&[("(When ?a ?b)", "(Not (Seq []))"), ("(Not ?x)", "Void")]);
    let signature = registry.signatures().next().unwrap();
    assert_eq!(signature.breaks, [Fact::Absent("Void"), Fact::Absent("Seq")]);
    assert_eq!(signature.establishes, [Fact::Absent("Not"), Fact::Absent("When")]);
}

#[test]
fn rules_fuse_unless_they_look_below_a_node_copy_or_make_a_name() {
    let fuses = |rule| with_rules::<Noted>(&[rule]).signatures().all(|pass| pass.fuses);
    assert!(fuses(("(Seq [?a ?b...]):?t", "(Add ?a (Seq ?b):?t)")));
    assert!(!fuses(("(Not Void)", "Void")));
    assert!(!fuses(("(Not ?x:1)", "?x")));
    assert!(!fuses(("(Not ?x)", "(Add ?x ?x)")));
    assert!(!fuses(("(Not ?x)", "(Lambda [t:1] ?x)")));
}

#[test]
fn rules_that_do_not_finish_are_stopped_once_with_their_place() {
    let many_items: String = (0..2_000).map(|n| format!("\n@f{n} (Not Void)")).collect();
    let doubling = format!("{}Void{}", "(Not ".repeat(64), ")".repeat(64));
    for (rules, text) in [
        (&[("(Not ?x)", "(Not ?x)")][..], format!("(Seq [(Not Void) (Not Void)]){many_items}")),
        (&[("(Seq [?x])", "(Not ?x)"), ("(Not ?x)", "(Seq [?x])")], "(Not Void)".into()),
        (&[("(Not ?x)", "(Add (Not ?x) (Not Void))")], "(Not Void)".into()),
        (&[("(Not ?x)", "(Not (Add ?x ?x))")], "(Not Void)".into()),
        (&[("(Not (Seq ?xs))", "(Not (Seq [?xs... Void]))")], "(Not (Seq []))".into()),
        (
            &[("(Not (Lambda ?p ?b))", "(Not (Lambda [?p... ?p...] ?b))")],
            "(Not (Lambda [x] Void))".into(),
        ),
        (&[("(Not ?x)", "(Add ?x ?x)")], doubling),
    ] {
        let sources = SourceMap::default();
        let outcome =
            run_all::<Source>(&with_rules::<Source>(rules), parse(&text, &sources), &sources);
        let [error] = &outcome.err().unwrap()[..] else { panic!("{rules:?} gave several errors") };
        assert_says(
            &error.render(&sources),
            &["`rules` do not finish", "--> f.ir:2:", "last to match"],
        );
    }
}

#[test]
fn a_large_template_may_apply_all_over_a_large_item() {
    let template = format!("(Seq [{}])", "(Num 1) ".repeat(40));
    let (registry, sources) = (with_rules::<Source>(&[("Void", &template)]), SourceMap::default());
    let program = parse::<Source>(&format!("(Seq [{}])", "Void ".repeat(10_000)), &sources);
    let f = &run_all(&registry, program, &sources).unwrap().items[0];
    assert_eq!(f.find::<crate::language::source::Num>(f.root()).count(), 400_000);
}
