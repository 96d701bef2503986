//! What `golden` says and writes.

mod support;

use support::{Folder, assert_says};

const RIGHT: &str = r#"Pipeline(steps: [Pass(run: "fold"), Pass(run: "pad")])"#;
const WRONG: &str = r#"Pipeline(steps: [Pass(run: "fold", with: (error: 1)), Pass(run: "pad")])"#;

fn blessed(test: &str) -> Folder {
    let folder = Folder::with(&[("a.sum", test), ("p.ron", RIGHT)]);
    assert_eq!(folder.sums("golden DIR").status, 1, "a new test fails until it is blessed");
    assert_eq!(folder.sums("golden DIR --bless").status, 0);
    assert_eq!(folder.sums("golden DIR").out, "1 passed, 0 failed\n");
    assert_eq!(folder.read("a.sum.snap.new"), None);
    folder
}

#[test]
fn a_failure_names_the_first_pass_that_differs_even_if_it_is_not_pinned() {
    let folder = blessed("# sums: opt -p p.ron\n1 2 +");
    folder.write("p.ron", WRONG);
    let report = folder.sums("golden DIR");
    assert_eq!(report.status, 1);
    assert_says(&report.out, &["first differs after `fold`", "behaviour changed too", "-3\n+4"]);
    assert_says(&folder.read("a.sum.snap.new").unwrap(), &["(Number 4)"]);
    assert_says(&folder.sums("golden DIR --bless").out, &["behaviour changed", "1 failed"]);
    assert_eq!(folder.sums("golden DIR").status, 1, "the wrong IR is not blessed");
}

#[test]
fn a_harmless_difference_is_called_so() {
    let folder = blessed("# sums: opt -p p.ron --dump-after fold\n1 2 +");
    folder.write("p.ron", r#"Pipeline(steps: [Pass(run: "fold")])"#);
    assert_says(
        &folder.sums("golden DIR").out,
        &["first differs after `pad`", "behaviour is unchanged"],
    );
    assert_eq!(folder.sums("golden DIR --bless").status, 0);
    assert_eq!(folder.sums("golden DIR").status, 0);
}

#[test]
fn blessing_never_rewrites_an_expected_output() {
    let folder = blessed("# sums: run -p p.ron\n1 2 +");
    folder.write("p.ron", WRONG);
    let report = folder.sums("golden DIR --bless");
    assert_eq!((report.status, folder.read("a.out").unwrap().as_str()), (1, "3\n"));
    assert_says(&report.out, &["behaviour changed", "first after `fold`"]);
}

#[test]
fn an_expected_output_cannot_go_unchecked() {
    let folder = blessed("# sums: run\n1 2 +");
    folder.write("a.sum", "# sums: run\n1 +");
    assert_says(&folder.sums("golden DIR --bless").out, &["is refused, but", "1 failed"]);
    folder.write("a.sum", "# sums run\n1 2 +");
    assert_says(&folder.sums("golden DIR").out, &["no `sums:` comment", "1 failed"]);
}

#[test]
fn diagnostics_are_pinned() {
    let folder = blessed("# sums: check\n1 +");
    folder.write("a.sum", "# sums: check\n1 half");
    assert_says(&folder.sums("golden DIR").out, &["the diagnostics differ", "+error: `half`"]);
}

#[test]
fn a_stale_snapshot_is_reported_and_blessed_away() {
    let folder = blessed("# sums: opt\n1");
    folder.write("gone.sum.snap", &folder.read("a.sum.snap").unwrap());
    assert_says(
        &folder.sums("golden DIR").out,
        &["gone.sum.snap: the snapshot is stale", "1 passed, 1 failed"],
    );
    assert_eq!(folder.sums("golden DIR --bless").status, 0);
    assert_eq!(folder.read("gone.sum.snap"), None);
}

#[test]
fn files_saved_with_crlf_still_pass() {
    let folder = blessed("# sums: opt\n# sums: run\n1 double\n");
    for name in ["a.sum", "a.sum.snap", "a.out"] {
        folder.write(name, &folder.read(name).unwrap().replace('\n', "\r\n"));
    }
    assert_eq!(folder.sums("golden DIR").out, "1 passed, 0 failed\n");
}

#[test]
fn a_folder_without_tests_is_an_error() {
    assert_says(&Folder::with(&[("a.sum", "1")]).sums("golden DIR").err, &["no golden tests"]);
}
