//! Typed formulas, compiled to native code that Rust calls.

mod abs;
mod build_cfg;
mod check;
mod lex;
mod parse;
mod runtime;
mod stages;

use filo::backend::Jit;
use filo::llvm::Llvm;
use filo::prelude::*;
use stages::Parsed;

/// The whole compiler.
pub fn toolchain() -> Toolchain {
    abs::ABS.register();
    runtime::register();
    let mut calc = Toolchain::new("calc");
    calc.front_end::<Parsed>("calc", "#", |file, report| {
        parse::parse(file).map_err(|error| report.diagnose(error)).ok()
    });
    calc.registry.pass::<check::Check>().pass::<build_cfg::BuildCfg>();
    calc.registry.pipeline("speed", include_str!("../speed.ron"));
    filo::backend::add(&mut calc);
    calc
}

/// Compiles the formulas in a file of `sources` into this process.
pub fn compile(file: &SourceFile, sources: &SourceMap) -> Result<Jit, Vec<Diagnostic>> {
    let pipeline = toolchain().registry.prepare::<Parsed, Llvm>("speed", sources)?;
    let compiled = pipeline.run(parse::parse(file)?, sources)?;
    Ok(Jit::new(&compiled.program)?)
}
