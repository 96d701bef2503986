//! Forms, properties, groups and faults, in a compiler that depends on `filo` alone.

mod support;

use filo::passes::Pipeline;
use support::{Folder, Plain, assert_says};

fn with_steps(steps: &str) -> Folder {
    Folder::with(&[
        ("p.ron", &format!("Pipeline(steps: [\n{steps}\n])")),
        ("a.sum", "3 4 + triple"),
    ])
}

fn plan(steps: &str) -> String {
    let transcript = with_steps(steps).sums("plan -p p.ron");
    format!("{}{}", transcript.out.trim().replace('\n', " "), transcript.err)
}

#[test]
fn lowerings_are_filled_in_so_that_none_undoes_another() {
    assert_eq!(plan(""), "remove-triple remove-double to-plain");
    assert_eq!(
        plan(r#"Pass(run: "remove-double")"#),
        "remove-double remove-triple remove-double.2 to-plain"
    );
}

#[test]
fn signatures_outrank_position() {
    let steps = r#"Pass(run: "pad"), Pass(run: "fold"), Pass(run: "remove-double"), Pass(run: "remove-triple")"#;
    assert_eq!(plan(steps), "remove-triple remove-double to-plain fold pad");
}

#[test]
fn a_broken_property_is_established_again() {
    let twice = plan(r#"Pass(run: "pad"), Pass(id: "again", run: "pad")"#);
    assert_eq!(twice, "remove-triple remove-double to-plain fold pad fold.2 again");

    let folder = with_steps(r#"Pass(run: "fold"), Fixpoint(id: "g", run: ["pad"], max: 2)"#);
    let run = folder.sums("run a.sum -p p.ron --verify-each --dump-after all");
    assert_eq!((run.status, &*run.out), (0, "21\n"));
    assert_says(&run.err, &["// after g/2/fold", "// after g/2/pad"]);
    assert!(!run.err.contains("g/3/"));
}

#[test]
fn a_group_stops_at_the_first_round_that_changes_nothing() {
    let dumps = with_steps(r#"Fixpoint(id: "g", run: ["fold"])"#)
        .sums("opt a.sum -p p.ron --dump-after all")
        .err;
    assert!(dumps.contains("// after g/2/fold") && !dumps.contains("g/3/"), "{dumps}");
}

#[test]
fn a_pass_in_a_group_takes_options() {
    let folder =
        with_steps(r#"Fixpoint(run: [Pass(run: "fold", with: (error: 0)), "pad"], max: 1)"#);
    assert_says(&folder.sums("plan -p p.ron --format json").out, &["error: 0"]);
}

#[test]
fn an_order_against_a_property_gets_its_reason_and_a_repair() {
    let refusal = plan(r#"Pass(run: "pad"), Pass(run: "fold", after: ["pad"])"#);
    assert_says(
        &refusal,
        &["`pad` cannot run before `fold`", "p.ron:2:", "establishes `folded`", "run it once more"],
    );
}

#[test]
fn a_dump_cannot_claim_a_property_that_it_lacks() {
    let folder = Folder::with(&[(
        "a.ir",
        "!properties folded\nstage Plain\n@main (Add (Number 1) (Number 2))",
    )]);
    let refusal = folder.sums("opt a.ir");
    assert_eq!(refusal.status, 1);
    assert_says(&refusal.err, &["a sum is left", "`folded` should hold here"]);
}

#[test]
fn a_faulty_pass_is_named_with_a_reproducer() {
    for (step, cause) in [
        (r#"Pass(run: "lie")"#, "a sum is left"),
        (r#"Pass(run: "lie", with: (panics: true))"#, "as asked"),
    ] {
        let folder = with_steps(step);
        let fault = folder.sums("opt a.sum -p p.ron --verify-each");
        assert_eq!(fault.status, 70);
        assert_says(&fault.err, &["the pass `lie` failed", cause]);

        let command =
            |err: &str| err.split_once("to reproduce it: sums ").unwrap().1.trim().to_owned();
        let again = folder.sums(&command(&fault.err));
        assert_eq!(again.status, 70);
        assert_says(&again.err, &[cause]);
        for err in [fault.err, again.err] {
            std::fs::remove_file(command(&err).split(' ').nth(1).unwrap()).unwrap();
        }
    }
}

#[test]
fn a_panic_is_blamed_on_the_pass_that_first_broke_the_program() {
    let folder = with_steps(
        r#"Pass(run: "lie"), Pass(id: "late", run: "lie", with: (panics: true), after: ["lie"])"#,
    );
    let fault = folder.sums("opt a.sum -p p.ron").err;
    assert_says(&fault, &["the pass `lie` failed: ", "a sum is left"]);
    let (_, command) = fault.split_once("to reproduce it: sums opt ").unwrap();
    std::fs::remove_file(command.split(' ').next().unwrap()).unwrap();
}

#[test]
fn a_pass_is_left_out_everywhere_unless_another_needs_it() {
    let (registry, sources) = (support::sums().registry, filo::ir::SourceMap::default());
    let text = r#"Pipeline(steps: [Fixpoint(run: ["fold", "pad"]), Pass(run: "pad")])"#;
    let pipeline = Pipeline::read(&sources.add("p.ron", text), &registry, &sources).unwrap();
    let passes = |left_out| -> Vec<_> {
        let prepared = pipeline.without_pass(left_out).prepare::<Plain, Plain>(&registry, &sources);
        let steps = prepared.unwrap().plan.steps;
        steps.iter().flat_map(|step| step.body.passes()).map(|pass| pass.signature.name).collect()
    };
    assert_eq!(passes("pad"), ["fold"]);
    assert_eq!(passes("lie"), ["fold", "pad", "fold", "pad"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = with_steps("");
    assert_eq!(folder.sums("opt a.sum -p p.ron -o DIR/p.ron").status, 1);
    assert_eq!(folder.sums("opt a.sum -o DIR/./a.sum").status, 1);
    assert_eq!(folder.read("a.sum").unwrap(), "3 4 + triple");
}
