//! The evaluator of Cfg, against a plain interpreter on random programs, and at its limits.

use std::fmt::Write;
use std::time::Duration;

use filo_eval::{Limits, Outcome, Run, Stop, evaluate};
use filo_ir::{Item, LocalMap, Program, SourceMap};
use filo_ssa::{Cfg, Op, Value, cfg, verify_cfg};

const FUEL: u64 = 500;

fn parse(body: &str) -> Program<Cfg> {
    let sources = SourceMap::default();
    let program = Program::parse(&sources.add("test.ir", format!("stage Cfg\n{body}")), &sources);
    let program = program.and_then(|program| verify_cfg(&program).map(|()| program));
    program.unwrap_or_else(|error| panic!("{}", error.render(&sources)))
}

fn run(program: &Program<Cfg>, limits: Limits) -> (String, Outcome) {
    let mut output = Vec::new();
    let outcome = evaluate(program, Run { arguments: &[], output: &mut output, limits });
    (String::from_utf8(output).expect("the output is text"), outcome)
}

/// A `main` over a few locals, which are reassigned, copied, and sometimes left without a value.
fn random_program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick =
        |words: &str| random.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or("").to_owned();
    let mut text = String::from(
        "@main() {\n.entry:\na: i64 = const 5\nb: i64 = const -3\nk: i64 = const 2\np: bool = const true\n",
    );
    text += &format!(
        "c: i64 = {}\nq: bool = const false\nfall\n",
        pick("undef const\t1 const\t0 const\t7")
    );
    for block in 0..5 {
        _ = writeln!(text, ".b{block}:");
        for index in 0..pick("0 1 2 4 6").parse().unwrap_or(0) {
            let (x, y, z) =
                (pick("a a b b c late"), pick("a a a b b b c c k k k late"), pick("a b k"));
            let (p, q, t) = (pick("p q"), pick("p q"), format!("t{block}.{}", index + 1));
            let number = pick("0 1 -1 3 -2147483648 2147483648 -9223372036854775808");
            let (arithmetic, test) = (pick("add sub mul div rem"), pick("eq ne lt le gt ge"));
            _ = match &*pick(
                "const copy binary binary through immediate test test logic select print",
            ) {
                "const" => writeln!(text, "{x}: i64 = const {number}"),
                "copy" => writeln!(text, "{x}: i64 = {} {y}", pick("copy copy neg not")),
                "binary" => writeln!(text, "{x}: i64 = {arithmetic} {y}, {z}"),
                "through" => {
                    writeln!(text, "{t}: i64 = {arithmetic} {z}, {y}\n{x}: i64 = copy {t}")
                }
                "immediate" => {
                    writeln!(text, "{t}: i64 = const {number}\n{x}: i64 = {arithmetic} {y}, {t}")
                }
                "test" => writeln!(text, "{p}: bool = {test} {y}, {z}"),
                "logic" => writeln!(text, "{p}: bool = {} {q}, p", pick("and or xor eq ne")),
                "select" => writeln!(text, "{x}: i64 = select {p}, {z}, k"),
                _ => writeln!(text, "print {y}, {p}"),
            };
        }
        let [then, otherwise] = [(); 2].map(|()| pick(".b1 .b2 .b3 .b4 .end .end"));
        _ = match &*pick("fall jump branch compare") {
            "fall" => writeln!(text, "fall"),
            "jump" => writeln!(text, "jump {then}"),
            "branch" => writeln!(text, "branch {}, {then}, {otherwise}", pick("p q")),
            _ => writeln!(
                text,
                "p: bool = {} {}, {}\nbranch p, {then}, {otherwise}",
                pick("eq ne lt le gt ge"),
                pick("a k"),
                pick("b k")
            ),
        };
    }
    text + ".end:\nlate: i64 = const 0\nprint a, b, q\nfall\n}"
}

#[derive(Debug, PartialEq)]
enum End {
    Finished { steps: u64 },
    Trapped,
}

