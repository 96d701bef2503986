//! The passes that work across functions.

pub mod dead_arguments;
pub mod dead_functions;
pub mod inline;
pub mod pure_calls;
pub mod specialise;
pub mod tail_recursion;
