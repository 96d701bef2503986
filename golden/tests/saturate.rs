//! Saturation keeps the meaning of random arithmetic, at each type and under each cost model.

use std::fs;

use fastrand::Rng;
use filo_lab::capture;
use rayon::prelude::*;

const TYPES: [&str; 5] = ["i8", "u8", "i32", "u64", "i64"];
const ARITHMETIC: [&str; 14] = [
    "add", "add", "add", "sub", "sub", "mul", "mul", "div", "rem", "and", "or", "xor", "shl", "shr",
];
const OPTIONS: [&str; 4] = ["", "cost: Native", "cost: Instructions, rounds: 8", "greedy: true"];

/// Instructions over few enough values that rules match, and what they may use.
struct Body {
    random: Rng,
    ty: &'static str,
    text: String,
    numbers: Vec<String>,
    truths: Vec<String>,
}

impl Body {
    fn number(&mut self) -> String {
        let recent = if self.random.bool() { self.numbers.len() - 3 } else { 0 };
        self.numbers[self.random.usize(recent..self.numbers.len())].clone()
    }

    fn truth(&mut self) -> String {
        self.truths[self.random.usize(..self.truths.len())].clone()
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn instruction(&mut self) {
        let (a, b, p, q) = (self.number(), self.number(), self.truth(), self.truth());
        let (is_number, operation) = match self.random.u8(..16) {
            0..2 => {
                (true, format!("const {}{}", self.pick(&["0", "1", "2", "3", "8", "127"]), self.ty))
            }
            2..5 => {
                (false, format!("{} {a}, {b}", self.pick(&["eq", "ne", "lt", "le", "gt", "ge"])))
            }
            5 => (false, format!("{} {p}, {q}", self.pick(&["and", "or", "xor"]))),
            6 => (false, format!("not {p}")),
            7 => (true, format!("{} {a}", self.pick(&["neg", "not", "copy"]))),
            8 if self.random.bool() => (true, format!("convert {p}")),
            8 => (true, format!("select {p}, {a}, {b}")),
            _ => match self.pick(&ARITHMETIC) {
                // Most programs should get to their end.
                op @ ("div" | "rem") if self.random.u8(..8) > 0 => (true, format!("{op} {a}, two")),
                op => (true, format!("{op} {a}, {b}")),
            },
        };
        let name = format!("v{}", self.text.len());
        self.text +=
            &format!("{name}: {} = {operation}\n", if is_number { self.ty } else { "bool" });
        if self.random.u8(..4) == 0 {
            self.text += &format!("print {name}\n");
        }
        if is_number { &mut self.numbers } else { &mut self.truths }.push(name);
    }

    fn block(&mut self) -> String {
        let start = self.text.len();
        (0..12).for_each(|_| self.instruction());
        self.text[start..].to_owned()
    }
}

/// Arithmetic before a loop, in it, on one side of a branch in it, and after it.
fn program(seed: u64) -> String {
    let ty = TYPES[seed as usize % TYPES.len()];
    let (numbers, truths) = (["x", "y", "two"].map(Into::into).into(), vec!["p".into()]);
    let mut body = Body { random: Rng::with_seed(seed), ty, text: String::new(), numbers, truths };
    let before = body.block();
    body.numbers.push("i".into());
    let (head, test) = (body.block(), body.truth());
    let in_reach = (body.numbers.clone(), body.truths.clone());
    let side = body.block();
    (body.numbers, body.truths) = in_reach;
    let (latch, after) = (body.block(), body.block());
    format!(
        "stage Ssa
        @main(x: {ty}, y: {ty}, p: bool) {{
        .entry: two: {ty} = const 2{ty}
          end: {ty} = const 100{ty}
          {before} jump .loop(two)
        .loop(i: {ty}): {head} branch {test}, .side, .latch
        .side: {side} jump .latch
        .latch: {latch} next: {ty} = mul i, two
          more: bool = lt i, end
          stop: bool = le i, next
          again: bool = and more, stop
          branch again, .loop(next), .done
        .done: {after} return
        }}"
    )
}

#[test]
fn random_arithmetic_keeps_its_meaning() {
    let (filo, folder) = (filo_engine::stock(), tempfile::tempdir().unwrap());
    for (number, options) in OPTIONS.iter().enumerate() {
        let pipeline = format!(r#"Pipeline(steps: [Pass(run: "saturate", with: ({options}))])"#);
        fs::write(folder.path().join(format!("{number}.ron")), pipeline).unwrap();
    }
    (0..400).into_par_iter().for_each(|seed| {
        let (file, text, mut random) = (format!("{seed}.ir"), program(seed), Rng::with_seed(seed));
        fs::write(folder.path().join(&file), &text).unwrap();
        let [x, y] = [(); 2].map(|()| random.u8(..128).to_string());
        let run = |pipeline: &str| {
            let words = ["run", &file, "--verify-each", "-p", pipeline, "--", &x, &y, "true"];
            capture(&filo, folder.path(), &words)
        };
        let expected = run("debug");
        assert!(expected.status == 0 || expected.err.contains("by zero"), "{}", expected.err);
        for (number, options) in OPTIONS.iter().enumerate() {
            assert_eq!(run(&format!("{number}.ron")), expected, "({options}) {x} {y}\n{text}");
        }
    });
}
