//! The front of the Filo compiler: from text to a program in which every name is resolved.
//!
//! Nothing here knows a type. Each step reports all the mistakes that it finds, and hands on a
//! whole result in which the mistaken parts are marked, so that later steps stay silent on them.

mod lexer;
mod parser;

pub use parser::{MAX_NESTING, parse};
