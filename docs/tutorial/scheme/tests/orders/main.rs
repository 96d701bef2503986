//! A program keeps its behaviour after every pass and in native code, in any order of passes.

mod generate;

use std::fs;

use filo::lab::{Transcript, capture};
use rayon::prelude::*;

/// Checks each program under `speed` and `orders` random orders, which differ from one program to
/// the next. A program with no value given must do what it does before any pass but the first.
fn check(programs: &[(String, Option<String>)], orders: u64, native_orders: u64) {
    let scheme = filo_scheme::toolchain();
    programs.par_iter().enumerate().for_each(|(index, (text, value))| {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        fs::write(folder.path().join("case.scm"), text).expect("it can be written");
        let command = |words: &[&[&str]]| capture(&scheme, folder.path(), &words.concat());
        let run = |options: &[&[&str]]| command(&[&["run", "case.scm"], &options.concat()]);
        let expected = match value {
            Some(value) => Transcript { out: format!("{value}\n"), err: String::new(), status: 0 },
            None => run(&[&["--stop-after", "rename-variables"]]),
        };
        assert_ne!(expected.status, 1, "{text}\n{}", expected.err);

        for round in 0..=orders {
            let seed = index as u64 * 100 + round;
            let order = scheme.registry.random_order(seed, 10 + seed as usize % 37).join(",");
            let pipeline = if round == 0 { ["-p", "speed"] } else { ["--passes", &order] };
            let plan = command(&[&["plan", "--emit", "ir"], &pipeline]);
            assert!(plan.out.lines().count() > 20, "{pipeline:?}: {}", plan.err);
            for step in plan.out.lines() {
                let stopped = run(&[&pipeline, &["--verify-each", "--stop-after", step]]);
                assert_eq!(stopped, expected, "{text}\nafter {step} of {pipeline:?}");
            }
            if cfg!(feature = "llvm") && round <= native_orders {
                let native = run(&[&pipeline, &["--lane", "direct"]]);
                assert_eq!(native, expected, "{text}\nnatively, with {pipeline:?}");
            }
        }
    });
}

#[test]
#[ignore = "needs SCHEME_CASES to name a file of expressions and their values"]
fn each_scheme_case_gives_its_value() {
    let path = std::env::var("SCHEME_CASES").expect("SCHEME_CASES is set");
    let table = fs::read_to_string(path).expect("it can be read");
    let rows =
        table.lines().skip(1).map(|row| row.split_once('\t').expect("a row has two columns"));
    let cases: Vec<_> = rows.map(|(text, value)| (text.into(), Some(value.into()))).collect();
    assert!(!cases.is_empty());
    check(&cases, 2, 2);
}

#[test]
fn random_programs_keep_their_behaviour() {
    let programs: Vec<_> = (0..30).map(|seed| (generate::program(seed), None)).collect();
    check(&programs, 1, 1);
}

#[test]
fn edges_give_their_values() {
    let cases = [
        ("(* 1073741824 -1073741824)", "-1152921504606846976"),
        ("(list (+) (*) (- 5) (- 9 1 2) (* 2 3 4))", "(0 1 -5 6 24)"),
        ("(list (quotient -7 2) (remainder -7 2) (remainder 7 -2))", "(-3 -1 1)"),
        ("(let ((f (lambda () '(1 #(2) . #\\a)))) (cons (eq? (f) (f)) (f)))", "(#t 1 #(2) . #\\a)"),
        ("(list (eq? car car) ((if #t + -) 1 2) car)", "(#t 3 #<procedure>)"),
        ("(let ((if (lambda (a b) b)) (car cdr)) (if 1 (car '(1 . 2))))", "2"),
        ("(let ((x 1)) (+ x (begin (set! x 10) x) x))", "21"),
        ("(let* ((x 1) (x (+ x 1))) (list x (and) (or) (and 1 2) (or #f 3)))", "(2 #t #f 2 3)"),
        ("(let f ((f 1)) f)", "1"),
        (
            "(let ((main (lambda (program) program)) (allocate cons)) (main (allocate 1 2)))",
            "(1 . 2)",
        ),
        (
            "(vector #\\( #\\λ #\\newline (make-vector 2) (vector) (if #f #f))",
            "#(#\\( #\\λ #\\newline #(0 0) #() #<void>)",
        ),
    ];
    check(&cases.map(|(text, value)| (text.into(), Some(value.into()))), 1, 0);
}

#[test]
fn a_time_limit_ends_a_run_alike_at_every_stage() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    fs::write(folder.path().join("a.scm"), "(let loop () (loop))").expect("it can be written");
    let [early, late] = ["to-core", "build-cfg"].map(|step| {
        let words = ["run", "a.scm", "--timeout", "10ms", "--stop-after", step];
        capture(&filo_scheme::toolchain(), folder.path(), &words)
    });
    assert_eq!((early.status, early), (2, late));
}

#[test]
fn traps_are_the_same_at_every_stage() {
    let programs = [
        "(car 1)",
        "(begin (< 1 #t) 2)",
        "((lambda (x) x))",
        "(let ((f (lambda (x) x))) (f 1 2))",
        "(let ((f car)) (f 1))",
        "(1 2)",
        "(remainder 1 0)",
        "(vector-ref (vector 1) 1)",
        "(vector-set! (vector 1) -1 0)",
        "(make-vector -1)",
        "(make-vector 1152921504606846975)",
        "(add1 1152921504606846975)",
        "(- -1152921504606846976)",
        "(* 1073741824 1073741824)",
        "(* 4294967296 4294967296)",
        "(quotient -1152921504606846976 -1)",
        "(let ((p (cons 1 2))) (set-cdr! p (vector p)) p)",
    ];
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for text in programs {
        fs::write(folder.path().join("a.scm"), text).expect("it can be written");
        let run = capture(&filo_scheme::toolchain(), folder.path(), &["run", "a.scm"]);
        assert_eq!((run.status, &*run.out), (2, ""), "{text}");
    }
    check(&programs.map(|text| (text.into(), None)), 1, 0);
}
