//! A whole compiler for sums in reverse Polish, such as `3 4 + triple`, and a folder to run it in.

#![allow(dead_code, missing_docs, clippy::unwrap_used)]

use filo::lab::Transcript;
use filo::prelude::*;
use sugared::{Add, Double, Expr, Number, Triple};

language! {
    /// Sums as they are written.
    stage Sugared { Expr = Number(i64) | Add(Expr, Expr) | Double(Expr) | Triple(Expr); }
    /// Sums of numbers alone.
    stage Plain extends Sugared { Expr -= Double | Triple; }
}

/// Writes `triple` with `double`.
#[pass(stage = Sugared, removes(Triple), builds(Add, Double))]
struct RemoveTriple;

impl Rewrite<Triple> for RemoveTriple {
    fn rewrite(&self, _: Id<Expr>, Triple(x): Triple, cx: &mut Cx<Self>) -> Id<Expr> {
        let (again, twice) = (cx.copy(x), cx.add(Double(x)));
        cx.add(Add(twice, again))
    }
}

/// Writes `double` as a sum.
#[pass(stage = Sugared, removes(Double), builds(Add))]
struct RemoveDouble;

impl Rewrite<Double> for RemoveDouble {
    fn rewrite(&self, _: Id<Expr>, Double(x): Double, cx: &mut Cx<Self>) -> Id<Expr> {
        let again = cx.copy(x);
        cx.add(Add(x, again))
    }
}

/// Marks the end of the sugar.
#[pass(from = Sugared, to = Plain, checkpoint)]
struct ToPlain;

/// No sum has two numbers as its operands.
struct Folded;

impl Property for Folded {
    type Stage = Plain;
    const NAME: &'static str = "folded";

    fn verify(program: &Program<Plain>) -> Result<(), Diagnostic> {
        let is_folded = |item: &Item<Plain>| item.is::<plain::Number>(item.root());
        if program.items.iter().all(is_folded) {
            Ok(())
        } else {
            Err(Diagnostic::error("a sum is left"))
        }
    }
}

/// Adds numbers up.
#[pass(stage = Plain, rewrites(plain::Add), builds(plain::Number), establishes(Folded))]
struct Fold {
    /// Added to every sum, to stand for a mistake in a pass.
    #[default(0)]
    error: i64,
}

impl Rewrite<plain::Add> for Fold {
    fn rewrite(&self, id: Id<plain::Expr>, _: plain::Add, cx: &mut Cx<Self>) -> Id<plain::Expr> {
        let sum = value(cx, id) + self.error;
        cx.add(plain::Number(sum))
    }
}

/// Adds zero to the answer.
#[pass(stage = Plain, scope = function, builds(plain::Add, plain::Number), needs(Folded), breaks(Folded))]
struct Pad;

impl FunctionPass for Pad {
    fn run(&self, cx: &mut Cx<Self>) {
        let zero = cx.add(plain::Number(0));
        let root = cx.add(plain::Add(cx.root(), zero));
        cx.set_root(root);
    }
}

/// Claims to fold, and does not.
#[pass(stage = Plain, scope = function, establishes(Folded))]
struct Lie {
    /// Whether to panic as well.
    #[default(false)]
    panics: bool,
}

impl FunctionPass for Lie {
    fn run(&self, _: &mut Cx<Self>) {
        assert!(!self.panics, "as asked");
    }
}

fn value(item: &Item<Plain>, id: Id<plain::Expr>) -> i64 {
    match item.get(id) {
        plain::Expr::Number(number) => number,
        plain::Expr::Add(a, b) => value(item, a) + value(item, b),
    }
}

fn parse(file: &SourceFile, report: &mut Report<'_>) -> Option<Program<Sugared>> {
    let (mut item, mut stack) = (Item::<Sugared>::new("main"), Vec::new());
    let lines = file.text().lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_whitespace) {
        let expr = match (word, word.parse()) {
            (_, Ok(number)) => Some(item.add(Number(number))),
            ("+", _) => stack.pop().zip(stack.pop()).map(|(b, a)| item.add(Add(a, b))),
            ("double", _) => stack.pop().map(|x| item.add(Double(x))),
            ("triple", _) => stack.pop().map(|x| item.add(Triple(x))),
            _ => None,
        };
        let Some(expr) = expr else {
            report.diagnose(Diagnostic::error(format!("`{word}` makes no sense here")));
            return None;
        };
        stack.push(expr);
    }
    let root = stack.pop().unwrap_or_else(|| item.add(Number(0)));
    item.set_root(root);
    Some(Program::new(vec![item]))
}

pub fn sums() -> Toolchain {
    let mut sums = Toolchain::new("sums");
    sums.front_end::<Sugared>("sum", "#", parse).evaluator::<Plain>(|program, run| {
        let main = &program.items[0];
        run.answer(value(main, main.root()))
    });
    sums.registry.pass::<RemoveDouble>().pass::<RemoveTriple>().pass::<ToPlain>();
    sums.registry.pass::<Fold>().pass::<Pad>().pass::<Lie>();
    sums
}

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.0.path().join(name)).ok()
    }

    /// Runs a command line, in which `DIR` stands for the folder.
    pub fn sums(&self, line: &str) -> Transcript {
        self.command(&sums(), line)
    }

    /// The same for any compiler.
    pub fn command(&self, compiler: &Toolchain, line: &str) -> Transcript {
        let words: Vec<_> = line
            .split(' ')
            .map(|word| word.replace("DIR", self.0.path().to_str().unwrap()))
            .collect();
        filo::lab::capture(compiler, self.0.path(), &words)
    }
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}
