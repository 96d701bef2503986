//! Each mistake in a rule pass is refused at its own place.

use std::collections::BTreeMap;

use filo::prelude::*;

use crate::language::{Noted, Source, rule_pass};

/// The message, the text that it underlines, and any help.
fn refusal(ron: &str) -> String {
    let sources = SourceMap::new(BTreeMap::from([("r.ron".into(), ron.to_owned())]));
    let mut registry = Registry::default();
    registry.stage(Source::info()).stage(Noted::info());
    let Err(error) = registry.instance("r.ron", &sources) else { return "accepted".to_owned() };
    let file = sources.file(error.span().file).expect("the error has a place");
    let parts = [&error.message, &file.text()[error.span().range()]];
    parts.into_iter().chain(error.helps.iter().map(|help| &**help)).collect::<Vec<_>>().join(" | ")
}

/// Each line of `table` is `pattern => template`, and the next one its refusal.
#[track_caller]
fn assert_refused<S: Stage>(table: &str) {
    let lines: Vec<_> = table.trim().lines().map(str::trim).collect();
    let found = lines.iter().step_by(2).flat_map(|&rule| {
        let (from, to) = rule.split_once("=>").unwrap();
        [
            rule.to_owned(),
            refusal(&rule_pass::<S>("r", &[(from.trim(), to.trim())])).trim().to_owned(),
        ]
    });
    let found: Vec<_> = found.collect();
    assert!(found == lines, "the refusals are:\n{}", found.join("\n"));
}

#[test]
fn in_a_pattern() {
    assert_refused::<Source>(
        "
        ?x => Void
            a pattern starts with a form | ?x
        => Void
            a pattern starts with a form |
        (Wehn ?a ?b) => Void
            this stage has no form `Wehn` | Wehn | did you mean `When`?
        (Not (Binding ?x ?v)) => Void
            `Expr` has no form `Binding` | Binding
        (When ?a) => Void
            `When` has 2 fields | (When ?a
        (Not ?a ?b) => Void
            `Not` has 1 field | (Not ?a
        Not => Void
            `Not` has 1 field | Not
        (Not ?a => Void
            this has no closing `)` | (Not ?a
        (Not ?a) Void => Void
            expected nothing more, found `Void` | Void
        (Not ?a...) => Void
            `...` can follow only an element of a list | ?a...
        (Seq [?a => Void
            expected `]` or Expr, found the end of the text |
        (Seq Void) => Void
            expected `[`, found `Void` | Void
        (Num one) => Void
            expected a 64-bit integer, found `one` | one
        (Ref x) => Void
            a pattern matches a name with a variable, such as `?x` | x
        (Add ?a ?a) => Void
            `?a` is matched twice, and only single names and values can be compared | ?a
        (Add (Num ?a) ?a) => Void
            expected `Expr`, but `?a` matched `i64` | ?a
        (Seq [?a... Void ?b...]) => Void
            a list in a pattern can have only one `...` | [?a... Void ?b...]
        (Seq [(Seq ?a)...]) => Void
            a list cannot be matched within another's `...` | ?a
        (If ?a ?b [?c ?d]) => Void
            this field holds at most one element | [?c ?d]
        (Not ?a:1) => Void
            this takes no note | ?a:
        ",
    );
}

#[test]
fn in_a_template() {
    assert_refused::<Source>(
        "
        (Not ?inner) => ?iner
            the pattern has no variable `?iner` | ?iner | did you mean `?inner`?
        Void =>
            expected Expr, found the end of the text |
        (Num ?n) => ?n
            expected `Expr`, but `?n` matched `i64` | ?n
        (Ref ?x) => (Not (Ref x))
            the template never binds `x` | x | for a name that the pattern matched, write `?x`
        (Seq ?all) => (Not ?all)
            `?all` stands for a list, so write `[?all...]` where a list goes | ?all
        (Seq ?all) => (Seq [?all])
            `?all` stands for a list, so write `[?all...]` where a list goes | ?all
        (If ?a ?b ?c) => (Not ?c)
            `?c` may be absent; match `[?c]` in one rule and `_` in another | ?c
        (Not ?a) => (Seq [?a...])
            nothing in this stands for a list, to repeat it by | ?a
        (Add (Seq ?a) (Seq ?b)) => (Seq [(Add ?a ?b)...])
            these lists may differ in length | (Add ?a ?b)
        (Seq ?a) => (Let [(Binding t ?a)...] (Ref t))
            there is one `t` for each element of a list | t | use it only in a `...` that repeats by that list
        (Binding ?x ?v) => Void
            `Binding` has no form `Void` | Void
        ",
    );
}

#[test]
fn in_a_note() {
    assert_refused::<Noted>(
        "
        (Not ?a) => (Add ?a Void)
            this needs its `u8`, after a colon | Void
        (Not ?a) => (Lambda [t] ?a)
            this needs its `u8`, after a colon | t
        (Not ?a) => (Seq [?a:1])
            this takes no note | ?a:
        (Not ?a):300 => Void
            expected a number from 0 to 255, found `300` | 300
        (Num ?n) => Void:?n
            expected `u8`, but `?n` matched `i64` | ?n
        ",
    );
}

#[test]
fn in_the_fields() {
    let sound = rule_pass::<Source>("r", &[("Void", "(Num 1)")]);
    assert_eq!(refusal(&sound), "accepted");
    for (old, new, expected) in [
        ("RulePass", "Rules", "expected `RulePass(…)`, found `Rules` | Rules"),
        ("summary", "sumary", "unknown field `sumary` | sumary | did you mean `summary`?"),
        (r#"summary: "Tests.","#, "", "the field `summary` is missing | (name:"),
        (r#""r""#, r#""my pass""#, "an id is letters, digits"),
        ("Source", "Sorce", r#""Sorce" | did you mean `Source`?"#),
        ("rules:", r#"gone: ["Wehn"], rules:"#, r#"Source has no form `Wehn` | "Wehn""#),
        ("rules:", r#"needs: ["sorted"], rules:"#, r#"no property `sorted` | "sorted""#),
        ("rules:", r#"keeps: ["sorted"], rules:"#, r#"no property `sorted` | "sorted""#),
        ("to:", "into:", "unknown field `into` | into"),
        (r#""Void""#, "3", "expected string"),
    ] {
        crate::support::assert_says(&refusal(&sound.replace(old, new)), &[expected]);
    }
}

#[test]
fn a_rule_that_nests_too_deeply() {
    let deep = format!("{}?x{}", "(Not ".repeat(100_000), ")".repeat(100_000));
    let found = refusal(&rule_pass::<Source>("r", &[(&deep, "?x")]));
    assert_eq!(found, "a rule nests more than 64 deep | (Not");
}

#[test]
#[should_panic = "this stage has no form `Viod`"]
fn a_built_in_rule_pass_panics_with_the_same_message() {
    crate::language::with_rules::<Source>(&[("Viod", "Void")]);
}
