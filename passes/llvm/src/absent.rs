//! Stands in for `native.rs` in a build without LLVM, and says what to install.

use filo_ir::{Diagnostic, Program, SourceFile, SourceMap};
use filo_ssa::Ssa;

fn absent<T>() -> Result<T, Diagnostic> {
    Err(Diagnostic::error("native code needs LLVM, and this build of Filo has none")
        .help("install LLVM 22 (on Debian, `llvm-22-dev`), and build again")
        .help("a crate that depends on `filo` needs its feature `llvm`")
        .help("`filo-cli` needs its default features, or for LLVM 19 the feature `llvm19` alone")
        .help("or run the program with `--lane eval`"))
}

/// A plan may hold LLVM steps that a command never reaches.
pub(crate) fn check_pipeline(_: &str) -> Result<(), Diagnostic> {
    Ok(())
}

pub(crate) fn emit(_: &Program<Ssa>, _: &SourceMap) -> Result<String, Diagnostic> {
    absent()
}

pub(crate) fn check_syntax(_: &SourceFile, _: usize) -> Result<(), Diagnostic> {
    absent()
}

pub(crate) fn verify(_: &str) -> Result<(), Diagnostic> {
    absent()
}

pub(crate) fn optimise(_: &str, _: &str) -> Result<String, Diagnostic> {
    absent()
}

pub(crate) fn assembly(_: &str) -> Result<Vec<u8>, Diagnostic> {
    absent()
}

pub(crate) fn object(_: &str) -> Result<Vec<u8>, Diagnostic> {
    absent()
}

pub(crate) fn run(_: &[u8], _: &[(&str, usize)], _: &[String]) -> Result<i32, Diagnostic> {
    absent()
}

pub(crate) enum Code {}

impl Code {
    pub fn call(&self, _: usize, _: &mut [u64]) {
        match *self {}
    }
}

pub(crate) fn load(
    _: &str,
    _: &[(&str, usize)],
    _: usize,
) -> Result<(Code, Vec<crate::Export>), Diagnostic> {
    absent()
}
