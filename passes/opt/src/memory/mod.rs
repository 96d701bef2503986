//! The passes on memory.

pub mod dead_stores;
pub mod forward_loads;
pub mod split_memory;