/// One instruction at a time, with no cleverness. It gives `None` if the fuel runs out.
fn interpret(f: &Item<Cfg>, output: &mut String) -> Option<End> {
    let blocks: Vec<_> =
        f.each(f.root(), cfg::Function::BLOCKS).map(|block| f.get(block)).collect();
    let target =
        |edge| blocks.iter().position(|block| block.label == f.field(edge, cfg::Edge::LABEL));
    // `Some(None)` is `undef`.
    let mut locals = LocalMap::<Option<Option<Value>>>::default();
    let (mut at, mut steps) = (0, 0);
    while let Some(block) = blocks.get(at) {
        for cfg::Inst { dest, op, args } in block.insts.iter().map(|&inst| f.get(inst)) {
            let operands: Option<Vec<_>> = args.iter().map(|&arg| locals[arg]?).collect();
            match (op, dest, operands) {
                (Op::Undef, Some(dest), _) => locals[dest] = Some(None),
                (Op::Copy, Some(dest), _) if locals[args[0]].is_some() => {
                    locals[dest] = locals[args[0]]
                }
                (_, Some(dest), Some(operands)) => {
                    match op.evaluate(&operands, f.local_note(dest).scalar()?)? {
                        Ok(value) => locals[dest] = Some(Some(value)),
                        Err(_) => return Some(End::Trapped),
                    }
                }
                (_, None, Some(operands)) => {
                    *output +=
                        &(operands.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
                            + "\n");
                }
                (_, _, None) => return Some(End::Trapped),
            }
        }
        steps += block.insts.len() as u64 + u64::from(!f.is::<cfg::Fall>(block.exit));
        at = match f.get(block.exit) {
            _ if steps > FUEL => return None,
            cfg::Exit::Jump { to } => target(to)?,
            cfg::Exit::Branch { test, then, otherwise } => {
                target(if locals[test]??.is_true() { then } else { otherwise })?
            }
            _ => at + 1,
        };
    }
    Some(End::Finished { steps })
}

fn ending(program: &Program<Cfg>) -> (String, End) {
    match run(program, Limits { fuel: Some(100 * FUEL), time: None }) {
        (output, Outcome { result: Ok(()), steps }) => (output, End::Finished { steps }),
        (output, Outcome { result: Err(Stop::Trap(_)), .. }) => (output, End::Trapped),
        (_, other) => panic!("{other:?}\n{program}"),
    }
}

#[test]
fn random_programs_behave_and_count_as_written() {
    let (mut finished, mut trapped) = (0, 0);
    for seed in 0..4000 {
        let (program, mut output) = (parse(&random_program(seed)), String::new());
        let Some(end) = interpret(&program.items[0], &mut output) else { continue };
        *if end == End::Trapped { &mut trapped } else { &mut finished } += 1;
        assert_eq!(ending(&program), (output, end), "seed {seed}\n{program}");
    }
    assert!(finished > 500 && trapped > 500, "{finished} finished and {trapped} trapped");
}

#[test]
fn random_programs_print_the_same_after_export_to_bril() {
    for seed in 0..1000 {
        let program = parse(&random_program(seed));
        let mut output = String::new();
        if let Some(End::Finished { .. }) = interpret(&program.items[0], &mut output) {
            let sources = SourceMap::default();
            let file = sources.add("test.bril", filo_bril::export(&program).unwrap().to_string());
            let checked = filo_bril::link(&file, filo_bril::Format::Text, &[], &sources).unwrap();
            assert_eq!(
                ending(&filo_bril::import(&checked)).0,
                output,
                "seed {seed}\n{}",
                file.text()
            );
        }
    }
}

#[test]
fn limits_stop_an_endless_loop() {
    let program = parse("@main() {\n.loop:\njump .loop\n}");
    let (_, outcome) = run(&program, Limits { fuel: Some(1000), time: None });
    assert!(
        matches!(outcome, Outcome { result: Err(Stop::OutOfFuel), steps: 1001 }),
        "{outcome:?}"
    );
    let (_, outcome) = run(&program, Limits { fuel: None, time: Some(Duration::from_millis(5)) });
    assert!(matches!(outcome.result, Err(Stop::OutOfTime)), "{outcome:?}");
}

#[test]
fn a_stale_pointer_stays_stale_however_often_its_region_is_reused() {
    for rounds in 1..200 {
        let churn = "new: *i64 = alloc one\nfree new\n".repeat(rounds);
        let body = format!(
            "one: i64 = const 1\nold: *i64 = alloc one\nfree old\n{churn}new: *i64 = alloc one\nstore old, one"
        );
        let (_, outcome) =
            run(&parse(&format!("@main() {{\n.entry:\n{body}\nfall\n}}")), Limits::default());
        assert!(
            outcome.errors(&SourceMap::default()).contains("has been freed"),
            "{rounds}: {outcome:?}"
        );
    }
}

#[test]
fn sizes_past_the_limits_trap() {
    let cases = [
        ("n: i64 = const 4611686018427387904\np: *i64 = alloc n", "out of memory"),
        ("n: i64 = const 0\np: *i64 = alloc n", "must be positive"),
        ("p: *[u8; 2000000000] = slot", "stack overflow"),
        ("x: [u8; 2000000000] = undef", "stack overflow"),
    ];
    for (body, message) in cases {
        let (_, outcome) =
            run(&parse(&format!("@main() {{\n.entry:\n{body}\nfall\n}}")), Limits::default());
        assert!(outcome.errors(&SourceMap::default()).contains(message), "{body}: {outcome:?}");
    }
}
