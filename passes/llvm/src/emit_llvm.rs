//! Ssa to LLVM IR. Block parameters become phis, traps become cold calls, and a program with a
//! `main` gets a C `main` that starts the runtime.

use filo_ir::{Diagnostic, Program};
use filo_pass::{Report, Translation, pass};
use filo_ssa::Ssa;

use crate::{Llvm, Module, native};

/// Translates Ssa to LLVM IR.
#[pass(from = Ssa, to = Llvm, scope = program)]
pub struct EmitLlvm;

impl Translation for EmitLlvm {
    fn translate(
        &self,
        program: Program<Ssa>,
        report: &mut Report<'_>,
    ) -> Result<Module, Vec<Diagnostic>> {
        Ok(Module::new(&native::emit(&program, report.sources)?))
    }
}
