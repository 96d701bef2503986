//! The back end that any compiler which reaches Cfg can share. It knows no source language.

#[cfg(feature = "bril")]
mod bril;
#[cfg(feature = "direct")]
pub mod direct;
mod evaluate;
mod rules;

#[cfg(feature = "bril")]
pub use bril::read_bril;
#[cfg(feature = "direct")]
pub use direct::{Arguments, Function, Jit, Trap};
pub use evaluate::evaluate_with;
use filo_lab::Toolchain;
use filo_ssa::{Cfg, Ssa};

/// Adds Cfg and Ssa with their passes, verifiers and evaluator, the pipeline `backend` and the
/// command `rules`. The features add `--emit bril`, and the direct lane with `build` and
/// `--emit llvm`.
///
/// It also adds whichever of `debug`, `speed`, `size` and `count` the compiler lacks.
pub fn add(toolchain: &mut Toolchain) {
    filo_pipelines::register_back_end(&mut toolchain.registry);
    toolchain.final_stage::<Cfg>().final_stage::<Ssa>();
    toolchain.command::<rules::RulesCommand>("rules");
    evaluate::add(toolchain);
    #[cfg(feature = "bril")]
    bril::write_bril(toolchain);
    #[cfg(feature = "direct")]
    direct::add(toolchain);
    #[cfg(not(feature = "direct"))]
    toolchain.registry.step_kind("Llvm", None);
}
