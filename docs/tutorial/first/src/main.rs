use filo::prelude::*;
use source::{Add, Expr, Input, Sub};

language! {
    stage Source { Expr = Input | Add(Expr, i64) | Sub(Expr, i64); }
    stage Core extends Source { Expr -= Sub; }
}

/// Subtracts by adding the opposite.
#[pass(stage = Source, removes(Sub), builds(Add))]
struct RemoveSub;

impl Rewrite<Sub> for RemoveSub {
    fn rewrite(&self, _: Id<Expr>, Sub(total, n): Sub, cx: &mut Cx<Self>) -> Id<Expr> {
        build!(cx, Add(total, n.wrapping_neg()))
    }
}

/// Makes one addition of two.
#[pass(stage = Source, rewrites(Add))]
struct Merge;

impl Rewrite<Add> for Merge {
    fn rewrite(&self, id: Id<Expr>, _: Add, cx: &mut Cx<Self>) -> Id<Expr> {
        pattern! { cx, match id {
            Add(Add(total, m), n) => build!(cx, Add(total, m.wrapping_add(n))),
            _ => id,
        }}
    }
}

/// Marks the end of the sugar.
#[pass(from = Source, to = Core, checkpoint)]
struct ToCore;

fn parse(file: &SourceFile, report: &mut Report) -> Option<Program<Source>> {
    let mut item = Item::<Source>::new("main");
    let mut total = item.add(Input);
    for (line, &start) in file.text().lines().zip(file.line_starts()) {
        let span = file.span(start as usize..start as usize + line.len());
        match line.trim().split_once(' ').map(|(verb, n)| (verb, n.trim().parse())) {
            Some(("add", Ok(n))) => total = item.at(span).add(Add(total, n)),
            Some(("sub", Ok(n))) => total = item.at(span).add(Sub(total, n)),
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            _ => report.diagnose(Diagnostic::error("expected `add N` or `sub N`").at(span, "")),
        }
    }
    item.set_root(total);
    Some(Program::new(vec![item]))
}

fn toolchain() -> Toolchain {
    let mut tally = Toolchain::new("tally");
    tally.front_end::<Source>("tally", "#", parse);
    tally.registry.pass::<RemoveSub>().pass::<Merge>().pass::<ToCore>();
    tally.registry.pipeline("speed", include_str!("../speed.ron"));
    tally
}

fn main() -> std::process::ExitCode {
    toolchain().main()
}

#[test]
fn goldens() {
    filo::lab::golden::assert(&toolchain(), "golden");
}
