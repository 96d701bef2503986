//! The pass behind a pipeline's `Llvm(run: "…")` steps.

use filo_ir::{Diagnostic, SourceMap};
use filo_pass::{OptionValue, ProgramPass, Report, Ron, pass};

use crate::{Llvm, Module, native};

/// Runs LLVM's own passes.
#[pass(name = "llvm", stage = Llvm, scope = program)]
pub struct RunLlvm {
    /// The passes, written as for `opt -passes=`.
    #[default("default<O2>")]
    run: Passes,
}

/// A pipeline that LLVM has accepted.
pub struct Passes(String);

impl OptionValue for Passes {
    fn read(value: Ron<'_>, _: &SourceMap) -> Result<Self, Diagnostic> {
        let text: String = value.parse()?;
        native::check_pipeline(&text).map_err(|error| error.at(value.span(), ""))?;
        Ok(Self(text))
    }
}

impl ProgramPass for RunLlvm {
    fn run(&self, module: &mut Module, report: &mut Report<'_>) {
        let Passes(passes) = &self.run;
        match module.optimise(passes) {
            Ok(optimised) => *module = optimised,
            Err(error) => report.diagnose(error.note(format!("while running `{passes}`"))),
        }
    }
}
