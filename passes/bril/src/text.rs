//! Bril's text format.

mod lex;
mod read;
mod write;

pub(crate) use read::read;
