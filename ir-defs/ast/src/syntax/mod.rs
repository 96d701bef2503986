//! The lossless syntax tree: every byte of a file, mistakes included, under a tree of nodes.
//!
//! It is two flat arrays. The tokens tile the text, and each node covers a run of them.

mod kind;
mod token;
mod tree;

pub use kind::NodeKind;
pub use token::TokenKind;
pub use tree::{Element, Marker, Node, SyntaxTree, Token, Tokens, TreeBuilder};
