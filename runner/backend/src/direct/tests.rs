//! Holds native code to the evaluator, and tries the ways in which building and running can fail.

use std::fmt::Write;
use std::time::Duration;

use filo_ir::{Program, SourceMap};
use filo_llvm::{EmitLlvm, Module};
use filo_pass::{Report, Translation};
use filo_ssa::{Binary, Scalar, Ssa, Unary, Value, converts, verify_ssa};

use super::*;

fn parse(body: &str, sources: &SourceMap) -> Program<Ssa> {
    let file = sources.add("test.ir", format!("stage Ssa\n{body}"));
    let program =
        Program::parse(&file, sources).and_then(|program| verify_ssa(&program).map(|()| program));
    program.unwrap_or_else(|error| panic!("{}", error.render(sources)))
}

fn compile(body: &str) -> Module {
    let sources = SourceMap::default();
    EmitLlvm.translate(parse(body, &sources), &mut Report::new(&sources)).unwrap()
}

fn edge_values(ty: Scalar) -> Vec<Value> {
    let top = 1 << (ty.bits() - 1);
    match ty {
        Scalar::Bool => vec![false.into(), true.into()],
        Scalar::Char => ['\0', 'é', char::MAX].map(Value::from).into(),
        Scalar::F32 | Scalar::F64 => {
            let numbers =
                [0.0, -0.0, 0.1, -2.5, 255.9, 9.3e18, -1e30, 1e-40, f64::INFINITY, f64::NAN];
            numbers.map(|number| Value::float(ty, number)).into()
        }
        _ => [0, 1, 7, ty.bits().into(), top - 1, top, top + 1, u64::MAX]
            .map(|bits| Value::new(ty, bits))
            .into(),
    }
}

/// A program that prints the result of every operation on every pair of edge values of `ty`.
fn every_operation(ty: Scalar) -> String {
    let (mut total, mut partial, mut main) = (String::new(), String::new(), String::new());
    let mut count = 0;
    let mut show = |body: &mut String, result: Scalar, operation: String| {
        count += 1;
        let r = format!("r{count}");
        writeln!(
            body,
            "{r}: {result} = {operation}\nwrite-text \"{operation} \"\nwrite {r}\nprint {r}"
        )
        .unwrap();
    };
    for &op in Binary::ALL {
        let body = if matches!(op, Binary::Div | Binary::Rem) { &mut partial } else { &mut total };
        op.result(ty).into_iter().for_each(|result| show(body, result, format!("{op} a, b")));
    }
    Unary::ALL
        .iter()
        .filter(|op| op.accepts(ty))
        .for_each(|op| show(&mut total, ty, format!("{op} a")));
    Scalar::ALL
        .into_iter()
        .filter(|&to| converts(ty, to))
        .for_each(|to| show(&mut total, to, "convert a".into()));

    let values = edge_values(ty);
    values
        .iter()
        .enumerate()
        .for_each(|(i, value)| writeln!(main, "v{i}: {ty} = const {value}").unwrap());
    for (i, (j, b)) in
        (0..values.len()).flat_map(|i| values.iter().enumerate().map(move |b| (i, b)))
    {
        writeln!(main, "print v{i}, v{j}\ncall @total v{i}, v{j}").unwrap();
        if b.bits() != 0 {
            writeln!(main, "call @partial v{i}, v{j}").unwrap();
        }
    }
    let function =
        |name, params: &str, body| format!("@{name}({params}) {{\n.entry:\n{body}return\n}}\n");
    let params = format!("a: {ty}, b: {ty}");
    function("main", "", main)
        + &function("total", &params, total)
        + &function("partial", &params, partial)
}

#[test]
fn the_lanes_agree_on_every_operation_at_every_edge() {
    for ty in Scalar::ALL {
        let (text, mut expected) = (every_operation(ty), Vec::new());
        let evaluation =
            filo_eval::Run { arguments: &[], output: &mut expected, limits: Default::default() };
        filo_eval::evaluate(&parse(&text, &SourceMap::default()).recast(), evaluation)
            .result
            .unwrap();
        let expected = String::from_utf8(expected).unwrap();

        let plain = compile(&text);
        for module in [plain.optimise("default<O2>").unwrap(), plain] {
            let mut output = Vec::new();
            assert_eq!(run(&module, &[], &[], &mut output, None).unwrap().errors, "");
            let output = String::from_utf8(output).unwrap();
            let difference = output
                .lines()
                .zip(expected.lines())
                .find(|(native, evaluated)| native != evaluated);
            assert_eq!((difference, output.len()), (None, expected.len()), "on {ty}");
        }
    }
}

const ENDLESS: &str = "@main() {\n.entry:\njump .loop\n.loop:\njump .loop\n}";

#[test]
fn an_endless_loop_survives_optimisation_and_meets_its_timeout() {
    let module = compile(ENDLESS).optimise("default<O3>").unwrap();
    let exit = run(&module, &[], &[], &mut Vec::new(), Some(Duration::from_millis(50))).unwrap();
    assert_eq!((exit.status, exit.timed_out), (2, true));
}

#[test]
fn a_closed_pipe_ends_a_program_quietly() {
    let module = compile(&ENDLESS.replace(".loop:", ".loop:\nprint"));
    let scratch = tempfile::tempdir().unwrap();
    build(&module, &[], &scratch.path().join("endless")).unwrap();
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    let exit = run_executable(&scratch.path().join("endless"), &[], &mut writer, None).unwrap();
    assert_eq!((exit.status, exit.errors.as_str()), (0, ""));
}

#[test]
fn the_jit_can_run_one_program_after_another() {
    let module = compile("@main(n: i64) {\n.entry:\np: *i64 = alloc n\nfree p\nreturn\n}");
    for count in ["1", "1000"] {
        assert_eq!(run_by_jit(&module, &[count.into()], None), Ok(0));
    }
}

#[test]
fn the_jit_names_a_missing_symbol() {
    let error = compile(ENDLESS).run(&[], &[]).unwrap_err();
    assert!(error.message.contains("filo_rt_start"), "{error:?}");
}

#[test]
fn builds_are_reproducible_and_a_failed_one_leaves_the_old_file() {
    let (module, scratch) = (compile(ENDLESS), tempfile::tempdir().unwrap());
    let [first, second] = ["first", "second one"].map(|name| scratch.path().join(name));
    build(&module, &[], &first).unwrap();
    build(&module, &[], &second).unwrap();
    let error = build(&module, &["-lno-such-library".parse().unwrap()], &second).unwrap_err();
    assert!(error.notes[0].contains("no-such-library"), "{error:?}");
    assert!(std::fs::read(first).unwrap() == std::fs::read(second).unwrap());
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 2);
}

#[test]
fn a_pipeline_that_llvm_finds_fatal_is_only_an_error() {
    let module = compile(ENDLESS);
    assert!(module.optimise("loop(licm)").unwrap_err().message.contains("MemorySSA"));
    assert!(module.optimise("gnv").unwrap_err().message.contains("gnv"));
    assert!(module.optimise("function(instcombine, loop-mssa(licm))").is_ok());
}
