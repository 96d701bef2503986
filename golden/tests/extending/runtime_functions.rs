//! Runtime functions in the optimiser, the evaluator and executables.

use filo_ssa::{Op, RuntimeFunction};

use crate::operations::{after, main_of};
use crate::{assert_has, runtime};

/// What a program prints, and its trap.
fn run(lines: &str, n: &str) -> (String, String) {
    let ran = main_of(lines).behaviour(&[n, "0"]);
    (ran.out, ran.err)
}

#[test]
fn every_scalar_reaches_rust_and_comes_back() {
    let lines = "a: bool = const true\nb: char = const 'é'\nc: i8 = convert n\nd: u16 = convert n
        e: i32 = convert n\nf: u64 = convert n\ng: f32 = const 0.1f32\nh: f64 = convert n
        r: i8 = call-runtime @describe a, b, c, d, e, f, g, h\nprint r";
    assert_eq!(run(lines, "-6").0, "true é -6 65530 -6 18446744073709551610 0.1 -6\n-3\n");
}

#[test]
fn an_err_is_a_trap_at_the_call() {
    let lines = "x: f64 = convert n\nprint n\nr: f64 = call-runtime @root x\nwrite r";
    assert_eq!(run(lines, "9"), ("9\n3.0".into(), "".into()));
    assert_eq!(run(lines, "-9"), ("-9\n".into(), "error: -9 has no root at test.ir:6:1\n".into()));
}

#[test]
fn output_keeps_its_order_even_before_a_panic() {
    let lines = "write m\ncall-runtime @say n\nwrite m";
    assert_eq!(run(lines, "7"), ("0<7>0".into(), "".into()));
    let trap = "error: `say` panicked: 13 is unlucky at test.ir:5:1\n";
    assert_eq!(run(lines, "13"), ("0<13>".into(), trap.into()));
}

#[test]
fn arithmetic_overflows_as_it_does_in_the_compiler() {
    let (out, err) = run("a: u8 = convert n\nb: u8 = call-runtime @successor a\nprint b", "255");
    assert_eq!(
        (out == "0\n", err.contains("overflow")),
        (!cfg!(debug_assertions), cfg!(debug_assertions))
    );
}

#[test]
fn only_a_function_that_acts_may_print() {
    let (_, err) = run("one: i64 = const 1\nx: i64 = call-runtime @chatter one\nprint x", "0");
    assert_has(&err, "`chatter` printed, but its effect is not `Acts`");
}

#[test]
fn the_optimiser_goes_by_the_effect() {
    let lines = "a: i64 = call-runtime @mix n, m\nb: i64 = call-runtime @mix n, m
        unused: i64 = call-runtime @mix m, n\none: i64 = const 1\nc: i64 = call-runtime @mix one, one
        d: i64 = call-runtime @tick\ne: i64 = call-runtime @tick\nf: i64 = call-runtime @tick
        call-runtime @say one\ncall-runtime @say one\nprint a, b, c, d, e";
    let left = [
        "a: i64 = call-runtime @mix n, m",
        "one: i64 = const 1",
        "c: i64 = const 32",
        "d: i64 = call-runtime @tick",
        "e: i64 = call-runtime @tick",
        "call-runtime @say one",
        "call-runtime @say one",
        "print a, a, c, d, e",
    ];
    assert_eq!(after("sccp,gvn,dce", lines), left);
    let ticks =
        "d: i64 = call-runtime @tick\ne: i64 = call-runtime @tick\nx: bool = lt d, e\nprint x";
    assert_eq!(run(ticks, "0").0, "true\n");
}

#[test]
fn calls_are_checked() {
    let refusal = |lines| main_of(lines).filo("opt", &[]).err;
    assert_has(&refusal("x: f64 = call-runtime @root n"), "`call-runtime @root` cannot take `i64`");
    assert_has(
        &refusal("call-runtime @sya n"),
        "unknown runtime function `sya`; did you mean `say`?",
    );
}

#[test]
fn with_nothing_to_link_build_says_what_to_do() {
    static UNBUILT: RuntimeFunction =
        RuntimeFunction { name: "unbuilt", object: None, ..*runtime::tick::FUNCTION };
    static STRAY: RuntimeFunction = RuntimeFunction { name: "stray", ..*runtime::tick::FUNCTION };
    let helps =
        ["fn main() { filo::runtime::compile(\"", "its crate's `build.rs` compiles another file"];
    for (function, help) in [&UNBUILT, &STRAY].into_iter().zip(helps) {
        function.register();
        let case = main_of(&format!("x: i64 = {}\nprint x", Op::Runtime(function)));
        let refusal = case.filo("build", &["-o", &case.path("program")]).err;
        assert_has(&refusal, "there is nothing to link for the runtime function");
        assert_has(&refusal, help);
    }
}
