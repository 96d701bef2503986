//! The stage-parameterised tree that every Filo compiler is made of.

mod diagnostic;
mod source;
mod symbol;

pub use diagnostic::{Diagnostic, Severity, nearest};
pub use source::{FileId, MAX_FILE_SIZE, Position, SourceFile, SourceMap, Sources, Span};
pub use symbol::{Interned, Symbol};

/// Runs one level of a recursion over user input, on a new stack segment if this one is nearly full.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 4 * 1024 * 1024, level)
}
