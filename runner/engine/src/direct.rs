//! The direct lane: from the Llvm stage to an executable, or to code in this process.

mod link;
mod process;
#[cfg(test)]
#[cfg(any(feature = "llvm19", feature = "llvm22"))]
mod tests;

use std::time::Duration;

use filo_ir::Diagnostic;
use filo_llvm::Module;
pub use link::{LinkInput, build};
pub use process::{Exit, run, run_executable};

/// Compiles `module` into this process and runs it, on this process's standard streams.
///
/// A trap, the time limit or a closed pipe **ends the process**, as it would end an executable. Use
/// [`run`] to survive those, to capture the output, or to link other code in.
pub fn run_by_jit(
    module: &Module,
    arguments: &[String],
    timeout: Option<Duration>,
) -> Result<u8, Diagnostic> {
    filo_runtime::limit_time(timeout);
    module.run(&filo_runtime::symbols().collect::<Vec<_>>(), arguments)
}
