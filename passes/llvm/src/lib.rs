//! The Llvm stage: emission, LLVM's own passes, objects and the JIT.
//!
//! This is the only crate that names inkwell. The features `llvm22` and `llvm19` choose a version.
//! With neither it keeps its whole interface, and what needs LLVM says what to install.

mod emit_llvm;
mod library;
mod module;
#[cfg_attr(not(feature = "llvm"), path = "absent.rs")]
mod native;
mod run_llvm;

pub use emit_llvm::EmitLlvm;
pub use library::{Export, Library};
pub use module::{Llvm, Module};
pub use run_llvm::{Passes, RunLlvm};

/// Starts the symbol of every function of a program, so that none can clash with the C library.
const FUNCTION_PREFIX: &str = "filo.";

/// Adds the stage, its passes, and `Llvm(…)` steps.
pub fn register(registry: &mut filo_pass::Registry) {
    registry.pass::<EmitLlvm>();
    registry.pass::<RunLlvm>();
    registry.step_kind("Llvm", Some("llvm"));
}
