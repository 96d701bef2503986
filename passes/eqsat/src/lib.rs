//! Equality saturation behind a small interface, with rules read from RON.
//!
//! A language gives its pure operations as an [`Operator`], puts terms in a [`Graph`], saturates it
//! under [`Rules`], and reads the cheapest equal terms back. One with types or analyses of its own
//! adds [`Facts`], and makes its own [`Rewrite`]s of each [`Rule`].
//!
//! Only this crate names egg. Every limit is a count, so a result never depends on the machine or
//! its load.

mod cheapest;
mod dot;
mod explain;
mod graph;
mod node;
mod operator;
mod rewrite;
mod rule;
mod rules;
mod saturate;
mod search;
mod term;

pub use explain::Step;
pub use graph::{Class, Graph};
pub use operator::{Constant, Facts, Operator};
pub use rewrite::{Guard, Pattern, Rewrite, RuleSet};
pub use rule::{Rule, read_rules};
pub use rules::{Rules, Vocabulary};
pub use saturate::{Limits, Stop, Summary};
pub use term::{MAX_TERM_SIZE, Term};
