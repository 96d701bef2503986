//! The direct lane: from the Llvm stage to an executable, or to code in this process.

mod link;
mod process;
#[cfg(test)]
#[cfg(any(feature = "llvm19", feature = "llvm22"))]
mod tests;

use std::time::Duration;

use filo_ir::Diagnostic;
use filo_lab::{Lane, Outcome, Run, Toolchain};
use filo_llvm::{Llvm, Module};
pub use link::{LinkInput, build};
pub use process::{Exit, run, run_executable};

pub(crate) fn add(toolchain: &mut Toolchain) {
    filo_llvm::register(&mut toolchain.registry);
    toolchain
        .runner::<Llvm>(Lane::Direct, run_in_lane)
        .linker::<Llvm>(|module, links, output| build(module, &link_inputs(links), output))
        .format::<Llvm>("llvm", |module, _| Ok(module.text().into()))
        .format::<Llvm>("asm", |module, _| module.assembly())
        .binary_format::<Llvm>("obj", |module, _| module.object());
}

fn link_inputs(links: &[String]) -> Vec<LinkInput> {
    links.iter().flat_map(|link| link.parse()).collect()
}

fn run_in_lane(
    module: &Module,
    Run { arguments, links, timeout, output, owns_process, .. }: Run<'_>,
) -> Result<Outcome, Diagnostic> {
    if owns_process && links.is_empty() {
        let status = run_by_jit(module, arguments, timeout)?;
        return Ok(Outcome { status, ..Outcome::success() });
    }
    let exit = run(module, &link_inputs(links), arguments, output, timeout)?;
    Ok(Outcome { status: exit.status, errors: exit.errors, steps: None })
}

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
