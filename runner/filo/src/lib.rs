//! A data-driven nanopass compiler framework.
//!
//! Declare stages with [`language!`] and small passes with [`#[pass]`](pass), order the passes in
//! RON, and assemble a [`Toolchain`](lab::Toolchain) to get a whole command line with dumps and
//! golden tests. The feature `eqsat` adds equality saturation, `ssa`, `bril` and `llvm` the shared
//! back end, and `stock` the reference compiler. All are off by default.

#[cfg(feature = "ssa")]
pub use filo_backend as backend;
#[cfg(feature = "bril")]
pub use filo_bril as bril;
#[cfg(feature = "stock")]
pub use filo_engine::stock;
#[cfg(feature = "eqsat")]
pub use filo_eqsat as eqsat;
#[cfg(feature = "ssa")]
pub use filo_eval as eval;
pub use filo_ir as ir;
pub use filo_lab as lab;
#[cfg(feature = "llvm")]
pub use filo_llvm as llvm;
pub use filo_macros::{
    FacadeAtom as Atom, facade_build as build, facade_language as language, facade_pass as pass,
    pattern,
};
#[cfg(feature = "ssa")]
pub use filo_opt as opt;
pub use filo_pass as passes;
#[cfg(feature = "ssa")]
pub use filo_ssa as ssa;
/// The reference compiler's `#[global_allocator]`, with which passes are faster.
#[cfg(feature = "allocator")]
pub use mimalloc::MiMalloc as Allocator;

/// Rust functions that compiled programs call. See `docs/extending.md`.
#[cfg(feature = "runtime")]
pub mod runtime {
    pub use filo_runtime::functions::Primitive;
    pub use filo_runtime::{compile, functions, print, println};
}

/// What declaring stages, writing passes and assembling a compiler take.
pub mod prelude {
    pub use filo_ir::{
        Diagnostic, Id, Item, Label, List, Local, LocalMap, Program, Scopes, SourceFile, SourceMap,
        Span, Stage, Symbol, deep, list, symbol,
    };
    pub use filo_lab::{Lane, Outcome, Run, Toolchain};
    pub use filo_pass::{
        Cx, Expand, FunctionPass, FunctionTranslation, ModulePass, ProgramPass, Property, Registry,
        Report, Rewrite, Site, Translation, unchanged_by,
    };

    pub use crate::{Atom, build, language, pass, pattern};
}
