//! The stage-parameterised tree that every Filo compiler is made of.
//!
//! [`language!`] declares stages as deltas. Each gets a module of typed views over one generic
//! tree, and with it traversal, a transform from the stage before, a printer, a parser and a
//! verifier. This crate knows no particular language, and touches no file, clock or process.
//!
//! ```
//! use filo_ir::{Item, Program, language};
//!
//! language! {
//!     /// Sums as they are written.
//!     stage Source {
//!         Expr = Number(i64) | Add { left: Expr, right: Expr } | Double(Expr);
//!     }
//!     /// Sums with no sugar.
//!     stage Plain extends Source { Expr -= Double; }
//! }
//!
//! # fn main() {
//! let mut item = Item::<Source>::new("answer");
//! let half = item.add(source::Number(21));
//! let root = item.add(source::Double(half));
//! item.set_root(root);
//! assert!(matches!(item.get(half), source::Expr::Number(21)));
//! assert_eq!(Program::new(vec![item]).to_string(), "stage Source\n\n@answer (Double (Number 21))\n");
//! # }
//! ```

mod analysis;
mod any_item;
mod atom;
mod copy;
mod diagnostic;
mod field;
mod find;
pub mod grammar;
mod hash;
mod item;
mod names;
mod program;
pub mod rules;
mod scopes;
mod source;
mod stage;
mod store;
mod symbol;
mod text;
mod transform;
mod tree;
mod verify;
mod walk;

pub use analysis::Analysis;
pub use any_item::{AnyItem, Mark};
pub use atom::{Atom, AtomInfo};
pub use copy::Renaming;
pub use diagnostic::{Diagnostic, Severity, nearest};
pub use field::{Element, Field, Fields, List, Many, Maybe, One, Shape};
pub use filo_macros::{Atom, build, language, pattern};
pub use grammar::{Aspects, FormSet};
pub use item::Item;
pub use names::{Hint, Label, LabelMap, Local, LocalMap, Name, NameId, NameMap};
pub use program::{AnyContext, Ir, ParseBody, Program, StageInfo};
pub use scopes::{Scope, Scopes};
pub use smallvec::smallvec as list;
pub use source::{FileId, MAX_FILE_SIZE, Position, SourceFile, SourceMap, Sources, Span};
pub use stage::{AnyPass, Build, Form, Id, Recast, Sort, Stage};
pub use store::{Store, Word};
pub use symbol::{Interned, Symbol};
pub use text::{
    FORMAT_VERSION, MAX_NESTING, MAX_VALUE_NESTING, ParseError, Parsed, Parser, PrintOptions,
    Printer, Progress, read_dump, write_dump,
};
pub use transform::Transformer;
pub use tree::{NodeKey, Tree};
pub use walk::Walk;

/// A side table with a value for some of an item's nodes, keyed by [`Id::key`].
pub type NodeMap<V> = slotmap::SecondaryMap<NodeKey, V>;

/// Runs one level of a recursion over user input, on a new stack segment if this one is nearly full.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 4 * 1024 * 1024, level)
}
