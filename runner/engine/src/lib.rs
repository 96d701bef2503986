//! The reference compiler: front ends, lanes and linking.
//!
//! [`Filo`] is the one entry point for the command line and for every tool.

mod compiler;
pub mod direct;
mod formats;
mod front_ends;
mod lanes;

pub use compiler::Filo;
