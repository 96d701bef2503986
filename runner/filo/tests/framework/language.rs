//! A small language with every kind of field, and ways to take its text through passes.

use filo::ir::{Ir, PrintOptions, write_dump};
use filo::passes::{Pass, Pipeline};
use filo::prelude::*;

language! {
    stage Source {
        Expr = Void | Num(i64) | Text(String) | Ref(Local) | Goto(Label) | Not(Expr)
             | Add(Expr, Expr) | Seq([Expr]) | When { test: Expr, then: Expr }
             | If { test: Expr, then: Expr, otherwise: Expr? }
             | Let { bindings: [Binding], body: Expr } | Lambda { params: [bind Local], body: Expr };
        Binding = { name: bind Local, value: Expr };
    }
    stage Noted extends Source { note Expr: u8; note Local: u8; }
}

/// A program whose one item has this text.
pub fn parse<S: Stage>(text: &str, sources: &SourceMap) -> Program<S> {
    let file = sources.add("f.ir", format!("stage {}\n@f {text}", S::info()));
    Program::parse(&file, sources).unwrap_or_else(|error| panic!("{}", error.render(sources)))
}

pub fn item<S: Stage>(text: &str) -> Item<S> {
    parse(text, &SourceMap::default()).items.remove(0)
}

/// The text of a program's first item, which must be well formed.
pub fn shown<S: Stage>(program: &Program<S>) -> String {
    program.verify().unwrap();
    one_line(&program.items[0].show(program.items[0].root()))
}

/// Undoes the printer's line breaks.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("[ ", "[").replace(" ]", "]")
}

/// The text of a program with its spans, notes and used-up names.
pub fn in_full(ir: &dyn Ir, sources: &SourceMap) -> String {
    write_dump(ir, None, &PrintOptions { sources: Some(sources), only: None })
}

/// Runs every pass of a registry, in the order added.
pub fn run_all<S: Stage>(
    registry: &Registry,
    program: Program<S>,
    sources: &SourceMap,
) -> Result<Program<S>, Vec<Diagnostic>> {
    let names: Vec<_> = registry.signatures().map(|pass| pass.name).collect();
    let pipeline = Pipeline::sequence(&names, registry, sources)?;
    Ok(pipeline.prepare::<S, S>(registry, sources)?.run(program, sources)?.program)
}

/// What the passes of a registry make of an item.
pub fn after_all<S: Stage>(registry: &Registry, text: &str) -> String {
    let sources = SourceMap::default();
    shown(&run_all(registry, parse::<S>(text, &sources), &sources).unwrap())
}

/// What one pass makes of an item.
pub fn after<P: Pass<From: Stage>>(text: &str) -> String {
    after_all::<P::From>(Registry::default().pass::<P>(), text)
}

/// The text of a rule pass.
pub fn rule_pass<S: Stage>(name: &str, rules: &[(&str, &str)]) -> String {
    let rules = rules.iter().map(|(from, to)| format!("Rule(from: {from:?}, to: {to:?}),\n"));
    let (stage, rules) = (S::info(), rules.collect::<String>());
    format!("RulePass(name: {name:?}, summary: \"Tests.\", stage: \"{stage}\", rules: [\n{rules}])")
}

/// A registry of one rule pass, named `rules`.
pub fn with_rules<S: Stage>(rules: &[(&str, &str)]) -> Registry {
    let mut registry = Registry::default();
    registry.stage(S::info()).rule_pass(&rule_pass::<S>("rules", rules));
    registry
}
