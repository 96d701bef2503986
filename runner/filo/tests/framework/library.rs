//! A pipeline as a library call.

use std::collections::BTreeMap;

use filo::passes::Prepared;
use filo::prelude::*;

use crate::language::source::{Expr, Not, Num, Void};
use crate::language::{Noted, Source, parse, shown};

/// Warns of 0, refuses a negative number, and cannot cope with 13.
#[pass(stage = Source, rewrites(Num))]
struct Judge;

impl Rewrite<Num> for Judge {
    fn rewrite(&self, id: Id<Expr>, Num(n): Num, cx: &mut Cx<Self>) -> Id<Expr> {
        let span = cx.span(id);
        match n {
            ..0 => cx.diagnose(Diagnostic::error("negative").at(span, "")),
            0 => cx.diagnose(Diagnostic::warning("zero").at(span, "")),
            _ => assert!(n != 13, "unlucky"),
        }
        id
    }
}

/// Writes `Void` as 0.
#[pass(stage = Source, removes(Void), builds(Num), establishes(Filled))]
struct Fill;

impl Rewrite<Void> for Fill {
    fn rewrite(&self, _: Id<Expr>, _: Void, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.add(Num(0))
    }
}

struct Filled;

impl Property for Filled {
    type Stage = Source;
    const NAME: &'static str = "filled";

    fn verify(program: &Program<Source>) -> Result<(), Diagnostic> {
        unchanged_by(Fill, program)
    }
}

/// Cannot cope with anything.
#[pass(stage = Source, rewrites(Not), fuses)]
struct Panic;

impl Expand<Not> for Panic {
    fn expand(&self, _: Id<Expr>, _: Not, _: &mut Site<Self>) -> Id<Expr> {
        panic!("never")
    }
}

const MINE: &str = r#"Pipeline(steps: [Pass(run: "judge"), Pass(run: "fill")])"#;

fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.pass::<Judge>().pass::<Fill>().pipeline("mine", MINE);
    registry
}

/// The result, or else nothing, and then each diagnostic with the text at its place.
fn outcome(pipeline: &Prepared<Source, Source>, text: &str) -> (Option<String>, Vec<String>) {
    let sources = SourceMap::default();
    let (program, diagnostics) = match pipeline.run(parse(text, &sources), &sources) {
        Ok(compiled) => (Some(shown(&compiled.program)), compiled.warnings),
        Err(diagnostics) => (None, diagnostics),
    };
    let file = &sources.files()[0];
    let cite =
        |each: &Diagnostic| format!("{} {}", each.message, &file.text()[each.span().range()]);
    (program, diagnostics.iter().map(|each| cite(each).trim().to_owned()).collect())
}

fn prepared() -> Prepared<Source, Source> {
    registry().prepare("mine", &SourceMap::default()).unwrap()
}

#[test]
fn warnings_come_back_with_the_program() {
    let (program, warnings) = outcome(&prepared(), "(Add Void (Num 0))");
    assert_eq!(program.unwrap(), "(Add (Num 0) (Num 0))");
    assert_eq!(warnings, ["zero (Num 0)"]);
}

#[test]
fn every_error_comes_back_in_order_among_the_warnings() {
    let (program, found) = outcome(&prepared(), "(Seq [(Num -1) (Num 0) (Num -2)])");
    assert_eq!(program, None);
    assert_eq!(found, ["negative (Num -1)", "zero (Num 0)", "negative (Num -2)"]);
}

#[test]
fn a_panic_is_an_error_after_which_the_pipeline_still_serves_any_thread() {
    let pipeline = prepared();
    let (_, found) = outcome(&pipeline, "(Add (Num 0) (Num 13))");
    assert_eq!(found, ["zero (Num 0)", "the pass `judge` failed: it panicked: unlucky"]);

    let later = std::thread::scope(|scope| scope.spawn(|| outcome(&pipeline, "Void")).join());
    assert_eq!(later.unwrap().0.unwrap(), "(Num 0)");
}

#[test]
fn a_panic_in_a_fused_walk_names_its_own_pass() {
    let mut registry = crate::language::with_rules::<Source>(&[("Void", "(Not (Num 1))")]);
    let steps = r#"Pipeline(steps: [Pass(run: "rules"), Pass(id: "late", run: "panic")])"#;
    registry.pass::<Panic>().pipeline("both", steps);
    let pipeline = registry.prepare("both", &SourceMap::default()).unwrap();
    assert_eq!(pipeline.plan.fused(), [["rules", "late"]]);
    let (_, found) = outcome(&pipeline, "Void");
    assert_eq!(found, ["the pass `panic` failed in the step `late`: it panicked: never"]);
}

#[test]
fn a_pipeline_that_cannot_be_planned_is_an_error() {
    let (mut registry, sources) = (registry(), SourceMap::default());
    let unknown = registry.prepare::<Source, Source>("mien", &sources).err().unwrap();
    assert_eq!(unknown.message, "unknown pipeline `mien`");

    registry.stage(Noted::info());
    let stranded = registry.prepare::<Source, Noted>("mine", &sources).err().unwrap();
    crate::support::assert_says(&stranded.message, &["Source", "Noted"]);
}

#[test]
fn a_pipeline_is_read_through_the_sources() {
    let ron = r#"Pipeline(extends: "mine", without: ["fill"])"#;
    let sources = SourceMap::new(BTreeMap::from([("p.ron".into(), ron.to_owned())]));
    assert_eq!(outcome(&registry().prepare("p.ron", &sources).unwrap(), "Void").0.unwrap(), "Void");
}

#[test]
fn a_later_pipeline_replaces_one_of_its_name() {
    let mut registry = registry();
    registry.pipeline("mine", "Pipeline()");
    assert_eq!(registry.pipeline_names().collect::<Vec<_>>(), ["mine"]);
    let pipeline = registry.prepare("mine", &SourceMap::default()).unwrap();
    assert_eq!(outcome(&pipeline, "Void").0.unwrap(), "Void");
}

#[test]
fn a_property_may_be_that_a_pass_has_nothing_to_do() {
    let verdict = |text| Filled::verify(&parse(text, &SourceMap::default()));
    assert_eq!(verdict("(Not (Num 1))"), Ok(()));
    assert_eq!(verdict("(Not Void)").unwrap_err().message, "`fill` has more to do");
}
