mod simplify;

use filo::prelude::*;
use source::{Add, Mul, Number, Var};

language! {
    stage Source { Expr = Number(i64) | Var(Symbol) | Add(Expr, Expr) | Mul(Expr, Expr); }
}

/// Reads one expression, with each operator after its operands.
fn parse(file: &SourceFile, report: &mut Report) -> Option<Program<Source>> {
    let (mut item, mut stack) = (Item::<Source>::new("main"), Vec::new());
    let mut refuse = |message, span| {
        report.diagnose(Diagnostic::error(message).at(span, ""));
        None
    };
    for (line, &start) in file.text().lines().zip(file.line_starts()) {
        let span = file.span(start as usize..start as usize + line.len());
        for word in line.split_whitespace().take_while(|word| !word.starts_with('#')) {
            let item = item.at(span);
            let (operands, expr) = match (word, &stack[..]) {
                ("+", &[.., a, b]) => (2, item.add(Add(a, b))),
                ("*", &[.., a, b]) => (2, item.add(Mul(a, b))),
                ("+" | "*", _) => return refuse("an operator lacks its operands", span),
                _ if let Ok(number) = word.parse() => (0, item.add(Number(number))),
                _ => (0, item.add(Var(Symbol::new(word)))),
            };
            stack.splice(stack.len() - operands.., [expr]);
        }
    }
    let [root] = stack[..] else { return refuse("expected one expression", file.span(0..0)) };
    item.set_root(root);
    Some(Program::new(vec![item]))
}

fn toolchain() -> Toolchain {
    let mut poly = Toolchain::new("poly");
    poly.front_end::<Source>("poly", "#", parse);
    poly.registry.pass::<simplify::Simplify>().pipeline("speed", include_str!("../speed.ron"));
    poly
}

fn main() -> std::process::ExitCode {
    toolchain().main()
}

#[test]
fn goldens() {
    filo::lab::golden::assert(&toolchain(), "golden");
}
