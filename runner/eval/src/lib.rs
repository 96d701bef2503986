//! Evaluators for Filo's stages. Each takes a [`Run`] and gives an [`Outcome`].

mod linear;
mod run;
#[cfg(feature = "tree")]
mod tree;

pub use linear::evaluate;
pub use run::{Limits, Meter, Outcome, Run, Stop, Trap};
#[cfg(feature = "tree")]
pub use tree::evaluate_tree;
