//! The passes that remove branches and jumps.

pub mod duplicate_tails;
pub mod if_convert;
pub mod ranges;
pub mod thread_jumps;
