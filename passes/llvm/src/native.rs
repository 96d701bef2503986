//! Everything that calls LLVM. `absent.rs` has the same interface for a build without it.

#![allow(unsafe_code, reason = "inkwell wraps neither ORC nor LLVM's fatal errors")]

mod bits;
mod codegen;
mod emit;
mod jit;
mod library;
mod pipeline;
mod session;
mod text;

pub(crate) use codegen::{assembly, object};
pub(crate) use emit::emit;
pub(crate) use jit::run;
pub(crate) use library::{Code, load};
pub(crate) use pipeline::{check_pipeline, optimise};
pub(crate) use text::{check_syntax, verify};

/// What LLVM said, as an error.
fn error(message: impl ToString) -> filo_ir::Diagnostic {
    filo_ir::Diagnostic::error(format!("LLVM: {}", message.to_string().trim_end()))
}
