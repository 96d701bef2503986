//! The `rules` command. Its proofs need Z3.

use std::fs;

use filo_lab::{Transcript, capture};

/// Runs `filo rules`, beside a file `mine.ron` of these rules.
fn rules(words: &[&str], mine: &[&str]) -> Transcript {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let text = format!("Rules([{}])", mine.join(",\n"));
    fs::write(folder.path().join("mine.ron"), text).expect("it can be written");
    capture(&filo_engine::stock(), folder.path(), &[&["rules"], words].concat())
}

#[test]
fn every_built_in_rule_is_proved_or_listed() {
    let report = rules(&["check", "--format", "json"], &[]);
    assert_eq!((report.status, report.err.as_str()), (0, ""));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&report.out).unwrap();
    assert!(rows.len() >= 150);
    let page = include_str!("../../docs/rules.md");
    let (_, listed) = page.split_once("## Proofs").unwrap();
    for row in rows.iter().filter(|row| row["outcome"] != "proved") {
        assert!(listed.contains(&format!("`{}`", row["rule"].as_str().unwrap())), "{row}");
    }
}

#[test]
fn each_outcome_is_told_apart() {
    let mine = [
        r#"Rule(name: "true", from: "(sub (add ?x ?y) ?y)", to: "?x")"#,
        r#"Rule(name: "hard", from: "(rem (rem ?x ?y) ?y)", to: "(rem ?x ?y)")"#,
        r#"Rule(name: "opaque", from: "(frem (frem ?x 1.0) 1.0)", to: "(frem ?x 1.0)")"#,
        r#"Rule(name: "zero", from: "(fadd ?x 0.0)", to: "?x")"#,
        r#"Rule(name: "trap", from: "(div 0 ?x)", to: "0")"#,
        r#"Rule(name: "mixed", from: "(fadd ?x 1)", to: "?x")"#,
    ];
    let Transcript { out, err, status } = rules(&["check", "mine.ron"], &mine);
    assert_eq!(status, 1);
    assert!(
        out.starts_with("true: proved\nhard: proved up to 8 bits\nopaque: only tested\n"),
        "{out}"
    );
    assert!(out.ends_with("1 proved, 1 proved at a narrower width, 1 only tested, 3 refused\n"));
    assert!(err.contains("with ?x = -0.0, `from` gives 0.0 but `to` gives -0.0"), "{err}");
    assert!(err.contains("with ?x = 0, `from` gives a trap but `to` gives 0"), "{err}");
    assert!(err.contains("the rule `mixed` fits no type"), "{err}");
}

#[test]
fn z3_finds_the_counterexample_that_the_trial_misses() {
    let rare = r#"Rule(name: "rare", from: "(eq (mul ?x 1000003) 77777)", to: "false")"#;
    let report = rules(&["check", "mine.ron"], &[rare]);
    assert_eq!(report.status, 1);
    assert!(report.err.contains("`from` gives true but `to` gives false"), "{}", report.err);
    assert_eq!(rules(&["draw", "?x", "--rules", "mine.ron"], &[rare]).status, 0);
}

#[test]
fn a_missing_z3_is_named() {
    let report = rules(&["check", "strength", "--z3", "./absent"], &[]);
    assert_eq!(report.status, 1);
    assert!(report.err.contains("cannot run `./absent`") && report.err.contains("need Z3"));
}

#[test]
fn the_manual_shows_what_explain_prints() {
    let report =
        rules(&["explain", "(eq (sub ?n (mul (div ?n 2) 2)) 0)", "(eq (mul ?n MIN) 0)"], &[]);
    assert!(report.out.lines().count() > 2, "{report:?}");
    assert!(include_str!("../../docs/rules.md").contains(&report.out), "{}", report.out);
}

#[test]
fn unequal_terms_are_not_explained() {
    let report = rules(&["explain", "(sub ?x ?y)", "(sub ?y ?x)"], &[]);
    assert_eq!(report.status, 1);
    assert!(report.err.contains("the e-graph saturated"), "{}", report.err);
}

#[test]
fn a_name_in_a_drawing_stays_text() {
    let report = rules(&["draw", r#"(add ?"];\N 0)"#], &[]);
    assert!(report.out.contains(r#"[label="?\"];\\N"]"#), "{report:?}");
}
