//! A data-driven nanopass compiler framework.
//!
//! Declare stages with [`language!`] and small passes with [`#[pass]`](pass), order the passes in
//! RON, and implement [`lab::Compiler`] to get a whole command line with dumps and golden tests.
//! The features `ssa`, `bril` and `llvm`, off by default, add the shared back end.

#[cfg(feature = "bril")]
pub use filo_bril as bril;
#[cfg(feature = "ssa")]
pub use filo_eval as eval;
pub use filo_ir as ir;
pub use filo_lab as lab;
#[cfg(feature = "llvm")]
pub use filo_llvm as llvm;
pub use filo_macros::{FacadeAtom as Atom, facade_language as language, facade_pass as pass};
#[cfg(feature = "ssa")]
pub use filo_opt as opt;
pub use filo_pass as passes;
#[cfg(feature = "ssa")]
pub use filo_ssa as ssa;

/// What declaring stages and writing passes takes.
pub mod prelude {
    pub use filo_ir::{
        Diagnostic, Id, Item, Label, List, Local, Program, Span, Stage, Symbol, list,
    };
    pub use filo_pass::{
        Cx, FunctionPass, FunctionTranslation, ModulePass, ProgramPass, Property, Registry, Report,
        Rewrite, Translation,
    };

    pub use crate::{Atom, language, pass};
}
