//! A rule pass in a file is planned, dumped and golden-tested like any other.

use crate::support::{Folder, assert_says};

const TRIPLE: &str = r#"// Instead of `remove-triple`.
RulePass(
    name: "add-thrice",
    summary: "Writes `triple` as sums.",
    stage: "Sugared",
    rules: [
        Rule(from: "(Triple ?x)", to: "(Add ?x
                                            (Add ?x ?x))"),
    ],
)
"#;

const PIPELINE: &str = r#"Pipeline(steps: [Pass(run: "./rules/triple.ron")])"#;

const SUMS: &str = "@main (Add (Number 2) (Add (Number 2) (Number 2)))";

fn folder(rules: &str) -> Folder {
    let folder = Folder::with(&[("a.sum", "2 triple")]);
    std::fs::create_dir_all(folder.0.path().join("mine/rules")).unwrap();
    folder.write("mine/p.ron", PIPELINE);
    folder.write("mine/rules/triple.ron", rules);
    folder
}

#[test]
fn it_is_found_from_the_pipeline_and_stands_in_for_a_lowering() {
    let folder = folder(TRIPLE);
    assert_eq!(folder.sums("plan -p mine/p.ron").out, "add-thrice\nremove-double\nto-plain\n");
    let run = folder.sums("run a.sum -p mine/p.ron --dump-after add-thrice --verify-each");
    assert_eq!(run.out, "6\n");
    assert_says(&run.err, &["// after add-thrice", SUMS]);
}

#[test]
fn the_command_line_takes_its_path_for_a_name() {
    let folder = folder(TRIPLE);
    assert_says(&folder.sums("opt a.sum --passes mine/rules/triple.ron").out, &[SUMS]);
    assert_eq!(
        folder.sums("passes mine/rules/triple.ron").out,
        "add-thrice (Sugared, by function)\n    Writes `triple` as sums.\n    removes: Triple\n    builds: Add\n"
    );
}

#[test]
fn a_missing_file_and_an_option_are_refused_in_the_pipeline() {
    let folder = folder(TRIPLE);
    folder.write("mine/p.ron", &PIPELINE.replace("triple", "tripel"));
    let missing = folder.sums("plan -p mine/p.ron").err;
    assert_says(&missing, &["cannot read `mine/rules/tripel.ron`", "--> mine/p.ron:1:28"]);

    folder.write("mine/p.ron", &PIPELINE.replace(".ron\"", ".ron\", with: (depth: 1)"));
    assert_says(&folder.sums("plan -p mine/p.ron").err, &["unknown option `depth`"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (rules, status) in [(TRIPLE, 0), (&TRIPLE.replace("?x ?x", "?x ?y"), 1)] {
        let [clean, saved] = [rules, &from_windows(rules)]
            .map(|rules| folder(rules).sums("opt a.sum -p mine/p.ron"));
        assert_eq!(clean.status, status);
        assert_eq!(clean, saved);
    }
}

#[test]
fn a_golden_test_notices_an_edit_and_names_the_pass() {
    let folder = folder(TRIPLE);
    folder.write("a.sum", "# sums: opt -p mine/p.ron\n2 triple");
    assert_eq!(folder.sums("golden DIR --bless").status, 0);
    assert_says(&folder.read("a.sum.snap").unwrap(), &[SUMS]);
    assert_eq!(folder.sums("golden DIR").status, 0);

    folder.write("mine/rules/triple.ron", &TRIPLE.replace("(Add ?x ?x)", "?x"));
    let failed = folder.sums("golden DIR");
    assert_eq!(failed.status, 1);
    assert_says(&(failed.out + &failed.err), &["`add-thrice`"]);
}

#[test]
fn it_needs_what_it_says_and_keeps_only_the_properties_that_it_names() {
    let plan = |stage: &str, fields: &str, steps: &str| {
        let rules = format!(
            r#"RulePass(name: "r", summary: "Counts up.", stage: "{stage}", {fields}
                rules: [Rule(from: "(Number 1)", to: "(Number 2)")])"#
        );
        let pipeline = format!(r#"Pipeline(steps: [{steps}])"#);
        let folder = Folder::with(&[("r.ron", &rules), ("p.ron", &pipeline)]);
        folder.sums(&format!("plan -p p.ron --stage {stage}")).out.trim().replace('\n', " ")
    };
    let alone = r#"Pass(run: "r.ron")"#;
    assert_eq!(
        plan("Sugared", r#"gone: ["Triple"],"#, alone),
        "remove-triple r remove-double to-plain"
    );
    assert_eq!(plan("Plain", r#"needs: ["folded"],"#, alone), "fold r");

    let between = r#"Pass(run: "fold"), Pass(run: "r.ron"), Pass(run: "pad")"#;
    assert_eq!(plan("Plain", "", between), "fold r fold.2 pad");
    assert_eq!(plan("Plain", r#"keeps: ["folded"],"#, between), "fold r pad");
}

#[test]
fn its_extension_may_be_in_capitals() {
    let folder = folder(TRIPLE);
    folder.write("TRIPLE.RON", TRIPLE);
    assert_says(&folder.sums("opt a.sum --passes TRIPLE.RON").out, &[SUMS]);
}
