//! Ssa to LLVM IR. Block parameters become phis, traps become cold calls, and a program with a
//! `main` gets a C `main` that starts the runtime.

use filo_ir::{Diagnostic, Program};
use filo_opt::Lowered;
use filo_pass::{Property, Report, Translation, pass};
use filo_ssa::{Ssa, verify_exports};

use crate::{Llvm, Module, native};

/// Translates Ssa to LLVM IR.
#[pass(from = Ssa, to = Llvm, scope = program, needs(Lowered))]
pub struct EmitLlvm;

impl Translation for EmitLlvm {
    fn translate(
        &self,
        program: Program<Ssa>,
        report: &mut Report<'_>,
    ) -> Result<Module, Vec<Diagnostic>> {
        let repair = "a pass that adds one after `lower-operations` must declare `breaks(Lowered)`";
        Lowered::verify(&program).map_err(|error| error.help(repair))?;
        verify_exports(&program.clone().recast())?;
        Ok(Module::new(&native::emit(&program, report.sources)?))
    }
}
