//! What a Filo program is: its lossless syntax tree, and the stages of its AST.

mod code;
pub mod syntax;

pub use code::Code;
