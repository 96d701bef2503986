//! Evaluators for Filo's stages. Each takes a [`Run`] and gives an [`Outcome`].

mod run;

pub use run::{Limits, Meter, Outcome, Run, Stop, Trap};
