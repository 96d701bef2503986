//! Objects with no `main`, as C links them.

use std::process::Command;

use crate::{Case, assert_has};

/// What a C program prints, and its status, when it is linked with the case in this form.
fn linked_with(case: &Case, form: &str, pipeline: &str, c: &str) -> (String, Option<i32>) {
    let (code, program) =
        (case.path(if form == "lib" { "test.a" } else { "test.o" }), case.path("c"));
    case.output("opt", &["-p", pipeline, "--emit", form, "-o", &code]);
    let source = case.write("main.c", &format!("#include <stdio.h>\n#include <stdint.h>\n{c}"));
    let linked = Command::new("cc")
        .args([&source, &code, "-lm", "-o", &program])
        .output()
        .expect("there is a C compiler");
    assert!(linked.status.success(), "{}", String::from_utf8_lossy(&linked.stderr));
    let ran = Command::new(program).output().expect("it runs");
    (String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into(), ran.status.code())
}

#[test]
fn c_calls_the_exports_of_an_object_and_sees_no_other_function() {
    let case = Case::new(
        "Ssa",
        "@area(w: f64, h: f32) -> f64 export shape_area {
         .entry:
           wide: f64 = convert h
           tail call @times w, wide
         }
         @times(a: f64, b: f64) -> f64 {
         .entry:
           c: f64 = fmul a, b
           return c
         }
         @negate(p: *i8, yes: bool) -> i8 export negate {
         .entry:
           a: i8 = load p
           b: i8 = neg a
           c: i8 = select yes, b, a
           return c
         }
         @total(a: money, b: money) -> money export total {
         .entry:
           c: money = money.sum a, b
           return c
         }",
    );
    let c = r#"double shape_area(double, float); int8_t negate(int8_t *, _Bool); int64_t total(int64_t, int64_t);
        int main(void) {
            int8_t five = 5;
            printf("%g %d %d", shape_area(1.5, 4), negate(&five, 1), (int) total(40, 2));
        }"#;
    for pipeline in ["debug", "speed", "size"] {
        assert_eq!(linked_with(&case, "obj", pipeline, c), ("6 -5 42".into(), Some(0)));
    }
    let llvm = case.output("opt", &["-p", "debug", "--emit", "llvm"]);
    assert_has(&llvm, "define internal tailcc double @filo.times");
}

#[test]
fn a_static_library_brings_its_runtime_and_loses_no_output() {
    let case = Case::new(
        "Ssa",
        "@share(n: i64) -> i64 export share {
         .entry:
           call-runtime @say n
           half: i64 = halve n
           write half
           return half
         }",
    );
    let c = r#"int64_t share(int64_t);
        int main(void) { printf("a"); share(8); printf("b"); share(6); printf("c"); share(-1); }"#;
    let expected = "a<8>4b<6>3c<-1>error: cannot halve a debt at test.ir:5:12\n";
    assert_eq!(linked_with(&case, "lib", "speed", c), (expected.into(), Some(2)));
}

#[test]
fn what_c_cannot_call_is_refused() {
    let cases = [
        ("() export f-g", "`@f` cannot be exported as `f-g`: that is not a name in C"),
        ("() export main", "`main` and the names that start with `filo_` are taken"),
        ("() export g", "another function already is"),
        (
            "(a: (i64, i64)) export f",
            "only scalars and pointers can be passed, and not a `(i64, i64)`",
        ),
    ];
    for (header, wanted) in cases {
        let body = "{\n.entry:\nreturn\n}";
        let case = Case::new("Ssa", &format!("@g() export g {body}\n@f{header} {body}"));
        assert_has(&case.filo("opt", &[]).err, wanted);
    }
}
