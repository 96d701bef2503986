//! The direct lane: from the Llvm stage to an executable or a library, or to code in this process.

mod archive;
mod jit;
mod link;
mod objects;
mod process;
#[cfg(test)]
#[cfg(any(feature = "llvm19", feature = "llvm22"))]
mod tests;

use std::time::Duration;

pub use archive::static_library;
use filo_ir::Diagnostic;
use filo_lab::{Lane, Outcome, Run, Toolchain};
use filo_llvm::{Llvm, Module};
pub use jit::{Arguments, Function, Jit, Trap};
pub use link::{LinkInput, build};
pub use process::{Exit, run, run_executable};

pub(crate) fn add(toolchain: &mut Toolchain) {
    filo_llvm::register(&mut toolchain.registry);
    toolchain
        .runner::<Llvm>(Lane::Direct, run_in_lane)
        .linker::<Llvm>(|module, links, output| build(module, &link_inputs(links), output))
        .format::<Llvm>("llvm", |module, _| Ok(module.text().into()))
        .format::<Llvm>("asm", |module, _| module.assembly())
        .binary_format::<Llvm>("obj", |module, _| module.object())
        .binary_format::<Llvm>("lib", |module, _| static_library(module));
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
    with_symbols(module, |symbols| module.run(symbols, arguments))
}

/// Hands `link` the name and address of all in this process that the module may call.
fn with_symbols<T>(
    module: &Module,
    link: impl FnOnce(&[(&str, usize)]) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let functions = module.runtime_functions()?.into_iter();
    let functions: Vec<_> = functions.map(|each| (each.symbol(), (each.address)())).collect();
    let mut symbols: Vec<(&str, usize)> = filo_runtime::symbols().collect();
    symbols.extend(functions.iter().map(|(symbol, address)| (symbol.as_str(), *address)));
    link(&symbols)
}
