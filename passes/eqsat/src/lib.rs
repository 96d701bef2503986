//! Equality saturation behind a small interface, with rules read from RON.
//!
//! A language gives its pure operations as an [`Operator`], turns each [`Rule`] into [`Rewrite`]s
//! over them, and reads the equalities back from a [`Graph`]. Only this crate names egg. Every
//! limit is a count, so a result never depends on the machine or its load.

mod graph;
mod rewrite;
mod rule;
mod term;

pub use graph::{Class, Graph, Limits, Operator, Stop, Summary};
pub use rewrite::{Guard, Pattern, Rewrite};
pub use rule::{Rule, read_rules};
pub use term::{MAX_TERM_SIZE, Term};
