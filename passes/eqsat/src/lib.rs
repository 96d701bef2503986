//! Equality saturation behind a small interface, with rules read from RON.
