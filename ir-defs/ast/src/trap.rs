//! The messages of the language's own traps.

/// An index is negative, or not less than the length.
pub const INDEX_OUT_OF_RANGE: &str = "index out of range";

/// The condition of an `assert` is false.
pub const ASSERTION_FAILED: &str = "assertion failed";

/// Marks a point that no checked program reaches.
pub const UNREACHABLE: &str = "unreachable";
