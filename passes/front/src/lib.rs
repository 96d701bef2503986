//! The front of the Filo compiler: from text to a program in which every name is resolved.
//!
//! Nothing here knows a type. Each step reports all the mistakes that it finds, and hands on a
//! whole result in which the mistaken parts are marked, so that later steps stay silent on them.

mod convert;
mod declare;
mod lexer;
mod load;
mod names;
mod parser;
mod resolve;

pub use declare::Declare;
pub use load::load;
pub use parser::{MAX_NESTING, parse};
pub use resolve::Resolve;

/// Adds this crate's passes.
pub fn register(registry: &mut filo_pass::Registry) {
    registry.pass::<Declare>().pass::<Resolve>();
}
