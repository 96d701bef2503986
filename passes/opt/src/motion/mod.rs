//! The passes that move instructions between blocks, other than for the sake of loops.

pub mod pre;
pub mod sink;
